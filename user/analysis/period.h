/* period.h: adds up the events of a stretch of time: one sample, or all that a report covers. */
#ifndef JVMLAG_PERIOD_H
#define JVMLAG_PERIOD_H

#include "analysis/memory_period.h"
#include "analysis/process_period.h"
#include "analysis/wait_period.h"
#include "base/histogram.h"
#include "event/target_info.h"

struct card_totals {
	struct card_scan sums;
	struct histogram statistics[CARD_STATISTICS];
};

/* Large, but only what is used becomes resident if it comes from calloc(). */
struct period {
	const struct target_info *target;
	int64_t from_ns, to_ns;
	struct tick first, last;
	int64_t longest_gap_ns;
	/*
	 * The time in gaps, within the period and in all. The totals of `first` skip the gaps too.
	 */
	int64_t unwatched_ns, skipped_ns;
	bool is_in_gap;
	struct end_figures jvm_ended;
	struct process_period process;
	struct memory_period memory;
	struct wait_period waits;
	struct pause_figures pauses;
	int64_t last_pause_end_ns, jvm_utilization_ppm;
	/*
	 * Of a pause that was in progress at the start: how long it had lasted, and whether it was
	 * lost.
	 */
	int64_t carried_ns;
	bool carried_pause_is_lost;
	uint64_t subjects_with_losses;
	bool heap_is_lost; /* a collection was lost, and none has been seen since */
	struct work most_work; /* in any one pause, for the items that are maxima */
	int64_t heap_used_bytes;
	int64_t max_wait_ns[QUEUE_COUNT];
	double thread_ns[QUEUE_COUNT];
	struct card_totals cards[CARD_PHASES];
	int64_t unreadable_chunks; /* of cards, in all phases */
};

/* Call once, on zeroed memory. */
void period_init(struct period *period, const struct target_info *target);
/* Counters count from the tick; pause time counts from `from_ns`, and up to `to_ns` at most. */
void period_begin(struct period *period, const struct tick *tick, int64_t from_ns, int64_t to_ns);
void period_add(struct period *period, const struct event *event);
/* For a collection that was lost before the period began. */
void period_lose_heap(struct period *period);

/* Where it ends so far. */
int64_t period_end_ns(const struct period *period);
/* Its length so far, less its gaps. */
int64_t period_watched_ns(const struct period *period);
/* The start of the pause that was in progress then and has not been added, or NOT_MEASURED. */
int64_t period_open_since_ns(const struct period *period);
/* With the pause in progress. */
void period_pauses(const struct period *period, struct pause_figures *pauses);
/*
 * Leaves the GC share to the caller: samples and reports define it differently. The reasons are
 * those that arose after attaching; the target has the rest.
 */
void period_figures(const struct period *period, struct figures *figures);

#endif
