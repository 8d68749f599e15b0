/* dictionary.h: the texts and stacks that a file defines once, and then refers to by a code. */
#ifndef JVMLAG_RECORDING_DICTIONARY_H
#define JVMLAG_RECORDING_DICTIONARY_H

#include "event/fields.h"
#include "recording/varint.h"

/* For writing: gives the code by which the file refers to a text or stack. */
struct referrer {
	uint64_t (*refer)(void *context, struct pool_id id);
	void *context;
};

size_t dictionary_encode_stack(const struct stack *stack, const struct referrer *referrer,
			       uint8_t out[RECORD_MAX_PAYLOAD]);

/* For reading: what the file has defined lately, as it lies in the reader's pool. */
struct dictionary {
	struct pool *pool;
	uint64_t defined, pool_turns;
	struct pool_id places[DICTIONARY_PLACES];
};

/* Takes in a record of RECORD_TEXT or RECORD_STACK. -EBADMSG if it is malformed. */
int dictionary_define(struct dictionary *dictionary, int type, struct cursor payload);
/* False if the code names an empty place, or one that holds the other kind. */
bool dictionary_look_up(const struct dictionary *dictionary, uint64_t code, enum field_kind kind,
			struct pool_id *id);

#endif
