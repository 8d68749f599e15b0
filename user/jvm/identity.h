/* identity.h: what /proc says of a JVM: its program's name, its container and its inner pid. */
#ifndef JVMLAG_IDENTITY_H
#define JVMLAG_IDENTITY_H

#include "event/target_info.h"
#include "process/process.h"

/* A name that the target already has, from the JVM itself, yields only to that of a jar. */
void identity_describe(const struct process *process, struct target_info *target);

#endif
