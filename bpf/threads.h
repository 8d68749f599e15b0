/* threads.h: the JVM's threads as the kernel sees them, and their Java names. */
#ifndef JVMLAG_BPF_THREADS_H
#define JVMLAG_BPF_THREADS_H

#include "probe.h"

#define CGROUP_DEPTH 8

static __always_inline struct task_struct *current_task(void)
{
	return (struct task_struct *)bpf_get_current_task();
}

/* The task's id in the pid namespace at `level`, which must be its own or an outer one. */
static __always_inline __u32 tid_at(struct task_struct *task, __u32 level)
{
	struct pid *pid = BPF_CORE_READ(task, thread_pid);

	/* Not by way of struct upid: libbpf takes 2 ms to find each type that a field is read from.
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

/* When the task last got a CPU, on the scheduler's own clock. */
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

static __always_inline __u64 uncolor(__u64 reference)
{
	/* One of four bits is set, and its place says how far up the address lies. */
	__u64 remap = reference >> 12;

	return reference >> (remap & 1 ? 13 : remap & 2 ? 14 : remap & 4 ? 15 : 16);
}

static __always_inline __u64 read_reference(const struct name_layout *names, __u64 address)
{
	__u64 narrow;

	if (names->format == REFERENCE_COLORED)
		return uncolor(READ_USER(__u64, address));
	if (names->format == REFERENCE_PLAIN)
		return READ_USER(__u64, address);
	narrow = READ_USER(__u32, address);
	return narrow ? names->heap_base + (narrow << names->shift) : 0;
}

/* Call only on the VM thread, which keeps a stop-the-world collector from moving the objects. */
static __always_inline void read_java_name(const struct name_layout *names, __u64 jvm_thread,
					   struct java_name *name)
{
	__u64 object, string, array, bytes;
	__u8 width = 2;

	if (names->format == REFERENCE_NONE)
		return;
	object = READ_USER(__u64, jvm_thread + names->thread_object);
	if (names->has_handle)
		object = READ_USER(__u64, object);
	if (names->format == REFERENCE_COLORED)
		object = uncolor(object);
	string = read_reference(names, object + names->name);
	array = read_reference(names, string + names->value);
	if (!object || !string || !array)
		return;
	bytes = READ_USER(__u32, array + names->array_length);
	if (!names->coder)
		bytes *= 2;
	else if (READ_USER(__u8, string + names->coder) == 0)
		width = 1;
	if (bytes > JAVA_NAME_BYTES)
		bytes = JAVA_NAME_BYTES;
	if (bpf_probe_read_user(name->characters, (__u32)bytes,
				(void *)(array + names->array_data)))
		return;
	name->width = width;
	name->length = (__u8)(width == 2 ? bytes / 2 : bytes);
}

#endif
