/*
 * collections.h: pairs the marks of collections, which nest and overlap, and gives pauses a cause.
 */
#ifndef JVMLAG_CAPTURE_COLLECTIONS_H
#define JVMLAG_CAPTURE_COLLECTIONS_H

#include "capture/stalls.h"

#define OPEN_COLLECTIONS 8

struct open_collection {
	uint64_t key; /* 0 if the entry is free */
	struct collection_kind kind;
	char name[NAME_SIZE]; /* its kind's name, unless another collection has taken it over */
	struct collection collection; /* it has a duration once it has ended */
	bool heap_before_is_whole;
	bool has_heap_before_mark, has_heap_after_mark;
	uint64_t old_use_before;
	uint64_t work_before[PROBED_WORK]; /* plus the work of the collections within it */
};

struct collection_tracker {
	struct intake *intake;
	struct stall_tracker *stalls;
	struct open_collection open[OPEN_COLLECTIONS];
	struct lost_before lost; /* the highest counts seen */
	bool has_gap; /* a collection may have been lost since the last start */
	int64_t last_id, skipped_id, last_start_ns;
	struct collection_kind last_started;
};

void collections_init(struct collection_tracker *tracker, struct intake *intake,
		      struct stall_tracker *stalls);

/*
 * Forgets all open collections if more has been lost than was known. False if these counts are
 * older than the known counts: their record then belongs to what has been forgotten.
 */
bool collections_note_losses(struct collection_tracker *tracker, const struct lost_before *lost);

void collections_on_start(struct collection_tracker *tracker, const struct collection_record *mark);
void collections_on_heap_before(struct collection_tracker *tracker,
				const struct collection_record *mark);
void collections_on_heap_retired(struct collection_tracker *tracker,
				 const struct collection_record *mark);
void collections_on_heap_after(struct collection_tracker *tracker,
			       const struct collection_record *mark);
void collections_on_end(struct collection_tracker *tracker, const struct collection_record *mark);

/* Gives a GC pause the cause of the collection that it belongs to. */
void collections_place_pause(struct collection_tracker *tracker, const struct pause_kind *kind,
			     struct pause *pause);

#endif
