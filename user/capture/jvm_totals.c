#include "capture/jvm_totals.h"

/* A young collection that a full one follows this closely can be of the same pause. */
#define SAME_PAUSE_NS NS_PER_MS

/* The pauses since the last tick that have not been given to a collector yet. */
struct remainder {
	int64_t count, total_ns, to_stop_ns;
};

static bool is_collecting(const struct jvm_totals *totals)
{
	bool is_running = false;

	for (size_t i = 0; i < COUNTED_COLLECTORS; i++)
		is_running |= totals->collectors[i].is_running;
	return is_running;
}

static int64_t new_runs(const struct totals_tracker *tracker, const struct jvm_totals *now,
			size_t collector)
{
	return MAX(now->collectors[collector].count - tracker->reported.collectors[collector].count,
		   0);
}

/* Lists the collectors that have run, the latest last. Returns how many. */
static size_t list_collectors(const struct totals_tracker *tracker, const struct jvm_totals *now,
			      size_t order[COUNTED_COLLECTORS])
{
	size_t count = 0;

	for (size_t i = 0; i < COUNTED_COLLECTORS; i++) {
		size_t place = count;

		if (!new_runs(tracker, now, i))
			continue;
		for (count++; place && now->collectors[order[place - 1]].latest_end_ns >
					       now->collectors[i].latest_end_ns;
		     place--)
			order[place] = order[place - 1];
		order[place] = i;
	}
	return count;
}

/* `to_our_ns` moves the JVM's times so that its latest collection ends with the tick. */
static void emit_collection(const struct totals_tracker *tracker,
			    const struct collector_totals *collector,
			    const struct counted_pauses *pauses, int64_t heap_after_bytes,
			    int64_t to_our_ns)
{
	struct event event;

	event_blank(&event, EVENT_COLLECTION);
	event.collection.start_ns = collector->latest_start_ns + to_our_ns;
	event.collection.duration_ns = collector->latest_end_ns - collector->latest_start_ns;
	event.collection.name = pauses->collection;
	event.collection.cause = pauses->cause;
	event.collection.concurrent = false;
	event.collection.heap_after_bytes = heap_after_bytes;
	event_emit(&tracker->intake->sink, &event);
}

static struct counted_pauses *take(struct event *event, struct remainder *left, int64_t count,
				   int64_t total_ns)
{
	struct counted_pauses *pauses = &event->counted_pauses;

	event_blank(event, EVENT_COUNTED_PAUSES);
	left->count -= pauses->count = MIN(count, left->count);
	left->total_ns -= pauses->total_ns = MIN(total_ns, left->total_ns);
	pauses->earlier_collections = pauses->earlier_collection_ns = 0;
	return pauses;
}

static void emit_pauses(const struct totals_tracker *tracker, struct event *event,
			const struct remainder *left, int64_t runs, int64_t end_ns)
{
	struct counted_pauses *pauses = &event->counted_pauses;

	pauses->end_ns = end_ns;
	pauses->longest_ns = pauses->total_ns / MAX(runs, 1);
	if (!left->total_ns)
		pauses->to_stop_ns = left->to_stop_ns;
	event_emit(&tracker->intake->sink, event);
}

static void emit_collectors(const struct totals_tracker *tracker, const struct jvm_totals *now,
			    struct remainder *left, int64_t end_ns)
{
	struct pool *pool = tracker->intake->pool;
	size_t order[COUNTED_COLLECTORS], count = list_collectors(tracker, now, order);

	for (size_t i = 0; i < count; i++) {
		const struct collector_totals *collector = &now->collectors[order[i]],
					      *latest = &now->collectors[order[count - 1]];
		bool is_latest = collector == latest;
		bool joins_latest =
			!is_latest && (!now->requested || now->request_collects_young_first) &&
			latest->latest_start_ns - collector->latest_end_ns < SAME_PAUSE_NS;
		bool is_described = collector->collection && !collector->is_running;
		int64_t runs = new_runs(tracker, now, order[i]);
		int64_t run_ns = MAX(
			collector->total_ns - tracker->reported.collectors[order[i]].total_ns, 0);
		struct event event;
		/*
		 * A pause is a little longer than its collection. That rest is known to be GC's if
		 * no other pause was there.
		 */
		struct counted_pauses *pauses =
			take(&event, left, runs - joins_latest,
			     is_latest && runs >= left->count ? INT64_MAX : run_ns);

		pauses->gc = true;
		pauses->collection =
			pool_add_text(pool, collector->collection ? collector->collection : "GC");
		if ((is_latest || joins_latest) && now->cause[0] && !is_collecting(now)) {
			pauses->cause = pool_add_text(pool, now->cause);
			pauses->requested = now->requested;
		}
		if (collector->collection) {
			pauses->earlier_collections = runs - is_described;
			pauses->earlier_collection_ns =
				MAX(run_ns - (is_described ? collector->latest_end_ns -
								     collector->latest_start_ns
							   : 0),
				    0);
		}
		if (is_described)
			emit_collection(tracker, collector, pauses,
					is_latest ? now->heap_after_bytes : NOT_MEASURED,
					end_ns - latest->latest_end_ns);
		emit_pauses(tracker, &event, left, runs, end_ns);
	}
}

