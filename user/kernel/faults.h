/* faults.h: the file on which a sleeping thread has its page fault. */
#ifndef JVMLAG_KERNEL_FAULTS_H
#define JVMLAG_KERNEL_FAULTS_H

#include "kernel/memory.h"

/* The address of its struct file. 0 if the memory has no file, or it cannot be told for sure. */
uint64_t faults_find_file(struct kernel_memory *memory, uint64_t task);

#endif
