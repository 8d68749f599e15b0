#include "event/event.h"

#include "event/fields.h"

void event_blank(struct event *event, enum event_type type)
{
	event->type = type;
	for (const struct field *field = event_fields(type); field->size; field++) {
		if (field->kind == FIELD_TEXT)
			*field_text(field, event) = '\0';
		else
			*field_number(field, event) = NOT_MEASURED;
	}
}

const char *queue_name(enum queue queue)
{
	static const char *const names[QUEUE_COUNT] = { "c1", "c2", "main" };

	return names[queue];
}

const char *card_phase_name(enum card_phase phase)
{
	static const char *const names[CARD_PHASES] = { "scan", "update_refs", "update_rs" };

	return names[phase];
}

int64_t event_start_ns(const struct event *event, int64_t otherwise_ns)
{
	switch (event->type) {
	case EVENT_TICK:
		return event->tick.time_ns;
	case EVENT_PAUSE:
		return event->pause.start_ns;
	case EVENT_LOST_PAUSES:
		return event->lost_pauses.end_ns;
	case EVENT_COLLECTION:
		return event->collection.start_ns;
	case EVENT_STALL:
		return event->stall.start_ns;
	case EVENT_COMPILE:
		return event->compile.start_ns;
	case EVENT_DEOPT:
		return event->deopt.start_ns;
	default:
		return otherwise_ns;
	}
}

int64_t event_duration_ns(const struct event *event)
{
	switch (event->type) {
	case EVENT_PAUSE:
		return event->pause.duration_ns;
	case EVENT_COLLECTION:
		return event->collection.duration_ns;
	case EVENT_STALL:
		return event->stall.duration_ns;
	case EVENT_COMPILE:
		return event->compile.duration_ns;
	default:
		return 0;
	}
}
