// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/*
 * One program serves every probe site of every JVM, so that one link attaches, and detaches,
 * them all. The probed address says which site was hit.
 */
#include "hotspot/dispatch.h"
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
	if (hit->site->address != key.address ||
	    READ_ONCE(hit->slot->threads.kernel_tgid) != key.tgid)
		return false;
	for (int i = 0; i < SITE_OPERANDS; i++)
		hit->operands[i] = read_operand(registers, &hit->site->operands[i]);
	return true;
}

static __always_inline void dispatch(const struct hit *hit, __u64 compiled)
{
	if (compiled & KINDS_OPENJ9 & KIND_BIT(hit->site->kind % 64))
		dispatch_openj9(hit);
	else
		dispatch_hotspot(hit, compiled);
}

/* This map stays empty, so a tail call into it does nothing. */
struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u32);
} no_programs SEC(".maps");

/*
 * From Linux 6.13 on, a program of this type gets one stack for each CPU, although it can be
 * preempted. The next hit on that CPU then overwrites its pointers, and the kernel oopses. Only a
 * program that holds a tail call keeps using the thread's stack: see check_max_stack_depth() in
 * kernel/bpf/verifier.c. User space refuses to load a program without a tail call.
 */
static __always_inline void keep_thread_stack(void *registers)
{
	bpf_tail_call(registers, &no_programs, 0);
}

static __always_inline int serve(void *registers, __u64 compiled)
{
	struct hit hit;

	if (identify(registers, &hit))
		dispatch(&hit, compiled);
	else
		keep_thread_stack(registers);
	return 0;
}

/* A smaller program loads sooner, so user space loads only one of the next three. */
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

/* Which slot find_threads fills in. */
__u32 wanted_slot;

/* Runs over all tasks, at user space's request, to find the kernel's side of a JVM's threads. */
SEC("iter/task")
int find_threads(struct bpf_iter__task *context)
{
	struct task_struct *task = context->task;
	struct slot *slot = slot_at(wanted_slot);

	if (task && slot)
		identify_task(&slot->threads, task);
	return 0;
}
