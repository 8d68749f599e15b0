/*
 * census.h: which of the host's processes to look at, and when. Any process may yet become a JVM,
 * but looking costs, and most that do so do it early. So each is looked at ever less often.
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

/* Returns whether it has begun to look; if so, the process is left alone until census_put_off(). */
typedef bool census_looker(void *context, pid_t pid);

/* Lists the processes anew, about once a second, and passes on those that are due. */
void census_scan(struct census *census, census_looker *look, void *context);
/* A look is over, and the next is to come no sooner than this many scans from now. */
void census_put_off(struct census *census, pid_t pid, int64_t least_scans);
/* It is a JVM that cannot be watched, and is looked at no more. */
void census_refuse(struct census *census, pid_t pid);
size_t census_refused(const struct census *census);
void census_free(struct census *census);

#endif
