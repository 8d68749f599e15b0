/* bits.h: counting bits, for which BPF has no instruction. Nothing here branches. */
#ifndef JVMLAG_BPF_BITS_H
#define JVMLAG_BPF_BITS_H

#include <linux/types.h>

#define EACH_BYTE 0x0101010101010101ULL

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

/* The place of the set bit that has `earlier` set bits below it. */
static inline __u32 nth_bit(__u64 bits, __u64 earlier)
{
	__u64 place = 0;

	for (__u64 half = 32; half; half /= 2) {
		__u64 below = count_bits(bits & ((1ULL << (place + half)) - 1));

		/* With a branch here, the verifier would follow all 64 outcomes. */
		place += half & ((below - earlier - 1) >> 32);
	}
	return (__u32)place;
}

#endif
