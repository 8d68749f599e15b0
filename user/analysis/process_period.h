/* process_period.h: the process's figures over a period. */
#ifndef JVMLAG_PROCESS_PERIOD_H
#define JVMLAG_PROCESS_PERIOD_H

#include "analysis/figures.h"

/*
 * The threads may be counted at only some ticks. These sums run from the first such tick to the
 * last.
 */
struct process_period {
	int64_t last_counted_ns; /* NOT_MEASURED before the first, and after a gap */
	struct process_reading last_counted;
	int64_t counted_ns, cpu_ns, cpu_wait_ns, major_faults;
	char stopped_by[NAME_SIZE];
};

void process_period_begin(struct process_period *period, const struct tick *tick);
void process_period_add(struct process_period *period, const struct event *event);
/* No wall-clock time comes out as more than `length_ns`. */
void process_period_figures(const struct process_period *period, const struct tick *first,
			    const struct tick *last, int64_t length_ns,
			    struct process_figures *figures);

#endif
