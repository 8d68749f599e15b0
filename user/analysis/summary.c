#include "analysis/summary.h"

#include <stdlib.h>

#include "analysis/gc_share.h"
#include "analysis/period.h"
#include "base/text.h"

/*
 * Counters are read at ticks. A tick this far outside the range has counted much that is not in it.
 */
#define MAX_OVERHANG_NS NS_PER_S

struct summary {
	struct settings settings;
	int64_t from_ns, to_ns;
	bool begun, ticks_done, complete, lost_pauses;
	struct mmu mmu;
	struct report_details details;
	struct period period;
};

static bool collects_in_pauses(const struct target_info *target)
{
	return text_equal(target->collector, "g1") || text_equal(target->collector, "parallel") ||
	       text_equal(target->collector, "serial") || text_equal(target->collector, "cms");
}

struct summary *summary_new(const struct target_info *target, const struct settings *settings,
			    int64_t from_ns, int64_t to_ns)
{
	struct summary *summary = calloc(1, sizeof(*summary));

	if (!summary)
		return NULL;
	summary->settings = *settings;
	summary->from_ns = from_ns;
	summary->to_ns = summary->details.evidence.accounts.to_ns = to_ns;
	summary->details.evidence.accounts.stalls_are_critical = collects_in_pauses(target);
	mmu_init(&summary->mmu, settings->window_ns);
	summary->lost_pauses = !target_sees_single_pauses(target);
	if (summary->lost_pauses)
		mmu_lose(&summary->mmu);
	period_init(&summary->period, target);
	return summary;
}

void summary_free(struct summary *summary)
{
	if (summary)
		mmu_free(&summary->mmu);
	free(summary);
}

void summary_inherit_heap(struct summary *summary, const struct summary *earlier)
{
	summary->details.evidence.heap = earlier->details.evidence.heap;
}

static void add_tick(struct summary *summary, const struct observation *observation)
{
	const struct tick *tick = &observation->event.tick;

	if (!summary->begun || tick->time_ns <= summary->from_ns) {
		summary->from_ns = MAX(summary->from_ns, tick->time_ns);
		period_begin(&summary->period, tick, summary->from_ns, summary->to_ns);
		evidence_begin(&summary->details.evidence, tick);
		summary->details.evidence.accounts.from_ns = summary->from_ns;
		summary->begun = true;
	} else if (!summary->ticks_done) {
		if (summary->period.is_in_gap)
			evidence_begin(&summary->details.evidence, tick);
		else
			evidence_add_tick(&summary->details.evidence, &summary->settings,
					  &summary->period.last, observation);
		period_add(&summary->period, &observation->event);
	}
	summary->ticks_done = tick->time_ns >= summary->to_ns;
	summary->complete = summary->ticks_done && !(measured(tick->pause_start_ns) &&
						     tick->pause_start_ns < summary->to_ns);
}

static void add_pause(struct summary *summary, const struct observation *observation)
{
	const struct pause *pause = &observation->event.pause;
	int64_t start_ns = MAX(pause->start_ns, summary->from_ns);
	int64_t end_ns = MIN(pause->start_ns + pause->duration_ns, summary->to_ns);

	mmu_add(&summary->mmu, start_ns - summary->from_ns, end_ns - summary->from_ns);
	histogram_add(&summary->details.pause_lengths, pause->duration_ns, 1);
	tally_add(&summary->details.operations, pool_text(pause->operation), 1, end_ns - start_ns,
		  pause->duration_ns, pause->gc);
	ranking_add(&summary->details.longest_pauses, pause->duration_ns, observation);
}

static void add_counted_pauses(struct report_details *details, const struct counted_pauses *counted)
{
	tally_add(&details->operations, pool_text(counted->collection), counted->count,
		  counted->total_ns, NOT_MEASURED, counted->gc);
	tally_add_earlier_collections(&details->collections, counted);
	if (collection_is_full(&(struct collection){ .name = counted->collection }))
		details->full_collections =
			value_add(details->full_collections, counted->earlier_collections);
}

