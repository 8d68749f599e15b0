/* Card statistics from the maps, and the budget of scans that run beside the application. */
#include "capture/internal.h"

/* 0.1 % of one CPU. What is not spent is saved up, for ten seconds at most. */
#define CREDIT_PER_TICK_NS (100 * NS_PER_US)
#define MAX_CREDIT_NS (100 * CREDIT_PER_TICK_NS)
/* What a hit costs even if its chunk is not read. */
#define HIT_NS 1000
#define ASSUMED_READ_NS 10000
#define FIRST_ONE_IN 4
#define MAX_ONE_IN 64
/* Of the newest tick, in averages over about ten seconds. */
#define RATE_WEIGHT 0.01

_Static_assert(PROBED_STATISTICS == CARD_STATISTICS && CARD_WHOLE_CHUNK >> CARD_SHARE_BITS == 1,
	       "the probes count what events carry");

static void emit_values(struct capture *capture, struct card_counts *counts, enum card_phase phase)
{
	struct event event = { .type = EVENT_CARD_VALUE };

	for (int statistic = 0; statistic < CARD_STATISTICS; statistic++) {
		if (statistic == CARD_OBJECTS && capture->slot->faults[FAULT_STARTS_LAYOUT])
			continue;
		for (uint32_t bucket = 0; bucket < CARD_BUCKETS; bucket++) {
			if (!counts->buckets[statistic][bucket])
				continue;
			event.card_value =
				(struct card_value){ phase, statistic,
						     (int64_t)card_bucket_value(bucket),
						     TAKE(counts->buckets[statistic][bucket]) };
			event_emit(&capture->sink, &event);
		}
	}
}

/* Inside pauses chunks have one size. Outside, the collector chooses each one's. */
static int64_t chunk_cards(struct capture *capture, size_t probed_phase)
{
	uint64_t *largest = &capture->cards.chunk_cards[probed_phase];
	uint64_t latest = capture_take_maximum(&capture->slot->cards[probed_phase].chunk_cards);

	*largest = MAX(*largest, latest);
	return capture->plan.cards_outside_pauses ? (int64_t)*largest
						  : capture->plan.layout.cards.chunk_cards;
}

static struct card_scan emit_phase(struct capture *capture, size_t probed_phase)
{
	struct card_counts *counts = &capture->slot->cards[probed_phase];
	struct event event = { EVENT_CARD_SCAN,
			       .card_scan = { .phase = capture->plan.card_phases[probed_phase] } };
	struct card_scan *scan = &event.card_scan;

	if (!LOAD(counts->chunks_sampled) && !LOAD(counts->chunks_skipped) &&
	    !LOAD(counts->dirty_cards) && !LOAD(counts->clean_cards))
		return *scan;
	scan->dirty_cards = (int64_t)TAKE(counts->dirty_cards);
	scan->cards = scan->dirty_cards + (int64_t)TAKE(counts->clean_cards);
	scan->chunks_sampled = (int64_t)TAKE(counts->chunks_sampled);
	scan->chunks = scan->chunks_sampled + (int64_t)TAKE(counts->chunks_skipped);
	scan->chunk_cards = chunk_cards(capture, probed_phase);
	event_emit(&capture->sink, &event);
	emit_values(capture, counts, capture->plan.card_phases[probed_phase]);
	return *scan;
}

/* Reading gets half of the budget. When hits and reading have overspent it, the probes come off
 * until it is repaid. */
static void keep_budget(struct capture *capture, int64_t chunks, int64_t sampled)
{
	struct card_tracker *tracker = &capture->cards;
	struct card_budget *budget = &capture->slot->card_budget;
	int64_t spent_ns = (int64_t)TAKE(budget->spent_ns);
	bool probing = capture->groups[GROUP_CONCURRENT_CARDS].count;

	tracker->credit_ns = MIN(tracker->credit_ns + CREDIT_PER_TICK_NS, MAX_CREDIT_NS) -
			     spent_ns - chunks * HIT_NS;
	if (sampled)
		tracker->read_ns = (tracker->read_ns + (double)spent_ns / (double)sampled) / 2;
	if (probing)
		tracker->chunks_per_tick +=
			RATE_WEIGHT * ((double)chunks - tracker->chunks_per_tick);
	/* Not in the middle of a scan, which would favour the same addresses each time; unless it
	 * never rests. */
	if (chunks && tracker->credit_ns > -MAX_CREDIT_NS)
		return;
	if (tracker->chunks_per_tick > 0)
		budget->one_in = (uint32_t)fmin(1 + tracker->chunks_per_tick * tracker->read_ns /
								(CREDIT_PER_TICK_NS / 2.0),
						MAX_ONE_IN);
	if (probing && tracker->credit_ns < 0)
		capture_detach_group(capture, GROUP_CONCURRENT_CARDS);
	else if (!probing && tracker->credit_ns >= MAX_CREDIT_NS / 2)
		capture_attach_group(capture, GROUP_CONCURRENT_CARDS);
}

void capture_begin_cards(struct capture *capture)
{
	capture->cards =
		(struct card_tracker){ .credit_ns = MAX_CREDIT_NS, .read_ns = ASSUMED_READ_NS };
	capture->slot->card_budget.one_in = FIRST_ONE_IN;
}

void capture_read_cards(struct capture *capture)
{
	int64_t chunks = 0, sampled = 0;

	if (!target_measures(capture->target, SUBJECT_CARDS))
		return;
	for (size_t phase = 0; phase < PROBED_PHASES; phase++) {
		struct card_scan scan = emit_phase(capture, phase);

		chunks += scan.chunks;
		sampled += scan.chunks_sampled;
	}
	if (capture->plan.cards_outside_pauses && !capture->plan.layout.cards.read_all)
		keep_budget(capture, chunks, sampled);
}
