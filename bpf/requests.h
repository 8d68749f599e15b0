/* requests.h: a compile queue whose entries have no id, as in OpenJ9. */
#ifndef JVMLAG_BPF_REQUESTS_H
#define JVMLAG_BPF_REQUESTS_H

#include "jit.h"

#define PENDING_REQUESTS 8192
#define REQUEST_QUEUE (PROBED_QUEUES - 1)

struct request_key {
	__u64 slot, address;
};

/* When each waiting request was queued. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, PENDING_REQUESTS);
	__type(key, struct request_key);
	__type(value, __u64);
} pending_requests SEC(".maps");

/* At both sites the size includes the request, so it is never 0. */
static __always_inline struct queue_counts *checked_queue(const struct hit *hit)
{
	struct queue_counts *counts = &hit->slot->queues[REQUEST_QUEUE];
	__u64 size = operand(hit, 1);

	if (!size || size >> 24)
		hit->slot->faults[FAULT_QUEUE_LAYOUT] = true;
	counts->peak = GREATER(counts->peak, size);
	return counts;
}

static __always_inline void on_request_add(const struct hit *hit)
{
	struct request_key key = { hit->site->slot, operand(hit, 0) };
	__u64 now_ns = hit->now_ns, *queued_ns = bpf_map_lookup_elem(&pending_requests, &key);

	/* A waiting request is queued anew when its priority changes. */
	if (queued_ns && *queued_ns >= hit->slot->origin_ns)
		return;
	bpf_map_update_elem(&pending_requests, &key, &now_ns, BPF_ANY);
	add(&checked_queue(hit)->added, 1);
}

static __always_inline void on_request_remove(const struct hit *hit)
{
	struct request_key key = { hit->site->slot, operand(hit, 0) };
	__u64 *queued_ns = bpf_map_lookup_elem(&pending_requests, &key);
	struct queue_counts *counts = checked_queue(hit);

	note_wait(counts, queued_ns && *queued_ns >= hit->slot->origin_ns
				  ? rise(*queued_ns, hit->now_ns)
				  : UNKNOWN);
	bpf_map_delete_elem(&pending_requests, &key);
	add(&counts->removed, 1);
}

static __always_inline void on_request_end(const struct hit *hit)
{
	struct running_compile compile;

	end_compile(hit, &hit->slot->queues[REQUEST_QUEUE], &compile);
}

#endif
