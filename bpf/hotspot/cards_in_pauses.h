/*
 * cards_in_pauses.h: the card scans of Serial, Parallel and G1, in JDK 8 to 27. One hit, just
 * before the scan, reads a random sample of the chunks: as many as the budget of a pause allows.
 */
#ifndef JVMLAG_BPF_HOTSPOT_CARDS_IN_PAUSES_H
#define JVMLAG_BPF_HOTSPOT_CARDS_IN_PAUSES_H

#include "hotspot/card_chunks.h"

#define MAX_LOOPS (1 << 23)

/* Cards may add 1 % to a pause. The rest of that is left for the hit itself, and for variation. */
#define BUDGET_PER_MILLE 7
#define ASSUMED_PAUSE_NS 1000000
#define ASSUMED_DRAW_NS 2000
/* A pause this short cannot afford even one draw, so only one such pause in a few has one. */
#define SHORT_PAUSE_NS 250000
#define SHORT_PAUSES_PER_DRAW 4

/* The chunks are divided into groups of `one_in`, and a random chunk is drawn from each group. */
struct draw {
	__u64 table, chunks, one_in;
	__u32 slot, phase, rule;
	__u32 scans; /* how many the sample stands for */
	__u32 found, read; /* drawn chunks that the collector scans, and how many could be read */
	__u32 unknown; /* drawn chunks whose region could not be read */
	__u64 first_card; /* of the space or the heap */
	__u64 end_card; /* of the space, or of the region last looked up */
	__u64 chunk_cards, stride_cards;
	__u64 region; /* the index of the region last looked up, plus 1 */
};

/* From JDK 26 on, G1 has two tables and swaps them: G1BarrierSet::swap_global_card_table(). */
static __always_inline void begin_draw(const struct hit *hit, struct draw *draw)
{
	const struct card_layout *layout = &hit->slot->layout.cards;
	__u64 owner = READ_USER(__u64, layout->owner);

	zero_opaquely(draw, sizeof(*draw));
	draw->slot = hit->site->slot;
	draw->scans = 1;
	draw->chunk_cards = layout->chunk_cards;
	draw->table = READ_USER(__u64, owner + layout->table);
}

static __always_inline __u64 draw_chunk(const struct draw *draw, __u32 index)
{
	return index * draw->one_in + bpf_get_prandom_u32() % draw->one_in;
}

static __always_inline void read_drawn(struct draw *draw, __u64 card)
{
	int found;

	if (card >= draw->end_card)
		return;
	found = read_chunk(histogram_of(draw->slot, draw->phase, 0), draw->table + card,
			   (__u32)lesser_of(draw->end_card - card, draw->chunk_cards), draw->rule);
	draw->found++;
	draw->read += (__u32)sign_bit(~(__u64)found);
}

/*
 * Returns how many chunks to draw. The budget is a share of the shorter of the last two pauses, so
 * that a single full collection does not raise it.
 */
static __always_inline __u32 plan_draws(const struct slot *slot, struct draw *draw, __u64 workers)
{
	const struct card_budget *budget = &slot->card_budget;
	__u64 pause_ns = budget->pause_ns[1] ? LESSER(budget->pause_ns[0], budget->pause_ns[1])
					     : ASSUMED_PAUSE_NS;
	__u64 affordable = pause_ns * BUDGET_PER_MILLE / 1000 / workers /
			   (budget->draw_ns ? budget->draw_ns : ASSUMED_DRAW_NS);

	if (slot->layout.cards.read_all) {
		draw->one_in = 1;
		return (__u32)LESSER(draw->chunks, MAX_LOOPS);
	}
	draw->one_in = (draw->chunks + affordable) / (affordable + 1);
	draw->one_in += !draw->one_in;
	if (pause_ns < SHORT_PAUSE_NS) {
		if (bpf_get_prandom_u32() % SHORT_PAUSES_PER_DRAW)
			return 0;
		draw->scans = SHORT_PAUSES_PER_DRAW;
	}
	return (__u32)LESSER((draw->chunks + draw->one_in - 1) / draw->one_in, MAX_LOOPS);
}

