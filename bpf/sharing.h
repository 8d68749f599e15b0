/*
 * sharing.h: memory that several hits write at once. A hit may be preempted at any instruction, for
 * any length of time, by another on the same CPU, so belonging to a CPU protects nothing. These
 * programs may take no lock, and Linux 5.10 has no atomic instruction but an add without a result.
 */
#ifndef JVMLAG_BPF_SHARING_H
#define JVMLAG_BPF_SHARING_H

#include <linux/bpf.h>
#include <linux/types.h>

#include <bpf/bpf_helpers.h>
#include <stdbool.h>

#include "abi.h"
#include "processor.h"

#define READ_ONCE(field) (*(const volatile typeof(field) *)&(field))

/* Whoever sees this value also sees all that was written before it. */
#define PUBLISH(field, value)                                  \
	({                                                     \
		KEEP_ORDER();                                  \
		*(volatile typeof(field) *)&(field) = (value); \
		KEEP_ORDER();                                  \
	})

/* For __sync_fetch_and_add(), newer compilers choose an instruction that needs Linux 5.12. */
#define ADD(counter, amount) ((void)__atomic_fetch_add(counter, amount, __ATOMIC_RELAXED))

static __always_inline void leave(__u32 *inside)
{
	KEEP_ORDER();
	ADD(inside, ~0U);
}

/*
 * Lets at most `room` hits in at a time, and never waits. A hit counts itself before it reads the
 * count, so when two hits come together, at least one of them sees the other.
 */
static __always_inline bool try_enter(__u32 *inside, __u32 room)
{
	ADD(inside, 1);
	barrier();
	if (READ_ONCE(*inside) > room) {
		leave(inside);
		return false;
	}
	KEEP_ORDER();
	return true;
}

/* False, with the value left out, if other hits were inside all lanes of the maximum. */
static __noinline bool raise_maximum(struct maximum *maximum, __u64 value)
{
	__u32 first = bpf_get_smp_processor_id();

#pragma GCC unroll 1
	for (__u32 i = 0; i < MAXIMUM_LANES; i++) {
		struct maximum_lane *lane = &maximum->lanes[(first + i) % MAXIMUM_LANES];

		if (value <= READ_ONCE(lane->value))
			return true;
		if (!try_enter(&lane->inside, 1))
			continue;
		if (value > READ_ONCE(lane->value))
			lane->value = value;
		leave(&lane->inside);
		return true;
	}
	return false;
}

#endif
