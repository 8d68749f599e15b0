/* work.h: from the probes' counts of a collector's work to the work in events. */
#ifndef JVMLAG_CAPTURE_WORK_H
#define JVMLAG_CAPTURE_WORK_H

#include "capture/intake.h"

/* An item that is not measured becomes NOT_MEASURED. */
void work_convert(const struct intake *intake, const __u64 counts[PROBED_WORK], struct work *work);
/*
 * Updates the last tick's running totals. They come from the slot, so no lost record affects them.
 */
void work_read_totals(struct intake *intake, struct work *totals);

#endif
