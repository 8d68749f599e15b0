/* cards.h: which chunks of a card table to read, within a budget, when a collector is about to scan
 * them. */
#ifndef JVMLAG_BPF_CARDS_H
#define JVMLAG_BPF_CARDS_H

#include "card_objects.h"

#define CLUSTER_CARDS 64
#define MAX_CHUNK_CARDS 65536
#define MAX_LOOPS (1 << 23)

/* Of the 1 % of a pause that is allowed, the rest is for the probe's own hit, and for variation. */
#define BUDGET_PER_MILLE 7
#define ASSUMED_PAUSE_NS 1000000
#define ASSUMED_DRAW_NS 2000

/*
 * The verifier checks a loop's body once for each state that it can tell apart, and so would
 * follow a counter from 0 without end. It cannot know what this variable holds.
 */
__u64 opaque_zero;

static __always_inline void zero_opaquely(void *object, __u32 size)
{
	for (__u32 i = 0; i < size / sizeof(__u32); i++)
		((__u32 *)object)[i] = (__u32) * (volatile __u64 *)&opaque_zero;
}

static __always_inline struct card_counts *counts_of(__u32 histogram)
{
	__u32 index = histogram / PROBED_STATISTICS / PROBED_PHASES;
	struct slot *slot = bpf_map_lookup_elem(&slots, &index);

	return slot ? &slot->cards[histogram / PROBED_STATISTICS % PROBED_PHASES] : NULL;
}

/* This and the other global functions are verified once, whoever calls them. */
__noinline int count_card_value(__u32 which, __u64 value, __u32 times)
{
	struct card_counts *counts = counts_of(which);

	if (counts && times)
		ADD(&counts->buckets[which % PROBED_STATISTICS]
				    [card_bucket_of(LESSER(value, 1 << CARD_SHARE_BITS)) %
				     CARD_BUCKETS],
		    times);
	return 0;
}

#define RUNS_SHIFT 16

/* Returns the dirty cards, and above them the dirty runs; -1 if it could not be read. */
__noinline int read_chunk(__u32 histograms, __u64 address, __u32 cards, __u32 rule)
{
	struct card_counts *counts = counts_of(histograms);
	struct chunk_scan scan;

	zero_opaquely(&scan, sizeof(scan));
	scan.address = address;
	scan.cards = cards;
	scan.rule = rule;
	scan.histograms = histograms;
	if (!counts || !cards || cards >= MAX_CHUNK_CARDS || !count_runs(&scan))
		return -1;
	ADD(&counts->chunks_sampled, 1);
	ADD(&counts->dirty_cards, scan.dirty_cards);
	ADD(&counts->clean_cards, cards - scan.dirty_cards);
	return (int)(scan.dirty_runs << RUNS_SHIFT | scan.dirty_cards);
}

/* ---- Scans inside a pause ---- */

/* Among `chunks`, one is drawn at random from each `one_in` in a row. */
struct draw {
	__u64 table, chunks, one_in;
	__u32 slot, phase, rule;
	__u32 found, read; /* drawn chunks that the collector scans, and how many could be read */
	__u64 first_card, end_card; /* of the space, or of the region last looked up */
	__u64 stride_cards, region;
};

/* From JDK 26 on, G1 has two tables and swaps them: G1BarrierSet::swap_global_card_table(). */
static __always_inline void begin_draw(const struct hit *hit, struct draw *draw)
{
	const struct card_layout *layout = &hit->slot->layout.cards;
	__u64 owner = READ_USER(__u64, layout->owner);

	zero_opaquely(draw, sizeof(*draw));
	draw->slot = hit->site->slot;
	draw->table = READ_USER(__u64, owner + layout->table);
}

static __always_inline __u64 draw_chunk(const struct draw *draw, __u32 index)
{
	return index * draw->one_in + bpf_get_prandom_u32() % draw->one_in;
}

static __always_inline void read_drawn(struct slot *slot, struct draw *draw, __u64 card)
{
	__u64 cards = LESSER(draw->end_card - card, slot->layout.cards.chunk_cards);

	if (card >= draw->end_card)
		return;
	draw->found++;
	if (read_chunk(histogram_of(draw->slot, draw->phase, 0), draw->table + card, (__u32)cards,
		       draw->rule) < 0)
		ADD(&slot->lost_events, 1);
	else
		draw->read++;
}

