#include "cmd/commands.h"
#include "session/console.h"
#include "session/session.h"
#include "view/csv.h"
#include "view/json.h"
#include "view/lines.h"

struct listing {
	struct session session;
	int64_t lost_at_start, lost_events;
};

static void on_observation(void *context, const struct observation *observation)
{
	struct listing *listing = context;
	struct session *session = &listing->session;
	const struct options *options = session->options;
	const struct event *event = &observation->event;

	if (event->type == EVENT_TICK) {
		if (event->tick.time_ns == session->first_tick_ns)
			listing->lost_at_start = event->tick.lost_events;
		listing->lost_events = value_rise(listing->lost_at_start, event->tick.lost_events);
	}
	if (!(options->event_types & 1U << event->type) ||
	    event_duration_ns(event) < options->min_ns)
		return;
	if (options->format == FORMAT_JSON)
		json_print_event(session->output.file, observation);
	else if (options->format == FORMAT_CSV)
		csv_print_event(session->output.file, observation);
	else
		lines_print_event(session->output.file, observation);
	session_flush(session);
}

int command_events(const struct options *options)
{
	struct listing listing = { 0 };
	struct session *session = &listing.session;

	if (session_open(session, options)) {
		if (options->format == FORMAT_JSON)
			json_print_target(session->output.file, &session->target, true);
		else if (options->format == FORMAT_CSV)
			csv_print_event_header(session->output.file);
		else
			lines_print_event_header(session->output.file);
		session_flush(session);
		session_run(session,
			    (struct observer){ .observe = on_observation, .context = &listing });
	}
	if (listing.lost_events > 0)
		console_say("warning: %s events were lost and are not listed; 'jvmlag report' "
			    "still counts them",
			    units_count(listing.lost_events).text);
	return session_close(session);
}
