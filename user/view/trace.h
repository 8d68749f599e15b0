/* trace.h: Chrome's trace format, for Perfetto, written as the events come. */
#ifndef JVMLAG_VIEW_TRACE_H
#define JVMLAG_VIEW_TRACE_H

#include <stdio.h>

#include "analysis/schema.h"
#include "analysis/summary.h"

#define TRACE_LANES 64

/* A trace holds any number of runs, on one time line. To begin, set `out` and zero the rest. */
struct trace {
	FILE *out;
	int64_t wall_origin_ns; /* of the first run */
	int64_t lost_events;
	struct json_object *not_measured; /* NULL until a run has begun */

	/* Of the present run. */
	int64_t pid, from_ns, to_ns, offset_ns;
	/* Slices on one track may not overlap, so each kind of event has several, its lanes. */
	int64_t lane_ends_ns[SHOWN_EVENT_TYPES][TRACE_LANES];
	size_t lanes[SHOWN_EVENT_TYPES];
	double running;
	int64_t queued[QUEUE_COUNT];
};

void trace_begin_run(struct trace *trace, const struct target_info *target, int64_t from_ns,
		     int64_t to_ns);
void trace_add(struct trace *trace, const struct observation *observation);
void trace_end_run(struct trace *trace, const struct report *report);
/* Writes nothing if no run has begun. */
void trace_end(struct trace *trace);

#endif
