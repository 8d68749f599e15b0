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
	/* Of the run in progress, and of the other kind. They change places after each run. */
	struct run_kind current, other;
};

/* A bit for each of the next cards that a word can hold, if at least 1 is left. */
static __always_inline __u64 bits_for(__u64 cards_left)
{
	return ~0ULL >> (WORD_CARDS - lesser_of(cards_left, WORD_CARDS)) % WORD_CARDS;
}

/*
 * Sets those of bits_for(cards_left) whose cards are dirty. False if they cannot be read. As a
 * global function it is verified once, and its buffer does not add to the stack of the deepest
 * chain of calls. It takes a pointer, which every kernel with bpf_loop() allows.
 */
__noinline int read_dirty_mask(__u64 address, __u64 cards_left, __u32 rule, __u64 *mask)
{
	__u64 words[WORD_CARDS / 8] = { 0 }, differs = 0;
	/* The remainder changes nothing, but shows the verifier a bound. */
	__u64 count = (lesser_of(cards_left, WORD_CARDS) - 1) % WORD_CARDS + 1;

	if (!mask || bpf_probe_read_user(words, (__u32)count, (void *)address))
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
	*mask = (differs ^ ((__u64)(rule >> 16 & 1) - 1)) & bits_for(cards_left);
	return true;
}

static __always_inline void count_share(const struct chunk_scan *scan, __u32 statistic, __u32 cards,
					__u32 times)
{
	count_card_value(scan->histograms + statistic,
			 (((__u64)cards << CARD_SHARE_BITS) + scan->cards / 2) / scan->cards,
			 times);
}

/* Of two statistics, the one for the kind of the run in progress. */
static __always_inline __u32 of_current(const struct chunk_scan *scan, __u32 dirty, __u32 clean)
{
	return clean + (dirty - clean) * scan->run_is_dirty;
}

static __always_inline void count_repeated_runs(const struct chunk_scan *scan)
{
	count_share(scan, of_current(scan, PROBED_DIRTY_RUN, PROBED_CLEAN_RUN),
		    scan->current.length, scan->current.repeats);
}

static __always_inline void change_kind(struct chunk_scan *scan)
{
	struct run_kind current = scan->current;

	scan->current = scan->other;
	scan->other = current;
	scan->run_is_dirty ^= 1;
}

static __always_inline void end_run(struct chunk_scan *scan, __u32 end)
{
	struct run_kind *kind = &scan->current;
	__u32 length = end - scan->run_start;

	scan->runs++;
	scan->dirty_runs += scan->run_is_dirty;
	scan->run_start = end;
	kind->longest = (__u32)greater_of(kind->longest, length);
	if (length != kind->length) {
		count_repeated_runs(scan);
		kind->length = length;
		kind->repeats = 0;
	}
	kind->repeats++;
	change_kind(scan);
}

/* Counts what is left to count of the current kind of run, at the chunk's end. */
static __always_inline void finish_kind(struct chunk_scan *scan)
{
	count_repeated_runs(scan);
	count_share(scan, of_current(scan, PROBED_MAX_DIRTY_RUN, PROBED_MAX_CLEAN_RUN),
		    scan->current.longest, 1);
	change_kind(scan);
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
	__u64 dirty = 0;

	scan->word_start = index * WORD_CARDS;
	if (!read_dirty_mask(scan->address + scan->word_start, left, scan->rule, &dirty)) {
		scan->failed = true;
		return 1;
	}
	/* The first card gives the kind of the first run. */
	scan->run_is_dirty |= (__u32)(dirty & is_below(index, 1));
	scan->dirty_cards += (__u32)count_bits(dirty);
	scan->edges = (dirty ^ (dirty << 1 | scan->run_is_dirty)) & bits_for(left);
	bpf_loop((__u32)count_bits(scan->edges), on_edge, scan, 0);
	return 0;
}

/* It is not inlined, so that it does not add to the stack of the deepest chain of calls. */
static __noinline void finish_chunk(struct chunk_scan *scan)
{
	end_run(scan, scan->cards);
	finish_kind(scan);
	finish_kind(scan);
	count_share(scan, PROBED_DIRTY_SHARE, scan->dirty_cards, 1);
	count_share(scan, PROBED_CLEAN_SHARE, scan->cards - scan->dirty_cards, 1);
	count_card_value(scan->histograms + PROBED_ALTERNATIONS, scan->runs, 1);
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
	finish_chunk(scan);
	return true;
}

#endif
