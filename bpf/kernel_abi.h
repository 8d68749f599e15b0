/* kernel_abi.h: what the BPF programs and user/kernel/ share about reading the kernel's memory. */
#ifndef JVMLAG_KERNEL_ABI_H
#define JVMLAG_KERNEL_ABI_H

#include <linux/types.h>

/* In place of an offset: this kernel has no such field. */
#define NO_FIELD (~0U)

/*
 * The offsets that the probes need, from the kernel's BTF. user/kernel/layout.c names each field.
 */
struct probe_offsets {
	__u32 thread_pid, runtime, run_delay, last_arrival, major_faults,
		task_group; /* in a task */
	__u32 thread_pointer; /* in a task too: where its thread-local storage lies */
	__u32 pid_numbers, upid_size; /* in a struct pid, whose numbers each begin with the id */
	__u32 group_parent, throttled_time; /* in a task_group */
};

#define READ_COLUMNS 8
#define READ_ROWS 256

/*
 * The word at `offset`; or, unless `then` is NO_FIELD, the word at `then` from where that one
 * points.
 */
struct column {
	__u32 offset, then;
};

/*
 * A request to read_kernel(). Without a `head`, each of the first `rows` entries is an address,
 * and is replaced by the word there. With one, it walks that list from `next` on, gives each
 * entry's address and words, and sets `rows` and `next`. What cannot be read is 0.
 */
struct kernel_read {
	__u64 head, next;
	__u64 current_task; /* the caller's, set by each request */
	__u32 link; /* the offset of the list_head in an entry */
	__u32 rows, column_count;
	struct column columns[READ_COLUMNS];
	__u64 entries[READ_ROWS];
	__u64 words[READ_ROWS][READ_COLUMNS];
};

/* Summed over threads. */
struct thread_totals {
	__u64 runtime_ns, run_delay_ns, major_faults;
};

#endif
