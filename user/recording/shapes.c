#include "recording/shapes.h"

/* Heap sizes are often whole cards or regions, and the times of probes are whole microseconds. */
static const int64_t units[] = { 1, 512, 1000, 1 << 20 };

_Static_assert(SHAPE_WITH_DIGITS + COUNT_OF(units) * SHAPE_MAX_DIGITS == UINT8_MAX + 1,
	       "every byte must be a shape");

void shapes_start(struct event_history *history)
{
	*history = (struct event_history){ 0 };
	for (enum event_type type = 0; type < EVENT_TYPE_LIMIT; type++) {
		history->last_shape_count[type] = SIZE_MAX;
		if (event_fields(type).list)
			event_blank(&history->last[type], type);
	}
}

/*
 * A collection comes just before the pause that holds it, and their times differ little. The reader
 * has only the event's earlier fields by now, so a base must use no later one.
 */
static inline int64_t base_of(const struct event_history *history, const struct field *field,
			      const struct event *event)
{
	bool is_around = history->has_collection_since_pause;

	switch (field->base) {
	case BASE_NONE:
		break;
	case BASE_PAUSE_START:
		return is_around ? history->collection_start_ns : history->pause_end_ns;
	case BASE_PAUSE_DURATION:
		return is_around ? history->collection_end_ns - event->pause.start_ns : 0;
	case BASE_TO_STOP:
		return is_around ? history->collection_start_ns - event->pause.start_ns : 0;
	case BASE_COLLECTION_START:
		return history->collection_end_ns;
	case BASE_HEAP:
		return history->heap_bytes;
	}
	return 0;
}

static void update_bases(struct event_history *history, const struct event *event)
{
	if (event->type == EVENT_PAUSE) {
		history->pause_end_ns = event->pause.start_ns + event->pause.duration_ns;
		history->has_collection_since_pause = false;
	} else if (event->type == EVENT_COLLECTION) {
		const struct collection *collection = &event->collection;

		history->collection_start_ns = collection->start_ns;
		history->collection_end_ns = collection->start_ns + collection->duration_ns;
		history->heap_bytes = MAX(collection->heap_after_bytes, 0);
		history->has_collection_since_pause = true;
	}
}

/* Writes the digits, if the amount needs any, and returns its shape. */
static uint8_t put_amount(struct shaped_event *out, int64_t amount)
{
	size_t unit = COUNT_OF(units) - 1, count = 0;

	if (zigzag(amount) < SHAPE_WITH_DIGITS - 1)
		return (uint8_t)number_code(amount);
	while (amount % units[unit])
		unit--;
	for (uint64_t rest = zigzag(amount / units[unit]); rest; rest >>= 8)
		out->digits[out->digit_count + count++] = (uint8_t)rest;
	out->digit_count += count;
	return (uint8_t)(SHAPE_WITH_DIGITS + unit * SHAPE_MAX_DIGITS + count - 1);
}

static inline bool take_amount(uint8_t shape, struct cursor *digits, int64_t *amount)
{
	size_t count = shape % SHAPE_MAX_DIGITS + 1;
	uint64_t code = 0;

	if (shape < SHAPE_WITH_DIGITS) {
		*amount = number_of_code(shape);
		return true;
	}
	if (count > (size_t)(digits->end - digits->next))
		return false;
	for (size_t i = 0; i < count; i++)
		code |= (uint64_t)*digits->next++ << 8 * i;
	*amount = (int64_t)((uint64_t)unzigzag(code) *
			    (uint64_t)units[(shape - SHAPE_WITH_DIGITS) / SHAPE_MAX_DIGITS]);
	return true;
}

static bool counts_from_last(const struct field *field)
{
	return field->kind == FIELD_SERIES && field->base == BASE_NONE;
}

static uint8_t encode_field(struct event_history *history, const struct field *field,
			    const struct event *event, const struct referrer *referrer,
			    struct shaped_event *out)
{
	int64_t amount;

	if (field_is_pooled(field)) {
		amount = (int64_t)referrer->refer(referrer->context, *field_id(field, event));
	} else if (counts_from_last(field)) {
		int64_t *last = field_number(field, &history->last[event->type]);

		amount = wrapping_subtract(*field_number(field, event), *last);
		*last = *field_number(field, event);
	} else if (measured(*field_number(field, event))) {
		return put_amount(out,
				  *field_number(field, event) - base_of(history, field, event));
	} else {
		return SHAPE_USUAL;
	}
	return amount ? put_amount(out, amount) : SHAPE_USUAL;
}

void shapes_encode(struct event_history *history, const struct event *event,
		   const struct referrer *referrer, struct shaped_event *out)
{
	const struct field *fields = event_fields(event->type).list;

	out->shape_count = out->digit_count = 0;
	for (size_t i = 0; fields[i].size; i++) {
		out->shapes[i] = encode_field(history, &fields[i], event, referrer, out);
		/* Usual shapes at the end are left out, so an idle tick holds only its time. */
		if (out->shapes[i] != SHAPE_USUAL)
			out->shape_count = i + 1;
	}
	update_bases(history, event);
}

static inline bool decode_usual(const struct field *field, struct event *event)
{
	return field->base == BASE_NONE ? field_take_usual(field, event)
					: field_take(field, event, NOT_MEASURED);
}

static inline bool decode_field(const struct event_history *history, const struct field *field,
				int64_t amount, const struct dictionary *dictionary,
				struct event *event)
{
	if (field_is_pooled(field))
		return dictionary_look_up(dictionary, (uint64_t)amount, field->kind,
					  field_id(field, event));
	return field_take(field, event,
			  wrapping_add(counts_from_last(field) ? *field_number(field, event)
							       : base_of(history, field, event),
				       amount));
}

bool shapes_decode(struct event_history *history, enum event_type type, struct cursor shapes,
		   struct cursor *digits, const struct dictionary *dictionary)
{
	const struct field *fields = event_fields(type).list;
	struct event *event = &history->last[type];
	size_t count_before = history->last_shape_count[type], i;

	for (i = 0; fields[i].size && shapes.next < shapes.end; i++) {
		uint8_t shape = *shapes.next++;
		int64_t amount;

		if (shape == SHAPE_USUAL
			    ? !decode_usual(&fields[i], event)
			    : !take_amount(shape, digits, &amount) ||
				      !decode_field(history, &fields[i], amount, dictionary, event))
			return false;
	}
	history->last_shape_count[type] = i;
	/* The fields that the last event left out too are as they should be already. */
	for (; fields[i].size && i < count_before; i++) {
		if (!decode_usual(&fields[i], event))
			return false;
	}
	update_bases(history, event);
	return shapes_skip(shapes, digits);
}

bool shapes_skip(struct cursor shapes, struct cursor *digits)
{
	int64_t ignored;

	for (; shapes.next < shapes.end; shapes.next++) {
		if (!take_amount(*shapes.next, digits, &ignored))
			return false;
	}
	return true;
}
