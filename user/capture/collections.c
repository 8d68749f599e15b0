#include "capture/collections.h"

#include "base/text.h"
#include "capture/faults.h"
#include "capture/work.h"

void collections_init(struct collection_tracker *tracker, struct intake *intake,
		      struct stall_tracker *stalls)
{
	tracker->intake = intake;
	tracker->stalls = stalls;
	tracker->last_id = tracker->skipped_id = NOT_MEASURED;
}

static bool is_running(const struct open_collection *open)
{
	return open->key && !measured(open->collection.duration_ns);
}

/* The key 0 finds a free entry. */
static struct open_collection *find(struct collection_tracker *tracker, uint64_t key)
{
	for (size_t i = 0; i < OPEN_COLLECTIONS; i++) {
		if (tracker->open[i].key == key)
			return &tracker->open[i];
	}
	return NULL;
}

static void note_gap(struct collection_tracker *tracker)
{
	tracker->has_gap = true;
	tracker->skipped_id = NOT_MEASURED;
	intake_lose(tracker->intake, SUBJECT_COLLECTIONS, NOT_MEASURED, NOT_MEASURED);
}

static void forget_all(struct collection_tracker *tracker)
{
	for (size_t i = 0; i < OPEN_COLLECTIONS; i++) {
		if (tracker->open[i].key)
			note_gap(tracker);
		tracker->open[i].key = 0;
	}
	tracker->last_started = (struct collection_kind){ 0 };
	stalls_give_up(tracker->stalls);
}

/*
 * After a lost mark, an end could be paired with the start of an earlier collection. A lost pause
 * matters too: it may have been the only sign that another collection took over the open cycle.
 */
bool collections_note_losses(struct collection_tracker *tracker, const struct lost_before *lost)
{
	struct lost_before *known = &tracker->lost;

	if (lost->marks > known->marks)
		note_gap(tracker);
	if (lost->marks > known->marks || lost->pauses > known->pauses)
		forget_all(tracker);
	known->marks = MAX(known->marks, lost->marks);
	known->pauses = MAX(known->pauses, lost->pauses);
	return lost->marks == known->marks && lost->pauses == known->pauses;
}

static bool accepts(struct collection_tracker *tracker, const struct collection_record *mark)
{
	if (collections_note_losses(tracker, &mark->lost_before))
		return true;
	note_gap(tracker);
	return false;
}

/* NULL if the collection began before attaching, or has been forgotten. */
static struct open_collection *collection_of(struct collection_tracker *tracker,
					     const struct collection_record *mark)
{
	return accepts(tracker, mark) && mark->key ? find(tracker, mark->key) : NULL;
}

static void emit(struct collection_tracker *tracker, struct open_collection *open)
{
	struct intake *intake = tracker->intake;
	struct event event = { EVENT_COLLECTION, .collection = open->collection };

	if ((open->has_heap_before_mark && !measured(event.collection.heap_before_bytes)) ||
	    (open->has_heap_after_mark && !measured(event.collection.heap_after_bytes)))
		intake_reduce(intake, SUBJECT_COLLECTIONS, COVERAGE_PARTIAL,
			      "the JVM's figures of its heap were swapped out or implausible, so "
			      "some heap sizes are unknown" REMEDY_OTHER_BUILD);
	event.collection.name = pool_add_text(intake->pool, open->name);
	event.collection.cause = pool_add_text(intake->pool, open->kind.cause);
	open->key = 0;
	event_emit(&intake->sink, &event);
}

/*
 * A young collection that frees old regions too leaves the old generation smaller, and hides what
 * it promoted.
 */
static int64_t promoted_bytes(struct intake *intake, const struct open_collection *open,
			      const struct collection_record *mark)
{
	uint64_t growth = mark->old_use - open->old_use_before;

	if (!target_measures(intake->target, SUBJECT_PROMOTION) || !open->kind.is_young ||
	    !intake->plan->old_use_bytes)
		return NOT_MEASURED;
	if (open->old_use_before == UNKNOWN || mark->old_use == UNKNOWN) {
		intake_reduce(intake, SUBJECT_PROMOTION, COVERAGE_PARTIAL,
			      "a probe could not read the old generation's size, as when it is "
			      "swapped out, so totals leave out some collections");
		return NOT_MEASURED;
	}
	if (growth >
	    (uint64_t)(MAX(intake->target->heap_max_bytes, 0) / intake->plan->old_use_bytes))
		return NOT_MEASURED;
	return (int64_t)growth * intake->plan->old_use_bytes;
}

