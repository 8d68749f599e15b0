/* thread_table.h: a process's threads as /proc shows them, for a reader that loads no BPF. */
#ifndef JVMLAG_THREAD_TABLE_H
#define JVMLAG_THREAD_TABLE_H

#include "process/process.h"

struct thread_row {
	uint32_t inner_tid, tid;
	char name[17];
	/* Since the thread began. NOT_MEASURED if the kernel keeps no such times. */
	int64_t cpu_ns, cpu_wait_ns;
};

struct thread_table {
	size_t count;
	struct thread_row *rows; /* for the caller to free */
};

/* Threads that exit meanwhile are left out. False without memory, or if the process is gone. */
bool thread_table_read(const struct process *process, struct thread_table *table);
/* NULL if there is none. */
const struct thread_row *thread_table_find(const struct thread_table *table, uint32_t inner_tid);

#endif
