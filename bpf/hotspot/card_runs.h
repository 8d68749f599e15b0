/*
 * card_runs.h: from the bytes of a chunk of cards to its runs of dirty and of clean cards. A unit
 * test compiles this file too, and supplies bpf_loop() and bpf_probe_read_user().
 */
#ifndef JVMLAG_BPF_HOTSPOT_CARD_RUNS_H
#define JVMLAG_BPF_HOTSPOT_CARD_RUNS_H

#include <stdbool.h>

#include "hotspot/card_histograms.h"

/* Cards are read in words, with a bit for each card. */
#define WORD_CARDS 64

struct run_kind {
	__u32 longest;
	/* Equal runs in a row are counted together, since each count is an atomic add. */
	__u32 length, repeats;
};

struct chunk_scan {
	__u64 address;
	__u32 cards, rule, histograms;
	__u32 failed, runs, dirty_cards, dirty_runs;
	__u32 run_start, run_is_dirty;
	__u32 word_start;
	__u64 edges; /* a bit for each card of this word that differs from the card before */
	struct run_kind dirty, clean;
};

/* One bit for each dirty card among `count`, of 1 to 64. False if they cannot be read. */
static __always_inline bool read_dirty_mask(__u64 address, __u64 count, __u32 rule, __u64 *mask)
{
	__u64 words[WORD_CARDS / 8] = { 0 }, differs = 0;

	if (count > WORD_CARDS)
		count = WORD_CARDS;
	if (bpf_probe_read_user(words, (__u32)count, (void *)address))
		return false;
		/* Unrolled, this loop needs more stack than older kernels allow. */
#pragma GCC unroll 1
	for (int i = 0; i < WORD_CARDS / 8; i++) {
		__u64 rest =
			(words[i] & (rule >> 8 & 0xff) * EACH_BYTE) ^ (rule & 0xff) * EACH_BYTE;
		__u64 nonzero =
			(((rest & 0x7f * EACH_BYTE) + 0x7f * EACH_BYTE) | rest) >> 7 & EACH_BYTE;

		/* The multiplication gathers the lowest bit of each byte into the top one. */
		differs |= nonzero * 0x0102040810204080ULL >> 56 << 8 * i;
	}
	*mask = (differs ^ ((__u64)(rule >> 16 & 1) - 1)) &
		~0ULL >> (WORD_CARDS - count) % WORD_CARDS;
	return true;
}

static __always_inline void count_share(const struct chunk_scan *scan, __u32 statistic, __u32 cards,
					__u32 times)
{
	count_card_value(scan->histograms + statistic,
			 (((__u64)cards << CARD_SHARE_BITS) + scan->cards / 2) / scan->cards,
			 times);
}

static __always_inline void add_run(const struct chunk_scan *scan, struct run_kind *kind,
				    __u32 statistic, __u32 length)
{
	if (length != kind->length) {
		count_share(scan, statistic, kind->length, kind->repeats);
		kind->length = length;
		kind->repeats = 0;
	}
	kind->repeats++;
	if (length > kind->longest)
		kind->longest = length;
}

static __always_inline void end_run(struct chunk_scan *scan, __u32 end)
{
	__u32 length = end - scan->run_start;

	if (scan->run_is_dirty)
		add_run(scan, &scan->dirty, PROBED_DIRTY_RUN, length);
	else
		add_run(scan, &scan->clean, PROBED_CLEAN_RUN, length);
	scan->runs++;
	scan->dirty_runs += scan->run_is_dirty;
	scan->run_start = end;
	scan->run_is_dirty ^= 1;
}

static long on_edge(__u32 index, struct chunk_scan *scan)
{
	(void)index;
	end_run(scan, scan->word_start + lowest_bit(scan->edges));
	scan->edges &= scan->edges - 1;
	return 0;
}

static long on_word(__u32 index, struct chunk_scan *scan)
{
	__u32 left = scan->cards - index * WORD_CARDS;
	__u64 dirty;

	scan->word_start = index * WORD_CARDS;
	if (!read_dirty_mask(scan->address + scan->word_start, left, scan->rule, &dirty)) {
		scan->failed = true;
		return 1;
	}
	if (index == 0)
		scan->run_is_dirty = dirty & 1;
	scan->dirty_cards += (__u32)count_bits(dirty);
	scan->edges = dirty ^ (dirty << 1 | scan->run_is_dirty);
	if (left < WORD_CARDS)
		scan->edges &= (1ULL << left) - 1;
	if (scan->edges)
		bpf_loop((__u32)count_bits(scan->edges), on_edge, scan, 0);
	return 0;
}

/*
 * Counts every statistic but the objects, for a chunk of at least one card. The caller sets the
 * scan's address, cards, rule and histograms, and zeroes the rest. False if a card is unreadable.
 */
static __always_inline bool count_runs(struct chunk_scan *scan)
{
	bpf_loop((scan->cards + WORD_CARDS - 1) / WORD_CARDS, on_word, scan, 0);
	if (scan->failed)
		return false;
	end_run(scan, scan->cards);
	count_share(scan, PROBED_DIRTY_RUN, scan->dirty.length, scan->dirty.repeats);
	count_share(scan, PROBED_CLEAN_RUN, scan->clean.length, scan->clean.repeats);
	count_share(scan, PROBED_DIRTY_SHARE, scan->dirty_cards, 1);
	count_share(scan, PROBED_CLEAN_SHARE, scan->cards - scan->dirty_cards, 1);
	count_share(scan, PROBED_MAX_DIRTY_RUN, scan->dirty.longest, 1);
	count_share(scan, PROBED_MAX_CLEAN_RUN, scan->clean.longest, 1);
	count_card_value(scan->histograms + PROBED_ALTERNATIONS, scan->runs, 1);
	return true;
}

#endif