/* The shorter of the last two pauses, so that one full collection does not raise the budget. */
static __always_inline __u32 plan_draws(const struct slot *slot, struct draw *draw, __u64 workers)
{
	const struct card_budget *budget = &slot->card_budget;
	__u64 pause_ns = budget->pause_ns[1] ? LESSER(budget->pause_ns[0], budget->pause_ns[1])
					     : ASSUMED_PAUSE_NS;
	__u64 affordable = pause_ns * BUDGET_PER_MILLE / 1000 / workers /
			   (budget->draw_ns ? budget->draw_ns : ASSUMED_DRAW_NS);

	draw->one_in =
		slot->layout.cards.read_all ? 1 : (draw->chunks + affordable) / (affordable + 1);
	draw->one_in += !draw->one_in;
	return (__u32)LESSER((draw->chunks + draw->one_in - 1) / draw->one_in, MAX_LOOPS);
}

static __always_inline void settle_draws(const struct hit *hit, const struct draw *draw,
					 __u32 draws, __u64 chunks)
{
	struct card_budget *budget = &hit->slot->card_budget;
	struct card_counts *counts = &hit->slot->cards[draw->phase % PROBED_PHASES];
	__u64 spent_ns = bpf_ktime_get_ns() - hit->now_ns;

	/* Workers may overwrite each other's estimate, and any of them will do. */
	if (draws)
		budget->draw_ns = budget->draw_ns ? (3 * budget->draw_ns + spent_ns / draws) / 4 + 1
						  : spent_ns / draws + 1;
	budget->scanned = true;
	ADD(&budget->spent_ns, spent_ns);
	ADD(&counts->chunks_skipped, rise(draw->read, chunks));
}

static long draw_from_space(__u32 index, struct draw *draw)
{
	__u32 slot_index = draw->slot;
	struct slot *slot = bpf_map_lookup_elem(&slots, &slot_index);

	if (slot)
		read_drawn(slot, draw,
			   draw->first_card + draw_chunk(draw, index) * draw->stride_cards);
	return 0;
}

/* Each worker takes every nth chunk, and cleans its own; so each reads only those. */
static __always_inline void on_card_space(const struct hit *hit)
{
	const struct card_layout *layout = &hit->slot->layout.cards;
	__u64 bottom = operand(hit, 0), top = operand(hit, 1), workers = operand(hit, 3);
	struct draw draw;
	__u32 draws;

	if (top <= bottom || !workers)
		return;
	begin_draw(hit, &draw);
	draw.rule = CARD_RULE_DIFFERS(0xff, 0xff);
	draw.first_card = (bottom >> layout->shift) + operand(hit, 2) * layout->chunk_cards;
	draw.end_card = ((top - 1) >> layout->shift) + 1;
	draw.stride_cards = workers * layout->chunk_cards;
	draw.chunks =
		(rise(draw.first_card, draw.end_card) + draw.stride_cards - 1) / draw.stride_cards;
	draws = plan_draws(hit->slot, &draw, workers);
	bpf_loop(draws, draw_from_space, &draw, 0);
	settle_draws(hit, &draw, draws, draw.chunks);
}

static __always_inline void look_up_region(const struct card_layout *layout, struct draw *draw,
					   __u64 index)
{
	const struct region_layout *regions = &layout->regions;
	__u64 region = READ_USER(__u64, regions->table + 8 * index), top;

	draw->region = index + 1;
	draw->first_card = (layout->heap_start + (index << regions->bytes_shift)) >> layout->shift;
	draw->end_card = draw->first_card;
	if (!region)
		return;
	if (regions->old_mask
		    ? !(READ_USER(__u32, region + regions->type) & regions->old_mask)
		    : READ_USER(__u8, draw->table + draw->first_card) == regions->young_card)
		return;
	/* The top of a humongous object's first region may lie beyond that region. */
	top = READ_USER(__u64, region + regions->top);
	draw->end_card = LESSER((top + (1ULL << layout->shift) - 1) >> layout->shift,
				draw->first_card + draw->stride_cards);
}

static long draw_from_regions(__u32 index, struct draw *draw)
{
	__u32 slot_index = draw->slot;
	struct slot *slot = bpf_map_lookup_elem(&slots, &slot_index);
	__u64 chunk = draw_chunk(draw, index), card;

	if (!slot || chunk >= draw->chunks)
		return 1;
	card = chunk * slot->layout.cards.chunk_cards;
	if (draw->region != card / draw->stride_cards + 1)
		look_up_region(&slot->layout.cards, draw, card / draw->stride_cards);
	read_drawn(slot, draw, draw->first_card + card % draw->stride_cards);
	return 0;
}

static __always_inline void on_card_arm(const struct hit *hit)
{
	hit->slot->card_budget.armed = operand(hit, 0) != 0;
}

/*
 * Merely finding the old regions of a large heap would take the whole budget. So the draw is from
 * the chunks of all regions, and the number that are old is estimated from it.
 */
