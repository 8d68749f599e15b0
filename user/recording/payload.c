#include "recording/payload.h"

#include <errno.h>

#include "base/text.h"

size_t varint_put(uint8_t *out, uint64_t value)
{
	size_t used = 0;

	for (; value >= 0x80; value >>= 7)
		out[used++] = (uint8_t)(value | 0x80);
	out[used++] = (uint8_t)value;
	return used;
}

int varint_get(const uint8_t *bytes, size_t available, uint64_t *value)
{
	uint64_t sum = *value = 0;

	for (int i = 0; i < VARINT_MAX_SIZE; i++) {
		if ((size_t)i == available)
			return 0;
		sum |= (uint64_t)(bytes[i] & 0x7f) << (7 * i);
		if (bytes[i] < 0x80) {
			*value = sum;
			return i + 1;
		}
	}
	return -EBADMSG;
}

static uint64_t zigzag(uint64_t bits)
{
	return bits << 1 ^ (0 - (bits >> 63));
}

static uint64_t unzigzag(uint64_t code)
{
	return code >> 1 ^ (0 - (code & 1));
}

/* Code 0 is the usual case of each kind: a series unchanged, a number not measured. */
static uint64_t number_code(enum field_kind kind, int64_t value, int64_t previous)
{
	return kind == FIELD_SERIES ? zigzag((uint64_t)value - (uint64_t)previous)
				    : zigzag((uint64_t)value) + 1;
}

static int64_t number_value(enum field_kind kind, uint64_t code, int64_t previous)
{
	return (int64_t)(kind == FIELD_SERIES ? (uint64_t)previous + unzigzag(code)
					      : unzigzag(code - 1));
}

size_t payload_encode(const struct field *fields, const void *object, void *previous,
		      const struct referrer *referrer, uint8_t out[RECORD_MAX_PAYLOAD])
{
	size_t used = 0, needed = 0;

	for (const struct field *field = fields; field->size; field++) {
		uint64_t code = 0;

		switch (field->kind) {
		case FIELD_NUMBER:
		case FIELD_SERIES:
			code = number_code(field->kind, *field_number(field, object),
					   *field_number(field, previous));
			*field_number(field, previous) = *field_number(field, object);
			break;
		case FIELD_TEXT:
		case FIELD_STACK:
			code = referrer->refer(referrer->context, *field_id(field, object));
			break;
		case FIELD_CHARACTERS:
			code = strlen(field_characters(field, object));
			break;
		}
		used += varint_put(out + used, code);
		if (field->kind == FIELD_CHARACTERS) {
			memcpy(out + used, field_characters(field, object), code);
			used += code;
		}
		/* Zeros at the end are left out, so an idle tick holds only its time. */
		if (code)
			needed = used;
	}
	return needed;
}

size_t payload_encode_stack(const struct stack *stack, const struct referrer *referrer,
			    uint8_t out[RECORD_MAX_PAYLOAD])
{
	size_t used = varint_put(out, stack->cut != 0);

	for (const struct frame *frame = stack->frames; frame < stack->frames + stack->depth;
	     frame++) {
		used += varint_put(out + used, referrer->refer(referrer->context, frame->method));
		used += varint_put(out + used, referrer->refer(referrer->context, frame->file));
		used += varint_put(out + used, number_code(FIELD_NUMBER, frame->line, 0));
	}
	return used;
}

struct cursor {
	const uint8_t *next, *end;
};

static inline bool take_code(struct cursor *cursor, uint64_t *code)
{
	int used = varint_get(cursor->next, (size_t)(cursor->end - cursor->next), code);

	cursor->next += MAX(used, 0);
	return used > 0;
}

/* NULL if the payload ends before them. */
static const char *take_bytes(struct cursor *cursor, uint64_t length)
{
	const uint8_t *bytes = cursor->next;

	if (length > (uint64_t)(cursor->end - bytes))
		return NULL;
	cursor->next += length;
	return (const char *)bytes;
}