/* Only a concurrent cycle can be given up before it has come to its references. */
static int64_t reference_ns(struct intake *intake, const struct open_collection *open,
			    const struct collection_record *mark, uint64_t probed_ns)
{
	int64_t length_ns = intake_time(intake, mark->header.time_ns) - open->collection.start_ns;
	int64_t read_ns = mark->reference_ns == NO_REFERENCE_PHASES && open->kind.concurrent
				  ? 0
				  : intake_amount(mark->reference_ns);

	if (!target_measures(intake->target, SUBJECT_REFERENCES))
		return NOT_MEASURED;
	if (measured(read_ns) && read_ns <= MAX(length_ns, 0))
		return value_add(intake_amount(probed_ns), read_ns);
	intake_reduce(intake, SUBJECT_REFERENCES, COVERAGE_PARTIAL,
		      "the JVM's list of a collection's phases was not as expected, so some times "
		      "in references are unknown" REMEDY_OTHER_BUILD);
	return NOT_MEASURED;
}

static void end(struct collection_tracker *tracker, struct open_collection *open,
		const struct collection_record *mark)
{
	struct collection *collection = &open->collection;
	__u64 work[PROBED_WORK] = { 0 };

	for (size_t item = 0; item < PROBED_WORK && !open->kind.does_no_work; item++) {
		work[item] = mark->work[item] - open->work_before[item];
		/* The cycles around this collection must not count its work again. */
		for (size_t i = 0; i < OPEN_COLLECTIONS; i++)
			tracker->open[i].work_before[item] += work[item];
	}
	work_convert(tracker->intake, work, &collection->work);
	collection->promoted_bytes = promoted_bytes(tracker->intake, open, mark);
	if (target_measures(tracker->intake->target, SUBJECT_EVACUATION))
		collection->evacuation_failed = work[PROBED_FAILED_EVACUATIONS] > 0;
	collection->reference_ns = intake_whole_us(
		reference_ns(tracker->intake, open, mark, work[PROBED_REFERENCE_NS]));
	for (enum work_item item = 0; item < WORK_ITEMS; item++) {
		if (work_is_maximum(item))
			collection->work.items[item] = NOT_MEASURED;
	}
	/* Both ends are rounded inwards, so that a collection stays inside its pause. */
	collection->start_ns = intake_whole_us(collection->start_ns + NS_PER_US - 1);
	collection->duration_ns = intake_whole_us(
		MAX(intake_time(tracker->intake, mark->header.time_ns) - collection->start_ns, 0));
	stalls_end(tracker->stalls, collection);
	if (!open->kind.heap_follows_end)
		emit(tracker, open);
}

/*
 * The thread of a concurrent cycle takes its id some time before it reaches the probe, and a pause
 * in between takes the next id. That pause then seems to skip an id. If the probe can read only
 * GCId::_next_id, the cycle also seems to repeat one. Either way the cycle gets the id that was
 * skipped.
 */
static int64_t checked_id(struct collection_tracker *tracker, const struct collection_kind *kind)
{
	int64_t skipped_id = tracker->skipped_id;

	if (kind->id < 0)
		return NOT_MEASURED;
	if (kind->id <= tracker->last_id) {
		tracker->skipped_id = NOT_MEASURED;
		return skipped_id;
	}
	if (kind->id == value_add(tracker->last_id, 2))
		tracker->skipped_id =
			kind->may_skip_id || tracker->has_gap ? NOT_MEASURED : kind->id - 1;
	tracker->last_id = kind->id;
	return kind->id;
}

/* A young collection that is given up for a full collection reports no end. */
static void end_given_up(struct collection_tracker *tracker, const struct collection_record *start,
			 const struct collection_kind *kind)
{
	for (size_t i = 0; i < OPEN_COLLECTIONS; i++) {
		struct open_collection *open = &tracker->open[i];

		if (is_running(open) &&
		    (open->key == start->key || (!open->kind.concurrent && !kind->concurrent)))
			end(tracker, open, start);
		if (open->key == start->key)
			emit(tracker, open);
	}
}

