/*
 * kernel_reads.h: reads of the kernel's memory at user space's request. What the words mean is for
 * user/kernel/ to know, so these loops are all that the verifier must check.
 */
#ifndef JVMLAG_BPF_KERNEL_READS_H
#define JVMLAG_BPF_KERNEL_READS_H

#include "probe.h"

#define ROWS_PER_STEP 16

/* User space makes one request at a time. */
struct kernel_read request;

static __always_inline void read_entry(__u64 row)
{
	__u64 entry = request.next - request.link;

	request.entries[row] = entry;
	for (__u32 i = 0; i < READ_COLUMNS && i < request.column_count; i++) {
		__u64 word = read_kernel_word(entry + request.columns[i].offset);

		if (request.columns[i].then != NO_FIELD)
			word = read_kernel_word(word + request.columns[i].then);
		request.words[row][i] = word;
	}
	request.next = read_kernel_word(request.next);
	request.rows = (__u32)row + 1;
}

/* A global function is verified once, however often it is called. Returns whether to go on. */
__noinline int read_row(__u64 row)
{
	if (row >= READ_ROWS)
		return false;
	if (!request.head) {
		request.entries[row] = read_kernel_word(request.entries[row]);
		return row + 1 < request.rows;
	}
	read_entry(row);
	return request.next && request.next != request.head;
}

__noinline int read_rows(__u64 first)
{
#pragma GCC unroll 1
	for (__u64 i = 0; i < ROWS_PER_STEP; i++) {
		if (!read_row(first + i))
			return false;
	}
	return true;
}

static __always_inline void serve_request(void)
{
	request.current_task = bpf_get_current_task();
#pragma GCC unroll 1
	for (__u64 first = 0; first < READ_ROWS; first += ROWS_PER_STEP) {
		if (!read_rows(first))
			break;
	}
}

#endif
