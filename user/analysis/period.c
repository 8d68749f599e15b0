#include "analysis/period.h"

#include "base/text.h"

void period_init(struct period *period, const struct target_info *target)
{
	period->target = target;
	period->heap_used_bytes = NOT_MEASURED;
}

static int64_t zero_if_measured(const struct period *period, enum subject subject)
{
	return target_measures(period->target, subject) ? 0 : NOT_MEASURED;
}

void period_begin(struct period *period, const struct tick *tick, int64_t from_ns, int64_t to_ns)
{
	period->from_ns = from_ns;
	period->to_ns = to_ns;
	period->first = period->last = *tick;
	period->longest_gap_ns = 0;
	period->pauses = (struct pause_figures){ .max_to_stop_ns = zero_if_measured(
							 period, SUBJECT_TIME_TO_STOP) };
	period->last_pause_end_ns = period->jvm_utilization_ppm = NOT_MEASURED;
	period->most_work = (struct work){ 0 };
	period->stalls = period->max_stall_ns = zero_if_measured(period, SUBJECT_STALLS);
	for (size_t queue = 0; queue < QUEUE_COUNT; queue++) {
		period->max_wait_ns[queue] = 0;
		period->thread_ns[queue] = 0;
	}
	for (size_t phase = 0; phase < CARD_PHASES; phase++) {
		struct card_totals *cards = &period->cards[phase];

		cards->sums = (struct card_scan){ .chunk_cards = cards->sums.chunk_cards };
		for (size_t i = 0; i < CARD_STATISTICS; i++)
			histogram_clear(&cards->statistics[i]);
	}
}

static int64_t overlap_ns(const struct period *period, int64_t start_ns, int64_t end_ns)
{
	return MAX(MIN(end_ns, period->to_ns) - MAX(start_ns, period->from_ns), 0);
}

static void count_pauses(struct pause_figures *pauses, int64_t count, int64_t stopped_ns,
			 int64_t max_ns, bool gc)
{
	pauses->count = value_add(pauses->count, count);
	pauses->stopped_ns = value_add(pauses->stopped_ns, stopped_ns);
	pauses->max_ns = value_max(pauses->max_ns, max_ns);
	if (gc) {
		pauses->gc_count = value_add(pauses->gc_count, count);
		pauses->gc_ns = value_add(pauses->gc_ns, stopped_ns);
	}
}

static void add_pause(struct period *period, const struct pause *pause)
{
	period->last_pause_end_ns = pause->start_ns + pause->duration_ns;
	count_pauses(&period->pauses, 1,
		     overlap_ns(period, pause->start_ns, period->last_pause_end_ns),
		     pause->duration_ns, pause->gc);
	period->pauses.max_to_stop_ns = value_max(period->pauses.max_to_stop_ns, pause->to_stop_ns);
	for (size_t i = WORK_SWEEPS_CONSECUTIVE; i < WORK_ITEMS; i++)
		period->most_work.items[i] = MAX(period->most_work.items[i], pause->work.items[i]);
	if (measured(pause->quantum.utilization_ppm))
		period->jvm_utilization_ppm = pause->quantum.utilization_ppm;
}

static void add_tick(struct period *period, const struct tick *tick)
{
	for (size_t queue = 0; queue < QUEUE_COUNT; queue++) {
		const struct queue_reading *reading = &tick->queues[queue];
		int64_t threads = value_max(reading->threads, period->last.queues[queue].threads);

		period->max_wait_ns[queue] =
			value_max(period->max_wait_ns[queue], reading->max_wait_ns);
		period->thread_ns[queue] +=
			value_real(threads) * (double)(tick->time_ns - period->last.time_ns);
	}
	period->longest_gap_ns = MAX(period->longest_gap_ns, tick->time_ns - period->last.time_ns);
	period->last = *tick;
}

static void add_card_scan(struct card_scan *sums, const struct card_scan *scan)
{
	sums->chunks = value_add(sums->chunks, scan->chunks);
	sums->chunks_sampled = value_add(sums->chunks_sampled, scan->chunks_sampled);
	sums->cards = value_add(sums->cards, scan->cards);
	sums->dirty_cards = value_add(sums->dirty_cards, scan->dirty_cards);
	sums->chunk_cards = MAX(sums->chunk_cards, scan->chunk_cards);
}

void period_add(struct period *period, const struct event *event)
{
	const struct lost_pauses *lost = &event->lost_pauses;
	const struct card_value *value = &event->card_value;

	switch (event->type) {
	case EVENT_TICK:
		add_tick(period, &event->tick);
		break;
	case EVENT_PAUSE:
		add_pause(period, &event->pause);
		break;
	case EVENT_LOST_PAUSES:
		count_pauses(&period->pauses, lost->count, lost->durations.total_ns,
			     lost->durations.max_ns, lost->gc);
		period->pauses.max_to_stop_ns = NOT_MEASURED;
		break;
	case EVENT_COLLECTION:
		if (measured(event->collection.heap_after_bytes))
			period->heap_used_bytes = event->collection.heap_after_bytes;
		break;
	case EVENT_STALL:
		period->stalls = value_add(period->stalls, 1);
		period->max_stall_ns = value_max(period->max_stall_ns, event->stall.duration_ns);
		break;
	case EVENT_CARD_SCAN:
		add_card_scan(&period->cards[event->card_scan.phase].sums, &event->card_scan);
		break;
	case EVENT_CARD_VALUE:
		histogram_add(&period->cards[value->phase].statistics[value->statistic],
			      value->value, value->count);
		break;
	default:
		break;
	}
}