static bool look_up(const struct dictionary *dictionary, uint64_t code, enum field_kind kind,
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

static bool decode_field(const struct field *field, struct cursor *cursor,
			 const struct dictionary *dictionary, void *object)
{
	const char *bytes;
	uint64_t code;

	if (!take_code(cursor, &code))
		return false;
	switch (field->kind) {
	case FIELD_NUMBER:
	case FIELD_SERIES:
		*field_number(field, object) =
			number_value(field->kind, code, *field_number(field, object));
		return field_allows(field, *field_number(field, object));
	case FIELD_TEXT:
	case FIELD_STACK:
		if (!dictionary->is_unused)
			return look_up(dictionary, code, field->kind, field_id(field, object));
		bytes = take_bytes(cursor, code);
		if (bytes)
			*field_id(field, object) = pool_add_bytes(dictionary->pool, bytes, code);
		return bytes;
	case FIELD_CHARACTERS:
		bytes = take_bytes(cursor, code);
		if (bytes)
			text_clean(field_characters(field, object), field->size, bytes, code);
		return bytes;
	}
	return false;
}

/* What a code of 0 stands for. Most fields of most records have it, so it has a path of its own. */
static bool decode_usual(const struct field *field, void *object)
{
	if (field->kind == FIELD_NUMBER)
		*field_number(field, object) = NOT_MEASURED;
	else if (field->kind != FIELD_SERIES)
		field_clear(field, object);
	return !field->required || measured(*field_number(field, object));
}

int payload_decode_again(const struct field *fields, const uint8_t *bytes, size_t length,
			 const struct dictionary *dictionary, void *previous, size_t *held_fields)
{
	struct cursor cursor = { bytes, bytes + length };
	size_t held_before = *held_fields, i;

	for (i = 0; fields[i].size && cursor.next < cursor.end; i++) {
		bool is_usual = *cursor.next == 0;

		cursor.next += is_usual;
		if (is_usual ? !decode_usual(&fields[i], previous)
			     : !decode_field(&fields[i], &cursor, dictionary, previous))
			return -EBADMSG;
	}
	*held_fields = i;
	/* The fields that the last payload left out too are as they should be already. */
	for (; fields[i].size && i < held_before; i++) {
		if (!decode_usual(&fields[i], previous))
			return -EBADMSG;
	}
	return 0;
}

int payload_decode(const struct field *fields, const uint8_t *bytes, size_t length,
		   const struct dictionary *dictionary, void *previous)
{
	return payload_decode_again(fields, bytes, length, dictionary, previous,
				    &(size_t){ SIZE_MAX });
}

static bool decode_stack(const struct dictionary *dictionary, struct cursor cursor,
			 struct pool_id *id)
{
	struct stack stack;
	uint64_t cut, method, file, line;

	if (!take_code(&cursor, &cut))
		return false;
	stack.cut = cut != 0;
	for (stack.depth = 0; cursor.next < cursor.end; stack.depth++) {
		struct frame *frame = &stack.frames[stack.depth];

		if (stack.depth == MAX_FRAMES || !take_code(&cursor, &method) ||
		    !take_code(&cursor, &file) || !take_code(&cursor, &line) ||
		    !look_up(dictionary, method, FIELD_TEXT, &frame->method) ||
		    !look_up(dictionary, file, FIELD_TEXT, &frame->file))
			return false;
		frame->line = number_value(FIELD_NUMBER, line, 0);
	}
	*id = pool_add_stack(dictionary->pool, &stack);
	return true;
}

int payload_define(struct dictionary *dictionary, int type, const uint8_t *bytes, size_t length)
{
	struct pool_id id;

	if (type == RECORD_TEXT)
		id = pool_add_bytes(dictionary->pool, (const char *)bytes, length);
	else if (!decode_stack(dictionary, (struct cursor){ bytes, bytes + length }, &id))
		return -EBADMSG;
	dictionary->places[dictionary->defined++ % DICTIONARY_PLACES] = id;
	if (dictionary->pool_turns != pool_turns(dictionary->pool)) {
		dictionary->pool_turns = pool_turns(dictionary->pool);
		for (size_t place = 0; place < DICTIONARY_PLACES; place++)
			pool_keep(dictionary->places[place]);
	}
	return 0;
}

void payload_start(struct event previous[EVENT_TYPE_LIMIT])
{
	for (enum event_type type = 0; type < EVENT_TYPE_LIMIT; type++) {
		previous[type].type = 0;
		if (event_fields(type).list)
			event_blank(&previous[type], type);
	}
}
