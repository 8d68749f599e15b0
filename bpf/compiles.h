/* compiles.h: how long compiles wait in a queue, and how long they keep its threads busy. */
#ifndef JVMLAG_BPF_COMPILES_H
#define JVMLAG_BPF_COMPILES_H

#include "probe.h"

struct running_compile {
	__u64 start_ns, wait_ns;
};

/* By thread. The map has room for MAX_RUNNING_COMPILES of each JVM, and no JVM may take more. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__type(key, __u64);
	__type(value, struct running_compile);
} running_compiles SEC(".maps");

static __always_inline __s64 since_origin_us(const struct hit *hit)
{
	return (__s64)(rise(hit->slot->origin_ns, hit->now_ns) / 1000);
}

static __always_inline void note_wait(struct queue_counts *counts, __u64 wait_ns)
{
	if (wait_ns == UNKNOWN || !raise_maximum(&counts->max_wait_ns, wait_ns))
		counts->unknown_waits = 1;
}

/* False if the map has no room. The end of this compile will then spoil the busy time. */
static __always_inline bool start_compile(const struct hit *hit, struct queue_counts *counts,
					  __u64 wait_ns)
{
	struct running_compile compile = { hit->now_ns, wait_ns };
	__u64 thread = bpf_get_current_pid_tgid();

	if ((!bpf_map_lookup_elem(&running_compiles, &thread) &&
	     !try_enter(&hit->slot->running_compiles, MAX_RUNNING_COMPILES)) ||
	    bpf_map_update_elem(&running_compiles, &thread, &compile, BPF_ANY)) {
		hit->slot->faults[FAULT_TOO_MANY_COMPILES] = true;
		return false;
	}
	ADD(&counts->busy, BUSY_ACTIVE - since_origin_us(hit));
	return true;
}

/* False for a compile that began before attaching. Its thread counts as busy since attaching. */
static __always_inline bool end_compile(const struct hit *hit, struct queue_counts *counts,
					struct running_compile *ended)
{
	__u64 thread = bpf_get_current_pid_tgid();
	struct running_compile *compile = bpf_map_lookup_elem(&running_compiles, &thread);

	if (!compile || compile->start_ns < hit->slot->origin_ns) {
		ADD(&counts->busy, since_origin_us(hit));
		return false;
	}
	ADD(&counts->busy, since_origin_us(hit) - BUSY_ACTIVE);
	*ended = *compile;
	if (bpf_map_delete_elem(&running_compiles, &thread) == 0)
		leave(&hit->slot->running_compiles);
	return true;
}

/* A record that has only the compile's times. NULL if it is counted as lost. */
static __always_inline struct compile_record *reserve_compile(const struct hit *hit,
							      const struct running_compile *compile)
{
	struct compile_record *record = reserve_if_roomy(hit, RECORD_COMPILE, sizeof(*record));

	if (!record) {
		count_loss(hit->slot, LOST_COMPILE);
		return NULL;
	}
	record->start_ns = compile->start_ns;
	record->wait_ns = compile->wait_ns;
	return record;
}

/* Copies a name that has its length in 16 bits. Returns the bytes copied. */
static __always_inline __u8 copy_name(__u64 length_address, __u64 text, char *out, __u64 size)
{
	__u64 length = READ_USER(__u16, length_address);

	if (length > size)
		length = size;
	return bpf_probe_read_user(out, (__u32)length, (void *)text) ? 0 : (__u8)length;
}

#endif