int64_t period_end_ns(const struct period *period)
{
	/* In a cut recording, pauses may follow the last tick. */
	return MAX(MIN(MAX(period->last.time_ns, period->last_pause_end_ns), period->to_ns),
		   period->from_ns);
}

int64_t period_open_since_ns(const struct period *period)
{
	int64_t start_ns = period->last.pause_start_ns;

	return start_ns >= period->last_pause_end_ns && start_ns < period_end_ns(period)
		       ? start_ns
		       : NOT_MEASURED;
}

static void pause_figures(const struct period *period, struct pause_figures *pauses)
{
	int64_t end_ns = period_end_ns(period), open_since_ns = period_open_since_ns(period);

	*pauses = period->pauses;
	if (measured(open_since_ns)) {
		count_pauses(pauses, 0, overlap_ns(period, open_since_ns, end_ns), 0,
			     period->last.pause_gc == 1);
		pauses->in_progress_ns = end_ns - open_since_ns;
		TEXT_SET(pauses->in_progress_operation, pool_text(period->last.pause_operation));
	}
	/* A lost pause is added whole, though it may have begun before the period. */
	pauses->stopped_ns = MIN(pauses->stopped_ns, end_ns - period->from_ns);
	pauses->gc_ns = MIN(pauses->gc_ns, pauses->stopped_ns);
}

static void queue_figures(const struct period *period, enum queue queue,
			  struct queue_figures *figures)
{
	const struct queue_reading *first = &period->first.queues[queue],
				   *last = &period->last.queues[queue];
	int64_t length_ns = period->last.time_ns - period->first.time_ns;
	double busy =
		value_real(value_rise(first->busy_ns, last->busy_ns)) / period->thread_ns[queue];

	*figures = (struct queue_figures){
		.added = value_rise(first->added, last->added),
		.removed = value_rise(first->removed, last->removed),
		.size = last->size,
		.peak = last->peak,
		.total_added = last->added,
		.total_removed = last->removed,
		.totals_since = period->target->totals_from_start ? "start" : "attach",
		.threads = last->threads,
		/* A compile that began before attaching is counted all at once, when it ends. */
		.busy = busy > 1 ? 1 : busy,
		.max_wait_ns = period->max_wait_ns[queue],
	};
	figures->added_per_s = value_ratio(figures->added, length_ns) * NS_PER_S;
	figures->removed_per_s = value_ratio(figures->removed, length_ns) * NS_PER_S;
}

static struct distribution distribution_of(const struct histogram *histogram, double scale)
{
	if (!histogram->count)
		return (struct distribution){ 0, NAN, NAN, NAN, NAN, NAN };
	return (struct distribution){
		.count = histogram->count,
		.mean = scale * histogram->sum / (double)histogram->count,
		.p50 = scale * (double)histogram_percentile(histogram, 50),
		.p90 = scale * (double)histogram_percentile(histogram, 90),
		.p99 = scale * (double)histogram_percentile(histogram, 99),
		.max = scale * (double)histogram->max,
	};
}

static void card_figures(const struct period *period, enum card_phase phase,
			 struct card_figures *figures)
{
	const struct card_totals *cards = &period->cards[phase];
	const struct card_scan *sums = &cards->sums;

	figures->chunks = sums->chunks;
	figures->chunks_sampled = sums->chunks_sampled;
	figures->cards = sums->cards;
	figures->dirty_cards = sums->dirty_cards;
	figures->chunk_cards = sums->chunk_cards ? sums->chunk_cards : NOT_MEASURED;
	for (size_t i = 0; i < CARD_STATISTICS; i++)
		figures->statistics[i] = distribution_of(
			&cards->statistics[i], i < CARD_OBJECTS ? 100.0 / CARD_WHOLE_CHUNK : 1);
	if (!target_measures(period->target, SUBJECT_SCANNED_OBJECTS))
		figures->statistics[CARD_OBJECTS].count = NOT_MEASURED;
	if (!(period->target->card_phases & 1 << phase))
		figures->chunks = NOT_MEASURED;
}

void period_figures(const struct period *period, struct figures *figures)
{
	const struct tick *first = &period->first, *last = &period->last;

	pause_figures(period, &figures->pauses);
	figures->gc = (struct gc_figures){ NAN,
					   NULL,
					   value_real(last->jvm_gc_percent),
					   period->heap_used_bytes,
					   period->stalls,
					   period->max_stall_ns };
	for (size_t i = 0; i < WORK_ITEMS; i++)
		figures->work.items[i] = value_rise(first->work.items[i], last->work.items[i]);
	for (size_t i = WORK_SWEEPS_CONSECUTIVE; i < WORK_ITEMS && measured(last->work.items[i]);
	     i++)
		figures->work.items[i] = period->most_work.items[i];
	for (enum queue queue = 0; queue < QUEUE_COUNT; queue++)
		queue_figures(period, queue, &figures->queues[queue]);
	figures->code_cache = (struct code_cache_figures){
		last->code_used_bytes,
		last->code_capacity_bytes,
		last->code_full_count,
		value_rise(first->deopts, last->deopts),
	};
	for (enum card_phase phase = 0; phase < CARD_PHASES; phase++)
		card_figures(period, phase, &figures->cards[phase]);
	figures->lost_events = value_rise(first->lost_events, last->lost_events);
	for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++)
		figures->not_measured.reasons[subject] = target_reason(period->target, subject);
}
