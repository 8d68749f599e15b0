/*
 * memory_period.h: what a period allocated and promoted. Allocation is not counted at every tick.
 */
#ifndef JVMLAG_MEMORY_PERIOD_H
#define JVMLAG_MEMORY_PERIOD_H

#include "analysis/figures.h"

struct memory_period {
	int64_t last_counted_ns, last_counted_bytes;
	int64_t counted_ns, allocated_bytes, promoted_bytes;
};

void memory_period_begin(struct memory_period *period, const struct tick *tick);
void memory_period_add(struct memory_period *period, const struct event *event, int64_t from_ns);
void memory_period_figures(const struct memory_period *period, const struct tick *last,
			   struct memory_figures *figures);

#endif
