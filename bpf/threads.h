/* threads.h: a JVM's threads as the kernel sees them. A task is the address of a task_struct. */
#ifndef JVMLAG_BPF_THREADS_H
#define JVMLAG_BPF_THREADS_H

#include "probe.h"

#define CGROUP_DEPTH 8

/*
 * User space sets these. CO-RE would do the same, but libbpf takes 2 ms to find each kernel type,
 * and would read the kernel's BTF a second time.
 */
const volatile struct probe_offsets kernel;

/* 0 if the kernel has no such field. */
static __always_inline __u64 word_of(__u64 object, __u32 offset)
{
	return offset == NO_FIELD ? 0 : read_kernel_word(object + offset);
}

/* The task's id in the pid namespace at `level`, which must be the task's or one around it. */
static __always_inline __u32 tid_at(__u64 task, __u32 level)
{
	return (__u32)read_kernel_word(word_of(task, kernel.thread_pid) + kernel.pid_numbers +
				       (__u64)level * kernel.upid_size);
}

/* In all, how long the task has been runnable without a CPU. */
static __always_inline __u64 run_delay_ns(__u64 task)
{
	return word_of(task, kernel.run_delay);
}

/* When the task last got a CPU, on the scheduler's clock. */
static __always_inline __u64 on_cpu_since(__u64 task)
{
	return word_of(task, kernel.last_arrival);
}

/* A quota may be set on any ancestor of the task's cgroup. */
static __always_inline __u64 throttled_ns(void)
{
	__u64 group = word_of(bpf_get_current_task(), kernel.task_group), total = 0;

	for (int i = 0; i < CGROUP_DEPTH && group; i++) {
		total += word_of(group, kernel.throttled_time);
		group = word_of(group, kernel.group_parent);
	}
	return total;
}

/* The kernel forgets how long an exited thread has waited, so the JVM's sums would lack it. */
static __always_inline void count_exiting_thread(void)
{
	struct site_key key = { PROCESS_ADDRESS, bpf_get_current_pid_tgid() >> 32 };
	const __u32 *entry = bpf_map_lookup_elem(&sites, &key);
	struct slot *slot = entry ? slot_at(READ_ONCE(*entry) / MAX_SITES) : NULL;
	__u64 task = bpf_get_current_task();

	if (!slot || READ_ONCE(slot->threads.kernel_tgid) != key.tgid)
		return;
	ADD(&slot->threads.exited.runtime_ns, word_of(task, kernel.runtime));
	ADD(&slot->threads.exited.run_delay_ns, run_delay_ns(task));
	ADD(&slot->threads.exited.major_faults, word_of(task, kernel.major_faults));
}

#endif
