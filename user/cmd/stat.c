#include "cmd/commands.h"
#include "session/session.h"
#include "view/csv.h"
#include "view/json.h"
#include "view/sample_lines.h"

struct statistics {
	struct session session;
	enum format format;
	struct sample_lines lines;
};

static void on_sample(void *context, const struct sample *sample)
{
	struct statistics *statistics = context;
	struct session *session = &statistics->session;

	if (statistics->format == FORMAT_JSON)
		json_print_sample(session->out, sample);
	else if (statistics->format == FORMAT_CSV)
		csv_print_sample(session->out, sample);
	else
		lines_print_sample(&statistics->lines, sample);
	session_flush(session);
}

static int run(const struct options *options)
{
	struct statistics statistics = { .format = options->format };
	struct session *session = &statistics.session;

	if (session_open(session, &options->session)) {
		statistics.lines =
			(struct sample_lines){ session->out, session->target,
					       .repeats_header =
						       session->files.output.is_terminal };
		if (options->format == FORMAT_JSON)
			json_print_target(session->out, session->target, true);
		else if (options->format == FORMAT_CSV)
			csv_print_sample_header(session->out);
		session_flush(session);
		session_run(session,
			    (struct observer){ .sample = on_sample, .context = &statistics });
	}
	return session_close(session);
}

const struct command stat_command = {
	.name = "stat",
	.arguments = "SOURCE",
	.summary = "One line for each interval, like vmstat",
	.examples = "  sudo jvmlag stat 4242 -i 500ms -n 20\n",
	.min_sources = 1,
	.max_sources = 1,
	.formats = LINE_FORMATS,
	.groups = OPTIONS_WATCHING | OPTIONS_FORMAT,
	.run = run,
};
