/*
 * counters.h: the counters that jstat shows, read from the JVM's memory (perfMemory.hpp). That
 * works under -XX:+PerfDisableSharedMem too, though not under -XX:-UsePerfData.
 */
#ifndef JVMLAG_HOTSPOT_COUNTERS_H
#define JVMLAG_HOTSPOT_COUNTERS_H

#include "jvm/hotspot/vmstructs.h"

/*
 * From this release on, the counter of the time in pauses leaves out the time to stop: see
 * SafepointTracing::end() in safepoint.cpp. Up to JDK 22 no counter has the cleanup that follows.
 */
#define COUNTS_TO_STOP_APART_SINCE 13

enum counter {
	COUNTER_EDEN_USED,
	COUNTER_SURVIVOR_0_USED,
	COUNTER_SURVIVOR_1_USED,
	COUNTER_OLD_USED,
	COUNTER_OLD_CAPACITY,
	COUNTER_METASPACE_USED,
	COUNTER_METASPACE_COMMITTED,
	COUNTER_CLASSES_LOADED,
	COUNTER_SHARED_LOADED,
	COUNTER_CLASSES_UNLOADED,
	COUNTER_SHARED_UNLOADED,
	COUNTER_FREQUENCY,
	COUNTER_PAUSES,
	COUNTER_PAUSE_TICKS,
	COUNTER_TO_STOP_TICKS,
	/* Each of these groups is in the order of the JVM's three collectors. */
	COUNTER_YOUNG_COLLECTIONS,
	COUNTER_FULL_COLLECTIONS,
	COUNTER_CYCLE_PAUSES,
	COUNTER_YOUNG_TICKS,
	COUNTER_FULL_TICKS,
	COUNTER_CYCLE_TICKS,
	COUNTER_YOUNG_START,
	COUNTER_FULL_START,
	COUNTER_CYCLE_START,
	COUNTER_YOUNG_END,
	COUNTER_FULL_END,
	COUNTER_CYCLE_END,
	COUNTER_LAST_CAUSE, /* a text */
	COUNTER_COMPILES,
	COUNTERS,
};

/* An address of 0 means that the JVM has no such counter. */
struct counters {
	uint64_t addresses[COUNTERS];
	uint64_t start, size; /* of the memory that holds them all */
};

/* False if the JVM keeps no counters. */
bool counters_find(const struct process *process, const struct vmstructs *tables,
		   struct counters *counters);
/* Reads them all at once. What cannot be read, or is below 0, is NOT_MEASURED. */
void counters_read(const struct process *process, const struct counters *counters,
		   int64_t values[COUNTERS]);
/* Converts a counter from the JVM's timer ticks to nanoseconds. */
int64_t counters_ns(const int64_t values[COUNTERS], enum counter counter);

#endif
