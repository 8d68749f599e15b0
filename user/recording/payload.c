#include "recording/payload.h"

#include "base/text.h"

size_t payload_encode_target(const struct target_info *target, uint8_t out[RECORD_MAX_PAYLOAD])
{
	size_t used = 0;

	for (const struct field *field = target_fields().list; field->size; field++) {
		if (field->kind == FIELD_CHARACTERS) {
			size_t length = strlen(field_characters(field, target));

			used += varint_put(out + used, length);
			memcpy(out + used, field_characters(field, target), length);
			used += length;
		} else {
			int64_t value = *field_number(field, target);

			used += varint_put(out + used,
					   field->kind == FIELD_SERIES
						   ? zigzag(wrapping_subtract(value, NOT_MEASURED))
						   : number_code(value));
		}
	}
	return used;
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

static bool decode_field(const struct field *field, struct cursor *cursor, struct pool *pool,
			 void *object)
{
	const char *bytes;
	uint64_t code = 0;

	if (cursor->next < cursor->end && !varint_take(cursor, &code))
		return false;
	if (!code)
		return field_take_usual(field, object);
	switch (field->kind) {
	case FIELD_NUMBER:
		return field_take(field, object, number_of_code(code));
	case FIELD_SERIES:
		return field_take(field, object,
				  wrapping_add(*field_number(field, object), unzigzag(code)));
	case FIELD_TEXT:
	case FIELD_STACK:
		bytes = take_bytes(cursor, code);
		if (bytes)
			*field_id(field, object) = pool_add_bytes(pool, bytes, code);
		return bytes;
	case FIELD_CHARACTERS:
		bytes = take_bytes(cursor, code);
		if (bytes)
			text_clean(field_characters(field, object), field->size, bytes, code);
		return bytes;
	}
	return false;
}

int payload_decode(const struct field *fields, struct cursor payload, struct pool *pool,
		   void *previous)
{
	for (const struct field *field = fields; field->size; field++) {
		if (!decode_field(field, &payload, pool, previous))
			return -EBADMSG;
	}
	return 0;
}
