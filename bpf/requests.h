/* requests.h: a compile queue whose entries have no id, as in OpenJ9. */
#ifndef JVMLAG_BPF_REQUESTS_H
#define JVMLAG_BPF_REQUESTS_H

#include "jit.h"
#include "stopwatch.h"

#define REQUEST_QUEUE (PROBED_QUEUES - 1)

/* At both sites the queue's lock is held, and the size includes the request, so it is never 0. */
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
	/* A waiting request is queued anew when its priority changes. */
	if (stopwatch_start_ns(hit, operand(hit, 0)))
		return;
	start_stopwatch(hit, operand(hit, 0));
	ADD(&checked_queue(hit)->added, 1);
}

static __always_inline void on_request_remove(const struct hit *hit)
{
	__u64 queued_ns = stopwatch_start_ns(hit, operand(hit, 0));
	struct queue_counts *counts = checked_queue(hit);

	note_wait(counts, queued_ns ? rise(queued_ns, hit->now_ns) : UNKNOWN);
	drop_stopwatch(hit, operand(hit, 0));
	ADD(&counts->removed, 1);
}

static __always_inline void on_request_end(const struct hit *hit)
{
	struct running_compile compile;

	end_compile(hit, &hit->slot->queues[REQUEST_QUEUE], &compile);
}

#endif
