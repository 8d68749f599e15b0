/* payload.h: payloads of varints, as the target has, and in format 1 every event. */
#ifndef JVMLAG_RECORDING_PAYLOAD_H
#define JVMLAG_RECORDING_PAYLOAD_H

#include "event/fields.h"
#include "event/target_info.h"
#include "recording/varint.h"

size_t payload_encode_target(const struct target_info *target, uint8_t out[RECORD_MAX_PAYLOAD]);

/*
 * Turns `previous`, the last object of the same type, into the new one. Its texts go into the pool.
 * -EBADMSG if the payload is malformed, or a value is outside its field's range.
 */
int payload_decode(const struct field *fields, struct cursor payload, struct pool *pool,
		   void *previous);

#endif
