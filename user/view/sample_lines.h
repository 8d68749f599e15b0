/* sample_lines.h: a line of text for each sample, like vmstat's. */
#ifndef JVMLAG_VIEW_SAMPLE_LINES_H
#define JVMLAG_VIEW_SAMPLE_LINES_H

#include <stdio.h>

#include "analysis/figures.h"
#include "event/target_info.h"

/* The first sample settles the columns. What is not measured at that time gets none. */
struct sample_lines {
	FILE *out;
	const struct target_info *target;
	bool repeats_header;

	/* These start zeroed. */
	int64_t printed;
	uint64_t subjects; /* a SUBJECT_BIT for each that has columns */
	bool queues[QUEUE_COUNT];
	struct reasons said;
};

void lines_print_sample(struct sample_lines *lines, const struct sample *sample);

#endif