static void add_details(struct summary *summary, const struct observation *observation)
{
	const struct event *event = &observation->event;
	const struct lost_pauses *lost = &event->lost_pauses;

	evidence_add(&summary->details.evidence, &summary->settings, observation);
	places_add(&summary->details.places, event);
	switch (event->type) {
	case EVENT_PAUSE:
		add_pause(summary, observation);
		break;
	case EVENT_LOST_PAUSES:
		summary->lost_pauses = true;
		mmu_lose(&summary->mmu);
		tally_add(&summary->details.operations, pool_text(lost->operation), lost->count,
			  lost->durations.total_ns, lost->durations.max_ns, lost->gc);
		break;
	case EVENT_COUNTED_PAUSES:
		add_counted_pauses(&summary->details, &event->counted_pauses);
		break;
	case EVENT_COLLECTION:
		tally_add_collection(&summary->details.collections, &event->collection);
		summary->details.full_collections += collection_is_full(&event->collection);
		break;
	case EVENT_COMPILE:
		ranking_add(&summary->details.longest_compiles, event->compile.duration_ns,
			    observation);
		if (measured(event->compile.wait_ns))
			ranking_add(&summary->details.longest_waits, event->compile.wait_ns,
				    observation);
		break;
	case EVENT_DEOPT:
		tally_add(&summary->details.deopt_reasons, pool_text(event->deopt.reason), 1, 0, 0,
			  false);
		break;
	case EVENT_TICK:
	case EVENT_STALL:
	case EVENT_HANDSHAKE:
	case EVENT_CARD_SCAN:
	case EVENT_CARD_VALUE:
	case EVENT_COVERAGE:
	case EVENT_LOSS:
	case EVENT_JVM_END:
	case EVENT_GAP:
		break;
	}
}

void report_keep(const struct report_details *details)
{
	ranking_keep(&details->longest_pauses);
	ranking_keep(&details->longest_compiles);
	ranking_keep(&details->longest_waits);
	places_keep(&details->places);
	evidence_keep(&details->evidence);
}

/* What was lost happened at some time between the last tick and its event. */
static void add_loss(struct summary *summary, const struct observation *observation, int64_t end_ns)
{
	struct observation known = *observation;
	struct lost_pauses *pauses = &known.event.lost_pauses;
	struct loss *loss = &known.event.loss;
	bool crosses_an_edge =
		summary->period.last.time_ns < summary->from_ns || end_ns > summary->to_ns;

	if (summary->ticks_done)
		return;
	if (end_ns <= summary->from_ns) {
		if (known.event.type == EVENT_LOSS && loss->subject == SUBJECT_COLLECTIONS)
			period_lose_heap(&summary->period);
		return;
	}
	if (crosses_an_edge && known.event.type == EVENT_LOSS)
		loss->count = loss->max_ns = NOT_MEASURED;
	else if (crosses_an_edge)
		pauses->count = pauses->durations.total_ns = pauses->durations.max_ns =
			pauses->to_stop.max_ns = NOT_MEASURED;
	if (known.event.type == EVENT_LOST_PAUSES)
		gaps_add(&summary->details.gaps, summary->period.last.wall_origin_ns,
			 period_end_ns(&summary->period), MIN(end_ns, summary->to_ns),
			 "single pauses were lost while jvmlag was held up; the totals include "
			 "them");
	period_add(&summary->period, &known.event);
	add_details(summary, &known);
}

void summary_note_earlier_gap(struct summary *summary, int64_t wall_origin_ns, int64_t start_ns,
			      int64_t end_ns, const char *reason)
{
	gaps_add(&summary->details.gaps, wall_origin_ns, start_ns, end_ns, reason);
}

/* If an edge of the range lies in the gap, that edge moves to where the recording is. */
static void add_gap(struct summary *summary, const struct event *event)
{
	struct period *period = &summary->period;
	int64_t start_ns = period_end_ns(period), end_ns = MIN(event->gap.end_ns, summary->to_ns);

	gaps_add(&summary->details.gaps, period->last.wall_origin_ns, start_ns, end_ns,
		 pool_text(event->gap.reason));
	if (event->gap.end_ns >= summary->to_ns) {
		summary->to_ns = period->to_ns = period->waits.to_ns = start_ns;
		summary->ticks_done = summary->complete = true;
		return;
	}
	period_add(period, event);
	if (start_ns == summary->from_ns)
		summary->from_ns = MAX(summary->from_ns, end_ns);
}

void summary_add(struct summary *summary, const struct observation *observation)
{
	const struct event *event = &observation->event;
	/* Events without a time of their own belong to the tick that follows them. */
	int64_t start_ns = event_start_ns(
		event,
		summary->ticks_done ? summary->to_ns : summary->period.last.time_ns + TICK_NS / 2);

	if (observation->pool_turned) {
		report_keep(&summary->details);
		tick_keep(&summary->period.last);
	}
	if (event->type == EVENT_TICK) {
		add_tick(summary, observation);
		return;
	}
	if (summary->begun && (event->type == EVENT_LOSS || event->type == EVENT_LOST_PAUSES)) {
		add_loss(summary, observation, start_ns);
		return;
	}
	if (summary->begun && !summary->ticks_done && event->type == EVENT_GAP)
		add_gap(summary, event);
	/* Counted pauses bear the time of the tick that follows them, and so lie before it. */
	if (!summary->begun || start_ns - (event->type == EVENT_COUNTED_PAUSES) >= summary->to_ns ||
	    event->type == EVENT_GAP)
		return;
	/* The heap's size carries over from before. */
	if (event->type == EVENT_COLLECTION ||
	    start_ns + event_duration_ns(event) > summary->from_ns)
		period_add(&summary->period, event);
	if (start_ns + event_duration_ns(event) > summary->from_ns)
		add_details(summary, observation);
}

