/* stalls.h: threads that wait for memory, outside any pause. */
#ifndef JVMLAG_BPF_HOTSPOT_STALLS_H
#define JVMLAG_BPF_HOTSPOT_STALLS_H

#include "hotspot/stacks.h"

#define MAX_PROBE_DELAY_NS (60 * 1000000000ULL)

/* By comparing `begun` with the count, user space can tell which stalls the maximum covers. */
__noinline int count_lost_stall(__u32 slot_index, __u64 duration_ns)
{
	struct slot *slot = slot_at(slot_index);

	if (!slot)
		return 0;
	ADD(&slot->lost_stalls.begun, 1);
	barrier();
	if (duration_ns == UNKNOWN || !raise_maximum(&slot->lost_stalls.max_ns, duration_ns))
		ADD(&slot->lost_stalls.unknown_lengths, 1);
	barrier();
	count_loss(slot, LOST_STALL);
	return 0;
}

/* Returns 1 if the ring is full. */
__noinline int send_stall(__u32 slot_index, __u32 kind, __u64 end_ns, __u64 duration_ns,
			  __u64 token)
{
	struct slot *slot = slot_at(slot_index);
	void *ring = ring_at(slot_index);
	struct stall_record *record;

	if (!slot || !ring)
		return 0;
	record = bpf_ringbuf_reserve(ring, sizeof(*record), 0);
	if (!record)
		return 1;
	record->header = (struct record_header){ kind, end_ns };
	record->duration_ns = duration_ns;
	record->stack_ns = end_ns;
	record->thread = current_java_thread(slot_index);
	record->token = token;
	record->tid = tid_at(bpf_get_current_task(), slot->threads.pid_level);
	bpf_get_current_comm(record->kernel_name, sizeof(record->kernel_name));
	read_java_name(slot_index, &slot->layout.names, record->thread, &record->java_name);
	submit(record);
	return 0;
}

/*
 * Of the current thread. A stall that has only begun has the length UNKNOWN. These calls stand side
 * by side, since all frames of a chain of calls together may take only 512 bytes.
 */
static __always_inline void report_stall(const struct hit *hit, __u32 kind, __u64 end_ns,
					 __u64 duration_ns, __u64 token)
{
	send_stack(hit->site->slot, STACK_OF_WAIT, current_java_thread(hit->site->slot), end_ns, 0);
	if (!send_stall(hit->site->slot, kind, end_ns, duration_ns, token))
		return;
	if (kind == RECORD_HANDSHAKE)
		count_loss(hit->slot, LOST_HANDSHAKE);
	else
		count_lost_stall(hit->site->slot, duration_ns);
}

/*
 * At ZStatCriticalPhase::register_end(), in JDK 11 and later, which is given the start and the end
 * as Ticks. No table describes Ticks, so the values are believed only if the end is a moment ago.
 */
static __always_inline void on_stall(const struct hit *hit)
{
	__u64 start = operand(hit, 0), end = operand(hit, 1);
	__u64 end_ns = end + (__u64)hit->slot->layout.timer_origin_ns;

	if (operand(hit, 2) != operand(hit, 3))
		return;
	if (start && start <= end && hit->now_ns - end_ns < MAX_PROBE_DELAY_NS)
		report_stall(hit, RECORD_STALL, end_ns, end - start, STALL_ALLOCATION);
	else
		count_lost_stall(hit->site->slot, UNKNOWN);
}

/*
 * At handle_alloc_failure() of ShenandoahControlThread or, in JDK 25 and later,
 * ShenandoahController. No probe sees the stall end, so user space ends it with the collection that
 * the thread waits for.
 */
static __always_inline void on_stall_begin(const struct hit *hit)
{
	if (operand(hit, 0))
		report_stall(hit, RECORD_STALL_BEGIN, hit->now_ns, UNKNOWN, STALL_ALLOCATION);
}

#endif
