/* Pairing the marks of collections, which nest and overlap, and ending the stalls that wait for
 * them. */
#include "base/text.h"
#include "capture/internal.h"

void capture_convert_work(const struct capture *capture, const __u64 counts[PROBED_WORK],
			  struct work *work)
{
	static const struct {
		enum subject subject;
		enum fault fault;
	} sources[] = {
		[PROBED_LOADERS] = { SUBJECT_LOADER_UNLOADING, FAULT_LOADER_LAYOUT },
		[PROBED_CLASSES] = { SUBJECT_CLASS_UNLOADING, FAULTS },
		[PROBED_ANONYMOUS_CLASSES] = { SUBJECT_LOADER_UNLOADING, FAULT_LOADER_LAYOUT },
		[PROBED_FINALIZABLE] = { SUBJECT_FINALIZERS, FAULT_FINAL_LAYOUT },
		[PROBED_OVERFLOWS] = { SUBJECT_MARK_OVERFLOWS, FAULTS },
	};

	for (size_t i = 0; i < PROBED_WORK; i++) {
		bool counted = i >= COUNT_OF(sources)
				       ? capture->plan.counts_quantum_work
				       : target_measures(capture->target, sources[i].subject) &&
						 (sources[i].fault == FAULTS ||
						  !capture->slot->faults[sources[i].fault]);

		work->items[i] = counted ? capture_amount(counts[i]) : NOT_MEASURED;
	}
}

static bool is_running(const struct open_collection *open)
{
	return open->key && !measured(open->collection.duration_ns);
}

static struct open_collection *find(struct collection_tracker *tracker, uint64_t key)
{
	for (size_t i = 0; i < OPEN_COLLECTIONS; i++) {
		if (tracker->open[i].key == key)
			return &tracker->open[i];
	}
	return NULL;
}

static void emit(struct capture *capture, struct open_collection *open)
{
	struct event event = { EVENT_COLLECTION, .collection = open->collection };

	event.collection.name = pool_add_text(capture->pool, open->name);
	event.collection.cause = pool_add_text(capture->pool, open->kind.cause);
	open->key = 0;
	event_emit(&capture->sink, &event);
}

/* A thread whose allocation failed is woken when the collection that it asked for is over. */
static void end_stalls(struct capture *capture, const struct collection *collection)
{
	struct collection_tracker *tracker = &capture->collections;
	size_t waiting = 0;

	for (size_t i = 0; i < tracker->stall_count; i++) {
		struct event event = { EVENT_STALL, .stall = tracker->stalls[i] };

		event.stall.duration_ns =
			collection->start_ns + collection->duration_ns - event.stall.start_ns;
		if (!collection->concurrent || event.stall.start_ns <= collection->start_ns)
			event_emit(&capture->sink, &event);
		else
			tracker->stalls[waiting++] = tracker->stalls[i];
	}
	tracker->stall_count = waiting;
}

static void end(struct capture *capture, struct open_collection *open,
		const struct collection_record *record)
{
	__u64 work[PROBED_WORK] = { 0 };

	for (size_t item = 0; item < PROBED_WORK && !open->kind.does_no_work; item++) {
		work[item] = record->work[item] - open->work_before[item];
		/* The cycles around this collection must not count its work again. */
		for (size_t i = 0; i < OPEN_COLLECTIONS; i++)
			capture->collections.open[i].work_before[item] += work[item];
	}
	capture_convert_work(capture, work, &open->collection.work);
	open->collection.work.items[WORK_SWEEPS_CONSECUTIVE] =
		open->collection.work.items[WORK_SWEEP_DELAY_NS] = NOT_MEASURED;
	open->collection.duration_ns =
		MAX(capture_time(capture, record->header.time_ns) - open->collection.start_ns, 0);
	end_stalls(capture, &open->collection);
	if (!open->kind.heap_follows_end)
		emit(capture, open);
}

/* A cycle's thread takes its number some time before our probe, and pauses may come between. */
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
		tracker->skipped_id = kind->may_skip_id ? NOT_MEASURED : kind->id - 1;
	tracker->last_id = kind->id;
	return kind->id;
}

static void start(struct capture *capture, const struct collection_record *record)
{
	struct collection_tracker *tracker = &capture->collections;
	struct open_collection *open;
	struct collection_kind kind;
	struct event event;

	capture->jvm->operations->name_collection(capture->jvm, record, &kind);
	/* A young collection that is given up for a full one reports no end. */
	for (open = tracker->open; open < tracker->open + OPEN_COLLECTIONS; open++) {
		if (is_running(open) &&
		    (open->key == record->key || (!open->kind.concurrent && !kind.concurrent)))
			end(capture, open, record);
		if (open->key == record->key)
			emit(capture, open);
	}
	open = find(tracker, 0);
	if (!open) {
		capture->lost_events++;
		return;
	}
	if (kind.started_by_previous) {
		TEXT_SET(kind.cause, tracker->last_started.cause);
		kind.requested = tracker->last_started.requested;
	}
	tracker->last_started = kind;
	tracker->last_start_ns = capture_time(capture, record->header.time_ns);
	event_blank(&event, EVENT_COLLECTION);
	*open = (struct open_collection){ record->key, kind, .collection = event.collection };
	memcpy(open->work_before, record->work, sizeof(open->work_before));
	open->collection.start_ns = tracker->last_start_ns;
	open->collection.id = checked_id(tracker, &kind);
	open->collection.concurrent = kind.concurrent;
	open->name = kind.name;
}

