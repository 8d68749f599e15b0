/* threads.h: a JVM's threads as the kernel sees them. */
#ifndef JVMLAG_BPF_THREADS_H
#define JVMLAG_BPF_THREADS_H

#include "probe.h"

#define CGROUP_DEPTH 8

static __always_inline struct task_struct *current_task(void)
{
	return (struct task_struct *)bpf_get_current_task();
}

/* The task's id in the pid namespace at `level`, which must be the task's or one around it. */
static __always_inline __u32 tid_at(struct task_struct *task, __u32 level)
{
	struct pid *pid = BPF_CORE_READ(task, thread_pid);

	/*
	 * This reads numbers[level].nr by way of struct pid alone. libbpf takes 2 ms to find each
	 * kernel type that a field is read from, and struct upid would be one more.
	 */
	pid = (void *)((char *)pid + (__u64)level * bpf_core_field_size(pid->numbers[0]));
	return (__u32)BPF_CORE_READ(pid, numbers[0].nr);
}

/* In all, how long the task has been runnable without a CPU. */
static __always_inline __u64 run_delay_ns(struct task_struct *task)
{
	return bpf_core_field_exists(task->sched_info.run_delay)
		       ? BPF_CORE_READ(task, sched_info.run_delay)
		       : 0;
}

/* When the task last got a CPU, on the scheduler's clock. */
static __always_inline __u64 on_cpu_since(struct task_struct *task)
{
	return bpf_core_field_exists(task->sched_info.last_arrival)
		       ? BPF_CORE_READ(task, sched_info.last_arrival)
		       : 0;
}

static __always_inline bool kernel_throttles(void)
{
	struct task_group *group = NULL;

	return bpf_core_field_exists(group->cfs_bandwidth.throttled_time);
}

/* A quota may be set on any ancestor of the task's cgroup. */
static __always_inline __u64 throttled_ns(void)
{
	struct task_struct *task = current_task();
	struct task_group *group;
	__u64 total = 0;

	if (!kernel_throttles())
		return 0;
	group = BPF_CORE_READ(task, sched_task_group);
	for (int i = 0; i < CGROUP_DEPTH && group; i++) {
		total += BPF_CORE_READ(group, cfs_bandwidth.throttled_time);
		group = BPF_CORE_READ(group, parent);
	}
	return total;
}

static __always_inline void identify_task(struct threads *threads, struct task_struct *task)
{
	__u32 level = BPF_CORE_READ(current_task(), thread_pid, level);
	__u32 tid = tid_at(task, level);

	if (tid == threads->pid) {
		threads->kernel_tgid = (__u32)BPF_CORE_READ(task, tgid);
		threads->pid_level = level;
		threads->has_run_delay = on_cpu_since(task) != 0;
		threads->has_throttling = kernel_throttles();
	}
	for (int i = 0; i < GC_THREADS; i++) {
		if (threads->gc_tids[i] == tid)
			threads->gc_tasks[i] = (__u64)task;
	}
}

#endif
