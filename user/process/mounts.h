/* mounts.h: who answers for the file system that one of a process's files lies on. */
#ifndef JVMLAG_MOUNTS_H
#define JVMLAG_MOUNTS_H

#include "process/process.h"

/* Whether it is a FUSE file system, unless the process's mounts show that root serves it. */
bool mounts_served_by_user(const struct process *process, int fd);

#endif
