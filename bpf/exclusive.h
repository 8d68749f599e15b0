/*
 * exclusive.h: a JVM in which any thread may stop the others by taking exclusive access, as in
 * OpenJ9. Only the thread that holds it, or a collector thread that it waits for, passes these
 * sites. So they never run at the same time, but for on_untimed_begin().
 */
#ifndef JVMLAG_BPF_EXCLUSIVE_H
#define JVMLAG_BPF_EXCLUSIVE_H

#include "pauses.h"
#include "stopwatch.h"

static __always_inline __u64 used_by_statistics(const struct exclusive_layout *layout,
						__u64 statistics)
{
	__u64 total = READ_USER(__u64, statistics + layout->total_bytes);

	return total ? total - READ_USER(__u64, statistics + layout->free_bytes) : UNKNOWN;
}

/* A collector fills in its statistics inside the functions that we probe, so we read them one probe
 * later. */
static __always_inline void flush_heap_after(const struct hit *hit)
{
	struct exclusive_state *state = &hit->slot->exclusive;

	if (state->ended_key)
		submit_heap(
			hit, RECORD_HEAP_AFTER, state->ended_key,
			used_by_statistics(&hit->slot->layout.exclusive, state->ended_statistics));
	state->ended_key = 0;
}

static __always_inline void on_exclusive_operation(const struct hit *hit)
{
	hit->slot->pause.operation = operand(hit, 0) + operand(hit, 1);
}

static __always_inline void on_increment_start(const struct hit *hit)
{
	const struct exclusive_layout *layout = &hit->slot->layout.exclusive;
	__u64 cycle = operand(hit, 1), kind = operand(hit, 2);

	flush_heap_after(hit);
	hit->slot->pause.operation = kind;
	submit_start(hit, operand(hit, 0), kind, READ_USER(__u32, cycle + layout->cause), UNKNOWN);
}

/* Returns the statistics. */
static __always_inline __u64 on_increment_begun(const struct hit *hit)
{
	const struct exclusive_layout *layout = &hit->slot->layout.exclusive;
	__u64 cycle = operand(hit, 1), statistics = READ_USER(__u64, cycle + layout->statistics);

	submit_heap(hit, RECORD_HEAP_BEFORE, operand(hit, 0),
		    used_by_statistics(layout, statistics));
	return statistics;
}

static __always_inline void on_increment_end(const struct hit *hit)
{
	struct exclusive_state *state = &hit->slot->exclusive;

	state->ended_statistics = on_increment_begun(hit);
	state->ended_key = operand(hit, 0);
	submit_end(hit, state->ended_key);
}

/* A cycle of quanta has no object of its own that outlasts it, and only one runs at a time. */
#define CYCLE_KEY 1

static __always_inline void on_cycle_start(const struct hit *hit)
{
	submit_start(hit, CYCLE_KEY, operand(hit, 0), operand(hit, 1), UNKNOWN);
	submit_heap(hit, RECORD_HEAP_BEFORE, CYCLE_KEY,
		    READ_USER(__u64, hit->slot->layout.exclusive.bytes_in_use));
}

static __always_inline __u64 read_jvm_time(const struct slot *slot, __u64 address)
{
	return READ_USER(__u64, address) - (__u64)slot->layout.pauses.clock_offset_ns;
}

/* The tracker has just charged the application for the time up to this quantum. */
static __always_inline void on_quantum_begin(const struct hit *hit)
{
	on_exclusive_operation(hit);
	hit->slot->exclusive.quantum.begin_ns =
		read_jvm_time(hit->slot, hit->slot->layout.exclusive.utilization_time);
}

