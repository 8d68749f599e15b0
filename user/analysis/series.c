#include "analysis/series.h"

static bool is_for_queues(enum series_value which, enum series_value first)
{
	return which >= first && which < first + QUEUE_COUNT;
}

static double combine(enum series_value which, double a, double b)
{
	bool is_sum = is_for_queues(which, SERIES_ADDED) || is_for_queues(which, SERIES_REMOVED) ||
		      which == SERIES_SECONDS || which == SERIES_CARDS ||
		      which == SERIES_DIRTY_CARDS || which == SERIES_THROTTLED_NS ||
		      which == SERIES_STOPPED_NS || which == SERIES_CPU_NS ||
		      which == SERIES_CPU_WAIT_NS || which == SERIES_COUNTED_NS;

	if (which == SERIES_LEAST_RUNNING || which == SERIES_LEAST_HEAP_AFTER)
		return fmin(a, b);
	return is_sum && !isnan(a) && !isnan(b) ? a + b : fmax(a, b);
}

static double known_or(double value, double infinity)
{
	return isnan(value) ? infinity : value;
}

static void clear_steps(struct series *series, size_t first)
{
	for (size_t step = first; step < SERIES_STEPS; step++) {
		for (size_t which = 0; which < SERIES_VALUES; which++)
			series->values[step][which] = NAN;
	}
}

void series_init(struct series *series, int64_t from_ns, int64_t to_ns)
{
	series->from_ns = from_ns;
	series->to_ns = to_ns;
	series->step_ns = TICK_NS;
	series->has_tick = series->has_counted = false;
	clear_steps(series, 0);
}

static void halve(struct series *series)
{
	for (size_t step = 0; step < SERIES_STEPS / 2; step++) {
		for (enum series_value which = 0; which < SERIES_VALUES; which++)
			series->values[step][which] =
				combine(which, series->values[2 * step][which],
					series->values[2 * step + 1][which]);
	}
	clear_steps(series, SERIES_STEPS / 2);
	series->step_ns *= 2;
}

static void put(struct series *series, int64_t time_ns, size_t which, double value)
{
	double *kept;

	if (time_ns < series->from_ns || time_ns >= series->to_ns)
		return;
	while ((time_ns - series->from_ns) / series->step_ns >= SERIES_STEPS)
		halve(series);
	kept = &series->values[(time_ns - series->from_ns) / series->step_ns][which];
	*kept = combine((enum series_value)which, *kept, value);
}

/* What has a length is drawn where it begins, or at the edge if it began earlier. */
static void put_length(struct series *series, enum series_value which, int64_t start_ns,
		       int64_t duration_ns)
{
	if (start_ns + duration_ns > series->from_ns)
		put(series, MAX(start_ns, series->from_ns), which, (double)duration_ns);
}

static void add_process(struct series *series, const struct tick *last, const struct tick *tick,
			int64_t middle_ns)
{
	const struct process_reading *now = &tick->process,
				     *counted = &series->last_counted.process;

	put(series, middle_ns, SERIES_YOUNG, value_real(tick->memory.young_used_bytes));
	put(series, middle_ns, SERIES_OLD, value_real(tick->memory.old_used_bytes));
	put(series, middle_ns, SERIES_METASPACE, value_real(tick->memory.metaspace_used_bytes));
	put(series, middle_ns, SERIES_RESIDENT, value_real(now->resident_bytes));
	put(series, middle_ns, SERIES_SWAPPED, value_real(now->swapped_bytes));
	put(series, middle_ns, SERIES_THROTTLED_NS,
	    value_real(value_rise(last->process.throttled_ns, now->throttled_ns)));
	put(series, middle_ns, SERIES_STOPPED_NS,
	    value_real(value_rise(last->process.stopped_ns, now->stopped_ns)));
	if (now->is_counted != 1)
		return;
	if (series->has_counted) {
		put(series, middle_ns, SERIES_CPU_NS,
		    value_real(value_rise(counted->cpu_ns, now->cpu_ns)));
		put(series, middle_ns, SERIES_CPU_WAIT_NS,
		    value_real(value_rise(counted->cpu_wait_ns, now->cpu_wait_ns)));
		put(series, middle_ns, SERIES_COUNTED_NS,
		    (double)(tick->time_ns - series->last_counted.time_ns));
	}
	series->last_counted = *tick;
	series->has_counted = true;
}

