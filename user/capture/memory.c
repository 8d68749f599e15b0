#include "capture/memory.h"

/* Each thread takes a read of the JVM's memory, so only this many are counted at every tick. */
#define FEW_THREADS 40
/* Finer digits would change at each tick of an almost idle JVM, and so be costly to record. */
#define GRAIN_BYTES 4096

/* A thread that exits between the two reads is left out for now, and never counted twice. */
static void count_allocation(struct memory_tracker *tracker, struct memory_reading *memory)
{
	const struct intake *intake = tracker->intake;
	int64_t exited_bytes = intake_amount(LOAD(intake->slot->tallies[TALLY_EXITED_BYTES]));
	int64_t bytes = value_add(exited_bytes, intake->jvm->operations->count_allocation(
							intake->jvm, tracker->thread_changes,
							&tracker->thread_count));

	if (!measured(bytes) || intake->jvm_is_exiting(intake))
		return;
	if (!tracker->has_first)
		tracker->first_bytes = bytes;
	tracker->has_first = true;
	memory->is_counted = true;
	bytes = value_rise(tracker->first_bytes, bytes);
	memory->allocated_bytes = MAX(memory->allocated_bytes, bytes - bytes % GRAIN_BYTES);
}

bool memory_is_read_at_each_tick(const struct memory_tracker *tracker)
{
	return tracker->intake->wants_each_tick && tracker->thread_count <= FEW_THREADS;
}

void memory_read(struct memory_tracker *tracker, struct tick *tick)
{
	const struct intake *intake = tracker->intake;

	tick->memory.is_counted = false;
	if (intake->memory_is_locked ||
	    !(intake->ends_sample || memory_is_read_at_each_tick(tracker)))
		return;
	if (target_measures(intake->target, SUBJECT_MEMORY))
		intake->jvm->operations->read_memory(intake->jvm, &tick->memory);
	if (target_measures(intake->target, SUBJECT_ALLOCATION))
		count_allocation(tracker, &tick->memory);
}