static __always_inline void on_quantum_end(const struct hit *hit)
{
	const struct exclusive_layout *layout = &hit->slot->layout.exclusive;
	struct exclusive_state *state = &hit->slot->exclusive;
	__u64 statistics[PROBED_WORK + 1] = { 0 }; /* the work, and then the microseconds to stop */
	bool ends_cycle = operand(hit, 0);

	if (bpf_probe_read_user(statistics, sizeof(statistics), (void *)layout->quantum_statistics))
		ADD(&hit->slot->lost_events, 1);
	/* The JVM leaves its own at 0. This one counts through the whole cycle. */
	statistics[PROBED_FINALIZABLE] = ends_cycle ? READ_USER(__u64, layout->finalizable) : 0;
	statistics[PROBED_SWEEP_DELAY] *= 1000;
	for (int i = 0; i < PROBED_WORK; i++)
		hit->slot->work[i] += statistics[i];
	state->quantum.to_stop_ns = statistics[PROBED_WORK] * 1000;
	if (ends_cycle) {
		submit_heap(hit, RECORD_HEAP_AFTER, CYCLE_KEY,
			    READ_USER(__u64, layout->bytes_in_use));
		submit_end(hit, CYCLE_KEY);
	}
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
	/* One that is handed over began to wait during the last. */
	struct pause_times times = { GREATER(begin_ns, slot->exclusive.last_end_ns), stopped_ns,
				     hit->now_ns };

	flush_heap_after(hit);
	if (begin_ns && times.begin_ns <= times.end_ns)
		report_exclusive(hit, &times);
	else
		ADD(&slot->lost_events, 1);
	__builtin_memcpy(slot->pause.work, slot->work, sizeof(slot->work));
	slot->pause.operation = slot->exclusive.quantum.begin_ns = 0;
	slot->exclusive.last_end_ns = hit->now_ns;
}

static __always_inline void on_exclusive_end(const struct hit *hit)
{
	const struct slot *slot = hit->slot;
	__u64 holder = operand(hit, 0);

	/* Calls nest, and only the outermost lets the other threads go. */
	if (!holder || READ_USER(__u64, holder + slot->layout.exclusive.depth) == 1)
		end_exclusive(hit, read_jvm_time(slot, slot->layout.pauses.begin_time),
			      read_jvm_time(slot, slot->layout.pauses.stopped_time));
}

/*
 * A second way to stop the threads, for which the JVM keeps no times. Several threads may be asking
 * for it at once, so each has a stopwatch of its own.
 */
static __always_inline void on_untimed_begin(const struct hit *hit)
{
	if (operand(hit, 0) == 0)
		start_stopwatch(hit, (__u32)bpf_get_current_pid_tgid());
}

static __always_inline void on_untimed_end(const struct hit *hit)
{
	__u32 thread = (__u32)bpf_get_current_pid_tgid();

	if (operand(hit, 0) != 1)
		return;
	hit->slot->pause.operation = operand(hit, 1);
	end_exclusive(hit, stopwatch_start_ns(hit, thread), 0);
	drop_stopwatch(hit, thread);
}

static __always_inline void on_unloaded_counts(const struct hit *hit)
{
	ADD(&hit->slot->work[PROBED_LOADERS], operand(hit, 0));
	ADD(&hit->slot->work[PROBED_CLASSES], operand(hit, 1));
	ADD(&hit->slot->work[PROBED_ANONYMOUS_CLASSES], operand(hit, 2));
}

/* The JVM works this out only if it may resize its heap, but always keeps what it would use. */
static __always_inline void on_resize_history(const struct hit *hit)
{
	const struct exclusive_layout *layout = &hit->slot->layout.exclusive;
	__u64 history = operand(hit, 0), inside[GC_HISTORY] = { 0 }, outside[GC_HISTORY] = { 0 },
	      in_gc, all;

	bpf_probe_read_user(inside, sizeof(inside), (void *)(history + layout->ticks_in_gc));
	bpf_probe_read_user(outside, sizeof(outside), (void *)(history + layout->ticks_outside_gc));
	in_gc = inside[0] + inside[1] + inside[2];
	all = in_gc + outside[1] + outside[2] + READ_USER(__u64, history + layout->last_outside_gc);
	hit->slot->exclusive.jvm_gc_percent = outside[0] && all ? 100 * in_gc / all + 1 : 0;
}

#endif
