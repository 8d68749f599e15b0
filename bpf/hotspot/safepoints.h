/*
 * safepoints.h: HotSpot's pauses, as in runtime/safepoint.cpp of JDK 8 to 27. Safepoints never
 * nest, and every function here but on_thread_stops() runs on the VM thread.
 */
#ifndef JVMLAG_BPF_HOTSPOT_SAFEPOINTS_H
#define JVMLAG_BPF_HOTSPOT_SAFEPOINTS_H

#include "hotspot/requesters.h"
#include "pauses.h"
#include "threads.h"

/* SafepointSynchronize::_synchronizing */
#define STOPPING_THREADS 1
/* A thread that stops this soon after it got a CPU was late because it was off the CPU. */
#define PROMPT_ARRIVAL_NS 100000
/* The VM thread notices the last arrival within about this long. */
#define NOTICE_NS 1000000
#define ARRIVAL_ATTEMPTS 3

/* 1 more than the run delay of a GC worker; 0 if that worker is not known. */
__noinline __u64 gc_thread_delay(__u32 slot_index, __u32 index)
{
	const struct slot *slot = slot_at(slot_index);
	__u64 task = slot ? slot->threads.gc_tasks[index % GC_THREADS] : 0;

	return task ? run_delay_ns(task) + 1 : 0;
}

/*
 * Returns 1 more than the JVM's count of collections, or 0 if its page is swapped out or marked for
 * NUMA balancing. A page that comes back during a pause must not look like a count that has grown.
 */
static __always_inline __u32 read_collection_count(const struct pause_layout *layout)
{
	__u32 count;

	return layout->collection_count && COPY_USER(count, layout->collection_count) ? count + 1
										      : 0;
}

/*
 * At SafepointSynchronize::begin(), or in JDK 8 and 11 RuntimeService::record_safepoint_begin().
 */
static __always_inline void on_pause_begin(const struct hit *hit)
{
	const struct pause_layout *layout = &hit->slot->layout.pauses;
	struct open_pause *pause = &hit->slot->pause;

	/* The previous pause's end passed no probe, as in a build that has inlined that site. */
	if (pause->begin_ns)
		count_loss(hit->slot, LOST_UNTIMED_PAUSE);
	pause->operation = pause->stopped_ns = pause->causes = 0;
	note_request(hit->slot);
	pause->collected = pause->last_arrival = 0;
	pause->vm_thread = (__u32)bpf_get_current_pid_tgid();
	if (layout->operation_object) {
		__u64 object = READ_USER(__u64, layout->operation_object);

		pause->operation = READ_USER(__u64, object);
	}
	pause->collection_count = read_collection_count(layout);
	snapshot_work(hit->slot, pause->work);
	pause->throttled_ns = throttled_ns();
	pause->run_delay_ns = run_delay_ns(bpf_get_current_task());
	pause->on_cpu_since = on_cpu_since(bpf_get_current_task());
	for (__u32 i = 0; i < GC_THREADS; i++) {
		pause->gc_run_delay_ns[i] = gc_thread_delay(hit->site->slot, i);
		if (!pause->gc_run_delay_ns[i])
			break;
	}
	/*
	 * await_pause() sets wants_wakeup and then reads begin_ns, so one side sees the other. For
	 * that, our read must not pass our write, and on x86-64 only an atomic add prevents it.
	 */
	KEEP_ORDER();
	ADD(&pause->begin_ns, hit->now_ns - pause->begin_ns);
	KEEP_ORDER();
	if (READ_ONCE(hit->slot->watch.wants_wakeup)) {
		hit->slot->watch.wants_wakeup = false;
		wake_reader(hit);
	}
}

/* At the USDT probe in VMThread::evaluate_operation(). The first operation names the pause. */
static __always_inline void on_pause_operation(const struct hit *hit)
{
	if (hit->slot->pause.begin_ns && !hit->slot->pause.operation)
		hit->slot->pause.operation = operand(hit, 0);
}

/* At RuntimeService::record_safepoint_synchronized(), in JDK 8 and 11. */
static __always_inline void on_pause_stopped(const struct hit *hit)
{
	hit->slot->pause.stopped_ns = hit->now_ns;
}

/* Returns 1 more than the index of a lane that this hit now has to itself, or 0. */
static __always_inline __u32 enter_arrival_lane(struct slot *slot)
{
	/* Threads on different CPUs begin at different lanes, and so seldom meet. */
	__u32 first = bpf_get_smp_processor_id();

#pragma GCC unroll 1
	for (__u32 i = 0; i < ARRIVAL_ATTEMPTS; i++) {
		__u32 index = (first + i) % ARRIVAL_LANES;

		if (try_enter(&slot->arrivals[index].inside, 1))
			return index + 1;
	}
	return 0;
}

