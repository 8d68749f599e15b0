// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/*
 * One program serves every probe site of every JVM, so that one link attaches, and detaches,
 * them all. The probed address says which site was hit.
 */
#include "cards.h"
#include "exclusive.h"

char LICENSE[] SEC("license") = "Dual BSD/GPL";

/* The index of the program counter in struct pt_regs. */
#ifdef __TARGET_ARCH_aarch64
#define PROGRAM_COUNTER 32
#else
#define PROGRAM_COUNTER 16
#endif

static __always_inline bool identify(void *registers, struct hit *hit)
{
	struct site_key key = { ((__u64 *)registers)[PROGRAM_COUNTER],
				bpf_get_current_pid_tgid() >> 32 };
	__u32 slot;

	hit->registers = registers;
	hit->now_ns = bpf_ktime_get_ns();
	hit->site = bpf_map_lookup_elem(&sites, &key);
	if (!hit->site)
		return false;
	slot = hit->site->slot;
	hit->slot = bpf_map_lookup_elem(&slots, &slot);
	return hit->slot && hit->slot->origin_ns;
}

static __always_inline void dispatch_exclusive(const struct hit *hit)
{
	switch (hit->site->kind) {
	case SITE_EXCLUSIVE_OPERATION:
		hit->slot->pause.operation = operand(hit, 0) + operand(hit, 1);
		return;
	case SITE_EXCLUSIVE_END:
		return on_exclusive_end(hit);
	case SITE_INCREMENT_START:
		return on_increment_start(hit);
	case SITE_INCREMENT_BEGUN:
		on_increment_begun(hit);
		return;
	case SITE_INCREMENT_END:
		return on_increment_end(hit);
	case SITE_CYCLE_START:
		return on_cycle_start(hit);
	case SITE_QUANTUM_BEGIN:
		hit->slot->exclusive.own.begin_ns = hit->now_ns;
		return;
	case SITE_QUANTUM_END:
		return on_quantum_end(hit);
	case SITE_RESIZE_HISTORY:
		return on_resize_history(hit);
	case SITE_REQUEST_ADD:
		return on_request_add(hit);
	case SITE_REQUEST_REMOVE:
		return on_request_remove(hit);
	}
}

/* Not inlined, so that its stack does not add to that of the deep calls that read cards. */
static __noinline void dispatch(const struct hit *hit)
{
	switch (hit->site->kind) {
	case SITE_PAUSE_BEGIN:
		return on_pause_begin(hit);
	case SITE_PAUSE_OPERATION:
		return on_pause_operation(hit);
	case SITE_PAUSE_STOPPED:
		hit->slot->pause.stopped_ns = hit->now_ns;
		return;
	case SITE_PAUSE_END:
		return on_pause_end(hit);
	case SITE_THREAD_STOPS:
		return on_thread_stops(hit);
	case SITE_COLLECTION_START:
		return on_collection_start(hit);
	case SITE_COLLECTION_HEAP:
		return on_collection_heap(hit);
	case SITE_COLLECTION_END:
		return submit_end(hit, operand(hit, 0));
	case SITE_WORK:
		return on_work(hit);
	case SITE_LOADER_UNLOAD:
		return on_loader_unload(hit);
	case SITE_FINAL_LIST:
		return on_final_list(hit);
	case SITE_FINAL_TABLE:
		return on_final_table(hit);
	case SITE_STALL:
		return on_stall(hit);
	case SITE_STALL_BEGIN:
		return on_stall_begin(hit);
	case SITE_COMPILE_ADD:
		return on_compile_add(hit);
	case SITE_COMPILE_DROP:
		return on_compile_drop(hit);
	case SITE_COMPILE_START:
		return on_compile_start(hit);
	case SITE_COMPILE_END:
		return on_compile_end(hit);
	case SITE_DEOPT:
		return on_deopt(hit);
	default:
		return dispatch_exclusive(hit);
	}
}

SEC("uprobe")
int on_site(void *registers)
{
	struct hit hit;

	if (identify(registers, &hit))
		dispatch(&hit);
	return 0;
}

/* Only one of the two is loaded: a kernel without bpf_loop would refuse this one. */
SEC("uprobe")
int on_site_or_cards(void *registers)
{
	struct hit hit;

	if (!identify(registers, &hit))
		return 0;
	switch (hit.site->kind) {
	case SITE_CARD_SPACE:
		on_card_space(&hit);
		break;
	case SITE_CARD_ARM:
		hit.slot->card_budget.armed = operand(&hit, 0) != 0;
		break;
	case SITE_CARD_REGIONS:
		on_card_regions(&hit);
		break;
	case SITE_CARD_CLUSTERS:
		on_card_clusters(&hit);
		break;
	case SITE_CARD_SLICE:
		on_card_slice(&hit);
		break;
	default:
		dispatch(&hit);
	}
	return 0;
}

/* Which slot find_threads fills in. */
__u32 wanted_slot;

/* Runs over all tasks, at user space's request, to find the kernel's side of a JVM's threads. */
SEC("iter/task")
int find_threads(struct bpf_iter__task *context)
{
	struct task_struct *task = context->task;
	__u32 index = wanted_slot;
	struct slot *slot = bpf_map_lookup_elem(&slots, &index);

	if (task && slot)
		identify_task(&slot->threads, task);
	return 0;
}
