/* format.h: the records of a recording, before compression. docs/recording-format.md specifies
 * them. */
#ifndef JVMLAG_RECORDING_FORMAT_H
#define JVMLAG_RECORDING_FORMAT_H

#include <stddef.h>
#include <stdint.h>

#include "event/fields.h"

#define RECORDING_MAGIC "\x89JVMLAG"
#define RECORDING_MAGIC_SIZE (sizeof(RECORDING_MAGIC) - 1)
#define RECORDING_VERSION 1

/* The other record types are those of enum event_type. */
#define RECORD_END 0
#define RECORD_TARGET 1

#define VARINT_MAX_SIZE 10
#define RECORD_MAX_PAYLOAD 16384
#define RECORD_MAX_SIZE (1 + VARINT_MAX_SIZE + RECORD_MAX_PAYLOAD)

/* For zlib: the largest window, in a gzip wrapper. */
#define GZIP_WINDOW_BITS (15 + 16)

size_t varint_put(uint8_t *out, uint64_t value);
/* The bytes used, 0 if they end too early, or -EBADMSG. */
int varint_get(const uint8_t *bytes, size_t available, uint64_t *value);

/*
 * `previous` is the last object of the same type, which series count from. Encoding updates it,
 * and decoding turns it into the new object.
 */
size_t payload_encode(const struct field *fields, const void *object, void *previous,
		      uint8_t out[RECORD_MAX_PAYLOAD]);
/* -EBADMSG if it is malformed, or a value is outside its field's range. */
int payload_decode(const struct field *fields, const uint8_t *bytes, size_t length, void *previous);

/* What series count from at the start of a file: one empty event of each type. */
void payload_start(struct event previous[EVENT_TYPE_LIMIT]);

#endif
