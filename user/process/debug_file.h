/* debug_file.h: the file that holds a stripped library's symbols, in one process's own root. */
#ifndef JVMLAG_DEBUG_FILE_H
#define JVMLAG_DEBUG_FILE_H

#include "process/elf_file.h"
#include "process/process.h"

/*
 * `path` is the library's path. NULL if no file of the same build has symbols. The process may have
 * forged the debug file, so its symbols must not be used for any other process.
 */
struct elf_file *debug_file_find(const struct process *process, const struct elf_file *library,
				 const char *path);

#endif
