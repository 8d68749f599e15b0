/*
 * process.h: one process, held by its /proc directory and a pidfd, so that every read concerns
 * that process even if its pid is reused. Nothing here writes to it, stops it or signals it.
 */
#ifndef JVMLAG_PROCESS_H
#define JVMLAG_PROCESS_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"
#include "base/path.h"

struct process;

/* `id` may be the id of any thread of the process. */
int process_open(pid_t id, struct process **out, struct error *error);
void process_close(struct process *process);

pid_t process_pid(const struct process *process);
/* The pid or, if the first thread has exited, the id of a thread that is still alive. */
pid_t process_live_thread(const struct process *process);
/* Whether process_live_thread() is still alive, so that its id cannot have been reused. */
bool process_has_live_thread(const struct process *process);
/* Becomes readable when the process exits. */
int process_exit_fd(const struct process *process);
bool process_exited(const struct process *process);
/*
 * Becomes true before process_exited() does, when the process starts to lose its files and memory.
 */
bool process_is_exiting(const struct process *process);

/* Opens an entry of the process's /proc directory to read. A descriptor, or a negative errno. */
int process_open_entry(const struct process *process, const char *name, int flags);
/* Reads as much of such an entry as fits, and adds a NUL. The length, or a negative errno. */
ssize_t process_read_entry(const struct process *process, const char *name, char *out, size_t size);
/* Where a link among those entries leads. Empty if there is no such link. */
struct path process_read_link(const struct process *process, const char *name);
/* Opens a regular file by its path in the process's root. Symbolic links cannot leave that root. */
int process_open_file(const struct process *process, const char *path);

/* How long ago the process was created, to a hundredth of a second. */
int64_t process_age_ns(const struct process *process);
/* How far the process's CLOCK_MONOTONIC is ahead of the kernel's. NULL asks about jvmlag. */
int64_t process_clock_offset_ns(const struct process *process);
/* A thread's id in the process's own pid namespace; 0 if there is no such thread. */
pid_t process_inner_tid(const struct process *process, pid_t tid);
/* The reverse of process_inner_tid(). Only the process's oldest threads are searched. */
pid_t process_outer_tid(const struct process *process, pid_t inner_tid);

struct mapping {
	uint64_t start, end, file_offset, inode;
	char path[PATH_MAX]; /* as the kernel prints it: not clean, and perhaps no longer there */
};

/* The code of the library whose file name begins with `name`. -ENOENT if none is mapped. */
int process_find_library(const struct process *process, const char *name, struct mapping *out);

/* This must have succeeded before any of the reads below can. */
int process_open_memory(struct process *process, struct error *error);
/* While `refuses` is set, reads fail at once. Set it when they are known to block. */
void process_refuse_reads(struct process *process, bool refuses);
bool process_read(const struct process *process, uint64_t address, void *out, size_t size);
/* 0 if unreadable, so that a chain of pointers needs one check, at its end. */
uint64_t process_word(const struct process *process, uint64_t address);
/* A signed number of 1, 2, 4 or 8 bytes; NOT_MEASURED if unreadable. */
int64_t process_number(const struct process *process, uint64_t address, size_t size);
/* A C string, cleaned and cut to fit. Empty, and false, if unreadable. */
bool process_string(const struct process *process, uint64_t address, char *out, size_t size);

#endif
