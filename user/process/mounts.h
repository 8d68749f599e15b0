/* mounts.h: who serves the file system on which a process's file lies. */
#ifndef JVMLAG_MOUNTS_H
#define JVMLAG_MOUNTS_H

#include "process/process.h"

/* True for a file on FUSE, unless the process's mountinfo shows that root serves it. */
bool mounts_served_by_user(const struct process *process, int fd);

#endif
