#include <errno.h>

#include "cmd/commands.h"
#include "cmd/values.h"
#include "session/session.h"
#include "view/html/html.h"
#include "view/json.h"
#include "view/text_report.h"
#include "view/trace.h"

/* A clock time up to this long before the source begins means the same day, not the next. */
#define EARLY_FROM_NS NS_PER_HOUR

#define A_MOMENT "an offset such as 90s, or a time such as 12:04:30 or 2026-05-01T12:04:30"

static struct {
	const char *from, *to;
} given;

static const struct option_row rows[] = {
	{ "from", 0, "WHEN", value_parse_moment, &given.from, A_MOMENT,
	  "Begin at this offset (90s) or time (12:04:30)" },
	{ "to", 0, "WHEN", value_parse_moment, &given.to, A_MOMENT, "End at this offset or time" },
	{ NULL },
};

struct reporting {
	struct session session;
	enum format format;
	struct summary *summary;
	struct series series;
	struct trace trace;
};

/* Clock times can be placed only once the first tick has said where the source begins. */
static int begin(struct reporting *reporting, const struct tick *first)
{
	struct session *session = &reporting->session;
	int64_t from_ns = first->time_ns, to_ns = INT64_MAX;

	if (given.from)
		from_ns = value_moment_ns(given.from, first->wall_origin_ns,
					  first->time_ns - EARLY_FROM_NS);
	if (given.to)
		to_ns = value_moment_ns(given.to, first->wall_origin_ns, from_ns - EARLY_FROM_NS);
	from_ns = MAX(from_ns, first->time_ns);
	if (to_ns <= from_ns)
		return error_set(&session->error, -ERANGE,
				 "--to %s is not after %s; give a later one", given.to,
				 units_date(first->wall_origin_ns + from_ns).text);
	reporting->summary = summary_new(session->target, &session->settings, from_ns, to_ns);
	if (!reporting->summary)
		return error_no_memory(&session->error);
	series_init(&reporting->series, from_ns, to_ns);
	if (reporting->format == FORMAT_TRACE)
		trace_begin(&reporting->trace, session->out, session->target, from_ns, to_ns);
	return 0;
}

static void on_observation(void *context, const struct observation *observation)
{
	struct reporting *reporting = context;
	struct session *session = &reporting->session;

	if (!reporting->summary)
		session_check(session, begin(reporting, &observation->event.tick));
	if (!reporting->summary)
		return;
	summary_add(reporting->summary, observation);
	if (reporting->format == FORMAT_HTML)
		series_add(&reporting->series, observation);
	else if (reporting->format == FORMAT_TRACE)
		trace_add(&reporting->trace, observation);
	session->done |= summary_complete(reporting->summary);
}

static int print(struct reporting *reporting)
{
	struct session *session = &reporting->session;
	struct report report;

	if (!reporting->summary || !summary_report(reporting->summary, &report))
		return error_set(&session->error, -ENODATA,
				 "the recording is cut before its first second and holds nothing; "
				 "record again");
	if (given.from && !report.duration_ns)
		return error_set(
			&session->error, -ERANGE,
			"--from %s is after the source's end: it covers %s from %s; give "
			"a time within that",
			given.from, units_duration(session->tick_ns - session->first_tick_ns).text,
			units_date(session->target->wall_ns + session->first_tick_ns).text);
	report.truncated = session->failure || source_cut_file(session->source);
	if (reporting->format == FORMAT_JSON)
		json_print_report(session->out, &report);
	else if (reporting->format == FORMAT_HTML)
		html_print_report(session->out, &report, &reporting->series);
	else if (reporting->format == FORMAT_TRACE)
		trace_end(&reporting->trace, &report);
	else
		text_print_report(session->out, &report);
	return 0;
}

static int run(const struct options *options)
{
	struct reporting reporting = { .format = options->format };
	struct session *session = &reporting.session;

	if (session_open(session, &options->session)) {
		session_run(session,
			    (struct observer){ .observe = on_observation, .context = &reporting });
		/* Even after a failure, what came before it is worth having. */
		session_check(session, print(&reporting));
	}
	summary_free(reporting.summary);
	return session_close(session);
}

const struct command report_command = {
	.name = "report",
	.arguments = "SOURCE",
	.summary = "One summary of the whole source",
	.examples = "  jvmlag report incident.jlag -o incident.html\n"
		    "  jvmlag report incident.jlag --from 12:04:30 --to 12:04:35\n",
	.min_sources = 1,
	.max_sources = MAX_SOURCES,
	.formats = TEXT_OR_JSON | FORMAT_BIT(FORMAT_HTML) | FORMAT_BIT(FORMAT_TRACE),
	.groups = OPTIONS_WATCHING | OPTIONS_FORMAT,
	.rows = rows,
	.run = run,
};
