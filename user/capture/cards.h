/*
 * cards.h: card statistics from the slot, and the budget of scans that run beside the application.
 */
#ifndef JVMLAG_CAPTURE_CARDS_H
#define JVMLAG_CAPTURE_CARDS_H

#include "capture/intake.h"

struct card_tracker {
	struct intake *intake;
	struct probe_switch probes; /* of the scans that have a budget */
	int64_t credit_ns;
	double chunks_per_tick, read_ns;
	uint64_t chunk_cards[PROBED_PHASES]; /* the largest chunk so far */
};

/* Whether the plan's card probes are kept within a budget by taking them off. */
static inline bool cards_have_switch(const struct plan *plan)
{
	return plan->cards_outside_pauses && !plan->layout.cards.read_all;
}

void cards_init(struct card_tracker *tracker, struct intake *intake);
/* Emits what was scanned since the last call. Call once for each tick. */
void cards_read(struct card_tracker *tracker);

#endif
