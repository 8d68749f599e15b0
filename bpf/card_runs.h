/*
 * card_runs.h: from a chunk of card bytes to its runs. The unit tests compile this very file,
 * with their own bpf_loop(), bpf_probe_read_user() and count_card_value().
 */
#ifndef JVMLAG_BPF_CARD_RUNS_H
#define JVMLAG_BPF_CARD_RUNS_H

#include <stdbool.h>

#include "abi.h"

#define WORD_CARDS 64
#define EACH_BYTE 0x0101010101010101ULL

/* In the order of enum card_statistic. Each clean one follows its dirty one. */
enum statistic {
	DIRTY_RUN,
	DIRTY_SHARE = 2,
	MAX_DIRTY_RUN = 4,
	OBJECTS = 6,
	ALTERNATIONS,
};

/* Adds to the histogram of `which`: a slot, a phase and a statistic, by histogram_of(). */
int count_card_value(__u32 which, __u64 value, __u32 times);

static inline __u32 histogram_of(__u32 slot, __u32 phase, __u32 statistic)
{
	return (slot * PROBED_PHASES + phase) * PROBED_STATISTICS + statistic;
}

static inline __u64 count_bits(__u64 bits)
{
	bits -= bits >> 1 & 0x5555555555555555ULL;
	bits = (bits & 0x3333333333333333ULL) + (bits >> 2 & 0x3333333333333333ULL);
	return ((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0fULL) * EACH_BYTE >> 56;
}

static inline __u32 lowest_bit(__u64 bits)
{
	return (__u32)count_bits((bits & -bits) - 1);
}

/* The inverse of card_bucket_value(), to the nearest. */
static inline __u32 card_bucket_of(__u64 value)
{
	__u64 high = value >> 7, shift;

	for (int spread = 1; spread < 32; spread *= 2)
		high |= high >> spread;
	shift = count_bits(high);
	return (__u32)(shift * 64 + ((value + (1ULL << shift >> 1)) >> shift));
}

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
	__u64 edges; /* cards of this word that differ from the one before */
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
		/* Unrolled, it spills so much that older kernels find the stack too deep. */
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
		add_run(scan, &scan->dirty, DIRTY_RUN, length);
	else
		add_run(scan, &scan->clean, DIRTY_RUN + 1, length);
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
 * Counts all but the objects of a chunk of at least one card, into a scan that is zeroed but for
 * its first four members. False if the chunk cannot be read.
 */
static __always_inline bool count_runs(struct chunk_scan *scan)
{
	bpf_loop((scan->cards + WORD_CARDS - 1) / WORD_CARDS, on_word, scan, 0);
	if (scan->failed)
		return false;
	end_run(scan, scan->cards);
	count_share(scan, DIRTY_RUN, scan->dirty.length, scan->dirty.repeats);
	count_share(scan, DIRTY_RUN + 1, scan->clean.length, scan->clean.repeats);
	count_share(scan, DIRTY_SHARE, scan->dirty_cards, 1);
	count_share(scan, DIRTY_SHARE + 1, scan->cards - scan->dirty_cards, 1);
	count_share(scan, MAX_DIRTY_RUN, scan->dirty.longest, 1);
	count_share(scan, MAX_DIRTY_RUN + 1, scan->clean.longest, 1);
	count_card_value(scan->histograms + ALTERNATIONS, scan->runs, 1);
	return true;
}

#endif
