/* jvm_totals.h: the pauses and collections of a JVM without probes, from its own totals. */
#ifndef JVMLAG_CAPTURE_JVM_TOTALS_H
#define JVMLAG_CAPTURE_JVM_TOTALS_H

#include "capture/intake.h"

/* Ready when zeroed but for its intake. */
struct totals_tracker {
	struct intake *intake;
	bool has_begun;
	struct jvm_totals reported;
	int64_t reported_ns; /* the time of all pauses that were emitted */
	/* The last pause that was counted may not have ended, so its time may be yet to come. */
	bool may_owe_time;
	int64_t risen_ns, read_ns; /* the last tick that found more time, and the last of all */
	int64_t open_since_ns; /* the tick that first found the present pause, or 0 */
};

/* Emits what has ended since the last call, and shows a pause in progress in the tick. */
void jvm_totals_read(struct totals_tracker *tracker, struct tick *tick);

#endif
