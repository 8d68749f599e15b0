#include "analysis/heap_history.h"

#include "base/text.h"

/* A mark cycle of G1 only finds the garbage, and a cycle of Shenandoah may be a young one. */
static bool is_thorough(const struct collection *collection)
{
	const char *name = pool_text(collection->name);

	return collection_is_full(collection) || text_equal(name, "ZGC Cycle") ||
	       text_equal(name, "ZGC Major Cycle");
}

static void add_tick(struct heap_history *history, const struct tick *tick)
{
	int64_t classes = tick->memory.classes_loaded, classes_before = history->latest_classes;

	floors_add(&history->classes, tick->time_ns, classes);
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

	if (event->type == EVENT_TICK)
		add_tick(history, &event->tick);
	if (event->type != EVENT_COLLECTION)
		return;
	history->latest_ns = collection->start_ns + collection->duration_ns;
	floors_add(&history->after_any, history->latest_ns, collection->heap_after_bytes);
	if (is_thorough(collection))
		floors_add(&history->after_thorough, history->latest_ns,
			   collection->heap_after_bytes);
}
