/* range.h: --from and --to, as times within each run of a source. */
#ifndef JVMLAG_RANGE_H
#define JVMLAG_RANGE_H

#include "event/event.h"

/* Zeroed but for the texts, which may be NULL. */
struct range {
	const char *from, *to;
	/* A clock time is placed by the oldest run, and then means the same moment in all runs. */
	bool is_placed;
	int64_t from_wall_ns, to_wall_ns;
	int64_t from_ns, to_ns; /* in the present run; they may lie outside it */
};

/* Clock times can be placed only once a run's first tick has said where the run begins. */
void range_enter_run(struct range *range, const struct tick *first);

#endif
