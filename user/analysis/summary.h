/* summary.h: one report on a whole source, or on a part of it, built up in constant memory. */
#ifndef JVMLAG_SUMMARY_H
#define JVMLAG_SUMMARY_H

#include "analysis/evidence.h"
#include "analysis/gaps.h"
#include "analysis/mmu.h"
#include "analysis/places.h"
#include "analysis/ranking.h"
#include "analysis/settings.h"
#include "base/histogram.h"
#include "event/target_info.h"

struct summary;

struct report_details {
	struct histogram pause_lengths;
	struct tally operations, collections, deopt_reasons;
	struct ranking longest_pauses, longest_compiles, longest_waits;
	int64_t full_collections;
	struct places places;
	struct evidence evidence;
	struct gaps gaps;
};

struct report {
	const struct target_info *target;
	struct settings settings;
	int64_t wall_ns, start_ns, duration_ns;
	int64_t watched_ns; /* the duration, less the gaps in which nothing was recorded */
	int64_t longest_gap_ns; /* between two ticks */
	uint64_t subjects_with_losses; /* their lists and tallies are incomplete */
	int64_t unreadable_chunks; /* of cards, drawn for the sample but missing from it */
	/* For the caller to set. A report with a gap inside is truncated too. */
	int64_t truncated;
	bool ends_at_cut;
	struct figures figures;
	int64_t p50_ns, p99_ns;
	double min_utilization;
	struct mmu_point mmu[MMU_WINDOWS];
	struct report_details details;
};

static inline bool report_has_loss(const struct report *report, enum subject subject)
{
	return report->subjects_with_losses & SUBJECT_BIT(subject);
}

/* Covers `from_ns` to `to_ns`, as far as the events do. NULL if out of memory. */
struct summary *summary_new(const struct target_info *target, const struct settings *settings,
			    int64_t from_ns, int64_t to_ns);
void summary_free(struct summary *summary);

/* For a summary that goes on where another ended: it can then see a slow leak. */
void summary_inherit_heap(struct summary *summary, const struct summary *earlier);
/* Lists a gap that ends before the first tick, such as the time since an earlier run. */
void summary_note_earlier_gap(struct summary *summary, int64_t wall_origin_ns, int64_t start_ns,
			      int64_t end_ns, const char *reason);
void summary_add(struct summary *summary, const struct observation *observation);
/* Whether no later event can fall into what it covers. */
bool summary_complete(const struct summary *summary);
/* False if no tick has come yet. */
bool summary_report(const struct summary *summary, struct report *report);
/* Whoever holds a report across events calls this: see event_keep(). */
void report_keep(const struct report_details *details);

#endif
