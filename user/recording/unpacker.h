/* unpacker.h: from a file's gzip members to its records. No record is given out unchecked. */
#ifndef JVMLAG_RECORDING_UNPACKER_H
#define JVMLAG_RECORDING_UNPACKER_H

#include <stdbool.h>
#include <stdint.h>
#include <zlib.h>

#include "recording/varint.h"

struct record {
	int type;
	const uint8_t *payload; /* valid until the next record is asked for */
	size_t length;
};

static inline struct cursor record_payload(const struct record *record)
{
	return (struct cursor){ record->payload, record->payload + record->length };
}

struct unpacker {
	int fd;
	bool has_blocks; /* format 1 has none, and only each gzip member's checksum */
	z_stream stream;
	bool between_members;
	uint32_t checksum; /* of all the blocks so far */
	size_t left_in_block; /* of its records */
	struct cursor digits; /* of the block that the last record came from */
	size_t next, end;
	uint8_t bytes[BLOCK_MAX_BODY + RECORD_MAX_SIZE];
	uint8_t compressed[16384];
};

/* For a zeroed unpacker, and a descriptor that stands after the version. False without memory. */
bool unpacker_begin(struct unpacker *unpacker, int fd, bool has_blocks);
void unpacker_end(struct unpacker *unpacker);

/* 1, 0 where the file is cut, or a negative errno: -EBADMSG for damage. */
int unpacker_next(struct unpacker *unpacker, struct record *record);
/* After the end record: 1 if the file ends properly there, and else as above. */
int unpacker_finish(struct unpacker *unpacker);

#endif
