/* totals.h: one JVM's figures as a scraper needs them, whenever it may come: running totals, and
 * the worst of the last minute. */
#ifndef JVMLAG_TOTALS_H
#define JVMLAG_TOTALS_H

#include "analysis/figures.h"
#include "analysis/schema.h"

#define MAX_METRICS 256
/* Of ten seconds each. The newest is only partly over, so six more cover a whole minute. */
#define WORST_PERIODS 7

/* One figure of a sample, reached through at most three groups. */
struct metric {
	const struct figure *path[4];
	size_t depth;
	struct label name; /* without a prefix */
	struct label labels; /* such as ,queue="c1" */
	const char *help;
	double scale; /* to base units */
};

struct length_counts {
	double within[LENGTH_BOUNDS]; /* each bound */
	double count, seconds;
};

struct totals {
	double values[MAX_METRICS]; /* NAN until measured */
	const char *words[MAX_METRICS];
	double worst[WORST_PERIODS][MAX_METRICS];
	int64_t period;
	struct length_counts pauses[2], to_stop; /* the first by whether they are for GC */
};

extern const double length_bounds_s[LENGTH_BOUNDS];

/* All the figures of a sample that have a metric. Returns how many. */
size_t metrics_list(struct metric metrics[MAX_METRICS]);

static inline const struct figure *metric_figure(const struct metric *metric)
{
	return metric->path[metric->depth - 1];
}

void totals_init(struct totals *totals);
void totals_observe(struct totals *totals, const struct observation *observation);
void totals_add_sample(struct totals *totals, const struct metric *metrics, size_t count,
		       const struct sample *sample);

#endif
