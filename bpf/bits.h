/*
 * bits.h: counting bits, for which BPF has no instruction, and comparing numbers. Nothing here
 * branches, since the verifier follows both ways of each branch in each round of a loop.
 */
#ifndef JVMLAG_BPF_BITS_H
#define JVMLAG_BPF_BITS_H

#include <linux/types.h>

#define EACH_BYTE 0x0101010101010101ULL

/* The compiler would turn a sign bit back into a branch, if it knew where the number came from. */
static inline __u64 sign_bit(__u64 number)
{
	__asm__("" : "+r"(number));
	return number >> 63;
}

static inline __u64 is_nonzero(__u64 number)
{
	return sign_bit(number | -number);
}

/* These three are for numbers below 2^63. */
static inline __u64 is_below(__u64 a, __u64 b)
{
	return sign_bit(a - b);
}

static inline __u64 lesser_of(__u64 a, __u64 b)
{
	return b + (a - b) * is_below(a, b);
}

static inline __u64 greater_of(__u64 a, __u64 b)
{
	return a + (b - a) * is_below(a, b);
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

/* The place of the set bit that has `earlier` set bits below it. */
static inline __u32 nth_bit(__u64 bits, __u64 earlier)
{
	__u64 place = 0;

	for (__u64 half = 32; half; half /= 2) {
		__u64 below = count_bits(bits & ((1ULL << (place + half)) - 1));

		place += half & ((below - earlier - 1) >> 32);
	}
	return (__u32)place;
}

#endif
