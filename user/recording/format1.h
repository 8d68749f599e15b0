/* format1.h: what it takes to read a recording of format 1 as today's stream of events. */
#ifndef JVMLAG_RECORDING_FORMAT1_H
#define JVMLAG_RECORDING_FORMAT1_H

#include "event/target_info.h"
#include "recording/varint.h"

#define FORMAT1_LAST_TYPE EVENT_CARD_VALUE

/* Takes its coverage too, and leaves its advice. -EBADMSG if it is malformed. */
int format1_decode_target(struct cursor payload, struct target_info *target);

/* Format 1 counts lost events without saying what they were. Ready for use when zeroed. */
struct format1_losses {
	bool has_tick;
	int64_t deopt_events, unexplained;
	int64_t lost_events_before, deopts_before; /* as of the file's first tick */
};

/*
 * Follows each event. For a tick, returns a bit for each subject that may have lost events since
 * the tick before.
 */
uint64_t format1_find_losses(struct format1_losses *losses, const struct event *event);

#endif