static int64_t checked_heap_bytes(const struct capture *capture, uint64_t bytes)
{
	int64_t max_bytes = capture->target->heap_max_bytes;

	/* The heap is rounded up from the flag's value. */
	return measured(max_bytes) && bytes / 2 > (uint64_t)max_bytes ? NOT_MEASURED
								      : capture_amount(bytes);
}

/* G1's own summary leaves out the regions that are being filled. It retires them just after, and a
 * full collection may pass that site again at its end. */
static void correct_heap_before(struct capture *capture, uint64_t used_bytes)
{
	for (size_t i = 0; i < OPEN_COLLECTIONS; i++) {
		struct open_collection *open = &capture->collections.open[i];

		if (!is_running(open) || open->kind.concurrent || open->heap_before_is_whole)
			continue;
		open->collection.heap_before_bytes = checked_heap_bytes(capture, used_bytes);
		open->heap_before_is_whole = true;
	}
}

void capture_on_mark(struct capture *capture, const struct collection_record *record)
{
	struct collection_tracker *tracker = &capture->collections;
	struct open_collection *open;

	/* After a loss, an end could be paired with the start of an earlier collection. */
	if (record->lost_before != tracker->lost_marks) {
		tracker->lost_marks = record->lost_before;
		tracker->stall_count = 0;
		tracker->last_started = (struct collection_kind){ 0 };
		memset(tracker->open, 0, sizeof(tracker->open));
	}
	if (record->header.kind == RECORD_HEAP_RETIRED)
		correct_heap_before(capture, record->used_bytes);
	if (!record->key)
		return;
	if (record->header.kind == RECORD_COLLECTION_START) {
		start(capture, record);
		return;
	}
	open = find(tracker, record->key);
	if (!open) /* it began before we attached */
		return;
	if (record->header.kind == RECORD_HEAP_BEFORE) {
		if (!measured(open->collection.heap_before_bytes))
			open->collection.heap_before_bytes =
				checked_heap_bytes(capture, record->used_bytes);
	} else if (record->header.kind == RECORD_HEAP_AFTER) {
		open->collection.heap_after_bytes = checked_heap_bytes(capture, record->used_bytes);
		if (!is_running(open))
			emit(capture, open);
	} else if (is_running(open)) {
		end(capture, open, record);
	}
}

void capture_place_pause(struct capture *capture, const struct pause_kind *kind,
			 struct pause *pause)
{
	struct collection_tracker *tracker = &capture->collections;
	const struct collection_kind *owner = NULL;
	struct open_collection *cycle = NULL;
	size_t cycles = 0;

	for (size_t i = 0; i < OPEN_COLLECTIONS; i++) {
		if (is_running(&tracker->open[i])) {
			cycle = &tracker->open[i];
			cycles++;
		}
	}
	/* With two cycles under way, the pause may be either's. */
	if (tracker->last_start_ns >= pause->start_ns &&
	    (!tracker->last_started.concurrent || kind->gc))
		owner = &tracker->last_started;
	else if (kind->gc && cycles == 1)
		owner = &cycle->kind;
	if (owner && owner->cause[0]) {
		pause->cause = pool_add_text(capture->pool, owner->cause);
		pause->requested = owner->requested;
	}
	if (kind->takes_over && cycles == 1) {
		cycle->name = kind->takes_over;
		cycle->collection.concurrent = false;
	}
}

void capture_on_stall(struct capture *capture, const struct stall_record *record)
{
	struct collection_tracker *tracker = &capture->collections;
	bool ended = record->header.kind == RECORD_STALL;
	struct event event;

	event_blank(&event, EVENT_STALL);
	event.stall.duration_ns = capture_amount(record->duration_ns);
	event.stall.start_ns = capture_time(capture, record->header.time_ns - record->duration_ns);
	capture_name_thread(capture, record->tid, record->kernel_name, NULL, &event.stall.thread);
	event.stall.reason =
		pool_add_text(capture->pool, ended ? "Allocation Stall" : "Allocation Failure");
	if (ended && measured(event.stall.duration_ns))
		event_emit(&capture->sink, &event);
	else if (!ended && tracker->stall_count < WAITING_STALLS)
		tracker->stalls[tracker->stall_count++] = event.stall;
	else
		capture->lost_events++;
}
