#include "capture/cards.h"

/* 0.1 % of one CPU. What is not spent is saved up, for ten seconds at most. */
#define CREDIT_PER_TICK_NS (100 * NS_PER_US)
#define MAX_CREDIT_NS (100 * CREDIT_PER_TICK_NS)
/* What a hit costs in a virtual machine, even if its chunk is not read. */
#define HIT_NS 2500
#define ASSUMED_READ_NS 10000
#define FIRST_ONE_IN 4
#define MAX_ONE_IN 64
/* The weight of the newest tick, in an average over about ten seconds. */
#define RATE_WEIGHT 0.01

static const enum probed_statistic sources[] = {
	[CARD_DIRTY_RUN] = PROBED_DIRTY_RUN,
	[CARD_CLEAN_RUN] = PROBED_CLEAN_RUN,
	[CARD_DIRTY_SHARE] = PROBED_DIRTY_SHARE,
	[CARD_CLEAN_SHARE] = PROBED_CLEAN_SHARE,
	[CARD_MAX_DIRTY_RUN] = PROBED_MAX_DIRTY_RUN,
	[CARD_MAX_CLEAN_RUN] = PROBED_MAX_CLEAN_RUN,
	[CARD_OBJECTS] = PROBED_OBJECTS,
	[CARD_ALTERNATIONS] = PROBED_ALTERNATIONS,
};

_Static_assert(COUNT_OF(sources) == CARD_STATISTICS, "each statistic needs a row above");
_Static_assert(CARD_WHOLE_CHUNK >> CARD_SHARE_BITS == 1, "probes and events scale shares alike");

void cards_init(struct card_tracker *tracker, struct intake *intake)
{
	*tracker = (struct card_tracker){ intake, .credit_ns = MAX_CREDIT_NS,
					  .read_ns = ASSUMED_READ_NS };
	intake->slot->card_budget.one_in = FIRST_ONE_IN;
}

static void emit_values(struct intake *intake, struct card_counts *counts, int64_t phase)
{
	struct event event = { .type = EVENT_CARD_VALUE };

	for (enum card_statistic statistic = 0; statistic < CARD_STATISTICS; statistic++) {
		__u32 *buckets = counts->buckets[sources[statistic]];

		if (statistic == CARD_OBJECTS &&
		    !target_measures(intake->target, SUBJECT_SCANNED_OBJECTS))
			continue;
		for (uint32_t bucket = 0; bucket < CARD_BUCKETS; bucket++) {
			if (!buckets[bucket])
				continue;
			event.card_value = (struct card_value){ phase, statistic,
								(int64_t)card_bucket_value(bucket),
								TAKE(buckets[bucket]) };
			event_emit(&intake->sink, &event);
		}
	}
}

/*
 * Inside pauses, all chunks have one size. Outside pauses, the collector chooses each chunk's size.
 */
static int64_t chunk_cards(struct card_tracker *tracker, size_t probed_phase)
{
	const struct intake *intake = tracker->intake;
	uint64_t *largest = &tracker->chunk_cards[probed_phase];
	uint64_t latest = intake_take_maximum(&intake->slot->cards[probed_phase].chunk_cards);

	*largest = MAX(*largest, latest);
	return intake->plan->cards_outside_pauses ? (int64_t)*largest
						  : intake->plan->layout.cards.chunk_cards;
}

static struct card_scan emit_phase(struct card_tracker *tracker, size_t probed_phase)
{
	struct intake *intake = tracker->intake;
	struct card_counts *counts = &intake->slot->cards[probed_phase];
	struct event event = { EVENT_CARD_SCAN,
			       .card_scan = { .phase = intake->plan->card_phases[probed_phase] } };
	struct card_scan *scan = &event.card_scan;

	if (LOAD(counts->chunks_unreadable))
		intake_lose(intake, SUBJECT_CARDS, (int64_t)TAKE(counts->chunks_unreadable),
			    NOT_MEASURED);
	if (!LOAD(counts->chunks_sampled) && !LOAD(counts->chunks_skipped) &&
	    !LOAD(counts->dirty_cards) && !LOAD(counts->clean_cards))
		return *scan;
	scan->dirty_cards = (int64_t)TAKE(counts->dirty_cards);
	scan->cards = scan->dirty_cards + (int64_t)TAKE(counts->clean_cards);
	scan->chunks_sampled = (int64_t)TAKE(counts->chunks_sampled);
	scan->chunks = scan->chunks_sampled + (int64_t)TAKE(counts->chunks_skipped);
	scan->chunk_cards = chunk_cards(tracker, probed_phase);
	event_emit(&intake->sink, &event);
	emit_values(intake, counts, scan->phase);
	return *scan;
}

/*
 * So few chunks are sampled that reading them takes half of the budget. If hits and reading
 * together have overspent the budget, the probes come off until the debt is repaid.
 */
static void keep_budget(struct card_tracker *tracker, int64_t chunks, int64_t sampled)
{
	struct card_budget *budget = &tracker->intake->slot->card_budget;
	int64_t spent_ns = (int64_t)TAKE(budget->spent_ns);

	tracker->credit_ns = MIN(tracker->credit_ns + CREDIT_PER_TICK_NS, MAX_CREDIT_NS) -
			     spent_ns - chunks * HIT_NS;
	if (sampled)
		tracker->read_ns = (tracker->read_ns + (double)spent_ns / (double)sampled) / 2;
	if (tracker->probes.is_on)
		tracker->chunks_per_tick +=
			RATE_WEIGHT * ((double)chunks - tracker->chunks_per_tick);
	else
		intake_lose(tracker->intake, SUBJECT_CARDS, NOT_MEASURED, NOT_MEASURED);
	/*
	 * A change in the middle of a scan would favour the addresses that are scanned first. So it
	 * waits for a tick without chunks, unless the debt has grown too large.
	 */
	if (chunks && tracker->credit_ns > -MAX_CREDIT_NS)
		return;
	if (tracker->chunks_per_tick > 0)
		budget->one_in = (uint32_t)fmin(1 + tracker->chunks_per_tick * tracker->read_ns /
								(CREDIT_PER_TICK_NS / 2.0),
						MAX_ONE_IN);
	if (tracker->credit_ns < 0)
		tracker->probes.is_wanted = false;
	else if (tracker->credit_ns >= MAX_CREDIT_NS / 2)
		tracker->probes.is_wanted = true;
}

void cards_read(struct card_tracker *tracker)
{
	int64_t chunks = 0, sampled = 0;

	if (!target_measures(tracker->intake->target, SUBJECT_CARDS))
		return;
	for (size_t phase = 0; phase < PROBED_PHASES; phase++) {
		struct card_scan scan = emit_phase(tracker, phase);

		chunks += scan.chunks;
		sampled += scan.chunks_sampled;
	}
	if (cards_have_switch(tracker->intake->plan))
		keep_budget(tracker, chunks, sampled);
}
