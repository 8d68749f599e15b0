/* requesters.h: the Java thread that asked for a pause, in JDK 8 to 27. */
#ifndef JVMLAG_BPF_HOTSPOT_REQUESTERS_H
#define JVMLAG_BPF_HOTSPOT_REQUESTERS_H

#include "hotspot/stacks.h"

/*
 * VM_Operation::_calling_thread follows the virtual table. send_requester() checks what is found
 * there.
 */
#define CALLING_THREAD_OFFSET 8

/* At a pause's start, since JDK 8 and 11 have forgotten the operation by its end. */
static __always_inline void note_request(struct slot *slot)
{
	struct open_pause *pause = &slot->pause;

	slot->late_stack.copies = 0;
	if (!slot->layout.stacks.is_wanted)
		return;
	pause->request = READ_USER(__u64, slot->layout.stacks.operation);
	pause->requester = READ_USER(__u64, pause->request + CALLING_THREAD_OFFSET);
	if (pause->request && READ_USER(__u64, pause->request) == slot->layout.stacks.redefinition)
		PUBLISH(slot->redefinitions, slot->redefinitions + 1);
}

/* The size of the allocation that caused the pause's collection, if it is large; else 0. */
static __always_inline __u64 large_allocation_words(const struct hit *hit)
{
	const struct stack_layout *layout = &hit->slot->layout.stacks;
	const struct open_pause *pause = &hit->slot->pause;
	__u64 words = 0;

	if (pause->causes & layout->humongous_causes)
		return read_stopwatch(hit, pause->requester, &words) ? words : 0;
	if (pause->causes & layout->allocation_causes && layout->allocation_words)
		words = READ_USER(__u64, pause->request + layout->allocation_words);
	return words >= layout->large_words ? words : 0;
}

/* At a pause's end, when the requester still waits. An ordinary collection is nobody's fault. */
static __always_inline void send_requester(const struct hit *hit, __u64 end_ns, __u64 duration_ns)
{
	const struct slot *slot = hit->slot;
	const struct java_thread_layout *threads = &slot->layout.threads;
	__u64 thread = slot->pause.requester, words, base, size;

	if (!thread)
		return;
	words = large_allocation_words(hit);
	if (!words && slot->pause.collected &&
	    !(slot->pause.causes & slot->layout.stacks.requested_causes))
		return;
	/* A thread that waits for its operation has it on its stack. */
	base = READ_USER(__u64, thread + threads->stack_base);
	size = READ_USER(__u64, thread + threads->stack_size);
	if (is_java_thread(threads, thread) && base - slot->pause.request < size)
		send_stack(hit->site->slot, STACK_OF_REQUESTER | budget_for(duration_ns), thread,
			   end_ns, words);
}

/* At JVM_GC(). Under a concurrent collector, it is not this thread that asks for the pauses. */
static __always_inline void on_gc_request(const struct hit *hit)
{
	send_stack(hit->site->slot, STACK_OF_GC_REQUEST, current_java_thread(hit->site->slot),
		   hit->now_ns, 0);
}

/* At G1CollectedHeap::attempt_allocation_humongous(). The pause that it may cause holds no size. */
static __always_inline void on_humongous(const struct hit *hit)
{
	start_stopwatch(hit, current_java_thread(hit->site->slot), operand(hit, 0));
}

#endif
