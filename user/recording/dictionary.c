#include "recording/dictionary.h"

size_t dictionary_encode_stack(const struct stack *stack, const struct referrer *referrer,
			       uint8_t out[RECORD_MAX_PAYLOAD])
{
	size_t used = varint_put(out, stack->cut != 0);

	for (const struct frame *frame = stack->frames; frame < stack->frames + stack->depth;
	     frame++) {
		used += varint_put(out + used, referrer->refer(referrer->context, frame->method));
		used += varint_put(out + used, referrer->refer(referrer->context, frame->file));
		used += varint_put(out + used, number_code(frame->line));
	}
	return used;
}

bool dictionary_look_up(const struct dictionary *dictionary, uint64_t code, enum field_kind kind,
			struct pool_id *id)
{
	uint64_t place = code == REFERENCE_TO_NEWEST ? (dictionary->defined - 1) % DICTIONARY_PLACES
						     : code - REFERENCE_TO_PLACE;

	*id = (struct pool_id){ 0 };
	if (code == REFERENCE_TO_NOTHING)
		return true;
	if (place >= MIN(dictionary->defined, DICTIONARY_PLACES))
		return false;
	*id = dictionary->places[place];
	return !pool_holds(*id) || (kind == FIELD_STACK) == (pool_stack(*id) != NULL);
}

static bool decode_stack(const struct dictionary *dictionary, struct cursor cursor,
			 struct pool_id *id)
{
	struct stack stack;
	uint64_t cut, method, file, line;

	if (!varint_take(&cursor, &cut))
		return false;
	stack.cut = cut != 0;
	for (stack.depth = 0; cursor.next < cursor.end; stack.depth++) {
		struct frame *frame = &stack.frames[stack.depth];

		if (stack.depth == MAX_FRAMES || !varint_take(&cursor, &method) ||
		    !varint_take(&cursor, &file) || !varint_take(&cursor, &line) ||
		    !dictionary_look_up(dictionary, method, FIELD_TEXT, &frame->method) ||
		    !dictionary_look_up(dictionary, file, FIELD_TEXT, &frame->file))
			return false;
		frame->line = number_of_code(line);
	}
	*id = pool_add_stack(dictionary->pool, &stack);
	return true;
}

int dictionary_define(struct dictionary *dictionary, int type, struct cursor payload)
{
	struct pool_id id;

	if (type == RECORD_TEXT)
		id = pool_add_bytes(dictionary->pool, (const char *)payload.next,
				    (size_t)(payload.end - payload.next));
	else if (!decode_stack(dictionary, payload, &id))
		return -EBADMSG;
	dictionary->places[dictionary->defined++ % DICTIONARY_PLACES] = id;
	if (dictionary->pool_turns != pool_turns(dictionary->pool)) {
		dictionary->pool_turns = pool_turns(dictionary->pool);
		for (size_t place = 0; place < DICTIONARY_PLACES; place++)
			pool_keep(dictionary->places[place]);
	}
	return 0;
}