static __always_inline void on_card_regions(const struct hit *hit)
{
	const struct card_layout *layout = &hit->slot->layout.cards;
	struct draw draw;
	__u32 draws;

	if (operand(hit, 2) && !hit->slot->card_budget.armed)
		return;
	hit->slot->card_budget.armed = false;
	begin_draw(hit, &draw);
	draw.phase = (__u32)operand(hit, 0) % PROBED_PHASES;
	draw.rule = (__u32)operand(hit, 1);
	draw.stride_cards = 1ULL << (layout->regions.bytes_shift - layout->shift);
	draw.chunks = layout->regions.count * draw.stride_cards / layout->chunk_cards;
	draws = plan_draws(hit->slot, &draw, layout->regions.scans_per_pause);
	bpf_loop(draws, draw_from_regions, &draw, 0);
	settle_draws(hit, &draw, draws, draw.found * draw.one_in);
}

/* ---- Scans beside the application, with a hit for each chunk ---- */

/* `chunk` has the number of cards above the slot's number, and `found` is from read_chunk(). */
__noinline int count_objects(__u64 chunk, __u64 table, __u64 first_card, __u64 starts, __u32 found)
{
	struct object_search search;

	zero_opaquely(&search, sizeof(search));
	search.table = table;
	search.first_card = first_card;
	search.starts = starts;
	search.slot = (__u32)chunk;
	search.cards = (__u32)(chunk >> 32);
	return (int)estimate_objects(&search, found % (1 << RUNS_SHIFT), found >> RUNS_SHIFT);
}

/* Without `starts`, the chunk is a slice of one object, which is scanned once for each dirty run.
 */
static __noinline void on_chunk(const struct hit *hit, __u64 first_card, __u64 cards, __u32 phase,
				__u64 starts)
{
	const struct card_layout *layout = &hit->slot->layout.cards;
	struct card_counts *counts = &hit->slot->cards[phase % PROBED_PHASES];
	__u32 histograms = histogram_of(hit->site->slot, phase % PROBED_PHASES, 0);
	__u64 table;
	int found, objects;

	if (!cards || cards >= MAX_CHUNK_CARDS)
		return;
	if (!layout->read_all && bpf_get_prandom_u32() % hit->slot->card_budget.one_in) {
		ADD(&counts->chunks_skipped, 1);
		return;
	}
	raise_maximum(&counts->chunk_cards, cards);
	/* The two tables are swapped at each cycle. */
	table = READ_USER(__u64, layout->table_pointers[phase % PROBED_PHASES]);
	found = read_chunk(histograms, table + first_card, (__u32)cards, CARD_RULE_EQUAL(0xff, 0));
	objects = found >> RUNS_SHIFT;
	if (found > 0 && starts && layout->objects.starts)
		objects = count_objects(cards << 32 | hit->site->slot, table, first_card, starts,
					(__u32)found);
	if (found < 0) {
		ADD(&counts->chunks_skipped, 1);
		ADD(&hit->slot->lost_events, 1);
	} else if (objects >= 0 && layout->objects.starts) {
		count_card_value(histograms + OBJECTS, (__u64)objects, 1);
	}
	ADD(&hit->slot->card_budget.spent_ns, bpf_ktime_get_ns() - hit->now_ns);
}

static __always_inline __u64 card_after(const struct card_layout *layout, __u64 address)
{
	return (address - layout->heap_start + (1ULL << layout->shift) - 1) >> layout->shift;
}

/*
 * A ShenandoahScanRemembered points to the remembered set, and then to the ShenandoahCardCluster
 * that has the table of object starts. That begins with the same pointer as the scanner.
 */
static __always_inline __u64 object_starts(const struct hit *hit, __u64 scanner)
{
	__u64 pointers[2] = { 0 };

	bpf_probe_read_user(pointers, sizeof(pointers), (void *)scanner);
	if (!pointers[0] || READ_USER(__u64, pointers[1]) != pointers[0])
		hit->slot->faults[FAULT_STARTS_LAYOUT] = true;
	return READ_USER(__u64, pointers[1] + hit->slot->layout.cards.objects.starts);
}

static __always_inline void on_card_clusters(const struct hit *hit)
{
	const struct card_layout *layout = &hit->slot->layout.cards;
	__u64 first_card = operand(hit, 0) * CLUSTER_CARDS, cards = operand(hit, 1) * CLUSTER_CARDS;
	__u64 before_end = rise(first_card, card_after(layout, operand(hit, 2)));

	on_chunk(hit, first_card, LESSER(cards, before_end), (__u32)operand(hit, 3),
		 object_starts(hit, operand(hit, 4)));
}

static __always_inline void on_card_slice(const struct hit *hit)
{
	const struct card_layout *layout = &hit->slot->layout.cards;
	__u64 address = operand(hit, 0), first_card = card_after(layout, address);

	on_chunk(hit, first_card, card_after(layout, address + 8 * operand(hit, 1)) - first_card,
		 (__u32)operand(hit, 2), 0);
}

#endif
