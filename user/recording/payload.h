/* payload.h: an event, the target or a stack as the bytes of a record, and back. */
#ifndef JVMLAG_RECORDING_PAYLOAD_H
#define JVMLAG_RECORDING_PAYLOAD_H

#include "event/fields.h"
#include "recording/format.h"

size_t varint_put(uint8_t *out, uint64_t value);
/* The bytes used, 0 if they end too early, or -EBADMSG. */
int varint_get(const uint8_t *bytes, size_t available, uint64_t *value);

/* Gives the code by which the file refers to a text or stack. */
struct referrer {
	uint64_t (*refer)(void *context, struct pool_id id);
	void *context;
};

/* The texts and stacks that a file has defined lately, as they lie in the reader's pool. */
struct dictionary {
	struct pool *pool;
	bool is_unused; /* in format 1, where each field holds its text itself */
	uint64_t defined, pool_turns;
	struct pool_id places[DICTIONARY_PLACES];
};

/*
 * `previous` is the last object of the same type, which series count from. Encoding updates it,
 * and decoding turns it into the new object.
 */
size_t payload_encode(const struct field *fields, const void *object, void *previous,
		      const struct referrer *referrer, uint8_t out[RECORD_MAX_PAYLOAD]);
/* -EBADMSG if it is malformed, or a value is outside its field's range. */
int payload_decode(const struct field *fields, const uint8_t *bytes, size_t length,
		   const struct dictionary *dictionary, void *previous);
/*
 * The same, and faster for a stream of payloads. It keeps in *held_fields how many fields the last
 * one had. Start that at SIZE_MAX, and let nothing else change `previous`.
 */
int payload_decode_again(const struct field *fields, const uint8_t *bytes, size_t length,
			 const struct dictionary *dictionary, void *previous, size_t *held_fields);

size_t payload_encode_stack(const struct stack *stack, const struct referrer *referrer,
			    uint8_t out[RECORD_MAX_PAYLOAD]);
/* Takes in a record of RECORD_TEXT or RECORD_STACK. */
int payload_define(struct dictionary *dictionary, int type, const uint8_t *bytes, size_t length);

/* What series count from at the start of a file: a blank event of each type, and type 0 between. */
void payload_start(struct event previous[EVENT_TYPE_LIMIT]);

#endif
