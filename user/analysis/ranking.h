/* ranking.h: the few largest of many, and totals by name, both in fixed memory. */
#ifndef JVMLAG_RANKING_H
#define JVMLAG_RANKING_H

#include <stddef.h>

#include "analysis/figures.h"

#define RANKING_SIZE 20
#define TALLY_SIZE 64

/* Largest first. Both are empty when zeroed. */
struct ranking {
	size_t count;
	int64_t scores[RANKING_SIZE];
	struct observation entries[RANKING_SIZE];
};

struct tally_entry {
	char name[NAME_SIZE], cause[NAME_SIZE]; /* only collections have a cause */
	int64_t count, total_ns, max_ns;
	int64_t gc_count;
};

/* By total time, then by count. Names that find no room are added up as "(other)". */
struct tally {
	size_t count;
	struct tally_entry entries[TALLY_SIZE];
};

void ranking_add(struct ranking *ranking, int64_t score, const struct observation *observation);
/* See event_keep(). */
void ranking_keep(const struct ranking *ranking);
void tally_add(struct tally *tally, const char *name, int64_t count, int64_t total_ns,
	       int64_t max_ns, int64_t gc);
void tally_add_collection(struct tally *tally, const struct collection *collection);
void tally_add_earlier_collections(struct tally *tally, const struct counted_pauses *counted);

#endif
