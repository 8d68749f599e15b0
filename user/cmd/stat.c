#include <unistd.h>

#include "cmd/commands.h"
#include "session/session.h"
#include "view/csv.h"
#include "view/json.h"
#include "view/lines.h"

#define LINES_BETWEEN_HEADERS 22

static void print_text(const struct session *session, const struct sample *sample)
{
	FILE *out = session->output.file;

	if (!session->samples ||
	    (session->samples % LINES_BETWEEN_HEADERS == 0 && isatty(fileno(out))))
		lines_print_sample_header(out, &session->target, sample);
	lines_print_sample(out, &session->target, sample);
}

static void on_sample(void *context, const struct sample *sample)
{
	struct session *session = context;

	if (session->options->format == FORMAT_JSON)
		json_print_sample(session->output.file, sample);
	else if (session->options->format == FORMAT_CSV)
		csv_print_sample(session->output.file, sample);
	else
		print_text(session, sample);
	session_flush(session);
}

int command_stat(const struct options *options)
{
	struct session session;

	if (session_open(&session, options)) {
		if (options->format == FORMAT_JSON)
			json_print_target(session.output.file, &session.target, true);
		else if (options->format == FORMAT_CSV)
			csv_print_sample_header(session.output.file);
		session_flush(&session);
		session_run(&session,
			    (struct observer){ .sample = on_sample, .context = &session });
	}
	return session_close(&session);
}
