/* lost_pauses.h: reports the pauses that the probes could only count. */
#ifndef JVMLAG_CAPTURE_LOST_PAUSES_H
#define JVMLAG_CAPTURE_LOST_PAUSES_H

#include "capture/intake.h"

struct lost_pause_tracker {
	struct intake *intake;
	uint64_t count; /* of the pauses reported so far */
	int64_t last_end_ns;
	/* The slot's entries at their last report. */
	struct lost_operation reported[LOST_OPERATIONS];
};

/*
 * Reports the pauses that found the ring full, if fewer than `lost_so_far` have been reported.
 * False if some are still unreported, because a preempted probe is changing their counts.
 */
bool lost_pauses_report(struct lost_pause_tracker *tracker, uint64_t lost_so_far, int64_t end_ns);
/*
 * Reports pauses of unknown operations, whose start or end was not seen. The total may be unknown.
 */
void lost_pauses_report_untimed(struct intake *intake, int64_t count, int64_t total_ns,
				int64_t end_ns);

#endif
