/* heap_state.h: what a report says of the heap as a whole, on which several findings depend. */
#ifndef JVMLAG_HEAP_STATE_H
#define JVMLAG_HEAP_STATE_H

#include "analysis/summary.h"

struct heap_state {
	/* The least that collections have lately left; NOT_MEASURED without any. */
	int64_t floor_bytes;
	bool is_tight; /* the live data hardly fits */
	bool grows, grows_fast;
	bool growth_is_live; /* it has outlasted collections of the old generation */
	bool may_be_start_up; /* a JVM this young may grow so without any leak */
	struct growth growth;
	double seconds_left; /* until the heap is full, at that rate */
	bool promotes_early;
	double dirty_percent; /* of the cards that a young collection scans */
	bool has_dirty_cards, cards_take_the_time;
};

void heap_state_judge(const struct report *report, struct heap_state *state);

/* The size that was given for the young generation, or 0. */
int64_t given_young_bytes(const struct target_info *target);

#endif
