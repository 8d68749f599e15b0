#include "recording/format.h"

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
	*value = 0;
	for (int i = 0; i < VARINT_MAX_SIZE; i++) {
		if ((size_t)i == available)
			return 0;
		*value |= (uint64_t)(bytes[i] & 0x7f) << (7 * i);
		if (bytes[i] < 0x80)
			return i + 1;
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
		      uint8_t out[RECORD_MAX_PAYLOAD])
{
	size_t used = 0, needed = 0;

	for (const struct field *field = fields; field->size; field++) {
		uint64_t code;

		if (field->kind == FIELD_TEXT) {
			code = strlen(field_text(field, object));
			used += varint_put(out + used, code);
			memcpy(out + used, field_text(field, object), code);
			used += code;
		} else {
			int64_t value = *field_number(field, object);

			code = number_code(field->kind, value, *field_number(field, previous));
			used += varint_put(out + used, code);
			*field_number(field, previous) = value;
		}
		/* Zeros at the end are left out, so an idle tick holds only its time. */
		if (code)
			needed = used;
	}
	return needed;
}

/* What a code of 0 stands for. Most fields of most records have it, so it has a path of its own. */
static bool decode_usual(const struct field *field, void *previous)
{
	if (field->kind == FIELD_TEXT)
		*field_text(field, previous) = '\0';
	else if (field->kind == FIELD_NUMBER)
		*field_number(field, previous) = NOT_MEASURED;
	return !field->required || measured(*field_number(field, previous));
}

int payload_decode(const struct field *fields, const uint8_t *bytes, size_t length, void *previous)
{
	const uint8_t *end = bytes + length;

	for (const struct field *field = fields; field->size; field++) {
		uint64_t code;
		int used;

		if (bytes == end || *bytes == 0) {
			bytes += bytes < end;
			if (!decode_usual(field, previous))
				return -EBADMSG;
			continue;
		}
		used = varint_get(bytes, (size_t)(end - bytes), &code);
		if (used <= 0)
			return -EBADMSG;
		bytes += used;
		if (field->kind == FIELD_TEXT) {
			if (code > (uint64_t)(end - bytes))
				return -EBADMSG;
			text_clean(field_text(field, previous), field->size, (const char *)bytes,
				   code);
			bytes += code;
		} else {
			int64_t *number = field_number(field, previous);

			*number = number_value(field->kind, code, *number);
			if (!field_allows(field, *number))
				return -EBADMSG;
		}
	}
	return 0;
}

void payload_start(struct event previous[EVENT_TYPE_LIMIT])
{
	for (enum event_type type = EVENT_TICK; type < EVENT_TYPE_LIMIT; type++)
		event_blank(&previous[type], type);
}
