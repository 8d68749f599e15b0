/*
 * comparison.h: two runs side by side. docs/commands.md says when a difference counts as a change.
 */
#ifndef JVMLAG_COMPARISON_H
#define JVMLAG_COMPARISON_H

#include "analysis/figure.h"
#include "analysis/summary.h"
#include "event/flags.h"

#define MAX_CHANGES 24
#define MAX_FLAG_CHANGES 64

/* How each figure varies from one sample of a run to the next. Empty when zeroed. */
struct noise {
	struct spread {
		double count, mean, squares;
	} of[MAX_CHANGES];
};

struct change {
	const char *figure, *title;
	enum unit unit;
	bool is_rate; /* then its values are for each second */
	double before, after;
	const char *verdict; /* "better", "worse" or "same" */
};

/* A value is empty where the flag is at its default. */
struct flag_change {
	char name[sizeof(((struct flag *)0)->name)];
	char before[sizeof(((struct flag *)0)->value)], after[sizeof(((struct flag *)0)->value)];
};

struct comparison {
	const struct report *before, *after;
	bool knows_flags;
	size_t flag_count, change_count;
	struct flag_change flags[MAX_FLAG_CHANGES];
	struct change changes[MAX_CHANGES]; /* of the figures that both runs have */
};

void noise_add(struct noise *noise, const struct sample *sample);
/* For a comparison that is zeroed but for its reports. */
void comparison_make(struct comparison *comparison, const struct noise *before,
		     const struct noise *after);

#endif