bool summary_complete(const struct summary *summary)
{
	return summary->complete;
}

/* This takes a jvmlag that was held up, and a range that begins or ends in that time. */
static void drop_overhanging_counters(const struct period *period, struct figures *figures)
{
	static const enum subject subjects[] = {
		SUBJECT_JIT,
		SUBJECT_CARDS,
		SUBJECT_DEOPTS,
		SUBJECT_CLASS_UNLOADING,
		SUBJECT_LOADER_UNLOADING,
		SUBJECT_FINALIZERS,
		SUBJECT_MARK_OVERFLOWS,
		SUBJECT_PROCESS,
		SUBJECT_QUOTA,
		SUBJECT_STOPS,
		SUBJECT_ALLOCATION,
		SUBJECT_HANDSHAKES,
		SUBJECT_EVICTIONS,
	};

	if (period->from_ns - period->first.time_ns <= MAX_OVERHANG_NS &&
	    period->last.time_ns - period_end_ns(period) <= MAX_OVERHANG_NS)
		return;
	for (enum work_item item = 0; item < WORK_ITEMS; item++)
		figures->work.items[item] = NOT_MEASURED;
	for (enum queue queue = 0; queue < QUEUE_COUNT; queue++)
		figures->queues[queue].added = figures->queues[queue].max_wait_ns = NOT_MEASURED;
	for (enum card_phase phase = 0; phase < CARD_PHASES; phase++)
		figures->cards[phase].chunks = NOT_MEASURED;
	figures->code_cache.deopts = figures->code_cache.evicted = figures->code_cache.compiled =
		figures->memory.allocated_bytes = NOT_MEASURED;
	figures->handshakes =
		(struct handshake_figures){ NOT_MEASURED, NOT_MEASURED, NOT_MEASURED };
	figures->process.cpu_ns = figures->process.cpu_wait_ns = figures->process.major_faults =
		NOT_MEASURED;
	figures->process.throttled_ns = figures->process.stopped_ns = NOT_MEASURED;
	for (size_t i = 0; i < COUNT_OF(subjects); i++)
		figures->not_measured.reasons[subjects[i]] =
			"jvmlag was held up at an edge of this range, and read no counters then; "
			"widen the range";
}

/* A report stands alone, so it also has the reasons that have held since attaching. */
static void add_first_reasons(const struct target_info *target, struct reasons *not_measured)
{
	for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++) {
		if (!target->coverage[subject].since_ns && target_reason(target, subject))
			not_measured->reasons[subject] = target_reason(target, subject);
	}
}

bool summary_report(const struct summary *summary, struct report *report)
{
	const struct period *period = &summary->period;
	int64_t open_since_ns = value_subtract(period_open_since_ns(period), summary->from_ns);
	struct gc_figures *gc = &report->figures.gc;

	if (!summary->begun)
		return false;
	*report = (struct report){
		.target = period->target,
		.settings = summary->settings,
		.wall_ns = period->first.wall_origin_ns + summary->from_ns,
		.start_ns = summary->from_ns,
		.duration_ns = period_end_ns(period) - summary->from_ns,
		.watched_ns = period_watched_ns(period),
		.longest_gap_ns = period->longest_gap_ns,
		.p50_ns = summary->lost_pauses
				  ? NOT_MEASURED
				  : histogram_percentile(&summary->details.pause_lengths, 50),
		.p99_ns = summary->lost_pauses
				  ? NOT_MEASURED
				  : histogram_percentile(&summary->details.pause_lengths, 99),
		.details = summary->details,
	};
	period_figures(period, &report->figures);
	drop_overhanging_counters(period, &report->figures);
	add_first_reasons(period->target, &report->figures.not_measured);
	report->subjects_with_losses = period->subjects_with_losses;
	report->unreadable_chunks = period->unreadable_chunks;
	gc->percent = 100 * value_ratio(report->figures.pauses.gc_ns, report->watched_ns);
	gc->band = gc_share_band(&summary->settings, gc->percent);
	mmu_curve(&summary->mmu, report->duration_ns, open_since_ns, report->mmu);
	report->min_utilization =
		mmu_chosen_window(&summary->mmu, report->duration_ns, open_since_ns);
	return true;
}
