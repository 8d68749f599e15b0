#include <unistd.h>

#include "cmd/commands.h"
#include "session/session.h"
#include "view/csv.h"
#include "view/json.h"
#include "view/lines.h"

struct statistics {
	struct session session;
	struct sample_lines lines;
};

static void on_sample(void *context, const struct sample *sample)
{
	struct statistics *statistics = context;
	struct session *session = &statistics->session;

	if (session->options->format == FORMAT_JSON)
		json_print_sample(session->output.file, sample);
	else if (session->options->format == FORMAT_CSV)
		csv_print_sample(session->output.file, sample);
	else
		lines_print_sample(&statistics->lines, sample);
	session_flush(session);
}

int command_stat(const struct options *options)
{
	struct statistics statistics;
	struct session *session = &statistics.session;

	if (session_open(session, options)) {
		statistics.lines = (struct sample_lines){ session->output.file, &session->target,
							  .repeats_header = isatty(
								  fileno(session->output.file)) };
		if (options->format == FORMAT_JSON)
			json_print_target(session->output.file, &session->target, true);
		else if (options->format == FORMAT_CSV)
			csv_print_sample_header(session->output.file);
		session_flush(session);
		session_run(session,
			    (struct observer){ .sample = on_sample, .context = &statistics });
	}
	return session_close(session);
}
