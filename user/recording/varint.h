/* varint.h: numbers in as many bytes as they need, with seven bits in each. */
#ifndef JVMLAG_RECORDING_VARINT_H
#define JVMLAG_RECORDING_VARINT_H

#include <errno.h>
#include <stddef.h>

#include "base/value.h"
#include "recording/format.h"

/* The bytes that are still to be read. */
struct cursor {
	const uint8_t *next, *end;
};

static inline size_t varint_put(uint8_t *out, uint64_t value)
{
	size_t used = 0;

	for (; value >= 0x80; value >>= 7)
		out[used++] = (uint8_t)(value | 0x80);
	out[used++] = (uint8_t)value;
	return used;
}

/* The bytes used, 0 if they end too early, or -EBADMSG. */
static inline int varint_get(const uint8_t *bytes, size_t available, uint64_t *value)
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

static inline bool varint_take(struct cursor *cursor, uint64_t *value)
{
	int used = varint_get(cursor->next, (size_t)(cursor->end - cursor->next), value);

	cursor->next += MAX(used, 0);
	return used > 0;
}

/* Puts the sign into the lowest bit, so that a number near 0 is small on either side. */
static inline uint64_t zigzag(int64_t value)
{
	return (uint64_t)value << 1 ^ (0 - ((uint64_t)value >> 63));
}

static inline int64_t unzigzag(uint64_t code)
{
	return (int64_t)(code >> 1 ^ (0 - (code & 1)));
}

/* NOT_MEASURED has the highest zigzag, so its code wraps to 0. */
static inline uint64_t number_code(int64_t value)
{
	return zigzag(value) + 1;
}

static inline int64_t number_of_code(uint64_t code)
{
	return unzigzag(code - 1);
}

/* These wrap, so that any two values have a difference, NOT_MEASURED included. */
static inline int64_t wrapping_add(int64_t a, int64_t b)
{
	return (int64_t)((uint64_t)a + (uint64_t)b);
}

static inline int64_t wrapping_subtract(int64_t a, int64_t b)
{
	return (int64_t)((uint64_t)a - (uint64_t)b);
}

#endif
