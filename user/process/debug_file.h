/* debug_file.h: the file that holds a stripped library's symbols, in one process's own root. */
#ifndef JVMLAG_DEBUG_FILE_H
#define JVMLAG_DEBUG_FILE_H

#include "process/elf_file.h"
#include "process/process.h"

/*
 * `path` is the library's. NULL if no file of that very build has symbols. The process may have
 * made the file itself, so its symbols must serve no other.
 */
struct elf_file *debug_file_find(const struct process *process, const struct elf_file *library,
				 const char *path);

#endif
