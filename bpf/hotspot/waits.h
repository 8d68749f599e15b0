/*
 * waits.h: waits of single threads that have a probe at each end. No return probe is used: the
 * second probe lies on an instruction that leaves the function, or that follows a call.
 */
#ifndef JVMLAG_BPF_HOTSPOT_WAITS_H
#define JVMLAG_BPF_HOTSPOT_WAITS_H

#include "hotspot/stalls.h"

/* No address has its top bit set, so this is the key of no other stopwatch. */
static __always_inline __u64 wait_key(const struct hit *hit)
{
	return 1ULL << 63 | operand(hit, 0) << 32 | (__u32)bpf_get_current_pid_tgid();
}

static __always_inline void on_wait_begin(const struct hit *hit)
{
	struct wait_counts *counts = &hit->slot->waits;

	start_stopwatch(hit, wait_key(hit), operand(hit, 1));
	if (operand(hit, 0) != WAIT_CRITICAL)
		return;
	if (READ_ONCE(counts->critical_begun) == READ_ONCE(counts->critical_ended))
		PUBLISH(counts->critical_since_ns, hit->now_ns);
	ADD(&counts->critical_begun, 1);
}

/*
 * Shenandoah's pacer makes threads sleep for a millisecond or so, thousands of times a second. One
 * sleep in each tick gets a record. Returns whether this one does.
 */
static __always_inline bool count_pacing(const struct hit *hit, __u64 start_ns)
{
	struct wait_counts *counts = &hit->slot->waits;
	bool is_recorded = false;

	/* If another thread is in here, its sleep has covered about the same time. */
	if (try_enter(&counts->inside_pacing, 1)) {
		is_recorded = READ_ONCE(counts->wants_pacing_record);
		counts->wants_pacing_record = false;
		if (!is_recorded)
			counts->paced_ns +=
				rise(GREATER(start_ns, counts->paced_until_ns), hit->now_ns);
		counts->paced_until_ns = GREATER(counts->paced_until_ns, hit->now_ns);
		leave(&counts->inside_pacing);
	}
	if (is_recorded)
		return true;
	raise_maximum(&counts->longest_pacing_ns, hit->now_ns - start_ns);
	ADD(&counts->paced_count, 1);
	return false;
}

static __always_inline void count_handshake(const struct hit *hit, __u64 duration_ns, __u64 name)
{
	struct wait_counts *counts = &hit->slot->waits;
	__u64 thread;

	raise_maximum(&counts->longest_handshake_ns, duration_ns);
	ADD(&counts->handshake_ns, duration_ns);
	ADD(&counts->handshakes, 1);
	/* The JVM's own JavaThreads, such as the code cache's sweeper, have no Java frames. */
	thread = current_java_thread(hit->site->slot);
	if (!thread || !stack_bytes(&hit->slot->layout.threads, thread))
		return;
	ADD(&counts->own_handshake_ns, duration_ns);
	counts->own_operation = name;
}

static __always_inline void on_wait_end(const struct hit *hit)
{
	__u64 token = 0, start_ns = read_stopwatch(hit, wait_key(hit), &token),
	      kind = operand(hit, 0);
	__u64 duration_ns = rise(start_ns, hit->now_ns);
	bool is_recorded = duration_ns >= NOTABLE_WAIT_NS;

	if (!start_ns)
		return;
	drop_stopwatch(hit, wait_key(hit));
	/* That start is of an earlier handshake, whose end came while the probes were off. */
	if (kind == WAIT_HANDSHAKE && start_ns < READ_ONCE(hit->slot->waits.handshakes_since_ns))
		return;
	if (kind == WAIT_HANDSHAKE)
		count_handshake(hit, duration_ns, token);
	else if (kind == WAIT_PACING)
		is_recorded = count_pacing(hit, start_ns);
	if (is_recorded)
		report_stall(hit, kind == WAIT_HANDSHAKE ? RECORD_HANDSHAKE : RECORD_STALL,
			     hit->now_ns, duration_ns, token);
	/* This comes last, so that user space finds the wait either open or in the ring. */
	if (kind == WAIT_CRITICAL)
		ADD(&hit->slot->waits.critical_ended, 1);
}

#endif
