/*
 * limits.h: what a task's cgroups allow it, and how long they have held it back. The kernel's own
 * structures are the same under cgroup v1 and v2, and show the ancestors that a container hides.
 */
#ifndef JVMLAG_KERNEL_LIMITS_H
#define JVMLAG_KERNEL_LIMITS_H

#include "kernel/memory.h"

#define MAX_CGROUP_DEPTH 16
#define MAX_RUN_QUEUES 256

/* Follows one process from cgroup to cgroup. Ready when zeroed. */
struct quota_watch {
	size_t depth;
	uint64_t groups[MAX_CGROUP_DEPTH]; /* the task's task_group, and its ancestors */
	uint64_t summed_ns; /* their throttled time, which the kernel sums over CPUs */
	/*
	 * The group's queues on the CPUs where threads have been seen, with their throttled time.
	 */
	size_t queue_count, checked_count;
	uint64_t queues[MAX_RUN_QUEUES], queue_ns[MAX_RUN_QUEUES];
};

struct quota_reading {
	int64_t limit_ppm; /* in millionths of a CPU; NOT_MEASURED without a quota */
	int64_t throttled_ns; /* wall-clock time, since the last reading */
	bool has_moved; /* to another cgroup, so its queues must be noted anew */
};

/* `group` is the task_group that the process is in now. */
void limits_read_quota(struct kernel_memory *memory, uint64_t group, struct quota_watch *watch,
		       struct quota_reading *reading);
/* Whether the process has neither moved nor been throttled since the last reading. */
bool limits_are_undisturbed(struct kernel_memory *memory, uint64_t group,
			    const struct quota_watch *watch);
/* Takes the queue of a thread, and reads nothing. Call limits_check_queues() after the last. */
void limits_note_queue(struct quota_watch *watch, uint64_t queue);
void limits_check_queues(struct kernel_memory *memory, struct quota_watch *watch);

/*
 * The least limit of the task's memory cgroup and its ancestors, or NOT_MEASURED if there is none.
 */
int64_t limits_read_memory(struct kernel_memory *memory, uint64_t task);

#endif