void collections_on_start(struct collection_tracker *tracker, const struct collection_record *mark)
{
	struct intake *intake = tracker->intake;
	struct open_collection *open;
	struct collection_kind kind;
	struct event blank;

	if (!accepts(tracker, mark) || !mark->key)
		return;
	intake->jvm->operations->name_collection(intake->jvm, mark, &kind);
	end_given_up(tracker, mark, &kind);
	open = find(tracker, 0);
	/*
	 * No collector runs this many at once, so the table is full of collections that never end.
	 */
	if (!open) {
		intake->dropped_events += OPEN_COLLECTIONS;
		forget_all(tracker);
		open = &tracker->open[0];
	}
	if (kind.started_by_previous) {
		TEXT_SET(kind.cause, tracker->last_started.cause);
		kind.requested = tracker->last_started.requested;
	}
	tracker->last_started = kind;
	tracker->last_start_ns = intake_time(intake, mark->header.time_ns);
	event_blank(&blank, EVENT_COLLECTION);
	*open = (struct open_collection){ mark->key, kind, .collection = blank.collection };
	TEXT_SET(open->name, kind.name);
	memcpy(open->work_before, mark->work, sizeof(open->work_before));
	open->collection.start_ns = tracker->last_start_ns;
	open->collection.id = checked_id(tracker, &kind);
	open->collection.concurrent = kind.concurrent;
	open->collection.stopped_ns = kind.concurrent ? 0 : NOT_MEASURED;
	open->old_use_before = mark->old_use;
	tracker->has_gap = false;
}

static int64_t checked_heap_bytes(const struct collection_tracker *tracker,
				  const struct collection_record *mark)
{
	int64_t max_bytes = tracker->intake->target->heap_max_bytes;

	/* The JVM rounds the heap's size up from the flag's value. */
	return measured(max_bytes) && mark->used_bytes / 2 > (uint64_t)max_bytes
		       ? NOT_MEASURED
		       : intake_amount(mark->used_bytes);
}

void collections_on_heap_before(struct collection_tracker *tracker,
				const struct collection_record *mark)
{
	struct open_collection *open = collection_of(tracker, mark);

	if (!open || measured(open->collection.heap_before_bytes))
		return;
	open->has_heap_before_mark = true;
	open->collection.heap_before_bytes = checked_heap_bytes(tracker, mark);
}

/*
 * G1's summary of the heap before a collection leaves out the regions that are being filled. G1
 * retires those regions just afterwards, and this mark has the corrected size. Only the first such
 * mark counts, since a full collection may pass the same site again at its end.
 */
void collections_on_heap_retired(struct collection_tracker *tracker,
				 const struct collection_record *mark)
{
	if (!accepts(tracker, mark))
		return;
	for (size_t i = 0; i < OPEN_COLLECTIONS; i++) {
		struct open_collection *open = &tracker->open[i];

		if (!is_running(open) || open->kind.concurrent || open->heap_before_is_whole)
			continue;
		open->collection.heap_before_bytes = checked_heap_bytes(tracker, mark);
		open->has_heap_before_mark = open->heap_before_is_whole = true;
	}
}

void collections_on_heap_after(struct collection_tracker *tracker,
			       const struct collection_record *mark)
{
	struct open_collection *open = collection_of(tracker, mark);

	if (!open)
		return;
	open->has_heap_after_mark = true;
	open->collection.heap_after_bytes = checked_heap_bytes(tracker, mark);
	if (!is_running(open))
		emit(tracker, open);
}

void collections_on_end(struct collection_tracker *tracker, const struct collection_record *mark)
{
	struct open_collection *open = collection_of(tracker, mark);

	if (open && is_running(open))
		end(tracker, open, mark);
	else if (!open && tracker->has_gap)
		stalls_give_up(tracker->stalls);
}

void collections_place_pause(struct collection_tracker *tracker, const struct pause_kind *kind,
			     struct pause *pause)
{
	const struct collection_kind *owner = NULL;
	struct open_collection *cycle = NULL;
	size_t cycles = 0;

	for (size_t i = 0; i < OPEN_COLLECTIONS; i++) {
		struct open_collection *open = &tracker->open[i];

		if (!is_running(open))
			continue;
		if (!cycles++ || (open->collection.start_ns < cycle->collection.start_ns) ==
					 kind->of_older_cycle)
			cycle = open;
	}
	/* A collection that started in the pause owns it. Of two running cycles, either might. */
	if (tracker->last_start_ns >= pause->start_ns &&
	    (!tracker->last_started.concurrent || kind->gc))
		owner = &tracker->last_started;
	else if (kind->gc && cycles == 1)
		owner = &cycle->kind;
	if (kind->gc && cycles &&
	    (tracker->last_start_ns < pause->start_ns || tracker->last_started.concurrent))
		cycle->collection.stopped_ns =
			value_add(cycle->collection.stopped_ns, pause->duration_ns);
	if (owner && owner->cause[0]) {
		pause->cause = pool_add_text(tracker->intake->pool, owner->cause);
		pause->requested = owner->requested;
	}
	if (kind->takes_over && cycles == 1) {
		TEXT_SET(cycle->name, kind->takes_over);
		cycle->collection.concurrent = false;
	}
}
