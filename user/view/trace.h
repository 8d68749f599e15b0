/* trace.h: Chrome's trace format, for Perfetto, written as the events come. */
#ifndef JVMLAG_VIEW_TRACE_H
#define JVMLAG_VIEW_TRACE_H

#include <stdio.h>

#include "analysis/schema.h"
#include "analysis/summary.h"

#define TRACE_LANES 64

struct trace {
	FILE *out;
	int64_t pid, from_ns, to_ns;
	/* Slices on one track may not overlap, so each kind has lanes: when each is free again. */
	int64_t lane_ends_ns[SHOWN_EVENT_TYPES][TRACE_LANES];
	size_t lanes[SHOWN_EVENT_TYPES];
	double running;
	int64_t queued[QUEUE_COUNT];
};

void trace_begin(struct trace *trace, FILE *out, const struct target_info *target, int64_t from_ns,
		 int64_t to_ns);
void trace_add(struct trace *trace, const struct observation *observation);
void trace_end(struct trace *trace, const struct report *report);

#endif
