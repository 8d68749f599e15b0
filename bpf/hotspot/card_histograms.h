/* card_histograms.h: the histograms of card statistics. Each slot has a set for each phase. */
#ifndef JVMLAG_BPF_HOTSPOT_CARD_HISTOGRAMS_H
#define JVMLAG_BPF_HOTSPOT_CARD_HISTOGRAMS_H

#include "abi.h"
#include "bits.h"

/* One number for a histogram, since a global function takes at most five arguments. */
static inline __u32 histogram_of(__u32 slot, __u32 phase, __u32 statistic)
{
	return (slot * PROBED_PHASES + phase) * PROBED_STATISTICS + statistic;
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

#ifdef __bpf__

#include "probe.h"

static __always_inline struct card_counts *counts_of(__u32 histogram)
{
	struct slot *slot = slot_at(histogram / PROBED_STATISTICS / PROBED_PHASES);

	return slot ? &slot->cards[histogram / PROBED_STATISTICS % PROBED_PHASES] : NULL;
}

/* A global function is verified once, however many callers it has. */
__noinline int count_card_value(__u32 histogram, __u64 value, __u32 times)
{
	struct card_counts *counts = counts_of(histogram);

	if (counts && times)
		ADD(&counts->buckets[histogram % PROBED_STATISTICS]
				    [card_bucket_of(LESSER(value, 1 << CARD_SHARE_BITS)) %
				     CARD_BUCKETS],
		    times);
	return 0;
}

#else

/* A unit test has no maps, and defines this function itself. */
int count_card_value(__u32 histogram, __u64 value, __u32 times);

#endif

#endif
