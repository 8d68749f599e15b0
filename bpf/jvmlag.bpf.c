// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/*
 * One program serves every probe site of every JVM, so that one link attaches, and detaches,
 * them all. The probed address says which site was hit.
 */
#include "cards.h"
#include "exclusive.h"
#include "loaders.h"
#include "requests.h"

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
	hit->slot = bpf_map_lookup_elem(&slots, &slot);
	if (site >= MAX_SITES || !hit->slot || !READ_ONCE(hit->slot->origin_ns))
		return false;
	hit->site = &hit->slot->sites[site];
	/*
	 * The kernel reuses a deleted entry at once, so since the lookup it may have come to name
	 * another site, even of another JVM. The sites in a slot stay as they are while it counts.
	 */
	if (hit->site->address != key.address ||
	    READ_ONCE(hit->slot->threads.kernel_tgid) != key.tgid)
		return false;
	for (int i = 0; i < SITE_OPERANDS; i++)
		hit->operands[i] = read_operand(registers, &hit->site->operands[i]);
	return true;
}

/*
 * Loading takes most of the time to attach. So user space loads the smallest of the programs below
 * that will do, and sets a bit here for each kind of site in its plan: the verifier skips the rest.
 */
const volatile __u64 wanted_kinds;

#define ON(site_kind, action)                                     \
	if (wanted_kinds >> (site_kind)&1 && kind == (site_kind)) \
	return action

/* These two are not inlined, so that their stack does not add to that of reading cards. */
static __noinline void dispatch_common(const struct hit *hit)
{
	__u32 kind = hit->site->kind;

	ON(SITE_PAUSE_BEGIN, on_pause_begin(hit));
	ON(SITE_PAUSE_OPERATION, on_pause_operation(hit));
	ON(SITE_PAUSE_STOPPED, on_pause_stopped(hit));
	ON(SITE_PAUSE_END, on_pause_end(hit));
	ON(SITE_THREAD_STOPS, on_thread_stops(hit));
	ON(SITE_COLLECTION_START, on_collection_start(hit));
	ON(SITE_COLLECTION_HEAP, on_collection_heap(hit));
	ON(SITE_HEAP_RETIRED, submit_heap(hit, RECORD_HEAP_RETIRED, 0, operand(hit, 0)));
	ON(SITE_COLLECTION_END, submit_end(hit, operand(hit, 0)));
	ON(SITE_WORK, on_work(hit));
	ON(SITE_UNLOADED_LOADERS, on_unloaded_loaders(hit));
	ON(SITE_FINAL_LIST, on_final_list(hit));
	ON(SITE_FINAL_TABLE, on_final_table(hit));
	ON(SITE_STALL, on_stall(hit));
	ON(SITE_STALL_BEGIN, on_stall_begin(hit));
	ON(SITE_COMPILE_ADD, on_compile_add(hit));
	ON(SITE_COMPILE_DROP, on_compile_drop(hit));
	ON(SITE_COMPILE_START, on_compile_start(hit));
	ON(SITE_COMPILE_END, on_compile_end(hit));
	ON(SITE_DEOPT, on_deopt(hit));
}

static __noinline void dispatch_exclusive(const struct hit *hit)
{
	__u32 kind = hit->site->kind;

	ON(SITE_EXCLUSIVE_OPERATION, on_exclusive_operation(hit));
	ON(SITE_EXCLUSIVE_END, on_exclusive_end(hit));
	ON(SITE_UNTIMED_BEGIN, on_untimed_begin(hit));
	ON(SITE_UNTIMED_END, on_untimed_end(hit));
	ON(SITE_UNLOADED_COUNTS, on_unloaded_counts(hit));
	ON(SITE_INCREMENT_START, on_increment_start(hit));
	ON(SITE_INCREMENT_BEGUN, (void)on_increment_begun(hit));
	ON(SITE_INCREMENT_END, on_increment_end(hit));
	ON(SITE_CYCLE_START, on_cycle_start(hit));
	ON(SITE_QUANTUM_BEGIN, on_quantum_begin(hit));
	ON(SITE_QUANTUM_END, on_quantum_end(hit));
	ON(SITE_RESIZE_HISTORY, on_resize_history(hit));
	ON(SITE_REQUEST_ADD, on_request_add(hit));
	ON(SITE_REQUEST_REMOVE, on_request_remove(hit));
	ON(SITE_REQUEST_START, start_compile(hit, &hit->slot->queues[REQUEST_QUEUE], UNKNOWN));
	ON(SITE_REQUEST_END, on_request_end(hit));
}

/* `compiled` is a constant, so the compiler leaves out the groups that it lacks. */
static __always_inline void dispatch(const struct hit *hit, __u64 compiled)
{
	__u32 kind = hit->site->kind;

	if (compiled & KINDS_PAUSED_CARDS) {
		ON(SITE_CARD_SPACE, on_card_space(hit));
		ON(SITE_CARD_ARM, on_card_arm(hit));
		ON(SITE_CARD_REGIONS, on_card_regions(hit));
	}
	if (compiled & KINDS_CONCURRENT_CARDS) {
		ON(SITE_CARD_CLUSTERS, on_card_clusters(hit));
		ON(SITE_CARD_SLICE, on_card_slice(hit));
	}
	if (compiled & KINDS_EXCLUSIVE && kind >= SITE_EXCLUSIVE_OPERATION)
		dispatch_exclusive(hit);
	else
		dispatch_common(hit);
}

/* It stays empty, so a tail call into it does nothing. */
struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u32);
} no_programs SEC(".maps");

/*
 * From Linux 6.13 on, a program of this type gets one stack for each CPU, although it can be
 * preempted. The next hit on that CPU then overwrites its pointers, and the kernel oopses. Only a
 * program that holds a tail call keeps the thread's own stack: see check_max_stack_depth() in
 * kernel/bpf/verifier.c. User space refuses to load a program that holds none.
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

SEC("uprobe")
int on_usual_site(void *registers)
{
	return serve(registers, KINDS_USUAL);
}

/* A kernel without bpf_loop refuses the other two. */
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
	__u32 index = wanted_slot;
	struct slot *slot = bpf_map_lookup_elem(&slots, &index);

	if (task && slot)
		identify_task(&slot->threads, task);
	return 0;
}
