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
	floors_add(&history->classes, tick->time_ns, tick->memory.classes_loaded);
	if (tick->memory.metaspace_committed_bytes == history->metaspace_bytes)
		return;
	history->metaspace_bytes = tick->memory.metaspace_committed_bytes;
	history->metaspace_classes = tick->memory.classes_loaded;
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