static __always_inline void settle_draws(const struct hit *hit, const struct draw *draw,
					 __u32 draws, __u64 chunks)
{
	struct card_budget *budget = &hit->slot->card_budget;
	struct card_counts *counts = &hit->slot->cards[draw->phase % PROBED_PHASES];
	__u64 spent_ns = bpf_ktime_get_ns() - hit->now_ns;

	/* Workers may overwrite each other's estimate, and any worker's estimate will do. */
	if (draws)
		budget->draw_ns = budget->draw_ns ? (3 * budget->draw_ns + spent_ns / draws) / 4 + 1
						  : spent_ns / draws + 1;
	budget->scanned = true;
	ADD(&budget->spent_ns, spent_ns);
	ADD(&counts->chunks_skipped, rise(draw->read, chunks));
	ADD(&counts->chunks_unreadable, draw->unknown + draw->found - draw->read);
}

static long draw_from_space(__u32 index, struct draw *draw)
{
	read_drawn(draw, draw->first_card + draw_chunk(draw, index) * draw->stride_cards);
	return 0;
}

/*
 * Serial is probed at CardTableRS::younger_refs_in_space_iterate(), and from JDK 22 on at
 * scan_old_to_young_refs(). Parallel is probed at PSCardTable::scavenge_contents_parallel(), or in
 * older releases once at PSScavenge::invoke_no_policy(). Each worker takes every nth chunk and
 * cleans its cards, so a hit reads only the chunks of its worker.
 */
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

/*
 * The card after the last that G1 scans in a region: 0 if the region is not old, and UNKNOWN if
 * what describes it cannot be read.
 */
__noinline __u64 find_region_end(__u32 slot_index, __u64 index, __u64 table)
{
	const struct slot *slot = slot_at(slot_index);
	const struct card_layout *layout;
	const struct region_layout *regions;
	__u64 region, bottom, top;
	__u32 type = 0;
	__u8 first = 0;

	if (!slot)
		return UNKNOWN;
	layout = &slot->layout.cards;
	regions = &layout->regions;
	bottom = layout->heap_start + (index << regions->bytes_shift);
	if (!COPY_USER(region, regions->table + 8 * index))
		return UNKNOWN;
	if (!region)
		return 0;
	if (regions->old_mask ? !COPY_USER(type, region + regions->type)
			      : !COPY_USER(first, table + (bottom >> layout->shift)))
		return UNKNOWN;
	if (regions->old_mask ? !(type & regions->old_mask) : first == regions->young_card)
		return 0;
	if (!COPY_USER(top, region + regions->top))
		return UNKNOWN;
	/* The top of a humongous object's first region may lie beyond that region. */
	top = LESSER(top, bottom + (1ULL << regions->bytes_shift));
	return (top + (1ULL << layout->shift) - 1) >> layout->shift;
}

static long draw_from_regions(__u32 index, struct draw *draw)
{
	__u64 chunk = draw_chunk(draw, index), card = chunk * draw->chunk_cards;
	__u64 region = card / draw->stride_cards;

	if (chunk >= draw->chunks)
		return 1;
	if (draw->region != region + 1)
		draw->end_card = find_region_end(draw->slot, region, draw->table);
	draw->region = region + 1;
	if (draw->end_card == UNKNOWN)
		draw->unknown++;
	else
		read_drawn(draw, draw->first_card + card);
	return 0;
}

/*
 * At the constructor of G1RootProcessor, in JDK 14 and later. Older releases are probed at
 * G1RemSet's prepare_for_oops_into_collection_set_do() and
 * cleanup_after_oops_into_collection_set_do().
 *
 * Merely finding the old regions of a large heap would take the whole budget. So chunks are drawn
 * from all regions, and the number of old chunks is estimated from the sample.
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
	draw.first_card = layout->heap_start >> layout->shift;
	draw.stride_cards = 1ULL << (layout->regions.bytes_shift - layout->shift);
	draw.chunks = layout->regions.count * draw.stride_cards / layout->chunk_cards;
	draws = plan_draws(hit->slot, &draw, layout->regions.scans_per_pause);
	bpf_loop(draws, draw_from_regions, &draw, 0);
	settle_draws(hit, &draw, draws, draw.found * draw.one_in * draw.scans);
}

#endif