static __always_inline struct arrival *arrival_in(struct slot *slot, __u32 lane)
{
	return &slot->arrivals[(lane - 1) % ARRIVAL_LANES];
}

/*
 * A thread that wakes, or returns from native code, while others are being waited for also stops.
 */
static __always_inline bool may_be_awaited(const struct pause_watch_state *watch, __u64 begin_ns,
					   __u64 thread)
{
	__u64 misses = 0;

	if (READ_ONCE(watch->late_in_pause_ns) != begin_ns)
		return true;
	KEEP_ORDER();
	for (int i = 0; i < NAMED_LATE_THREADS; i++)
		misses += is_nonzero(watch->late_threads[i] ^ thread);
	return misses < NAMED_LATE_THREADS;
}

/* At SafepointSynchronize::block(), on the Java thread that stops. */
static __always_inline void on_thread_stops(const struct hit *hit)
{
	struct slot *slot = hit->slot;
	__u64 begin_ns = READ_ONCE(slot->pause.begin_ns), late_ns, without_cpu_ns;
	struct arrival *arrival;
	__u32 lane;

	/* Threads that wake later in the pause come here too. */
	if (!begin_ns ||
	    READ_USER(__u32, slot->layout.pauses.safepoint_state) != STOPPING_THREADS ||
	    !may_be_awaited(&slot->watch, begin_ns, operand(hit, 0)))
		return;
	lane = enter_arrival_lane(slot);
	if (!lane) {
		/* An earlier thread must not be blamed in place of this thread. */
		PUBLISH(slot->pause.last_arrival, 0);
		return;
	}
	arrival = arrival_in(slot, lane);
	arrival->pause_begin_ns = begin_ns;
	arrival->jvm_thread = operand(hit, 0);
	arrival->task = bpf_get_current_task();
	arrival->tid = tid_at(bpf_get_current_task(), slot->threads.pid_level);
	bpf_get_current_comm(arrival->kernel_name, sizeof(arrival->kernel_name));
	without_cpu_ns = rise(slot->pause.on_cpu_since, on_cpu_since(bpf_get_current_task()));
	/* The clock is read anew: if this hit was preempted, the pause has waited that long too. */
	arrival->time_ns = bpf_ktime_get_ns();
	late_ns = rise(begin_ns, arrival->time_ns);
	arrival->run_delay_ns = run_delay_ns(arrival->task);
	arrival->off_cpu_ns =
		without_cpu_ns + PROMPT_ARRIVAL_NS >= late_ns ? LESSER(without_cpu_ns, late_ns) : 0;
	keep_late_stack(hit->site->slot, arrival->jvm_thread, arrival->time_ns, late_ns);
	PUBLISH(slot->pause.last_arrival, lane);
	leave(&arrival->inside);
}

/* The times in SafepointTracing are exact, and leave out the delay before this probe. */
static __always_inline void take_jvm_times(const struct hit *hit, struct pause_times *times)
{
	const struct pause_layout *layout = &hit->slot->layout.pauses;
	__u64 begin = READ_USER(__u64, layout->begin_time);
	__u64 stopped = READ_USER(__u64, layout->stopped_time);
	__u64 end = READ_USER(__u64, layout->end_time);
	__u64 end_ns = end - (__u64)layout->clock_offset_ns;

	if (!begin || begin > stopped || stopped > end)
		return;
	/* If the JVM uses an unexpected clock, its lengths hold, and end at the hit's time. */
	if (end_ns <= hit->now_ns && end_ns >= times->begin_ns)
		times->end_ns = end_ns;
	times->begin_ns = times->end_ns - (end - begin);
	times->stopped_ns = times->end_ns - (end - stopped);
}

static __always_inline bool held_up_pause(const struct slot *slot, const struct arrival *arrival,
					  const struct pause_record *record)
{
	__u64 late_ns = rise(record->begin_ns, arrival->time_ns);

	/* A thread that already counts as stopped may be preempted in its probe for long. */
	if (arrival->pause_begin_ns != slot->pause.begin_ns ||
	    (record->stopped_ns && arrival->time_ns > record->stopped_ns + NOTICE_NS))
		return false;
	/*
	 * A thread that stops by entering native code passes no probe. So if the JVM waited long
	 * after this arrival, it was waiting for such a thread.
	 */
	return rise(arrival->time_ns, record->stopped_ns) <= GREATER(late_ns, NOTICE_NS);
}

