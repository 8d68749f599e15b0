#include "analysis/timeline.h"

#include <stdlib.h>

#include "base/value.h"

#define FIRST_CAPACITY 256
/* Over a minute of 30,000 pauses a second, in 48 MB. */
#define MAX_CAPACITY (2 << 20)

struct span {
	int64_t start_ns, end_ns, paused_before_ns;
};

static struct span *span_at(const struct timeline *timeline, size_t index)
{
	return &timeline->spans[index & (timeline->capacity - 1)];
}

void timeline_free(struct timeline *timeline)
{
	free(timeline->spans);
	*timeline = (struct timeline){ 0 };
}

static bool grow(struct timeline *timeline)
{
	struct timeline grown = *timeline;

	grown.capacity = MAX(2 * timeline->capacity, FIRST_CAPACITY);
	grown.spans =
		grown.capacity <= MAX_CAPACITY ? calloc(grown.capacity, sizeof(struct span)) : NULL;
	if (!grown.spans)
		return false;
	for (size_t i = timeline->first; i < timeline->next; i++)
		*span_at(&grown, i) = *span_at(timeline, i);
	free(timeline->spans);
	*timeline = grown;
	return true;
}

void timeline_add(struct timeline *timeline, int64_t start_ns, int64_t end_ns)
{
	start_ns = MAX(start_ns, timeline->end_ns);
	if (end_ns <= start_ns)
		return;
	if (timeline->next - timeline->first == timeline->capacity && !grow(timeline)) {
		timeline_lose(timeline, timeline->capacity
						? span_at(timeline, timeline->first++)->end_ns
						: end_ns);
		if (!timeline->capacity)
			return;
	}
	*span_at(timeline, timeline->next++) =
		(struct span){ start_ns, end_ns, timeline->paused_ns };
	timeline->paused_ns += end_ns - start_ns;
	timeline->end_ns = end_ns;
}

void timeline_lose(struct timeline *timeline, int64_t until_ns)
{
	timeline->unknown_until_ns = MAX(timeline->unknown_until_ns, until_ns);
}

void timeline_forget(struct timeline *timeline, int64_t before_ns)
{
	while (timeline->first < timeline->next &&
	       span_at(timeline, timeline->first)->end_ns <= before_ns)
		timeline->first++;
}

static inline int64_t paused_before(const struct timeline *timeline, size_t *cursor,
				    int64_t time_ns)
{
	size_t index = MAX(*cursor, timeline->first);
	const struct span *span;

	if (time_ns >= timeline->end_ns)
		return timeline->paused_ns;
	while (index > timeline->first && span_at(timeline, index - 1)->end_ns > time_ns)
		index--;
	while (index < timeline->next && span_at(timeline, index)->end_ns <= time_ns)
		index++;
	*cursor = index;
	if (index == timeline->next)
		return timeline->paused_ns;
	span = span_at(timeline, index);
	return span->paused_before_ns + MAX(time_ns - span->start_ns, 0);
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
