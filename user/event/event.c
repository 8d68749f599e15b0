#include "event/event.h"

#include <string.h>

#include "event/fields.h"

const int64_t length_bounds_ns[LENGTH_BOUNDS] = {
	100 * NS_PER_US, NS_PER_MS,	 2 * NS_PER_MS,	  5 * NS_PER_MS,   10 * NS_PER_MS,
	20 * NS_PER_MS,	 50 * NS_PER_MS, 100 * NS_PER_MS, 200 * NS_PER_MS, 500 * NS_PER_MS,
	NS_PER_S,	 5 * NS_PER_S,	 30 * NS_PER_S,
};

void event_blank(struct event *event, enum event_type type)
{
	event->type = type;
	for (const struct field *field = event_fields(type).list; field->size; field++)
		field_clear(field, event);
}

void event_keep(const struct event *event)
{
	for (const struct field *field = event_fields(event->type).list; field->size; field++) {
		if (field_is_pooled(field))
			pool_keep(*field_id(field, event));
	}
}

void tick_keep(const struct tick *tick)
{
	event_keep(&(struct event){ EVENT_TICK, .tick = *tick });
}

void tick_shift_totals(struct tick *tick, const struct tick *before, const struct tick *after)
{
	struct event shifted = { .tick = *tick }, from = { .tick = *before },
		     to = { .tick = *after };

	for (const struct field *field = event_fields(EVENT_TICK).list; field->size; field++) {
		if (field->is_total)
			*field_number(field, &shifted) = value_add(
				*field_number(field, &shifted),
				value_rise(*field_number(field, &from), *field_number(field, &to)));
	}
	*tick = shifted.tick;
}

const char *queue_name(enum queue queue)
{
	static const char *const names[] = {
		[QUEUE_C1] = "c1", [QUEUE_C2] = "c2", [QUEUE_MAIN] = "main"
	};
	_Static_assert(COUNT_OF(names) == QUEUE_COUNT, "each queue needs a name");

	return names[queue];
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
	case EVENT_COUNTED_PAUSES:
		return event->counted_pauses.end_ns;
	case EVENT_COLLECTION:
		return event->collection.start_ns;
	case EVENT_STALL:
		return event->stall.start_ns;
	case EVENT_COMPILE:
		return event->compile.start_ns;
	case EVENT_DEOPT:
		return event->deopt.start_ns;
	case EVENT_COVERAGE:
		return event->coverage.time_ns;
	case EVENT_LOSS:
		return event->loss.end_ns;
	case EVENT_HANDSHAKE:
		return event->handshake.start_ns;
	case EVENT_JVM_END:
		return event->jvm_end.time_ns;
	case EVENT_GAP:
		return event->gap.end_ns;
	case EVENT_CARD_SCAN:
	case EVENT_CARD_VALUE:
		break;
	}
	return otherwise_ns;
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
	case EVENT_HANDSHAKE:
		return event->handshake.duration_ns;
	case EVENT_COMPILE:
		return event->compile.duration_ns;
	case EVENT_TICK:
	case EVENT_LOST_PAUSES:
	case EVENT_COUNTED_PAUSES:
	case EVENT_DEOPT:
	case EVENT_CARD_SCAN:
	case EVENT_CARD_VALUE:
	case EVENT_COVERAGE:
	case EVENT_LOSS:
	case EVENT_JVM_END:
	case EVENT_GAP:
		break;
	}
	return 0;
}

bool collection_is_full(const struct collection *collection)
{
	const char *name = pool_text(collection->name);

	return collection->concurrent != 1 && (strstr(name, "Full") || strcasestr(name, "global"));
}
