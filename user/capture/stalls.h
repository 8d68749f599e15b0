/*
 * stalls.h: threads that wait for memory. ZGC reports a stall when it ends. Shenandoah's probe sees
 * only the start, so its stalls wait here for the collection that ends them.
 */
#ifndef JVMLAG_CAPTURE_STALLS_H
#define JVMLAG_CAPTURE_STALLS_H

#include "capture/thread_names.h"

#define WAITING_STALLS 256

struct stall_tracker {
	struct intake *intake;
	struct name_tracker *names;
	struct stall_record waiting[WAITING_STALLS];
	size_t waiting_count;
	uint64_t unknown_lengths; /* as in struct lost_stalls, at the last report */
	bool maximum_is_mixed; /* the last report took a maximum while a probe was adding a stall */
};

void stalls_on_stall(struct stall_tracker *tracker, const struct stall_record *record);
void stalls_on_begin(struct stall_tracker *tracker, const struct stall_record *record);
/* Ends the stalls that have waited for this collection. */
void stalls_end(struct stall_tracker *tracker, const struct collection *collection);
/* Counts the waiting stalls as lost, since the collection that ends them may have been lost. */
void stalls_give_up(struct stall_tracker *tracker);
/* Takes the stalls that the probes have counted as lost. */
void stalls_read_losses(struct stall_tracker *tracker);

#endif
