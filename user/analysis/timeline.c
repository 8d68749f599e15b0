/*
 * A minute may have hundreds of thousands of pauses, so time is kept in steps of three bytes. Each
 * step is a length that was either paused or running. A length of over 4 ms takes a coarse step for
 * most of it and a fine step for the rest, so nothing is rounded.
 */
#include "analysis/timeline.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "base/value.h"

#define AMOUNT_BITS 22
#define MAX_AMOUNT ((1 << AMOUNT_BITS) - 1)
#define STEP_IS_PAUSED (1 << AMOUNT_BITS)
/* Its amount counts in units of 2^AMOUNT_BITS ns. */
#define STEP_IS_COARSE (2 << AMOUNT_BITS)
#define STEP_BYTES 3
#define PAGE_STEPS 1024
/* Over a minute of 30,000 pauses a second, in 12 MB. */
#define MAX_STEPS (4 << 20)

struct timeline_page {
	struct timeline_page *previous, *next;
	struct timeline_place start;
	/* With one byte to spare, the last step too can be read and written as a word. */
	uint8_t bytes[PAGE_STEPS * STEP_BYTES + 1];
};

struct step {
	int64_t length_ns;
	bool is_paused;
};

static inline struct step step_of(uint32_t bits)
{
	return (struct step){ (int64_t)(bits & MAX_AMOUNT)
				      << (bits & STEP_IS_COARSE ? AMOUNT_BITS : 0),
			      bits & STEP_IS_PAUSED };
}

static inline struct step step_at(const struct timeline_place *place)
{
	uint32_t bits;

	memcpy(&bits, place->page->bytes + place->index % PAGE_STEPS * STEP_BYTES, sizeof(bits));
	return step_of(le32toh(bits));
}

/* `step` is the step at that place, and must not be the last. */
static inline void move_on(struct timeline_place *place, struct step step)
{
	place->time_ns += step.length_ns;
	place->paused_ns += step.is_paused ? step.length_ns : 0;
	if (++place->index % PAGE_STEPS == 0)
		place->page = place->page->next;
}

static inline void move_back(struct timeline_place *place)
{
	struct step step;

	if (place->index-- % PAGE_STEPS == 0)
		place->page = place->page->previous;
	step = step_at(place);
	place->time_ns -= step.length_ns;
	place->paused_ns -= step.is_paused ? step.length_ns : 0;
}

static bool has_second_page(const struct timeline *timeline)
{
	return timeline->first.page && timeline->first.page->next;
}

static void drop_first_page(struct timeline *timeline)
{
	struct timeline_page *page = timeline->first.page;

	timeline->first = page->next->start;
	free(page);
}

static void free_pages(struct timeline *timeline)
{
	for (struct timeline_page *page = timeline->first.page, *next; page; page = next) {
		next = page->next;
		free(page);
	}
	timeline->first.page = timeline->last_page = NULL;
}

void timeline_free(struct timeline *timeline)
{
	free_pages(timeline);
	*timeline = (struct timeline){ 0 };
}

static bool add_page(struct timeline *timeline)
{
	struct timeline_page *page = calloc(1, sizeof(*page));

	if (!page)
		return false;
	page->previous = timeline->last_page;
	page->start = (struct timeline_place){ page, timeline->next_index, timeline->end_ns,
					       timeline->paused_ns };
	*(page->previous ? &page->previous->next : &timeline->first.page) = page;
	timeline->last_page = page;
	return true;
}

static inline bool add_step(struct timeline *timeline, uint32_t bits)
{
	struct step step = step_of(bits);

	if ((!timeline->last_page || timeline->next_index % PAGE_STEPS == 0) && !add_page(timeline))
		return false;
	bits = htole32(bits);
	memcpy(timeline->last_page->bytes + timeline->next_index++ % PAGE_STEPS * STEP_BYTES, &bits,
	       sizeof(bits));
	timeline->end_ns += step.length_ns;
	timeline->paused_ns += step.is_paused ? step.length_ns : 0;
	return true;
}

static inline bool add_length(struct timeline *timeline, int64_t length_ns, uint32_t kind)
{
	for (int64_t units = length_ns >> AMOUNT_BITS; units > 0; units -= MAX_AMOUNT) {
		if (!add_step(timeline, kind | STEP_IS_COARSE | (uint32_t)MIN(units, MAX_AMOUNT)))
			return false;
	}
	return add_step(timeline, kind | (uint32_t)(length_ns & MAX_AMOUNT));
}

void timeline_add(struct timeline *timeline, int64_t start_ns, int64_t end_ns)
{
	int64_t paused_before_ns = timeline->paused_ns;

	start_ns = MAX(start_ns, timeline->end_ns);
	if (end_ns <= start_ns)
		return;
	if (!add_length(timeline, start_ns - timeline->end_ns, 0) ||
	    !add_length(timeline, end_ns - start_ns, STEP_IS_PAUSED)) {
		free_pages(timeline);
		timeline->paused_ns = paused_before_ns + (end_ns - start_ns);
		timeline->end_ns = end_ns;
		timeline->first = (struct timeline_place){ NULL, timeline->next_index, end_ns,
							   timeline->paused_ns };
		timeline_lose(timeline, end_ns);
		return;
	}
	while (timeline->next_index - timeline->first.index > MAX_STEPS &&
	       has_second_page(timeline)) {
		drop_first_page(timeline);
		timeline_lose(timeline, timeline->first.time_ns);
	}
}

void timeline_lose(struct timeline *timeline, int64_t until_ns)
{
	timeline->unknown_until_ns = MAX(timeline->unknown_until_ns, until_ns);
}

void timeline_forget(struct timeline *timeline, int64_t before_ns)
{
	while (has_second_page(timeline) && timeline->first.page->next->start.time_ns <= before_ns)
		drop_first_page(timeline);
}

static inline int64_t paused_before(const struct timeline *timeline, struct timeline_place *cursor,
				    int64_t time_ns)
{
	struct timeline_place place;
	struct step step;

	if (time_ns >= timeline->end_ns)
		return timeline->paused_ns;
	if (time_ns <= timeline->first.time_ns)
		return timeline->first.paused_ns;
	/* The page of a cursor that lies further back may have been freed. */
	place = cursor->index > timeline->first.index ? *cursor : timeline->first;
	while (place.time_ns > time_ns)
		move_back(&place);
	for (step = step_at(&place); place.time_ns + step.length_ns <= time_ns;
	     step = step_at(&place))
		move_on(&place, step);
	*cursor = place;
	return place.paused_ns + (step.is_paused ? time_ns - place.time_ns : 0);
}

int64_t timeline_paused_since(const struct timeline *timeline, struct timeline_cursor *cursor,
			      int64_t from_ns)
{
	return MAX(from_ns, 0) < timeline->unknown_until_ns
		       ? NOT_MEASURED
		       : timeline->paused_ns - paused_before(timeline, &cursor->from, from_ns);
}

int64_t timeline_paused_ns(const struct timeline *timeline, struct timeline_cursor *cursor,
			   int64_t from_ns, int64_t to_ns, int64_t open_since_ns)
{
	int64_t paused_ns;

	if (MAX(from_ns, 0) < timeline->unknown_until_ns)
		return NOT_MEASURED;
	paused_ns = paused_before(timeline, &cursor->to, to_ns) -
		    paused_before(timeline, &cursor->from, from_ns);
	if (measured(open_since_ns))
		paused_ns += MAX(to_ns - MAX(MAX(open_since_ns, timeline->end_ns), from_ns), 0);
	return paused_ns;
}
