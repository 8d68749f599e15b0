/*
 * stacks.h: copies of the top of a Java thread's stack, which user space unwinds. A copy takes
 * about 6 microseconds, so each purpose has a budget, and none may take the half of the ring that
 * pauses need.
 */
#ifndef JVMLAG_BPF_HOTSPOT_STACKS_H
#define JVMLAG_BPF_HOTSPOT_STACKS_H

#include "hotspot/java_names.h"
#include "stopwatch.h"
#include "threads.h"

/* Added to a purpose: the event is so long that a copy is no part of it worth counting. */
#define BEYOND_BUDGET 0x100
#define BEYOND_BUDGET_NS 10000000
/*
 * The nth thread to stop is copied only after n times this long, which keeps all copies within 1 %.
 */
#define LATE_NS_PER_COPY 1000000

/* A Thread of another kind has no such value there. */
static __always_inline bool is_java_thread(const struct java_thread_layout *layout, __u64 thread)
{
	return layout->terminated &&
	       READ_USER(__u32, thread + layout->terminated) == layout->not_terminated;
}

static __always_inline __u64 current_thread(const struct java_thread_layout *layout)
{
	return READ_USER(__u64, word_of(bpf_get_current_task(), kernel.thread_pointer) +
					(__u64)layout->own_slot);
}

/* The JavaThread that has hit the probe, or 0. */
__noinline __u64 current_java_thread(__u32 slot_index)
{
	const struct slot *slot = slot_at(slot_index);
	__u64 thread;

	if (!slot || !slot->layout.threads.own_slot)
		return 0;
	thread = current_thread(&slot->layout.threads);
	return is_java_thread(&slot->layout.threads, thread) ? thread : 0;
}

/* How many there are to copy. 0 if the thread has no Java frames. */
static __always_inline __u64 stack_bytes(const struct java_thread_layout *layout, __u64 thread)
{
	__u64 depth = READ_USER(__u64, thread + layout->stack_base) -
		      READ_USER(__u64, thread + layout->anchor +
					       __builtin_offsetof(struct frame_anchor, sp));

	return depth < READ_USER(__u64, thread + layout->stack_size) ? depth + BELOW_ANCHOR_BYTES
								     : 0;
}

static __always_inline void read_head(const struct slot *slot, __u64 thread,
				      struct stack_head *head)
{
	const struct java_thread_layout *layout = &slot->layout.threads;

	bpf_probe_read_user(&head->anchor, sizeof(head->anchor), (void *)(thread + layout->anchor));
	head->saved_exception_pc = READ_USER(__u64, thread + layout->saved_exception_pc);
	head->compile_id = READ_USER(__u32, slot->layout.stacks.compile_id);
	head->class_id = READ_USER(__u64, slot->layout.stacks.class_id);
	head->classes_unloaded = READ_USER(__u64, slot->layout.classes_unloaded);
	head->redefinitions = READ_ONCE(slot->redefinitions);
	head->bytes = stack_bytes(layout, thread);
}

static __always_inline void copy_bytes(struct stack_head *head, void *out, __u64 room)
{
	__u64 bytes = head->bytes;

	barrier_var(bytes);
	if (bytes > room)
		bytes = room;
	head->bytes = bpf_probe_read_user(out, (__u32)bytes,
					  (void *)(head->anchor.sp - BELOW_ANCHOR_BYTES))
			      ? 0
			      : bytes;
}

static __always_inline bool take_credit(struct slot *slot, void *ring, __u64 purpose)
{
	__u64 index = purpose % BEYOND_BUDGET;

	barrier_var(index);
	/* In a storm of short pauses, the pauses themselves need nearly all of the ring. */
	if (index >= STACK_PURPOSES || bpf_ringbuf_query(ring, BPF_RB_AVAIL_DATA) >=
					       ring_bytes / (purpose & BEYOND_BUDGET ? 2 : 8))
		return false;
	if (purpose & BEYOND_BUDGET)
		return true;
	if (READ_ONCE(slot->stack_credits[index]) <= 0)
		return false;
	ADD(&slot->stack_credits[index], -1);
	return true;
}

struct stack_request {
	__u32 slot_index, purpose;
	__u64 thread, time_ns, allocation_words;
};

/* Not inlined, since each size of record has a call of its own. */
static __noinline void fill_record(const struct slot *slot, const struct stack_request *request,
				   struct stack_record *record, __u64 room)
{
	const struct java_thread_layout *layout = &slot->layout.threads;
	__u64 os_thread;

