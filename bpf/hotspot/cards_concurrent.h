/*
 * cards_concurrent.h: the card scans of generational Shenandoah, in JDK 25 and later. They run
 * beside the application, with a hit for each chunk. User space keeps the hits within their budget.
 */
#ifndef JVMLAG_BPF_HOTSPOT_CARDS_CONCURRENT_H
#define JVMLAG_BPF_HOTSPOT_CARDS_CONCURRENT_H

#include "hotspot/card_chunks.h"
#include "hotspot/card_objects.h"

/* ShenandoahCardCluster::CardsPerCluster */
#define CLUSTER_CARDS 64

/* `chunk` is the number of cards << 32 | the slot's index, and `found` is from read_chunk(). */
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

/* Without `starts`, the chunk is a slice of one object, which counts once for each dirty run. */
static __always_inline void on_chunk(const struct hit *hit, __u64 first_card, __u64 cards,
				     __u32 phase, __u64 starts)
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
		ADD(&counts->chunks_unreadable, 1);
	} else if (objects >= 0 && layout->objects.starts) {
		count_card_value(histograms + PROBED_OBJECTS, (__u64)objects, 1);
	}
	ADD(&hit->slot->card_budget.spent_ns, bpf_ktime_get_ns() - hit->now_ns);
}

static __always_inline __u64 card_after(const struct card_layout *layout, __u64 address)
{
	return (address - layout->heap_start + (1ULL << layout->shift) - 1) >> layout->shift;
}

/*
 * A ShenandoahScanRemembered begins with two pointers: to the remembered set, and to the
 * ShenandoahCardCluster that has the table of object starts. The ShenandoahCardCluster also begins
 * with a pointer to the remembered set, by which the layout is checked.
 */
static __always_inline __u64 object_starts(const struct hit *hit, __u64 scanner)
{
	__u64 pointers[2] = { 0 };

	bpf_probe_read_user(pointers, sizeof(pointers), (void *)scanner);
	if (!pointers[0] || READ_USER(__u64, pointers[1]) != pointers[0])
		hit->slot->faults[FAULT_STARTS_LAYOUT] = true;
	return READ_USER(__u64, pointers[1] + hit->slot->layout.cards.objects.starts);
}

/* At ShenandoahScanRemembered::process_clusters(). */
static __noinline void on_card_clusters(const struct hit *hit)
{
	const struct card_layout *layout = &hit->slot->layout.cards;
	__u64 first_card = operand(hit, 0) * CLUSTER_CARDS, cards = operand(hit, 1) * CLUSTER_CARDS;
	__u64 before_end = rise(first_card, card_after(layout, operand(hit, 2)));

	on_chunk(hit, first_card, LESSER(cards, before_end), (__u32)operand(hit, 3),
		 object_starts(hit, operand(hit, 4)));
}

/* At ShenandoahHeapRegion::oop_iterate_humongous_slice_dirty(). */
static __noinline void on_card_slice(const struct hit *hit)
{
	const struct card_layout *layout = &hit->slot->layout.cards;
	__u64 address = operand(hit, 0), first_card = card_after(layout, address);

	on_chunk(hit, first_card, card_after(layout, address + 8 * operand(hit, 1)) - first_card,
		 (__u32)operand(hit, 2), 0);
}

#endif
