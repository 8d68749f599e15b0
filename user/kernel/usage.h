/* usage.h: what the kernel gives a process, and what it withholds. */
#ifndef JVMLAG_KERNEL_USAGE_H
#define JVMLAG_KERNEL_USAGE_H

#include "kernel/limits.h"
#include "kernel/neighbours.h"
#include "kernel/thread_counts.h"
#include "process/process.h"

/* Ready when zeroed but for its first three members. */
struct usage_watch {
	const struct process *process;
	const struct kernel_process *tasks;
	const struct thread_totals *exited; /* a probe adds each exiting thread to these */
	uint64_t oldest_task; /* as of the last count */
	struct quota_watch quota;
	struct thread_counts threads;
	struct neighbour_watch neighbours;
	int status_fd; /* kept open, since opening the file costs as much as reading it */
};

/* The further a reading goes, the more it costs. */
enum usage_depth {
	USAGE_HOLDS = 0, /* whether it is stopped or throttled */
	USAGE_COUNTS = 1, /* also the sums over its threads, at a cost for each thread */
	USAGE_MEMORY = 2, /* also its memory and its neighbours */
};

struct usage_reading {
	bool is_alive;
	const char *stopper; /* see struct task_state */
	struct quota_reading quota;
	bool has_totals;
	/* Only their rise means anything, and they may fall short for a moment. */
	struct thread_totals totals;
	bool has_memory;
	int64_t resident_bytes, swapped_bytes, memory_limit_bytes;
	int64_t cpus, others_cpu_ppm; /* beside its memory: see neighbours_read() */
};

/* Whether the process runs, and has not been throttled or moved since the last reading. */
bool usage_is_undisturbed(const struct usage_watch *watch);
void usage_read(struct usage_watch *watch, enum usage_depth depth, struct usage_reading *reading);
void usage_release(struct usage_watch *watch);

#endif
