/* compiling.h: the compiles in progress, as each tick finds them in the JVM's memory. */
#ifndef JVMLAG_CAPTURE_COMPILING_H
#define JVMLAG_CAPTURE_COMPILING_H

#include "capture/intake.h"

struct compiling_tracker {
	int64_t threads; /* of all compilers, when they were last looked for */
	size_t count;
	struct seen_compile {
		struct compile_in_progress compile;
		int64_t since_ns; /* 0 if it began before attaching */
		struct pool_id method;
	} list[MAX_LISTED_COMPILES];
};

/* Gives each of the tick's queues its oldest compile. `is_due` is as in jit.h. */
void compiling_read(struct compiling_tracker *tracker, const struct intake *intake, bool is_due,
		    struct tick *tick);
/*
 * How many of a queue's compiles the probes do not know of, if they know of `probed` that are
 * running.
 */
int64_t compiling_count_inherited(const struct compiling_tracker *tracker, enum queue queue,
				  int64_t probed);

#endif
