/*
 * pauses.h: the record of a pause, and the counts that stand in for it when the ring is full. The
 * pauses of a JVM never overlap, so only one hit at a time runs this code for a slot.
 */
#ifndef JVMLAG_BPF_PAUSES_H
#define JVMLAG_BPF_PAUSES_H

#include "work.h"

/* The upper bounds of a histogram's buckets. User space sets them. */
const volatile __u64 bounds_ns[PROBED_BOUNDS];

struct pause_times {
	__u64 begin_ns, stopped_ns, end_ns; /* 0 if not seen */
};

/* Whether this entry counts the open pause's operation, or is free for it. */
__noinline int fits_lost_operation(__u32 slot_index, __u64 index)
{
	const struct slot *slot = slot_at(slot_index);
	const struct lost_operation *lost;

	if (!slot || index >= LOST_OPERATIONS)
		return false;
	lost = &slot->lost_operations[index];
	return !lost->count || (lost->operation == slot->pause.operation &&
				lost->collected == slot->pause.collected);
}

__noinline __u32 find_lost_operation(__u32 slot_index)
{
	__u32 index = 0;

#pragma GCC unroll 1
	while (index < OTHER_OPERATIONS && !fits_lost_operation(slot_index, index))
		index++;
	return index;
}

__noinline int add_lost_length(__u32 slot_index, __u64 index, __u32 is_to_stop, __u64 length_ns)
{
	struct slot *slot = slot_at(slot_index);
	struct probed_lengths *lengths;

	if (!slot || index >= LOST_OPERATIONS)
		return 0;
	lengths = &slot->lost_operations[index].durations;
	if (is_to_stop)
		lengths = &slot->lost_operations[index].to_stop;
	lengths->total_ns += length_ns;
	lengths->max_ns = greater_of(lengths->max_ns, length_ns);
	for (int i = 0; i < PROBED_BOUNDS; i++)
		lengths->within[i] += (__u32)is_below(length_ns, bounds_ns[i] + 1);
	return 0;
}

__noinline int count_lost_pause(__u32 slot_index, __u64 begin_ns, __u64 stopped_ns, __u64 end_ns)
{
	struct slot *slot = slot_at(slot_index);
	__u64 index = find_lost_operation(slot_index);
	struct lost_operation *lost;

	barrier_var(index);
	if (!slot || index >= LOST_OPERATIONS)
		return 0;
	/* The totals of work must be up to date without the record too. */
	update_unloaded_classes(slot);
	begin_ns = GREATER(begin_ns, slot->origin_ns);
	lost = &slot->lost_operations[index];
	PUBLISH(lost->begun, lost->count + 1);
	if (READ_ONCE(lost->reported) == lost->count) {
		lost->durations.max_ns = lost->to_stop.max_ns = 0;
		lost->maxima_since = lost->count;
	}
	lost->operation = slot->pause.operation;
	lost->collected = slot->pause.collected;
	lost->last_end_ns = end_ns;
	lost->unknown_to_stop += !stopped_ns;
	add_lost_length(slot_index, index, false, rise(begin_ns, end_ns));
	add_lost_length(slot_index, index, true, rise(begin_ns, LESSER(stopped_ns, end_ns)));
	PUBLISH(lost->count, lost->begun);
	count_loss(slot, LOST_PAUSE);
	return 0;
}

/* A record that has only the pause's times and operation. NULL if the pause is counted as lost. */
static __always_inline struct pause_record *reserve_pause(const struct hit *hit,
							  const struct pause_times *times)
{
	struct slot *slot = hit->slot;
	struct pause_record *record = reserve(hit, RECORD_PAUSE, sizeof(*record));

	if (!record) {
		count_lost_pause(hit->site->slot, times->begin_ns, times->stopped_ns,
				 times->end_ns);
		return NULL;
	}
	record->header.time_ns = times->end_ns;
	record->begin_ns = times->begin_ns;
	record->stopped_ns = times->stopped_ns;
	record->operation = slot->pause.operation;
	record->collected = (__u8)slot->pause.collected;
	note_lost_before(slot, &record->lost_before);
	record->tid = record->java_name.length = record->knew_gc_threads = 0;
	record->waits.probed_begin_ns = record->stack_ns = 0;
	for (int i = 0; i < PROBED_WORK; i++)
		record->work[i] = UNKNOWN;
	record->quantum.begin_ns = 0;
	return record;
}

/*
 * A record that a preempted hit has reserved holds up all later records in the ring. By comparing
 * this count with the pauses that it has received, user space can tell that a pause is held up.
 */
static __always_inline void submit_pause(struct slot *slot, struct pause_record *record)
{
	submit(record);
	PUBLISH(slot->submitted_pauses, slot->submitted_pauses + 1);
}

#endif
