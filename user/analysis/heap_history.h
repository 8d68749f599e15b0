/*
 * heap_history.h: what the collections have left behind. A leak takes long to show, so this may
 * outlive a summary.
 */
#ifndef JVMLAG_HEAP_HISTORY_H
#define JVMLAG_HEAP_HISTORY_H

#include "analysis/floors.h"
#include "analysis/memory_period.h"
#include "event/event.h"

/* Empty when zeroed. */
struct heap_history {
	struct floors after_any;
	/* After collections that free the old generation's garbage too. */
	struct floors after_thorough;
	int64_t latest_ns, latest_thorough_ns;
	struct floor latest_size; /* after the latest collection that told its size */
	/* The recent rate of allocation, and the period that will give the next rate. */
	double allocated_per_ns;
	struct memory_period recent;
	struct floors classes; /* its sizes are numbers of classes */
	int64_t latest_classes;
	/* The JVM updates the metaspace's size only at collections. It had about so many classes
	 * then. */
	int64_t metaspace_bytes, metaspace_classes;
};

void heap_history_add(struct heap_history *history, const struct event *event);

#endif
