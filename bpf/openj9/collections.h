/* collections.h: the collections of OpenJ9's policies other than Metronome, in 0.41 and later. */
#ifndef JVMLAG_BPF_OPENJ9_COLLECTIONS_H
#define JVMLAG_BPF_OPENJ9_COLLECTIONS_H

#include "marks.h"

static __always_inline __u64 used_by_statistics(const struct exclusive_layout *layout,
						__u64 statistics)
{
	__u64 total = READ_USER(__u64, statistics + layout->total_bytes);

	return total ? total - READ_USER(__u64, statistics + layout->free_bytes) : UNKNOWN;
}

/*
 * A collector fills in its MM_CollectionStatistics inside the functions that are probed, and so
 * after the hit. The next hit reads them.
 */
static __always_inline void flush_heap_after(const struct hit *hit)
{
	struct exclusive_state *state = &hit->slot->exclusive;

	if (state->ended_key)
		submit_heap(
			hit, RECORD_HEAP_AFTER, state->ended_key,
			used_by_statistics(&hit->slot->layout.exclusive, state->ended_statistics));
	state->ended_key = 0;
}

/*
 * At reportGCIncrementStart() of MM_Scavenger, MM_ParallelGlobalGC or MM_IncrementalGenerationalGC.
 * The collector's address is the collection's key.
 */
static __always_inline void on_increment_start(const struct hit *hit)
{
	const struct exclusive_layout *layout = &hit->slot->layout.exclusive;
	__u64 cycle = operand(hit, 1), kind = operand(hit, 2);

	flush_heap_after(hit);
	hit->slot->pause.operation = kind;
	submit_start(hit, operand(hit, 0), kind, READ_USER(__u32, cycle + layout->cause), UNKNOWN);
}

/* At MM_ParallelGlobalGC::reportGlobalGCIncrementStart(). Returns the statistics' address. */
static __always_inline __u64 on_increment_begun(const struct hit *hit)
{
	const struct exclusive_layout *layout = &hit->slot->layout.exclusive;
	__u64 cycle = operand(hit, 1), statistics = READ_USER(__u64, cycle + layout->statistics);

	submit_heap(hit, RECORD_HEAP_BEFORE, operand(hit, 0),
		    used_by_statistics(layout, statistics));
	return statistics;
}

/* At reportGCIncrementEnd() of the same collectors. The statistics still have the heap before. */
static __always_inline void on_increment_end(const struct hit *hit)
{
	struct exclusive_state *state = &hit->slot->exclusive;

	state->ended_statistics = on_increment_begun(hit);
	state->ended_key = operand(hit, 0);
	submit_end(hit, state->ended_key);
}

/* At MM_ClassUnloadStats::updateUnloadedCounters(). */
static __always_inline void on_unloaded_counts(const struct hit *hit)
{
	ADD(&hit->slot->work[PROBED_LOADERS], operand(hit, 0));
	ADD(&hit->slot->work[PROBED_CLASSES], operand(hit, 1));
	ADD(&hit->slot->work[PROBED_ANONYMOUS_CLASSES], operand(hit, 2));
}

/*
 * At MM_HeapResizeStats::updateHeapResizeStats(). The JVM works out its percentage of time in GC
 * only if it may resize its heap. But it always keeps the history, so this works out the same
 * percentage.
 */
static __always_inline void on_resize_history(const struct hit *hit)
{
	const struct exclusive_layout *layout = &hit->slot->layout.exclusive;
	__u64 history = operand(hit, 0), inside[GC_HISTORY] = { 0 }, outside[GC_HISTORY] = { 0 },
	      in_gc, all;

	bpf_probe_read_user(inside, sizeof(inside), (void *)(history + layout->ticks_in_gc));
	bpf_probe_read_user(outside, sizeof(outside), (void *)(history + layout->ticks_outside_gc));
	in_gc = inside[0] + inside[1] + inside[2];
	all = in_gc + outside[1] + outside[2] + READ_USER(__u64, history + layout->last_outside_gc);
	hit->slot->exclusive.jvm_gc_percent = outside[0] && all ? 100 * in_gc / all + 1 : 0;
}

#endif
