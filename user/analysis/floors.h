/*
 * floors.h: the least size of something in each part of a run, which shows a leak beneath the
 * garbage.
 */
#ifndef JVMLAG_FLOORS_H
#define JVMLAG_FLOORS_H

#include <stdbool.h>
#include <stdint.h>

#define FLOOR_STEPS 32

/* Empty when zeroed. When the steps run out, each two become one. */
struct floors {
	int64_t start_ns, step_ns;
	struct floor {
		int64_t time_ns, bytes; /* 0 bytes in a step that has none */
		/* This part of `bytes` was allocated too late for the collection to free it. */
		int64_t unsure_bytes;
	} steps[FLOOR_STEPS];
};

struct growth {
	int64_t from_bytes, to_bytes, length_ns;
	double bytes_per_s;
};

void floors_add(struct floors *floors, struct floor size);
/* The least of the last quarter; NOT_MEASURED without any. */
int64_t floors_latest(const struct floors *floors);
/* Whether there are enough sizes since this time to tell a trend. */
bool floors_tell(const struct floors *floors, int64_t since_ns);
/* Whether they rise steadily up to the end, or until they reach `full_bytes`. */
bool floors_grow(const struct floors *floors, int64_t full_bytes, struct growth *growth);

#endif