static __always_inline void describe_last_thread(const struct hit *hit, struct pause_record *record)
{
	struct slot *slot = hit->slot;
	__u32 lane = READ_ONCE(slot->pause.last_arrival);
	struct arrival *arrival = arrival_in(slot, lane);

	record->waits.last_off_cpu_ns = record->waits.last_run_delay_ns = 0;
	if (!lane || !try_enter(&arrival->inside, 1))
		return;
	if (held_up_pause(slot, arrival, record)) {
		record->waits.last_off_cpu_ns = arrival->off_cpu_ns;
		record->waits.last_run_delay_ns = arrival->run_delay_ns;
		record->tid = arrival->tid;
		__builtin_memcpy(record->kernel_name, arrival->kernel_name,
				 sizeof(record->kernel_name));
		read_java_name(hit->site->slot, &slot->layout.names, arrival->jvm_thread,
			       &record->java_name);
		/* The thread runs again. If it has exited, a new thread may have its memory. */
		if (tid_at(arrival->task, slot->threads.pid_level) != arrival->tid)
			record->java_name.length = 0;
	}
	leave(&arrival->inside);
}

__noinline __u64 longest_gc_thread_wait(__u32 slot_index)
{
	const struct slot *slot = slot_at(slot_index);
	__u64 longest = 0;

	for (__u32 i = 0; slot && i < GC_THREADS && slot->pause.gc_run_delay_ns[i]; i++) {
		__u64 before = slot->pause.gc_run_delay_ns[i];

		longest = greater_of(before + longest, gc_thread_delay(slot_index, i)) - before;
	}
	return longest;
}

static __always_inline void describe_pause(const struct hit *hit, struct pause_record *record)
{
	struct slot *slot = hit->slot;
	__u64 vm_wait = rise(slot->pause.run_delay_ns, run_delay_ns(bpf_get_current_task()));

	describe_last_thread(hit, record);
	record->waits.probed_begin_ns = slot->pause.begin_ns;
	/* The threads just released often take the VM thread's CPU before it gets here. */
	record->waits.vm_thread_ns = rise(hit->now_ns - record->header.time_ns, vm_wait);
	record->waits.gc_worker_ns = longest_gc_thread_wait(hit->site->slot);
	record->waits.throttled_ns = rise(slot->pause.throttled_ns, throttled_ns());
	record->knew_gc_threads = slot->pause.gc_run_delay_ns[0] != 0;
	snapshot_work(slot, record->work);
	for (int i = 0; i < PROBED_WORK; i++)
		record->work[i] -= slot->pause.work[i];
}

static __always_inline void report_pause(const struct hit *hit, const struct pause_times *times)
{
	struct slot *slot = hit->slot;
	__u64 duration_ns = times->end_ns - times->begin_ns;
	__u32 lane = READ_ONCE(slot->pause.last_arrival);
	struct pause_record *record;

	if (slot->pause.begin_ns)
		send_requester(hit, times->end_ns, duration_ns);
	if (slot->pause.begin_ns && lane)
		send_late_stack(hit->site->slot, arrival_in(slot, lane)->time_ns, hit->now_ns,
				budget_for(duration_ns));
	record = reserve_pause(hit, times);
	if (!record)
		return;
	/* A thread that was preempted in its probe may have become the last meanwhile. */
	record->stack_ns = lane == READ_ONCE(slot->pause.last_arrival) ? hit->now_ns : 0;
	if (hit->slot->pause.begin_ns)
		describe_pause(hit, record);
	submit_pause(hit->slot, record);
}

/* At RuntimeService::record_safepoint_end(), or at the USDT probe in that function. */
static __always_inline void on_pause_end(const struct hit *hit)
{
	struct slot *slot = hit->slot;
	const struct pause_layout *layout = &slot->layout.pauses;
	struct open_pause *pause = &slot->pause;
	struct pause_times times = { pause->begin_ns, pause->stopped_ns, hit->now_ns };

	if (layout->end_time)
		take_jvm_times(hit, &times);
	if (layout->operation_index)
		pause->operation = READ_USER(__u32, layout->operation_index) + 1ULL;
	if (pause->begin_ns && pause->collection_count &&
	    read_collection_count(layout) > pause->collection_count)
		pause->collected = true;
	if (times.end_ns > slot->origin_ns)
		report_pause(hit, &times);
	if (slot->card_budget.scanned && times.begin_ns) {
		slot->card_budget.pause_ns[1] = slot->card_budget.pause_ns[0];
		slot->card_budget.pause_ns[0] = times.end_ns - times.begin_ns;
		slot->card_budget.scanned = false;
	}
	/* This comes last, so that user space finds the pause either open or in the ring. */
	PUBLISH(pause->begin_ns, 0);
}

#endif
