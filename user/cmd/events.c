#include "analysis/schema.h"
#include "base/text.h"
#include "cmd/commands.h"
#include "cmd/values.h"
#include "session/console.h"
#include "session/session.h"
#include "view/csv.h"
#include "view/event_lines.h"
#include "view/json.h"

static struct {
	unsigned int event_types; /* a bit for each enum event_type */
	int64_t min_ns;
	bool whole_stacks;
} given = { .event_types = 1 << EVENT_PAUSE | 1 << EVENT_COLLECTION | 1 << EVENT_STALL };

static bool parse_types(const char *text, void *out)
{
	unsigned int *types = out;

	for (*types = 0;; text++) {
		size_t length = strcspn(text, ","), i = 0;

		while (i < SHOWN_EVENT_TYPES && !(strlen(schema_events[i].name) == length &&
						  text_starts(text, schema_events[i].name)))
			i++;
		if (i == SHOWN_EVENT_TYPES)
			return false;
		*types |= 1U << schema_events[i].type;
		text += length;
		if (!*text)
			return true;
	}
}

static const struct option_row rows[] = {
	{ "type", 0, "LIST", parse_types, &given.event_types,
	  "some of pause, collection, stall, compile, deopt and handshake, with commas between",
	  "Events to show, of pause,collection,stall,compile,deopt,handshake (default: the first "
	  "three)" },
	{ "min", 0, "DURATION", value_parse_duration, &given.min_ns, "a duration such as 10ms",
	  "Leave out shorter events" },
	{ "whole-stacks", 0, NULL, value_parse_flag, &given.whole_stacks, NULL,
	  "Print each event's stacks below its line" },
	{ NULL },
};

struct event_list {
	struct session session;
	enum format format;
	int64_t lost_at_start, lost_events;
};

static void on_observation(void *context, const struct observation *observation)
{
	struct event_list *list = context;
	struct session *session = &list->session;
	const struct event *event = &observation->event;

	if (event->type == EVENT_TICK) {
		if (event->tick.time_ns == session->first_tick_ns)
			list->lost_at_start = event->tick.lost_events;
		list->lost_events = value_rise(list->lost_at_start, event->tick.lost_events);
	}
	if (!(given.event_types & 1U << event->type) || event_duration_ns(event) < given.min_ns)
		return;
	if (list->format == FORMAT_JSON)
		json_print_event(session->out, observation);
	else if (list->format == FORMAT_CSV)
		csv_print_event(session->out, observation);
	else
		lines_print_event(session->out, observation);
	if (list->format == FORMAT_TEXT && given.whole_stacks)
		lines_print_stacks(session->out, event);
	session_flush(session);
}

static int run(const struct options *options)
{
	struct event_list list = { .format = options->format };
	struct session *session = &list.session;

	if (session_open(session, &options->session)) {
		if (options->format == FORMAT_JSON)
			json_print_target(session->out, session->target, true);
		else if (options->format == FORMAT_CSV)
			csv_print_event_header(session->out);
		else
			lines_print_event_header(session->out);
		session_flush(session);
		session_run(session,
			    (struct observer){ .observe = on_observation, .context = &list });
	}
	if (list.lost_events > 0)
		console_warn("%s events were lost, so this list is incomplete; "
			     "'jvmlag report' shows each total exactly, or as not measured",
			     units_count(list.lost_events).text);
	return session_close(session);
}

const struct command events_command = {
	.name = "events",
	.arguments = "SOURCE",
	.summary = "One line for each pause or other event",
	.examples = "  sudo jvmlag events 4242 --min 50ms\n"
		    "  sudo jvmlag events --type compile -f json -- java -jar app.jar\n",
	.min_sources = 1,
	.max_sources = 1,
	.formats = LINE_FORMATS,
	.groups = OPTIONS_WATCHING | OPTIONS_FORMAT,
	.rows = rows,
	.run = run,
};
