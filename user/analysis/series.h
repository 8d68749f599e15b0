/*
 * series.h: figures over time, for charts, in a fixed number of steps. When those run out, each two
 * become one that keeps the worse of both, so that no length of recording hides its worst pause.
 */
#ifndef JVMLAG_SERIES_H
#define JVMLAG_SERIES_H

#include "analysis/figures.h"

#define SERIES_STEPS 480

/*
 * The three values of queues have an entry for each queue. A value is NAN where nothing was seen,
 * and infinite where a part of the step is unknown, which then outlasts every merging of steps.
 */
enum series_value {
	SERIES_LEAST_RUNNING,
	SERIES_LEAST_HEAP_AFTER,
	SERIES_MOST_HEAP_BEFORE,
	SERIES_LONGEST_GC_PAUSE,
	SERIES_LONGEST_OTHER_PAUSE,
	SERIES_LONGEST_STALL,
	SERIES_MOST_QUEUED,
	SERIES_ADDED = SERIES_MOST_QUEUED + QUEUE_COUNT,
	SERIES_REMOVED = SERIES_ADDED + QUEUE_COUNT,
	SERIES_SECONDS = SERIES_REMOVED + QUEUE_COUNT, /* that the two above were counted over */
	SERIES_CARDS,
	SERIES_DIRTY_CARDS,
	SERIES_AFTER_FULL,
	SERIES_YOUNG,
	SERIES_OLD,
	SERIES_METASPACE,
	SERIES_RESIDENT,
	SERIES_SWAPPED,
	SERIES_THROTTLED_NS,
	SERIES_STOPPED_NS,
	SERIES_CPU_NS,
	SERIES_CPU_WAIT_NS,
	SERIES_COUNTED_NS, /* that the two above were counted over */
	SERIES_VALUES,
};

struct series {
	int64_t from_ns, to_ns, step_ns;
	struct tick last_tick, last_counted;
	bool has_tick, has_counted;
	double values[SERIES_STEPS][SERIES_VALUES];
};

void series_init(struct series *series, int64_t from_ns, int64_t to_ns);
void series_add(struct series *series, const struct observation *observation);

#endif