	read_head(slot, request->thread, &record->head);
	copy_bytes(&record->head, record + 1, room);
	record->header = (struct record_header){ RECORD_STACK, request->time_ns };
	record->purpose = request->purpose;
	record->thread = request->thread;
	record->allocation_words = request->allocation_words;
	os_thread = READ_USER(__u64, request->thread + layout->os_thread);
	record->inner_tid = READ_USER(__u32, os_thread + layout->os_thread_id);
	read_java_name(request->slot_index, &slot->layout.names, request->thread,
		       &record->java_name);
}

static __always_inline void send_copy(const struct slot *slot, void *ring,
				      const struct stack_request *request, __u64 room)
{
	struct stack_record *record = bpf_ringbuf_reserve(ring, sizeof(*record) + room, 0);

	if (!record)
		return;
	fill_record(slot, request, record, room);
	submit(record);
}

/* The thread must be unable to move: it is the current thread, or waits for the current thread. */
__noinline int send_stack(__u32 slot_index, __u64 purpose, __u64 thread, __u64 time_ns,
			  __u64 allocation_words)
{
	struct stack_request request = { slot_index, purpose % BEYOND_BUDGET, thread, time_ns,
					 allocation_words };
	struct slot *slot = slot_at(slot_index);
	void *ring = ring_at(slot_index);

	if (!slot || !ring || !thread || !slot->layout.stacks.is_wanted ||
	    !take_credit(slot, ring, purpose))
		return 0;
	/*
	 * A record's size must be a constant. With one call for all three sizes, the verifier of
	 * Linux 7.3 goes over the whole program six times, and attaching takes four times as long.
	 */
	if (request.purpose == STACK_OF_DEOPT)
		send_copy(slot, ring, &request, SMALL_STACK_BYTES);
	else if (stack_bytes(&slot->layout.threads, thread) <= USUAL_STACK_BYTES)
		send_copy(slot, ring, &request, USUAL_STACK_BYTES);
	else
		send_copy(slot, ring, &request, STACK_BYTES);
	return 0;
}

/* On the late thread, as it stops. By the pause's end it runs again, and its stack is another. */
__noinline int keep_late_stack(__u32 slot_index, __u64 thread, __u64 arrival_ns, __u64 late_ns)
{
	struct slot *slot = slot_at(slot_index);
	struct late_stack *late;

	if (!slot || !slot->layout.stacks.is_wanted)
		return 0;
	late = &slot->late_stack;
	if (late_ns < (READ_ONCE(late->copies) + 1ULL) * LATE_NS_PER_COPY ||
	    !try_enter(&late->inside, 1))
		return 0;
	late->copies++;
	late->arrival_ns = arrival_ns;
	read_head(slot, thread, &late->head);
	copy_bytes(&late->head, late->bytes, STACK_BYTES);
	leave(&late->inside);
	return 0;
}

/* Sends the kept stack, if it is that of the thread that arrived at this time. */
__noinline int send_late_stack(__u32 slot_index, __u64 arrival_ns, __u64 time_ns, __u64 budget)
{
	struct slot *slot = slot_at(slot_index);
	void *ring = ring_at(slot_index);
	struct stack_record *record = NULL;
	struct late_stack *late;
	__u64 bytes;

	if (!slot || !ring || READ_ONCE(slot->late_stack.arrival_ns) != arrival_ns ||
	    !try_enter(&slot->late_stack.inside, 1))
		return 0;
	late = &slot->late_stack;
	if (late->arrival_ns == arrival_ns &&
	    take_credit(slot, ring, STACK_OF_LATE_THREAD | budget))
		record = bpf_ringbuf_reserve(ring, sizeof(*record) + STACK_BYTES, 0);
	if (record) {
		record->header = (struct record_header){ RECORD_STACK, time_ns };
		record->purpose = STACK_OF_LATE_THREAD;
		record->thread = record->java_name.length = 0;
		record->head = late->head;
		bytes = record->head.bytes;
		barrier_var(bytes);
		if (bytes <= STACK_BYTES)
			bpf_probe_read_kernel(record + 1, (__u32)bytes, late->bytes);
		submit(record);
	}
	leave(&late->inside);
	return 0;
}

static __always_inline __u64 budget_for(__u64 duration_ns)
{
	return duration_ns >= BEYOND_BUDGET_NS ? BEYOND_BUDGET : 0;
}

#endif
