/* stopwatch.h: start times, each kept under a number such as a thread's id or an address. */
#ifndef JVMLAG_BPF_STOPWATCH_H
#define JVMLAG_BPF_STOPWATCH_H

#include "probe.h"

#define STOPWATCHES 8192

struct stopwatch_key {
	__u64 slot, owner;
};

struct stopwatch {
	__u64 start_ns, owner;
	__u64 note; /* whatever the end needs to know of the start */
};

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, STOPWATCHES);
	__type(key, struct stopwatch_key);
	__type(value, struct stopwatch);
} stopwatches SEC(".maps");

static __always_inline void start_stopwatch(const struct hit *hit, __u64 owner, __u64 note)
{
	struct stopwatch_key key = { hit->site->slot, owner };
	struct stopwatch stopwatch = { hit->now_ns, owner, note };

	bpf_map_update_elem(&stopwatches, &key, &stopwatch, BPF_ANY);
}

/* 0 if the stopwatch was not started since attaching, or was evicted from the full map. */
static __always_inline __u64 read_stopwatch(const struct hit *hit, __u64 owner, __u64 *note)
{
	struct stopwatch_key key = { hit->site->slot, owner };
	struct stopwatch *stopwatch = bpf_map_lookup_elem(&stopwatches, &key);
	__u64 start_ns;

	if (!stopwatch)
		return 0;
	start_ns = READ_ONCE(stopwatch->start_ns);
	*note = READ_ONCE(stopwatch->note);
	/* The kernel hands an evicted entry to another key at once, even while we read it. */
	return READ_ONCE(stopwatch->owner) == owner && start_ns >= hit->slot->origin_ns ? start_ns
											: 0;
}

static __always_inline __u64 stopwatch_start_ns(const struct hit *hit, __u64 owner)
{
	__u64 note;

	return read_stopwatch(hit, owner, &note);
}

static __always_inline void drop_stopwatch(const struct hit *hit, __u64 owner)
{
	struct stopwatch_key key = { hit->site->slot, owner };

	bpf_map_delete_elem(&stopwatches, &key);
}

#endif
