/* probe.h: what all probes use: the maps, operands, and the ring buffer. */
#ifndef JVMLAG_BPF_PROBE_H
#define JVMLAG_BPF_PROBE_H

#include "bits.h"
#include "sharing.h"

/* From a probed address to slot * MAX_SITES + site. User space sizes it for the number of JVMs. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__type(key, struct site_key);
	__type(value, __u32);
} sites SEC(".maps");

/* A slot for each JVM. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__type(key, __u32);
	__type(value, struct slot);
} slots SEC(".maps");

/*
 * Each JVM has a separate ring, so that a storm or a preempted probe in one JVM loses no events of
 * another. Putting a ring into `rings` takes the kernel some milliseconds, so a run that watches a
 * single JVM uses `only_ring` instead. User space sets the sizes.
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

/*
 * Loading the programs takes most of the time to attach. So user space sets a bit here for each
 * kind of site that it may attach, and the verifier skips the code of the other kinds. The second
 * handler loads before there is a plan, and so gets all of its kinds.
 */
const volatile __u64 wanted_kinds;

/* Returns from a function that dispatches, with `action`, if its variable `kind` is `site_kind`. */
#define ON(site_kind, action)                                          \
	if (wanted_kinds & KIND_BIT(site_kind) && kind == (site_kind)) \
	return action

/* A thread has reached a site. */
struct hit {
	__u64 operands[SITE_OPERANDS];
	const struct site *site;
	struct slot *slot;
	__u64 now_ns;
};

#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

/* A global function cannot take a pointer on Linux 5.10, so it takes the slot's index. */
static __always_inline struct slot *slot_at(__u32 index)
{
	return bpf_map_lookup_elem(&slots, &index);
}

/* A failed read gives 0, since the helper then clears its buffer. */
#define READ_WITH(helper, type, address)                            \
	({                                                          \
		type value_;                                        \
		helper(&value_, sizeof(value_), (void *)(address)); \
		value_;                                             \
	})
#define READ_USER(type, address) READ_WITH(bpf_probe_read_user, type, address)
/* For a value that may really be 0. False if it could not be read. */
#define COPY_USER(variable, address) \
	(bpf_probe_read_user(&(variable), sizeof(variable), (void *)(address)) == 0)

/* The address may be junk, from a stack or from a structure that has been freed. */
__noinline __u64 read_kernel_word(__u64 address)
{
	return is_safe_kernel_address(address, bpf_get_current_task())
		       ? READ_WITH(bpf_probe_read_kernel, __u64, address)
		       : 0;
}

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

static __always_inline void *ring_at(__u32 slot)
{
	return has_many_rings ? bpf_map_lookup_elem(&rings, &slot) : &only_ring;
}

static __always_inline void *ring_of(const struct hit *hit)
{
	return ring_at(hit->site->slot);
}

static __always_inline void count_loss(struct slot *slot, enum loss_kind kind)
{
	ADD(&slot->losses[kind], 1);
}

static __always_inline void note_lost_before(const struct slot *slot, struct lost_before *lost)
{
	lost->pauses = READ_ONCE(slot->losses[LOST_PAUSE]);
	lost->marks = READ_ONCE(slot->losses[LOST_MARK]);
}

/* NULL if the ring is full. The caller must then count the loss. */
static __always_inline void *reserve(const struct hit *hit, enum record_kind kind, __u64 size)
{
	void *ring = ring_of(hit);
	struct record_header *header = ring ? bpf_ringbuf_reserve(ring, size, 0) : NULL;

	if (!header)
		return NULL;
	header->kind = kind;
	header->time_ns = hit->now_ns;
	return header;
}

/* As reserve(), but it leaves the last quarter of the ring to pauses, marks and stalls. */
static __always_inline void *reserve_if_roomy(const struct hit *hit, enum record_kind kind,
					      __u64 size)
{
	void *ring = ring_of(hit);

	return ring && bpf_ringbuf_query(ring, BPF_RB_AVAIL_DATA) < ring_bytes - ring_bytes / 4
		       ? reserve(hit, kind, size)
		       : NULL;
}

/* User space reads the ring at its next tick. Waking it now would cost the JVM a context switch. */
static __always_inline void submit(void *record)
{
	bpf_ringbuf_submit(record, BPF_RB_NO_WAKEUP);
}

/* Wakes whoever waits for the ring, and gives it nothing. */
static __always_inline void wake_reader(const struct hit *hit)
{
	void *ring = ring_of(hit), *nothing = ring ? bpf_ringbuf_reserve(ring, 1, 0) : NULL;

	if (nothing)
		bpf_ringbuf_discard(nothing, BPF_RB_FORCE_WAKEUP);
}

#endif
