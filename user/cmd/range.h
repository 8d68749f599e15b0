/* range.h: --from and --to, as times within each run of a source. */
#ifndef JVMLAG_RANGE_H
#define JVMLAG_RANGE_H

#include "event/event.h"

/* Set `from` and `to`, either of which may be NULL, and zero the rest. */
struct range {
	const char *from, *to;
	/* The oldest run settles which day a clock time is on, and later runs keep to that. */
	bool is_placed;
	int64_t from_wall_ns, to_wall_ns;
	int64_t from_ns, to_ns; /* in the present run; they may lie outside it */
};

/* Clock times can be placed only once a run's first tick has said where the run begins. */
void range_enter_run(struct range *range, const struct tick *first);

#endif
