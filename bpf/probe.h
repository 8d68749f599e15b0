/* probe.h: what every subject's probes use: the maps, operands, and the ring buffer. */
#ifndef JVMLAG_BPF_PROBE_H
#define JVMLAG_BPF_PROBE_H

#include "sharing.h"

#include <bpf/bpf_core_read.h>

/* User space sizes these two for the number of JVMs. This one gives slot * MAX_SITES + site. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__type(key, struct site_key);
	__type(value, __u32);
} sites SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__type(key, __u32);
	__type(value, struct slot);
} slots SEC(".maps");

/*
 * Each JVM has a ring of its own, so that neither its storm nor its preempted probe costs another's
 * events. Putting a ring into `rings` waits for the kernel for some milliseconds, which a single
 * JVM is spared. User space sizes them all.
 */
struct ring {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 4096);
} only_ring SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY_OF_MAPS);
	__type(key, __u32);
	__array(values, struct ring);
} rings SEC(".maps");

const volatile __u64 ring_bytes;
const volatile bool has_many_rings;

struct hit {
	__u64 operands[SITE_OPERANDS];
	const struct site *site;
	struct slot *slot;
	__u64 now_ns;
};

#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

/* A failed read gives 0. */
#define READ_USER(type, address)                                                 \
	({                                                                       \
		type value_ = 0;                                                 \
		bpf_probe_read_user(&value_, sizeof(value_), (void *)(address)); \
		value_;                                                          \
	})

static __noinline __u64 read_operand(void *registers, const struct operand *operand)
{
	__u64 value = 0, size = operand->size;

	if (operand->kind == OPERAND_CONSTANT)
		return (__u64)operand->value;
	if (operand->kind != OPERAND_VARIABLE)
		bpf_probe_read_kernel(&value, sizeof(value),
				      (char *)registers + operand->register_offset);
	if (operand->kind != OPERAND_REGISTER && size <= sizeof(value))
		bpf_probe_read_user(&value, (__u32)size, (void *)(value + (__u64)operand->value));
	return size < sizeof(value) ? value & ((1ULL << 8 * size) - 1) : value;
}

static __always_inline __u64 operand(const struct hit *hit, int index)
{
	return hit->operands[index];
}

static __always_inline __u64 rise(__u64 before, __u64 after)
{
	return after > before ? after - before : 0;
}

static __always_inline void *ring_of(const struct hit *hit)
{
	__u32 slot = hit->site->slot;

	return has_many_rings ? bpf_map_lookup_elem(&rings, &slot) : &only_ring;
}

/* A record that finds no room is counted as lost. */
static __always_inline void *reserve(const struct hit *hit, enum record_kind kind, __u64 size)
{
	void *ring = ring_of(hit);
	struct record_header *header = ring ? bpf_ringbuf_reserve(ring, size, 0) : NULL;

	if (!header) {
		ADD(&hit->slot->lost_events, 1);
		return NULL;
	}
	header->kind = kind;
	header->time_ns = hit->now_ns;
	return header;
}

/* The last quarter of the ring is kept for pauses and collections. */
static __always_inline void *reserve_if_roomy(const struct hit *hit, enum record_kind kind,
					      __u64 size)
{
	void *ring = ring_of(hit);

	if (ring && bpf_ringbuf_query(ring, BPF_RB_AVAIL_DATA) < ring_bytes - ring_bytes / 4)
		return reserve(hit, kind, size);
	ADD(&hit->slot->lost_events, 1);
	return NULL;
}

/* No wake-up: user space comes by at its next tick, and the JVM does not pay for a switch. */
static __always_inline void submit(void *record)
{
	bpf_ringbuf_submit(record, BPF_RB_NO_WAKEUP);
}

#endif
