/* format.h: the numbers of the file format, which docs/recording-format.md specifies. */
#ifndef JVMLAG_RECORDING_FORMAT_H
#define JVMLAG_RECORDING_FORMAT_H

#define RECORDING_MAGIC "\x89JVMLAG"
#define RECORDING_MAGIC_SIZE (sizeof(RECORDING_MAGIC) - 1)
#define RECORDING_VERSION 2

/* The types after the target's, up to RECORD_LAST_EVENT, are for enum event_type. */
#define RECORD_END 0
#define RECORD_TARGET 1
#define RECORD_LAST_EVENT 127
#define RECORD_TEXT 128
#define RECORD_STACK 129

#define VARINT_MAX_SIZE 10
#define RECORD_MAX_PAYLOAD 16384
#define RECORD_MAX_SIZE (1 + VARINT_MAX_SIZE + RECORD_MAX_PAYLOAD)

/* An event's payload has a shape for each field. The shapes between these two need no digits. */
#define SHAPE_USUAL 0
#define SHAPE_WITH_DIGITS 224
#define SHAPE_MAX_DIGITS 8

/*
 * A block is a length, a body of that length, and a checksum. The body is a header with the length
 * of its records, those records, and the digits of their shapes.
 */
#define BLOCK_MAX_BODY 49152
#define BLOCK_HEADER_SIZE 2
#define BLOCK_CHECKSUM_SIZE 4

/* Texts and stacks take the places of a file's dictionary in turn, round and round. */
#define DICTIONARY_PLACES 2048
/* How a field refers to them. The code of a place is its number plus the last of these. */
#define REFERENCE_TO_NOTHING 0
#define REFERENCE_TO_NEWEST 1
#define REFERENCE_TO_PLACE 2

/* Far more than the ring buffer and the card histograms can yield between two ticks. */
#define MAX_BYTES_PER_TICK (16 << 20)
/* A writer makes ten ticks a second; a file of nothing but ticks at one time is a bomb. */
#define MAX_TICKS_PER_SECOND 1000
#define MAX_TICK_GAP_NS (366 * NS_PER_DAY)

/* For zlib: the largest window, in a gzip wrapper. */
#define GZIP_WINDOW_BITS (15 + 16)

#endif
