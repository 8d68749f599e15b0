/* discover.h: the JVMs on this host. Nothing here attaches to a JVM. */
#ifndef JVMLAG_DISCOVER_H
#define JVMLAG_DISCOVER_H

#include <sys/types.h>

#include "base/error.h"
#include "event/target_info.h"

struct jvm_list {
	struct target_info *jvms; /* by pid */
	size_t count;
	size_t hidden; /* processes that we may not look into */
};

/* Calls `visit` with the id of each process, in rising order. */
void discover_processes(void (*visit)(void *context, pid_t pid), void *context);

/* Whether the process maps a libjvm.so. False if we may not look into the process. */
bool discover_is_jvm(pid_t pid);

void discover_all(struct jvm_list *list);
void discover_free(struct jvm_list *list);

/* The one JVM whose main class or jar is `name` or, failing that, contains `name`. */
int discover_by_name(const char *name, pid_t *pid, struct error *error);

#endif
