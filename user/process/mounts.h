/* mounts.h: who serves the file system on which a process's file lies. */
#ifndef JVMLAG_MOUNTS_H
#define JVMLAG_MOUNTS_H

#include "process/process.h"

/* Whether the file lies on FUSE, unless the process's mounts show that root serves it. */
bool mounts_served_by_user(const struct process *process, int fd);

#endif
