#include <errno.h>

#include "cmd/commands.h"
#include "cmd/range.h"
#include "cmd/values.h"
#include "session/session.h"
#include "view/html/html.h"
#include "view/json.h"
#include "view/text_report.h"
#include "view/trace.h"

#define A_MOMENT "an offset such as 90s, or a time such as 12:04:30 or 2026-05-01T12:04:30"

static struct range given;

static const struct option_row rows[] = {
	{ "from", 0, "WHEN", value_parse_moment, &given.from, A_MOMENT,
	  "Begin at this offset (90s) or time (12:04:30)" },
	{ "to", 0, "WHEN", value_parse_moment, &given.to, A_MOMENT, "End at this offset or time" },
	{ NULL },
};

struct reporting {
	struct session session;
	enum format format;
	struct trace trace;
	size_t printed;
	/* Of the runs so far, on the wall clock. */
	int64_t first_wall_ns, last_wall_ns;
	/* Why the time since last_wall_ns is missing; NULL if a run was not read to its end. */
	const char *gap_reason;
	int64_t empty_from_wall_ns; /* the range's start if --to is not after it, else 0 */

	/* Of the present run. */
	bool has_begun, has_gap;
	struct summary *summary; /* NULL if the run begins after the range */
	struct series series;
};

static int begin_run(struct reporting *reporting, const struct tick *first)
{
	struct session *session = &reporting->session;
	int64_t from_ns;
	bool is_empty;

	range_enter_run(&given, first);
	from_ns = MAX(given.from_ns, first->time_ns);
	is_empty = given.to_ns <= from_ns;
	reporting->has_begun = true;
	if (!reporting->first_wall_ns) {
		reporting->first_wall_ns = first->wall_origin_ns + first->time_ns;
		reporting->empty_from_wall_ns = is_empty ? first->wall_origin_ns + from_ns : 0;
	}
	session->done |= is_empty;
	if (is_empty)
		return 0;
	reporting->summary = summary_new(session->target, &session->settings, from_ns, given.to_ns);
	if (!reporting->summary)
		return error_no_memory(&session->error);
	if (reporting->gap_reason)
		summary_note_earlier_gap(
			reporting->summary, first->wall_origin_ns,
			MAX(reporting->last_wall_ns - first->wall_origin_ns, given.from_ns),
			first->time_ns, reporting->gap_reason);
	series_init(&reporting->series, from_ns, given.to_ns);
	if (reporting->format == FORMAT_TRACE)
		trace_begin_run(&reporting->trace, session->target, from_ns, given.to_ns);
	return 0;
}

static void on_observation(void *context, const struct observation *observation)
{
	struct reporting *reporting = context;
	struct session *session = &reporting->session;
	const struct event *event = &observation->event;

	if (!reporting->has_begun)
		session_check(session, begin_run(reporting, &event->tick));
	if (!reporting->summary)
		return;
	summary_add(reporting->summary, observation);
	reporting->has_gap |= event->type == EVENT_GAP && event->gap.end_ns > given.from_ns &&
			      session->tick_ns < given.to_ns;
	if (reporting->format == FORMAT_HTML)
		series_add(&reporting->series, observation);
	else if (reporting->format == FORMAT_TRACE)
		trace_add(&reporting->trace, observation);
	session->done |= summary_complete(reporting->summary);
}

static void print(struct reporting *reporting, const struct report *report)
{
	FILE *out = reporting->session.out;

	if (reporting->format == FORMAT_JSON) {
		json_print_report(out, report);
	} else if (reporting->format == FORMAT_HTML) {
		if (!reporting->printed)
			html_begin(out, report->target);
		html_print_report(out, report, &reporting->series);
	} else if (reporting->format == FORMAT_TRACE) {
		trace_end_run(&reporting->trace, report);
	} else {
		if (reporting->printed)
			text_print_divider(out);
		text_print_report(out, report);
	}
	reporting->printed++;
}

/* Even after a failure, what came before it is worth having. */
static void end_run(struct reporting *reporting)
{
	struct session *session = &reporting->session;
	struct report report;

	if (reporting->summary && summary_report(reporting->summary, &report) &&
	    (report.duration_ns || !given.from)) {
		report.ends_at_cut = session->failure || source_ends_early(session->source);
		report.truncated = report.ends_at_cut || reporting->has_gap;
		print(reporting, &report);
	}
	reporting->gap_reason = NULL;
	if (reporting->summary && !summary_complete(reporting->summary))
		reporting->gap_reason =
			measured(session->jvm_ended.end_ns)
				? "the JVM before had ended, and this one was not yet recorded"
				: "jvmlag was not recording";
	reporting->last_wall_ns =
		MAX(reporting->last_wall_ns, session->wall_origin_ns + session->tick_ns);
	summary_free(reporting->summary);
	reporting->summary = NULL;
	reporting->has_begun = reporting->has_gap = false;
}

static int explain_no_report(struct reporting *reporting)
{
	struct error *error = &reporting->session.error;

	if (!reporting->first_wall_ns)
		return error_set(error, -ENODATA,
				 "the recording is cut before its first second and holds nothing; "
				 "record again");
	if (reporting->empty_from_wall_ns)
		return error_set(error, -ERANGE, "--to %s is not after %s; give a later one",
				 given.to, units_date(reporting->empty_from_wall_ns).text);
	if (given.from_wall_ns < reporting->last_wall_ns)
		return error_set(error, -ERANGE,
				 "nothing was recorded from %s to %s; without --from and --to, the "
				 "report lists its gaps",
				 given.from, given.to ? given.to : "the end");
	return error_set(error, -ERANGE,
			 "--from %s is after the source's end: it covers %s from %s; give a time "
			 "within that",
			 given.from,
			 units_duration(reporting->last_wall_ns - reporting->first_wall_ns).text,
			 units_date(reporting->first_wall_ns).text);
}

static int run(const struct options *options)
{
	struct reporting reporting = { .format = options->format };
	struct session *session = &reporting.session;

	if (!session_open(session, &options->session))
		return session_close(session);
	reporting.trace.out = session->out;
	do {
		session_run(session,
			    (struct observer){ .observe = on_observation, .context = &reporting });
		end_run(&reporting);
	} while (session_next_run(session));
	if (!reporting.printed)
		session_check(session, explain_no_report(&reporting));
	else if (reporting.format == FORMAT_HTML)
		html_end(session->out);
	trace_end(&reporting.trace);
	return session_close(session);
}

const struct command report_command = {
	.name = "report",
	.arguments = "SOURCE",
	.summary = "One summary of the whole source, or of each run in it",
	.examples = "  jvmlag report incident.jlag -o incident.html\n"
		    "  jvmlag report incident.jlag --from 12:04:30 --to 12:04:35\n",
	.min_sources = 1,
	.max_sources = MAX_SOURCES,
	.formats = TEXT_OR_JSON | FORMAT_BIT(FORMAT_HTML) | FORMAT_BIT(FORMAT_TRACE),
	.groups = OPTIONS_WATCHING | OPTIONS_FORMAT,
	.rows = rows,
	.run = run,
};
