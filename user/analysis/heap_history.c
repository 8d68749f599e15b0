#include "analysis/heap_history.h"

#include "base/duration.h"
#include "base/text.h"
#include "base/value.h"

/* Threads that stall allocate in bursts, so a rate over one tick would mislead. */
#define LEAST_RATE_NS (NS_PER_S / 2)

/* A mark cycle of G1 only finds the garbage, and a cycle of Shenandoah may be a young one. */
static bool is_thorough(const struct collection *collection)
{
	const char *name = pool_text(collection->name);

	return collection_is_full(collection) || text_equal(name, "ZGC Cycle") ||
	       text_equal(name, "ZGC Major Cycle");
}

static void count_allocation(struct heap_history *history, const struct event *event)
{
	struct memory_period *recent = &history->recent;

	if (!recent->last_counted_ns) {
		memory_period_begin(recent, &event->tick);
		return;
	}
	memory_period_add(recent, event, 0);
	if (recent->counted_ns < LEAST_RATE_NS)
		return;
	if (measured(recent->allocated_bytes))
		history->allocated_per_ns =
			value_ratio(recent->allocated_bytes, recent->counted_ns);
	memory_period_begin(recent, &event->tick);
}

/*
 * A concurrent cycle cannot free what is allocated while it runs, so its heap after includes that.
 * A young collection within the cycle frees what came before it.
 */
static struct floor size_after(const struct heap_history *history,
			       const struct collection *collection)
{
	struct floor size = { collection->start_ns + collection->duration_ns,
			      collection->heap_after_bytes };
	int64_t allocating_ns = size.time_ns - MAX(collection->start_ns, history->latest_ns);

	if (collection->concurrent == 1 && allocating_ns > 0 && size.bytes > 0)
		size.unsure_bytes = (int64_t)fmin(history->allocated_per_ns * (double)allocating_ns,
						  (double)MIN(size.bytes, INT64_MAX / 2));
	return size;
}

static void add_tick(struct heap_history *history, const struct tick *tick)
{
	int64_t classes = tick->memory.classes_loaded, classes_before = history->latest_classes;

	floors_add(&history->classes, (struct floor){ tick->time_ns, classes });
	history->latest_classes = classes;
	if (tick->memory.metaspace_committed_bytes == history->metaspace_bytes)
		return;
	history->metaspace_bytes = tick->memory.metaspace_committed_bytes;
	/* The collection came between two readings. If it unloaded classes, the later one holds. */
	history->metaspace_classes = classes_before > 0 && classes_before < classes
					     ? classes_before + (classes - classes_before) / 2
					     : classes;
}

void heap_history_add(struct heap_history *history, const struct event *event)
{
	const struct collection *collection = &event->collection;
	struct floor size;

	if (event->type == EVENT_TICK) {
		count_allocation(history, event);
		add_tick(history, &event->tick);
	}
	if (event->type != EVENT_COLLECTION)
		return;
	size = size_after(history, collection);
	history->latest_ns = size.time_ns;
	if (size.bytes > 0)
		history->latest_size = size;
	floors_add(&history->after_any, size);
	if (is_thorough(collection)) {
		history->latest_thorough_ns = size.time_ns;
		floors_add(&history->after_thorough, size);
	}
}
