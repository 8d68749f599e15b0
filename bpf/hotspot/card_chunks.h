/* card_chunks.h: reading one chunk of a card table into the slot's counts. */
#ifndef JVMLAG_BPF_HOTSPOT_CARD_CHUNKS_H
#define JVMLAG_BPF_HOTSPOT_CARD_CHUNKS_H

#include "probe.h"

#include "hotspot/card_runs.h"

#define MAX_CHUNK_CARDS 65536

/*
 * The verifier checks a loop's body once for each state that it can tell apart, so it would follow
 * a counter that starts at a known 0 without end. It cannot know that this variable holds 0.
 */
__u64 opaque_zero;

static __always_inline void zero_opaquely(void *object, __u32 size)
{
	for (__u32 i = 0; i < size / sizeof(__u32); i++)
		((__u32 *)object)[i] = (__u32) * (volatile __u64 *)&opaque_zero;
}

#define RUNS_SHIFT 16

/* Returns dirty runs << RUNS_SHIFT | dirty cards, or -1 if the chunk could not be read. */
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

#endif
