#include <errno.h>
#include <stdlib.h>

#include "cmd/commands.h"
#include "session/console.h"
#include "session/session.h"
#include "view/html/html.h"
#include "view/json.h"
#include "view/text_report.h"

/* A report points into its session, so both sessions stay open until the comparison is printed. */
struct side {
	struct session_options options;
	struct session session;
	struct summary *summary;
	struct noise noise;
	struct report report;
};

static void on_observation(void *context, const struct observation *observation)
{
	summary_add(((struct side *)context)->summary, observation);
}

static void on_sample(void *context, const struct sample *sample)
{
	noise_add(&((struct side *)context)->noise, sample);
}

static int summarize(struct side *side)
{
	struct session *session = &side->session;

	side->summary = summary_new(session->target, &session->settings, 0, INT64_MAX);
	if (!side->summary)
		return error_no_memory(&session->error);
	session_run(session, (struct observer){ on_observation, on_sample, side });
	if (!summary_report(side->summary, &side->report) || !side->report.watched_ns)
		return error_set(
			&session->error, -ENODATA,
			"%s is cut before its first second and holds nothing; record again",
			side->options.source.names[0]);
	side->report.truncated = side->report.ends_at_cut = source_ends_early(session->source);
	return 0;
}

static bool read_side(struct side *side, const struct options *options, size_t index)
{
	side->options = options->session;
	side->options.source.names += index;
	side->options.source.name_count = 1;
	/* Only the second side writes, so a failure of the first leaves the output as it was. */
	if (!index)
		side->options.files.output = NULL;
	if (session_open(&side->session, &side->options))
		session_check(&side->session, summarize(side));
	return !side->session.failure;
}

static void print(FILE *out, enum format format, const struct side *before,
		  const struct side *after)
{
	struct comparison comparison = { &before->report, &after->report };

	comparison_make(&comparison, &before->noise, &after->noise);
	if (format == FORMAT_JSON)
		json_print_comparison(out, &comparison);
	else if (format == FORMAT_HTML)
		html_print_comparison(out, &comparison);
	else
		text_print_comparison(out, &comparison);
}

static int close_side(struct side *side)
{
	summary_free(side->summary);
	return session_close(&side->session);
}

static int run(const struct options *options)
{
	static struct side before, after;
	struct error error;
	int code = EXIT_FAILED;

	for (size_t i = 0; i < options->session.source.name_count; i++) {
		const char *name = options->session.source.names[i];

		if (source_is_name_of_recording(name))
			continue;
		error_describe(&error,
			       "there is no recording %s; compare takes two files that 'jvmlag "
			       "record' has made",
			       name);
		return console_fail(&error);
	}
	if (read_side(&before, options, 0)) {
		if (read_side(&after, options, 1))
			print(after.session.out, options->format, &before, &after);
		code = close_side(&after);
	}
	return close_side(&before) ? EXIT_FAILED : code;
}

const struct command compare_command = {
	.name = "compare",
	.arguments = "BEFORE AFTER",
	.summary = "Two recordings: what changed, and was it better",
	.examples = "  jvmlag compare before.jlag after.jlag\n",
	.min_sources = 2,
	.max_sources = 2,
	.formats = TEXT_OR_JSON | FORMAT_BIT(FORMAT_HTML),
	.groups = OPTIONS_LIMITS | OPTIONS_FORMAT | OPTIONS_OUTPUT,
	.run = run,
};
