/*
 * totals.h: one JVM's figures as a scraper needs them, whenever it may come: running totals, and
 * the worst of the last minute.
 */
#ifndef JVMLAG_TOTALS_H
#define JVMLAG_TOTALS_H

#include "analysis/metric_names.h"
#include "analysis/ranking.h"

/* Of ten seconds each. The newest is only partly over, so six more cover a whole minute. */
#define WORST_PERIODS 7

struct length_counts {
	double within[LENGTH_BOUNDS]; /* each of length_bounds_ns */
	double count, seconds;
};

struct totals {
	double values[MAX_METRICS]; /* NAN until measured */
	const char *words[MAX_METRICS];
	/*
	 * Negated where less is worse. -INFINITY before any value, and INFINITY after an unknown
	 * one.
	 */
	double worst[WORST_PERIODS][MAX_METRICS];
	double worst_before[MAX_METRICS]; /* of all periods but the newest */
	uint64_t subjects_with_reasons[WORST_PERIODS];
	int64_t period;
	struct length_counts pauses[2]; /* by whether they are for GC */
	struct length_counts to_stop;
	struct tally collections; /* since the last loss of any */
};

void totals_init(struct totals *totals);
void totals_observe(struct totals *totals, const struct observation *observation);
void totals_add_sample(struct totals *totals, const struct metric *metrics, size_t count,
		       const struct sample *sample);
/* Whether a sample of the last minute had a reason why the subject was not wholly measured. */
bool totals_lack(const struct totals *totals, enum subject subject);

#endif
