/* discover.h: the JVMs on this host. Nothing here attaches to a JVM. */
#ifndef JVMLAG_DISCOVER_H
#define JVMLAG_DISCOVER_H

#include <sys/types.h>

#include "base/error.h"
#include "event/target_info.h"

/* The most files that are open at once to find a JVM and to read its libraries. */
#define DESCRIPTORS_TO_READ_JVM 12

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

struct name_search {
	const char *name;
	/* Only the whole name counts. A search sets this once a JVM has matched it whole. */
	bool is_whole;
};

/* Whether the user gave a pid, and not a name. */
bool discover_is_pid(const char *source);
/*
 * The one JVM whose main class, jar, container or pod is the name. Failing that, the one whose main
 * class or jar contains the name.
 */
int discover_by_name(struct name_search *search, pid_t *pid, struct error *error);
/* Whether discover_by_name() would count this process as a match. */
bool discover_bears_name(pid_t pid, const struct name_search *search);

#endif
