// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/*
 * One program serves every probe site of every JVM, so that one link attaches, and detaches,
 * them all. It only calls a handler, which tells from the probed address which site was hit. For
 * some kinds of site, that handler hands over to a second one.
 */
#include "hotspot/dispatch.h"
#include "kernel_reads.h"
#include "openj9/dispatch.h"
#include "processor.h"

char LICENSE[] SEC("license") = "Dual BSD/GPL";

/* False if the site is unknown, or its JVM is not being counted yet. */
static __always_inline bool identify(void *registers, struct hit *hit)
{
	struct site_key key = { program_counter(registers), bpf_get_current_pid_tgid() >> 32 };
	__u32 *entry, slot;
	__u64 site;

	hit->now_ns = bpf_ktime_get_ns();
	entry = bpf_map_lookup_elem(&sites, &key);
	if (!entry)
		return false;
	site = READ_ONCE(*entry);
	slot = (__u32)site / MAX_SITES;
	site -= slot * MAX_SITES;
	barrier_var(site);
	hit->slot = slot_at(slot);
	if (site >= MAX_SITES || !hit->slot || !READ_ONCE(hit->slot->origin_ns))
		return false;
	hit->site = &hit->slot->sites[site];
	/*
	 * The kernel reuses a deleted entry at once, so since the lookup the entry may have come to
	 * name another site, even of another JVM. The sites in a slot never change while it counts.
	 */
	return hit->site->address == key.address &&
	       READ_ONCE(hit->slot->threads.kernel_tgid) == key.tgid;
}

static __always_inline void read_operands(void *registers, struct hit *hit)
{
	for (int i = 0; i < SITE_OPERANDS; i++)
		hit->operands[i] = read_operand(registers, &hit->site->operands[i]);
}

static __always_inline void dispatch(const struct hit *hit, __u64 compiled)
{
	if (compiled & KINDS_OPENJ9 & KIND_BIT(hit->site->kind % 64))
		dispatch_openj9(hit);
	else
		dispatch_hotspot(hit, compiled);
}

/*
 * User space fills `handlers`. The other two maps stay empty, so a tail call into one does nothing.
 * Each type of program needs its own.
 */
struct program_list {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, HANDLERS);
	__type(key, __u32);
	__type(value, __u32);
} handlers SEC(".maps"), no_uprobes SEC(".maps"), no_tracepoints SEC(".maps");

/*
 * From Linux 6.13 on, a program of these types gets one stack for each CPU, although it can be
 * preempted. The next hit on that CPU then overwrites its pointers, and the kernel oopses. Only a
 * program that holds a tail call keeps using the thread's stack: see check_max_stack_depth() in
 * kernel/bpf/verifier.c. User space refuses to load a program without a tail call.
 */
static __always_inline void keep_thread_stack(void *context, struct program_list *empty)
{
	bpf_tail_call(context, empty, 0);
}

static __always_inline int serve(void *registers, __u64 compiled)
{
	struct hit hit;

	if (!identify(registers, &hit))
		return 0;
	/* This tail call also does what keep_thread_stack() does. */
	if (KINDS_HANDED_ON & KIND_BIT(hit.site->kind % 64)) {
		bpf_tail_call(registers, &handlers, SECOND_HANDLER);
		return 0;
	}
	read_operands(registers, &hit);
	dispatch(&hit, compiled);
	PUBLISH(hit.slot->was_hit, true);
	return 0;
}

/* Only this is attached, so that probes can be placed while the handlers are still loading. */
SEC("uprobe")
int on_site(void *registers)
{
	bpf_tail_call(registers, &handlers, FIRST_HANDLER);
	return 0;
}

/* The second handler is a program of its own so that it can load before there is a plan. */
SEC("uprobe")
int on_handed_site(void *registers)
{
	struct hit hit;

	if (identify(registers, &hit)) {
		read_operands(registers, &hit);
		dispatch_handed_on(&hit);
		PUBLISH(hit.slot->was_hit, true);
	} else {
		keep_thread_stack(registers, &no_uprobes);
	}
	return 0;
}

/* A smaller program loads sooner, so only one of the next three is loaded, as the first handler. */
SEC("uprobe")
int on_usual_site(void *registers)
{
	return serve(registers, KINDS_USUAL);
}

/* This program reads no cards, and so loads on a kernel without bpf_loop(). */
SEC("uprobe")
int on_plain_site(void *registers)
{
	return serve(registers, KINDS_PLAIN);
}

SEC("uprobe")
int on_any_site(void *registers)
{
	return serve(registers, KINDS_ALL);
}

/* It is attached to nothing. User space runs it, by BPF_PROG_TEST_RUN. */
SEC("raw_tp")
int read_kernel(void *context)
{
	serve_request();
	keep_thread_stack(context, &no_tracepoints);
	return 0;
}

SEC("raw_tp/sched_process_exit")
int on_thread_exit(void *context)
{
	count_exiting_thread();
	keep_thread_stack(context, &no_tracepoints);
	return 0;
}
