#include "jvm/hotspot/counters.h"

#include <stdlib.h>

#include "base/duration.h"
#include "base/text.h"
#include "base/value.h"

/* A JVM uses about 20 KB. */
#define MAX_BYTES (64 << 10)
/* 0xcafec0c0 in big-endian order, whatever the processor. */
#define MAGIC "\xca\xfe\xc0\xc0"

/* PerfDataPrologue and PerfDataEntry, a format that jstat of any release relies on. */
struct prologue {
	char magic[4];
	uint8_t byte_order, major_version, minor_version, accessible;
	uint32_t used, overflow;
	uint64_t time_stamp;
	uint32_t first_entry, entry_count;
};

struct entry {
	uint32_t length, name_offset, vector_length;
	uint8_t type, flags, units, variability;
	uint32_t data_offset;
};

static const char *const names[COUNTERS] = {
	[COUNTER_EDEN_USED] = "sun.gc.generation.0.space.0.used",
	[COUNTER_SURVIVOR_0_USED] = "sun.gc.generation.0.space.1.used",
	[COUNTER_SURVIVOR_1_USED] = "sun.gc.generation.0.space.2.used",
	[COUNTER_OLD_USED] = "sun.gc.generation.1.space.0.used",
	[COUNTER_OLD_CAPACITY] = "sun.gc.generation.1.space.0.capacity",
	[COUNTER_METASPACE_USED] = "sun.gc.metaspace.used",
	[COUNTER_METASPACE_COMMITTED] = "sun.gc.metaspace.capacity",
	[COUNTER_CLASSES_LOADED] = "java.cls.loadedClasses",
	[COUNTER_SHARED_LOADED] = "java.cls.sharedLoadedClasses",
	[COUNTER_CLASSES_UNLOADED] = "java.cls.unloadedClasses",
	[COUNTER_SHARED_UNLOADED] = "java.cls.sharedUnloadedClasses",
	[COUNTER_FREQUENCY] = "sun.os.hrt.frequency",
	[COUNTER_PAUSES] = "sun.rt.safepoints",
	[COUNTER_PAUSE_TICKS] = "sun.rt.safepointTime",
	[COUNTER_TO_STOP_TICKS] = "sun.rt.safepointSyncTime",
	[COUNTER_YOUNG_COLLECTIONS] = "sun.gc.collector.0.invocations",
	[COUNTER_FULL_COLLECTIONS] = "sun.gc.collector.1.invocations",
	[COUNTER_CYCLE_PAUSES] = "sun.gc.collector.2.invocations",
	[COUNTER_YOUNG_TICKS] = "sun.gc.collector.0.time",
	[COUNTER_FULL_TICKS] = "sun.gc.collector.1.time",
	[COUNTER_CYCLE_TICKS] = "sun.gc.collector.2.time",
	[COUNTER_YOUNG_START] = "sun.gc.collector.0.lastEntryTime",
	[COUNTER_FULL_START] = "sun.gc.collector.1.lastEntryTime",
	[COUNTER_CYCLE_START] = "sun.gc.collector.2.lastEntryTime",
	[COUNTER_YOUNG_END] = "sun.gc.collector.0.lastExitTime",
	[COUNTER_FULL_END] = "sun.gc.collector.1.lastExitTime",
	[COUNTER_CYCLE_END] = "sun.gc.collector.2.lastExitTime",
	[COUNTER_LAST_CAUSE] = "sun.gc.lastCause",
	[COUNTER_COMPILES] = "sun.ci.totalCompiles",
};

static void note_entries(const char *bytes, const struct prologue *prologue, uint64_t address,
			 struct counters *counters)
{
	struct entry entry;

	for (uint64_t at = prologue->first_entry; at + sizeof(entry) <= prologue->used;
	     at += entry.length) {
		memcpy(&entry, bytes + at, sizeof(entry));
		if (entry.length < sizeof(entry) || at + entry.name_offset >= prologue->used ||
		    at + entry.data_offset + sizeof(int64_t) > prologue->used)
			return;
		for (enum counter counter = 0; counter < COUNTERS; counter++) {
			if (!text_equal(bytes + at + entry.name_offset, names[counter]))
				continue;
			counters->addresses[counter] = address + at + entry.data_offset;
			counters->size =
				MAX(counters->size, at + entry.data_offset + sizeof(int64_t));
		}
	}
}

bool counters_find(const struct process *process, const struct vmstructs *tables,
		   struct counters *counters)
{
	uint64_t address =
		process_word(process, (uint64_t)vmstructs_get(tables, "PerfMemory::_prologue"));
	struct prologue prologue;
	char *bytes;

	*counters = (struct counters){ .start = address };
	if (!process_read(process, address, &prologue, sizeof(prologue)) ||
	    memcmp(prologue.magic, MAGIC, sizeof(prologue.magic)) != 0)
		return false;
	prologue.used = MIN(prologue.used, MAX_BYTES);
	bytes = calloc(1, prologue.used + 1);
	if (bytes && process_read(process, address, bytes, prologue.used))
		note_entries(bytes, &prologue, address, counters);
	free(bytes);
	return counters->size;
}

void counters_read(const struct process *process, const struct counters *counters,
		   int64_t values[COUNTERS])
{
	char bytes[MAX_BYTES];
	bool is_read =
		counters->size && process_read(process, counters->start, bytes, counters->size);

	for (enum counter counter = 0; counter < COUNTERS; counter++) {
		values[counter] = NOT_MEASURED;
		if (is_read && counters->addresses[counter])
			memcpy(&values[counter],
			       bytes + (counters->addresses[counter] - counters->start),
			       sizeof(int64_t));
		if (values[counter] < 0 || values[counter] > DURATION_MAX_NS)
			values[counter] = NOT_MEASURED;
	}
}

int64_t counters_ns(const int64_t values[COUNTERS], enum counter counter)
{
	/* On Linux a tick is a nanosecond, and the JVM's first months fit a double exactly. */
	double ns = value_real(values[counter]) * value_ratio(NS_PER_S, values[COUNTER_FREQUENCY]);

	return ns < (double)DURATION_MAX_NS ? llround(ns) : NOT_MEASURED;
}
