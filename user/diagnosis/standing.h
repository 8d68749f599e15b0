/*
 * standing.h: the findings that hold now, and all time lost so far, for a scraper that may come at
 * any time.
 */
#ifndef JVMLAG_STANDING_H
#define JVMLAG_STANDING_H

#include "diagnosis/findings.h"

struct raised {
	size_t count;
	struct {
		const char *id;
		enum severity severity;
	} list[MAX_FINDINGS];
};

struct standing {
	double lost_seconds[CAUSES]; /* none of them ever falls */
	struct raised findings; /* of the last 30 to 60 seconds */
};

/* Judges a JVM in rounds of half a minute. Ready when zeroed but for its first two members. */
struct judge {
	const struct target_info *target;
	struct settings settings;
	struct standing standing;

	struct summary *round;
	int64_t round_start_ns, judged_ns;
	int64_t credited_ns[CAUSES]; /* what this round has added to the standing */
	struct raised last_round;
	int64_t unjudged_ns; /* of pauses and stalls, since judged_ns */
	bool has_news;
};

/* Returns whether the standing was judged anew. */
bool judge_observe(struct judge *judge, const struct observation *observation);
void judge_free(struct judge *judge);

#endif
