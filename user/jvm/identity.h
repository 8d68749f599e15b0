/* identity.h: what /proc says of a JVM: its program's name, its container and its inner pid. */
#ifndef JVMLAG_IDENTITY_H
#define JVMLAG_IDENTITY_H

#include "event/target_info.h"
#include "process/process.h"

/* As `docker ps` shortens the id of a container. */
#define SHORT_ID_DIGITS 12

/* If the JVM itself has already given the target a name, only the name of a jar replaces it. */
void identity_describe(const struct process *process, struct target_info *target);

#endif