static void add_tick(struct series *series, const struct observation *observation)
{
	const struct tick *tick = &observation->event.tick,
			  *last = series->has_tick ? &series->last_tick : tick;
	int64_t middle_ns = (last->time_ns + tick->time_ns) / 2;

	put(series, middle_ns, SERIES_LEAST_RUNNING, known_or(observation->utilization, -INFINITY));
	put(series, middle_ns, SERIES_SECONDS,
	    value_ratio(tick->time_ns - last->time_ns, NS_PER_S));
	for (size_t queue = 0; queue < QUEUE_COUNT; queue++) {
		if (!measured(tick->queues[queue].added))
			continue;
		put(series, middle_ns, SERIES_MOST_QUEUED + queue,
		    known_or(value_real(tick->queues[queue].size), INFINITY));
		put(series, middle_ns, SERIES_ADDED + queue,
		    value_real(value_rise(last->queues[queue].added, tick->queues[queue].added)));
		put(series, middle_ns, SERIES_REMOVED + queue,
		    value_real(
			    value_rise(last->queues[queue].removed, tick->queues[queue].removed)));
	}
	add_process(series, last, tick, middle_ns);
	/* The recording may end before this pause does. */
	if (measured(tick->pause_start_ns) && measured(tick->pause_gc))
		put_length(series,
			   tick->pause_gc ? SERIES_LONGEST_GC_PAUSE : SERIES_LONGEST_OTHER_PAUSE,
			   tick->pause_start_ns, tick->time_ns - tick->pause_start_ns);
	series->last_tick = *tick;
	series->has_tick = true;
}

void series_add(struct series *series, const struct observation *observation)
{
	const struct event *event = &observation->event;
	int64_t start_ns = event_start_ns(event, series->last_tick.time_ns),
		end_ns = start_ns + event_duration_ns(event);

	if (event->type == EVENT_TICK) {
		add_tick(series, observation);
	} else if (event->type == EVENT_GAP) {
		series->has_tick = series->has_counted = false;
	} else if (event->type == EVENT_PAUSE) {
		put_length(series,
			   event->pause.gc ? SERIES_LONGEST_GC_PAUSE : SERIES_LONGEST_OTHER_PAUSE,
			   start_ns, end_ns - start_ns);
		put(series, end_ns, SERIES_LEAST_RUNNING,
		    known_or(observation->utilization, -INFINITY));
	} else if (event->type == EVENT_LOST_PAUSES) {
		put(series, start_ns,
		    event->lost_pauses.gc == 1 ? SERIES_LONGEST_GC_PAUSE
					       : SERIES_LONGEST_OTHER_PAUSE,
		    value_real(event->lost_pauses.durations.max_ns));
	} else if (event->type == EVENT_LOSS && event->loss.subject == SUBJECT_STALLS) {
		put(series, start_ns, SERIES_LONGEST_STALL, value_real(event->loss.max_ns));
	} else if (event->type == EVENT_STALL) {
		put_length(series, SERIES_LONGEST_STALL, start_ns, end_ns - start_ns);
	} else if (event->type == EVENT_COLLECTION) {
		put(series, end_ns, SERIES_MOST_HEAP_BEFORE,
		    value_real(event->collection.heap_before_bytes));
		put(series, end_ns, SERIES_LEAST_HEAP_AFTER,
		    value_real(event->collection.heap_after_bytes));
		if (collection_is_full(&event->collection))
			put(series, end_ns, SERIES_AFTER_FULL,
			    value_real(event->collection.heap_after_bytes));
	} else if (event->type == EVENT_CARD_SCAN && event->card_scan.phase == CARDS_SCAN) {
		put(series, start_ns, SERIES_CARDS, (double)event->card_scan.cards);
		put(series, start_ns, SERIES_DIRTY_CARDS, (double)event->card_scan.dirty_cards);
	}
}
