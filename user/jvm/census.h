/*
 * census.h: which of the host's processes to look at, and when. Any process may yet become a JVM,
 * but a look costs CPU time, and most JVMs appear early in the life of their process. So the older
 * a process is, the less often it is looked at. A JVM that was refused is tried again after a wait
 * that doubles each time.
 */
#ifndef JVMLAG_CENSUS_H
#define JVMLAG_CENSUS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct census_list {
	struct census_entry *entries; /* by rising pid */
	size_t count, capacity;
};

/* Empty when zeroed. */
struct census {
	struct census_list present, previous;
	int64_t scans;
};

/* How a look at a process has ended. */
struct census_result {
	/* Why the JVM cannot be watched; NULL if it is watched, or is no JVM. */
	const char *refusal;
	bool lacks_room; /* the only known obstacle is that there is no room for another JVM */
	int64_t rest_until_ns; /* on CLOCK_MONOTONIC; no look comes sooner, whatever happens */
};

/* Returns whether it has begun a look. If so, the process is left alone until census_end_look(). */
typedef bool census_looker(void *context, pid_t pid);

/*
 * Lists the processes anew, and passes on those that are due. With `has_room`, each JVM that lacked
 * room is due. Call it at a steady pace, since waits are counted in scans.
 */
void census_scan(struct census *census, bool has_room, census_looker *look, void *context);
/* Returns whether the result is a refusal that differs from the process's previous result. */
bool census_end_look(struct census *census, pid_t pid, const struct census_result *result);
/* Whether the process's latest result is a refusal. */
bool census_is_refused(const struct census *census, pid_t pid);
size_t census_count_refused(const struct census *census);
void census_free(struct census *census);

#endif
