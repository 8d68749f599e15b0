/* metric_names.h: the Prometheus name and labels of each figure of a sample, from the schema. */
#ifndef JVMLAG_METRIC_NAMES_H
#define JVMLAG_METRIC_NAMES_H

#include "analysis/schema.h"

#define MAX_METRICS 288

/* One figure of a sample, reached through at most three groups. */
struct metric {
	const struct figure *path[4];
	size_t depth;
	struct label name; /* without a prefix */
	struct label labels; /* such as ,queue="c1" */
	const char *help;
	double scale; /* to base units */
};

/* All the figures of a sample that have a metric. Returns how many. */
size_t metrics_list(struct metric metrics[MAX_METRICS]);

static inline const struct figure *metric_figure(const struct metric *metric)
{
	return metric->path[metric->depth - 1];
}

#endif
