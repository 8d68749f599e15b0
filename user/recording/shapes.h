/*
 * shapes.h: an event as a shape for each field, and the digits of its larger amounts. Shapes repeat
 * from one event to the next and digits do not, so a block keeps them apart for gzip's sake.
 */
#ifndef JVMLAG_RECORDING_SHAPES_H
#define JVMLAG_RECORDING_SHAPES_H

#include "recording/dictionary.h"

/* Every field takes at least eight bytes of its event. */
#define MAX_EVENT_SHAPES (sizeof(struct event) / sizeof(int64_t))

struct shaped_event {
	size_t shape_count, digit_count;
	uint8_t shapes[MAX_EVENT_SHAPES], digits[MAX_EVENT_SHAPES * SHAPE_MAX_DIGITS];
};

/* What the fields of the next event count from. The writer and the reader each keep one. */
struct event_history {
	struct event last[EVENT_TYPE_LIMIT]; /* of type 0 where no event has that number */
	size_t last_shape_count[EVENT_TYPE_LIMIT];
	int64_t pause_end_ns, collection_start_ns, collection_end_ns, heap_bytes;
	bool has_collection_since_pause;
};

void shapes_start(struct event_history *history);

/* For an event that has passed the gate, so that its numbers are within their ranges. */
void shapes_encode(struct event_history *history, const struct event *event,
		   const struct referrer *referrer, struct shaped_event *out);

/*
 * Makes history->last[type] the new event. False if the digits run out, or a value is outside its
 * field's range.
 */
bool shapes_decode(struct event_history *history, enum event_type type, struct cursor shapes,
		   struct cursor *digits, const struct dictionary *dictionary);
/* For the events and fields of a later release. False if the digits run out. */
bool shapes_skip(struct cursor shapes, struct cursor *digits);

#endif
