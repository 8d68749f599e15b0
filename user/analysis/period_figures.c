/* From the sums of a period to its figures. */
#include "analysis/period.h"
#include "base/text.h"

static void queue_figures(const struct period *period, enum queue queue,
			  struct queue_figures *figures)
{
	const struct queue_reading *first = &period->first.queues[queue],
				   *last = &period->last.queues[queue];
	int64_t length_ns = period->last.time_ns - period->first.time_ns - period->skipped_ns;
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
		/*
		 * Where no tick can see a compile from before attaching, it is counted when it
		 * ends.
		 */
		.busy = busy > 1 ? 1 : busy,
		.max_wait_ns = period->max_wait_ns[queue],
		.compiling.elapsed_ns = value_rise(last->compiling_since_ns, period->last.time_ns),
	};
	TEXT_SET(figures->compiling.method, pool_text(last->compiling));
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
	for (enum card_statistic i = 0; i < CARD_STATISTICS; i++)
		figures->statistics[i] =
			distribution_of(&cards->statistics[i],
					card_statistic_is_share(i) ? 100.0 / CARD_WHOLE_CHUNK : 1);
	if (!target_measures(period->target, SUBJECT_SCANNED_OBJECTS))
		figures->statistics[CARD_OBJECTS].count = NOT_MEASURED;
	if (!(period->target->card_phases & 1 << phase))
		figures->chunks = NOT_MEASURED;
}

static void give_reasons(const struct period *period, struct figures *figures)
{
	uint64_t losses = period->subjects_with_losses |
			  (period->heap_is_lost ? SUBJECT_BIT(SUBJECT_COLLECTIONS) : 0);

	for (enum queue queue = 0; queue < QUEUE_COUNT; queue++) {
		if (measured(figures->queues[queue].added) &&
		    !measured(figures->queues[queue].max_wait_ns))
			losses |= SUBJECT_BIT(SUBJECT_QUEUE_WAIT);
	}
	if (target_measures(period->target, SUBJECT_PROCESS) && !measured(figures->process.cpu_ns))
		losses |= SUBJECT_BIT(SUBJECT_PROCESS);
	if (target_measures(period->target, SUBJECT_ALLOCATION) &&
	    !measured(figures->memory.allocated_bytes))
		losses |= SUBJECT_BIT(SUBJECT_ALLOCATION);
	for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++) {
		int64_t since_ns = period->target->coverage[subject].since_ns;
		const char **reason = &figures->not_measured.reasons[subject];

		*reason = since_ns > 0 && since_ns <= period->last.time_ns
				  ? target_reason(period->target, subject)
				  : NULL;
		if (!*reason && losses & SUBJECT_BIT(subject))
			*reason = subject_info(subject)->after_loss;
	}
}

void period_figures(const struct period *period, struct figures *figures)
{
	const struct tick *first = &period->first, *last = &period->last;

	period_pauses(period, &figures->pauses);
	figures->gc = (struct gc_figures){ NAN, NULL, value_real(last->jvm_gc_percent),
					   period->heap_used_bytes };
	wait_period_figures(&period->waits, first, last, period_watched_ns(period), figures);
	if (!target_measures(period->target, SUBJECT_STALLS))
		figures->gc.stalls = figures->gc.max_stall_ns = figures->gc.stalled_ns =
			NOT_MEASURED;
	memory_period_figures(&period->memory, last, &figures->memory);
	if (!target_measures(period->target, SUBJECT_PROMOTION))
		figures->memory.promoted_bytes = NOT_MEASURED;
	for (enum work_item item = 0; item < WORK_ITEMS; item++)
		figures->work.items[item] =
			work_is_maximum(item) && measured(last->work.items[item])
				? period->most_work.items[item]
				: value_rise(first->work.items[item], last->work.items[item]);
	for (enum queue queue = 0; queue < QUEUE_COUNT; queue++)
		queue_figures(period, queue, &figures->queues[queue]);
	figures->code_cache = (struct code_cache_figures){
		last->code_used_bytes,
		last->code_capacity_bytes,
		last->code_full_count,
		value_rise(first->deopts, last->deopts),
		value_rise(first->code_evicted, last->code_evicted),
		value_rise(first->code_compiled, last->code_compiled),
	};
	for (enum card_phase phase = 0; phase < CARD_PHASES; phase++)
		card_figures(period, phase, &figures->cards[phase]);
	figures->lost_events = value_rise(first->lost_events, last->lost_events);
	figures->jvm_ended = period->jvm_ended;
	process_period_figures(&period->process, first, last, period_watched_ns(period),
			       &figures->process);
	if (period->subjects_with_losses & SUBJECT_BIT(SUBJECT_STOPS))
		figures->process.stopped_ns = NOT_MEASURED;
	give_reasons(period, figures);
}
