/*
 * cards_in_pauses.h: the card scans of Serial, Parallel and G1, in JDK 8 to 27. One hit, just
 * before the scan, reads a random sample of the chunks: as many as the budget of a pause allows.
 */
#ifndef JVMLAG_BPF_HOTSPOT_CARDS_IN_PAUSES_H
#define JVMLAG_BPF_HOTSPOT_CARDS_IN_PAUSES_H

#include "hotspot/card_chunks.h"
#include "marks.h"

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
	__u64 table, chunks;
	__u32 one_in, slot, phase, rule;
	__u32 scans; /* how many the sample stands for */
	__u32 found, read; /* drawn chunks that the collector scans, and how many could be read */
	__u32 unknown; /* drawn chunks whose region could not be read */
	__u64 first_card; /* of the space or the heap */
	__u64 end_card; /* of the space, or of the region last looked up */
	__u64 stride_cards;
	__u32 chunk_cards;
	__u32 region; /* the index of the region last looked up, plus 1 */
};

static __always_inline void begin_draw(const struct hit *hit, struct draw *draw)
{
	*draw = (struct draw){ .slot = hit->site->slot,
			       .scans = 1,
			       .chunk_cards = hit->slot->layout.cards.chunk_cards };
}

/* From JDK 26 on, G1 has two tables and swaps them: G1BarrierSet::swap_global_card_table(). */
static __always_inline __u64 find_table(const struct card_layout *layout)
{
	__u64 owner = READ_USER(__u64, layout->owner);

	return READ_USER(__u64, owner + layout->table);
}

static __always_inline __u64 draw_chunk(const struct draw *draw, __u32 index)
{
	return (__u64)index * draw->one_in + bpf_get_prandom_u32() % draw->one_in;
}

static __always_inline void read_drawn(struct draw *draw, __u64 card)
{
	int found;

	if (card >= draw->end_card)
		return;
	found = read_chunk(histogram_of(draw->slot, draw->phase, 0), draw->table + card,
			   (__u32)lesser_of(draw->end_card - card, draw->chunk_cards), draw->rule);
	draw->found++;
	draw->read += 1 - (__u32)sign_bit((__u64)found);
}

/*
 * Returns how many chunks to draw. The budget is a share of the shorter of the last two pauses, so
 * that a single full collection does not raise it.
 *
 * After a global function has had the draw, the verifier knows nothing of its members. So it checks
 * the loop that follows from one state, and not from each way through this function.
 */
__noinline __u32 plan_draws(struct draw *draw, __u64 workers)
{
	const struct slot *slot = draw ? slot_at(draw->slot) : NULL;
	const struct card_budget *budget;
	__u64 pause_ns, affordable;

	if (!slot)
		return 0;
	budget = &slot->card_budget;
	pause_ns = budget->pause_ns[1] ? LESSER(budget->pause_ns[0], budget->pause_ns[1])
				       : ASSUMED_PAUSE_NS;
	affordable = pause_ns * BUDGET_PER_MILLE / 1000 / workers /
		     (budget->draw_ns ? budget->draw_ns : ASSUMED_DRAW_NS);
	if (slot->layout.cards.read_all) {
		draw->one_in = 1;
		return (__u32)LESSER(draw->chunks, MAX_LOOPS);
	}
	draw->one_in = (__u32)((draw->chunks + affordable) / (affordable + 1));
	draw->one_in += !draw->one_in;
	if (pause_ns < SHORT_PAUSE_NS) {
		if (bpf_get_prandom_u32() % SHORT_PAUSES_PER_DRAW)
			return 0;
		draw->scans = SHORT_PAUSES_PER_DRAW;
	}
	return (__u32)LESSER((draw->chunks + draw->one_in - 1) / draw->one_in, MAX_LOOPS);
}

/* Most short pauses have no draws, and then read nothing: not even the clock. */
static __always_inline void make_draws(const struct hit *hit, struct draw *draw, __u32 draws,
				       long (*draw_one)(__u32, struct draw *))
{
	struct card_budget *budget = &hit->slot->card_budget;
	__u64 each_ns;

	budget->scanned = true;
	if (!draws)
		return;
	draw->table = find_table(&hit->slot->layout.cards);
	bpf_loop(draws, draw_one, draw, 0);
	each_ns = (bpf_ktime_get_ns() - hit->now_ns) / draws;
	/* Workers may overwrite each other's estimate, and any worker's estimate will do. */
	budget->draw_ns = (budget->draw_ns ? (3 * budget->draw_ns + each_ns) / 4 : each_ns) + 1;
}

static __always_inline void count_unread(const struct hit *hit, const struct draw *draw,
					 __u64 chunks)
{
	struct card_counts *counts = &hit->slot->cards[draw->phase % PROBED_PHASES];
	__u32 unreadable = draw->unknown + draw->found - draw->read;

	if (chunks > draw->read)
		ADD(&counts->chunks_skipped, chunks - draw->read);
	if (unreadable)
		ADD(&counts->chunks_unreadable, unreadable);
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
static __noinline void on_card_space(const struct hit *hit)
{
	const struct card_layout *layout = &hit->slot->layout.cards;
	__u64 bottom = operand(hit, 0), top = operand(hit, 1), workers = operand(hit, 3);
	struct draw draw;

	if (top <= bottom || !workers)
		return;
	begin_draw(hit, &draw);
	draw.rule = CARD_RULE_DIFFERS(0xff, 0xff);
	draw.first_card = (bottom >> layout->shift) + operand(hit, 2) * layout->chunk_cards;
	draw.end_card = ((top - 1) >> layout->shift) + 1;
	draw.stride_cards = workers * layout->chunk_cards;
	draw.chunks =
		(rise(draw.first_card, draw.end_card) + draw.stride_cards - 1) / draw.stride_cards;
	make_draws(hit, &draw, plan_draws(&draw, workers), draw_from_space);
	count_unread(hit, &draw, draw.chunks);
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
	draw->region = (__u32)region + 1;
	if (draw->end_card == UNKNOWN)
		draw->unknown++;
	else
		read_drawn(draw, draw->first_card + card);
	return 0;
}

/*
 * At the constructor of G1RootProcessor, in JDK 14 and later. Older releases are probed at
 * G1RemSet's prepare_for_oops_into_collection_set_do() and
 * cleanup_after_oops_into_collection_set_do(). Where collections are read at their ends, this hit
 * also does the work of on_heap_retired(), whose site it shares.
 *
 * Merely finding the old regions of a large heap would take the whole budget. So chunks are drawn
 * from all regions, and the number of old chunks is estimated from the sample.
 */
static __noinline void on_card_regions(const struct hit *hit)
{
	const struct card_layout *layout = &hit->slot->layout.cards;
	struct draw draw;

	if (operand(hit, 2) && !hit->slot->card_budget.armed)
		return;
	hit->slot->card_budget.armed = false;
	if (hit->slot->layout.heap_use.g1_used)
		submit_heap(hit, RECORD_HEAP_RETIRED, 0, operand(hit, 3));
	begin_draw(hit, &draw);
	draw.phase = (__u32)operand(hit, 0) % PROBED_PHASES;
	draw.rule = (__u32)operand(hit, 1);
	draw.first_card = layout->heap_start >> layout->shift;
	draw.stride_cards = 1ULL << (layout->regions.bytes_shift - layout->shift);
	draw.chunks = layout->regions.count * draw.stride_cards / layout->chunk_cards;
	make_draws(hit, &draw, plan_draws(&draw, layout->regions.scans_per_pause),
		   draw_from_regions);
	count_unread(hit, &draw, (__u64)draw.found * draw.one_in * draw.scans);
}

#endif
