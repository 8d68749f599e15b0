/*
 * vmlinux.h: the few kernel types that the BPF programs use. Only the names matter: CO-RE finds
 * each field in the running kernel's BTF.
 */
#ifndef JVMLAG_VMLINUX_H
#define JVMLAG_VMLINUX_H

#include <linux/bpf.h>
#include <linux/types.h>

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct upid {
	int nr;
};

struct pid {
	unsigned int level;
	struct upid numbers[1];
};

struct sched_info {
	unsigned long pcount;
	unsigned long long run_delay;
	unsigned long long last_arrival;
};

struct cfs_bandwidth {
	__u64 throttled_time;
};

struct task_group {
	struct task_group *parent;
	struct cfs_bandwidth cfs_bandwidth;
};

struct task_struct {
	int tgid;
	struct pid *thread_pid;
	struct sched_info sched_info;
	struct task_group *sched_task_group;
};

#pragma clang attribute pop

/* This one is fixed, as part of the kernel's interface. */
struct bpf_iter__task {
	void *meta;
	struct task_struct *task;
};

#endif
