/* neighbours.h: how much of the CPUs that a process may use goes to other processes. */
#ifndef JVMLAG_KERNEL_NEIGHBOURS_H
#define JVMLAG_KERNEL_NEIGHBOURS_H

#include <sys/types.h>

#include "kernel/tasks.h"

/* Ready when zeroed. */
struct neighbour_watch {
	int64_t read_ns, cpus;
	int64_t idle_ns; /* of those CPUs since boot; NOT_MEASURED if it was not read */
	struct thread_totals totals;
};

/*
 * Since the last call, in millionths of a CPU. The host's figures are costly on a large machine, so
 * they are read only while the process waits for CPUs, and this is NOT_MEASURED otherwise.
 */
int64_t neighbours_read(struct neighbour_watch *watch, pid_t pid,
			const struct thread_totals *totals);

#endif
