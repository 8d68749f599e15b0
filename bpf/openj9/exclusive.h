/*
 * exclusive.h: OpenJ9's pauses, as in runtime/vm/VMAccess.cpp of 0.41 and later. Any thread may
 * stop the others by taking exclusive access. Only that thread, or a collector thread that it waits
 * for, passes the sites of pauses and collections. So their hits never run at the same time, except
 * for on_untimed_begin().
 */
#ifndef JVMLAG_BPF_OPENJ9_EXCLUSIVE_H
#define JVMLAG_BPF_OPENJ9_EXCLUSIVE_H

#include "openj9/collections.h"
#include "pauses.h"
#include "stopwatch.h"

/* At MM_EnvironmentBase::reportExclusiveAccessAcquire(), which shows that the pause is for GC. */
static __always_inline void on_exclusive_operation(const struct hit *hit)
{
	hit->slot->pause.operation = operand(hit, 0) + operand(hit, 1);
}

static __always_inline __u64 read_jvm_time(const struct slot *slot, __u64 address)
{
	return READ_USER(__u64, address) - (__u64)slot->layout.pauses.clock_offset_ns;
}

static __always_inline void report_exclusive(const struct hit *hit, const struct pause_times *times)
{
	struct slot *slot = hit->slot;
	struct pause_record *record = reserve_pause(hit, times);

	if (!record)
		return;
	for (int i = 0; i < PROBED_WORK; i++)
		record->work[i] = slot->work[i] - slot->pause.work[i];
	if (slot->exclusive.quantum.begin_ns) {
		record->quantum = slot->exclusive.quantum;
		record->quantum.end_ns =
			read_jvm_time(slot, slot->layout.exclusive.utilization_time);
		record->quantum.utilization = READ_USER(__u64, slot->layout.exclusive.utilization);
	}
	submit_pause(slot, record);
}

static __always_inline void end_exclusive(const struct hit *hit, __u64 begin_ns, __u64 stopped_ns)
{
	struct slot *slot = hit->slot;
	/*
	 * Exclusive access can pass straight to a thread that asked for it during the previous
	 * pause. The new pause then starts where the previous pause ended, so that the two do not
	 * overlap.
	 */
	struct pause_times times = { GREATER(begin_ns, slot->exclusive.last_end_ns), stopped_ns,
				     hit->now_ns };

	flush_heap_after(hit);
	if (begin_ns && times.begin_ns <= times.end_ns)
		report_exclusive(hit, &times);
	else
		count_loss(slot, LOST_UNTIMED_PAUSE);
	__builtin_memcpy(slot->pause.work, slot->work, sizeof(slot->work));
	slot->pause.operation = slot->exclusive.quantum.begin_ns = 0;
	slot->exclusive.last_end_ns = hit->now_ns;
}

/* At releaseExclusiveVMAccess() and releaseExclusiveVMAccessFromExternalThread(). */
static __always_inline void on_exclusive_end(const struct hit *hit)
{
	const struct slot *slot = hit->slot;
	__u64 holder = operand(hit, 0);

	/* Calls nest, and only the outermost call lets the other threads go. */
	if (!holder || READ_USER(__u64, holder + slot->layout.exclusive.depth) == 1)
		end_exclusive(hit, read_jvm_time(slot, slot->layout.pauses.begin_time),
			      read_jvm_time(slot, slot->layout.pauses.stopped_time));
}

/*
 * At acquireSafePointVMAccess(): a second way to stop the threads, for which the JVM keeps no
 * times. Several threads may be asking for it at once, so each thread has a stopwatch.
 */
static __always_inline void on_untimed_begin(const struct hit *hit)
{
	if (operand(hit, 0) == 0)
		start_stopwatch(hit, (__u32)bpf_get_current_pid_tgid(), 0);
}

/* At releaseSafePointVMAccess(). */
static __always_inline void on_untimed_end(const struct hit *hit)
{
	__u32 thread = (__u32)bpf_get_current_pid_tgid();

	if (operand(hit, 0) != 1)
		return;
	hit->slot->pause.operation = operand(hit, 1);
	end_exclusive(hit, stopwatch_start_ns(hit, thread), 0);
	drop_stopwatch(hit, thread);
}

#endif
