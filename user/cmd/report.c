#include <errno.h>

#include "cmd/commands.h"
#include "cmd/values.h"
#include "session/session.h"
#include "view/html/html.h"
#include "view/json.h"
#include "view/text_report.h"
#include "view/trace.h"

/* A --from this shortly before the source begins means that day, not the next. */
#define EARLY_FROM_NS NS_PER_HOUR

struct reporting {
	struct session session;
	struct summary *summary;
	struct series series;
	struct trace trace;
};

/* Clock times can be placed only once the first tick has said where the source begins. */
static int begin(struct reporting *reporting, const struct tick *first)
{
	struct session *session = &reporting->session;
	const struct options *options = session->options;
	int64_t from_ns = first->time_ns, to_ns = INT64_MAX;

	if (options->from)
		from_ns = value_moment_ns(options->from, first->wall_origin_ns,
					  first->time_ns - EARLY_FROM_NS);
	if (options->to)
		to_ns = value_moment_ns(options->to, first->wall_origin_ns,
					from_ns - EARLY_FROM_NS);
	from_ns = MAX(from_ns, first->time_ns);
	if (to_ns <= from_ns)
		return error_set(&session->error, -ERANGE,
				 "--to %s is not after %s; give a later one", options->to,
				 units_date(first->wall_origin_ns + from_ns).text);
	reporting->summary = summary_new(&session->target, &session->settings, from_ns, to_ns);
	if (!reporting->summary)
		return error_no_memory(&session->error);
	series_init(&reporting->series, from_ns, to_ns);
	if (options->format == FORMAT_TRACE)
		trace_begin(&reporting->trace, session->output.file, &session->target, from_ns,
			    to_ns);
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
	if (session->options->format == FORMAT_HTML)
		series_add(&reporting->series, observation);
	else if (session->options->format == FORMAT_TRACE)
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
	if (session->options->from && !report.duration_ns)
		return error_set(&session->error, -ERANGE,
				 "--from %s is after the source's end: it covers %s from %s; give "
				 "a time within that",
				 session->options->from,
				 units_duration(session->tick_ns - session->first_tick_ns).text,
				 units_date(session->target.wall_ns + session->first_tick_ns).text);
	report.truncated =
		session->failure || (session->replay && replay_cut_file(session->replay));
	if (session->options->format == FORMAT_JSON)
		json_print_report(session->output.file, &report);
	else if (session->options->format == FORMAT_HTML)
		html_print_report(session->output.file, &report, &reporting->series);
	else if (session->options->format == FORMAT_TRACE)
		trace_end(&reporting->trace, &report);
	else
		text_print_report(session->output.file, &report);
	return 0;
}

int command_report(const struct options *options)
{
	struct reporting reporting = { 0 };
	struct session *session = &reporting.session;

	if (session_open(session, options)) {
		session_run(session,
			    (struct observer){ .observe = on_observation, .context = &reporting });
		/* Even after a failure, what came before it is worth having. */
		session_check(session, print(&reporting));
	}
	summary_free(reporting.summary);
	return session_close(session);
}