static void emit_rise(struct totals_tracker *tracker, const struct jvm_totals *now, int64_t end_ns)
{
	const struct jvm_totals *before = &tracker->reported;
	int64_t to_stop_ns = value_rise(before->to_stop_ns, now->to_stop_ns);
	int64_t total_ns = now->stopped_ns - before->stopped_ns +
			   (now->counts_to_stop_apart ? MAX(to_stop_ns, 0) : 0);
	/* A pause that began before attaching brings all of its time. */
	struct remainder left = { MAX(now->pauses - before->pauses, 0),
				  value_clamp(total_ns, 0, end_ns - tracker->reported_ns) };
	/* A pause that lasted through the ticks since then would have brought all of their time. */
	bool may_hold_owed_time =
		tracker->may_owe_time && left.total_ns >= tracker->read_ns - tracker->risen_ns;
	/* The time has risen, so one pause has ended. If there was only one, none is going on. */
	bool may_be_several = left.count + may_hold_owed_time > 1;
	struct counted_pauses *pauses;
	struct event event;

	left.to_stop_ns = left.count == 1 && !is_collecting(now) && !may_hold_owed_time
				  ? to_stop_ns
				  : NOT_MEASURED;
	tracker->reported_ns += left.total_ns;
	emit_collectors(tracker, now, &left, end_ns);
	tracker->may_owe_time = may_be_several && left.count && !is_collecting(now);
	if (!left.count && !left.total_ns)
		return;
	pauses = take(&event, &left, left.count, left.total_ns);
	pauses->gc = now->counts_all_gc ? false : NOT_MEASURED;
	emit_pauses(tracker, &event, &left, pauses->count + may_hold_owed_time, end_ns);
}

/* One tick may catch any short pause, so only a pause that a second tick finds too is shown. */
static void show_open_pause(struct totals_tracker *tracker, const struct jvm_totals *now,
			    bool is_open, struct tick *tick)
{
	tick->pause_start_ns = tracker->open_since_ns ? tracker->open_since_ns : NOT_MEASURED;
	tick->pause_gc = NOT_MEASURED;
	tick->pause_operation = (struct pool_id){ 0 };
	for (size_t i = 0; tracker->open_since_ns && i < COUNTED_COLLECTORS; i++) {
		const char *name = now->collectors[i].collection;

		if (!now->collectors[i].is_running)
			continue;
		tick->pause_gc = true;
		tick->pause_operation = pool_add_text(tracker->intake->pool, name ? name : "GC");
	}
	if (is_open && !tracker->open_since_ns)
		tracker->open_since_ns = tick->time_ns;
}

/*
 * The JVM counts a pause as it begins, and its time as it ends. So a pause is known to be going on
 * if a collector runs, or if the count has risen and the time has not.
 */
void jvm_totals_read(struct totals_tracker *tracker, struct tick *tick)
{
	struct intake *intake = tracker->intake;
	struct jvm_totals now;
	bool is_open;

	pool_keep(tick->pause_operation);
	if (!target_measures(intake->target, SUBJECT_PAUSES) ||
	    !intake->jvm->operations->read_totals(intake->jvm, &now))
		return;
	is_open = is_collecting(&now);
	now.pauses -= is_open;
	if (tracker->has_begun && now.stopped_ns == tracker->reported.stopped_ns) {
		show_open_pause(tracker, &now, is_open || now.pauses > tracker->reported.pauses,
				tick);
		tracker->read_ns = tick->time_ns;
		return;
	}
	if (tracker->has_begun)
		emit_rise(tracker, &now, tick->time_ns);
	else
		tracker->may_owe_time = !is_open;
	tracker->reported = now;
	tracker->has_begun = true;
	tracker->risen_ns = tracker->read_ns = tick->time_ns;
	tracker->open_since_ns = 0;
	show_open_pause(tracker, &now, is_open, tick);
}
