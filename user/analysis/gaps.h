/* gaps.h: the stretches of time for which a report lacks single pauses, in constant memory. */
#ifndef JVMLAG_GAPS_H
#define JVMLAG_GAPS_H

#include <stddef.h>
#include <stdint.h>

#define MAX_GAPS 32

struct gap_figures {
	int64_t wall_ns, start_ns, duration_ns;
	char reason[120];
};

/* Oldest first. Empty when zeroed. */
struct gaps {
	size_t count;
	struct gap_figures list[MAX_GAPS];
};

/* Once the list is full, its last gap grows to cover each further gap. */
void gaps_add(struct gaps *gaps, int64_t wall_origin_ns, int64_t start_ns, int64_t end_ns,
	      const char *reason);

#endif
