/* file_path.h: the path of an open file, without the locks that /proc would take. */
#ifndef JVMLAG_KERNEL_FILE_PATH_H
#define JVMLAG_KERNEL_FILE_PATH_H

#include "base/path.h"
#include "kernel/memory.h"

/* Of a struct file, in its own mount namespace. Not clean, and empty if it cannot be followed. */
struct path file_path(struct kernel_memory *memory, uint64_t file);

#endif
