/* timeline.h: recent pauses, for asking how much of any stretch of time was paused. */
#ifndef JVMLAG_TIMELINE_H
#define JVMLAG_TIMELINE_H

#include <stddef.h>
#include <stdint.h>

/* The start of one of the steps in which time is kept: see timeline.c. */
struct timeline_place {
	struct timeline_page *page;
	size_t index; /* counted from the first step ever */
	int64_t time_ns, paused_ns; /* the sums of all earlier steps */
};

/* Empty when zeroed, with all time up to 0 running. */
struct timeline {
	struct timeline_place first;
	struct timeline_page *last_page;
	size_t next_index;
	int64_t paused_ns, end_ns;
	int64_t unknown_until_ns; /* 0 while all is known */
};

/*
 * Where a question was last answered; at first, zeroed. Questions that move on steadily take
 * constant time.
 */
struct timeline_cursor {
	struct timeline_place from, to;
};

void timeline_free(struct timeline *timeline);

/* Safepoints never overlap, so any part before the last pause's end, or before 0, is left out. */
void timeline_add(struct timeline *timeline, int64_t start_ns, int64_t end_ns);
/* Some pauses before this moment are not known. */
void timeline_lose(struct timeline *timeline, int64_t until_ns);
/* No question will reach back before this moment. */
void timeline_forget(struct timeline *timeline, int64_t before_ns);

/*
 * Counts a pause in progress too, unless `open_since_ns` is NOT_MEASURED. NOT_MEASURED if the
 * stretch reaches what is not known: a partial sum would flatter the JVM.
 */
int64_t timeline_paused_ns(const struct timeline *timeline, struct timeline_cursor *cursor,
			   int64_t from_ns, int64_t to_ns, int64_t open_since_ns);
/* The same, up to the end of the last pause. */
int64_t timeline_paused_since(const struct timeline *timeline, struct timeline_cursor *cursor,
			      int64_t from_ns);

#endif
