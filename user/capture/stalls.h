/*
 * stalls.h: threads that wait for the collector outside a pause. Most are reported when they end.
 * Of Shenandoah's failed allocations the probe sees only the start, so they wait here for their
 * collection.
 */
#ifndef JVMLAG_CAPTURE_STALLS_H
#define JVMLAG_CAPTURE_STALLS_H

#include "capture/stacks.h"

#define WAITING_STALLS 256

struct stall_tracker {
	struct intake *intake;
	struct stack_tracker *stacks;
	struct stall waiting[WAITING_STALLS];
	size_t waiting_count;
	struct thread holder; /* of a JNI critical region, as the latest tick in a wait found it */
	int64_t holder_seen_ns;
	uint64_t unknown_lengths; /* as in struct lost_stalls, at the last report */
	bool maximum_is_mixed; /* the last report took a maximum while a probe was adding a stall */
};

void stalls_on_stall(struct stall_tracker *tracker, const struct stall_record *record);
void stalls_on_begin(struct stall_tracker *tracker, const struct stall_record *record);
/* Ends the stalls that have waited for this collection. */
void stalls_end(struct stall_tracker *tracker, const struct collection *collection);
/* Counts the waiting stalls as lost, since the collection that ends them may have been lost. */
void stalls_give_up(struct stall_tracker *tracker);
/* Updates the tick's pacing and its stall in progress, and takes the stalls that were lost. */
void stalls_read(struct stall_tracker *tracker, struct tick *tick);
/* No stall is known to be going on. */
bool stalls_are_at_rest(const struct stall_tracker *tracker, const struct tick *tick);

#endif
