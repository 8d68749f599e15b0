/* collections.h: HotSpot's collections, as GCTracer reports them in gcTrace.cpp of JDK 8 to 27. */
#ifndef JVMLAG_BPF_HOTSPOT_COLLECTIONS_H
#define JVMLAG_BPF_HOTSPOT_COLLECTIONS_H

#include "hotspot/collection_ends.h"
#include "hotspot/stacks.h"
#include "marks.h"

/*
 * Returns GCId::_next_id as it was when this thread had just taken its id. The thread of a
 * concurrent cycle may have taken another since, even inside a pause: see GCIdMark in gcId.cpp.
 */
static __always_inline __u32 next_id_after_own(const struct hit *hit, __u32 next_id)
{
	const struct java_thread_layout *layout = &hit->slot->layout.threads;
	__u32 id;

	return layout->gc_id && layout->own_slot &&
			       COPY_USER(id, current_thread(layout) + layout->gc_id) &&
			       is_recent_gc_id(id, next_id)
		       ? id + 1
		       : next_id;
}

/*
 * At GCTracer::report_gc_start(). The tracer's address is the collection's key. A young collection
 * of G1 arms the site at which its regions have been retired and its cards can be read.
 */
static __always_inline void on_collection_start(const struct hit *hit)
{
	struct slot *slot = hit->slot;
	struct collection_record *record;

	if (slot->pause.vm_thread == (__u32)bpf_get_current_pid_tgid()) {
		slot->pause.collected = true;
		slot->pause.causes |= 1ULL << operand(hit, 2) % 64;
	}
	if (operand(hit, 4) && operand(hit, 1) == slot->layout.heap_use.g1_young_tracer)
		slot->card_budget.armed = true;
	record = reserve_start(hit, operand(hit, 0), operand(hit, 1), operand(hit, 2),
			       next_id_after_own(hit, (__u32)operand(hit, 3)));
	if (!record)
		return;
	if (operand(hit, 4)) {
		record->header.kind = RECORD_HEAP_AT_START;
		record->used_bytes = read_heap_use(hit->site->slot);
	}
	submit(record);
}

/* At GCTracer::report_gc_end(), or at send_phase_events(), which that function calls. */
static __always_inline void on_collection_end(const struct hit *hit)
{
	struct collection_record *record =
		reserve_with_totals(hit, RECORD_COLLECTION_END, operand(hit, 0));

	if (!record)
		return;
	if (operand(hit, 1)) {
		record->header.kind = RECORD_HEAP_AT_END;
		record->used_bytes = read_heap_use(hit->site->slot);
		record->reference_ns = read_reference_ns(hit->site->slot, operand(hit, 1));
	}
	submit(record);
}

/* GCHeapSummary in gcHeapSummary.hpp. VMStructs does not describe it, so each hit checks it. */
struct heap_summary {
	__u64 virtual_table, start, committed_end, reserved_end, used_bytes;
};

static __always_inline __u64 used_by_summary(__u64 address)
{
	struct heap_summary heap;

	return !bpf_probe_read_user(&heap, sizeof(heap), (void *)address) &&
			       heap.start < heap.committed_end &&
			       heap.committed_end <= heap.reserved_end &&
			       heap.used_bytes <= heap.reserved_end - heap.start
		       ? heap.used_bytes
		       : UNKNOWN;
}

/* At GCTracer::report_gc_heap_summary(). */
static __always_inline void on_collection_heap(const struct hit *hit)
{
	submit_heap(hit, operand(hit, 1) ? RECORD_HEAP_AFTER : RECORD_HEAP_BEFORE, operand(hit, 0),
		    used_by_summary(operand(hit, 2)));
}

/*
 * Where G1 has retired its open regions. Only a young collection goes on to scan cards, so this hit
 * also tells on_card_regions() whether to read them.
 */
static __always_inline void on_heap_retired(const struct hit *hit)
{
	if (operand(hit, 2) && !hit->slot->card_budget.armed)
		return;
	hit->slot->card_budget.armed = operand(hit, 1) != 0;
	submit_heap(hit, RECORD_HEAP_RETIRED, 0, operand(hit, 0));
}

/* At a function that is given an amount of work, such as ZStatReferences::set_final(). */
static __always_inline void on_work(const struct hit *hit)
{
	__u64 item = operand(hit, 0), amount = operand(hit, 1);

	if (operand(hit, 2) == operand(hit, 3) && item < PROBED_WORK)
		ADD(&hit->slot->work[item], amount);
}

static __always_inline void on_tally(const struct hit *hit)
{
	__u64 kind = operand(hit, 0);

	if (kind < TALLY_KINDS)
		ADD(&hit->slot->tallies[kind], operand(hit, 1));
}

/* At ReferenceProcessor::process_discovered_references(). */
static __always_inline void on_references_begin(const struct hit *hit)
{
	hit->slot->pause.references_since_ns = hit->now_ns;
}

/* At GCTracer::report_gc_reference_stats(), which each collector calls with the result. */
static __always_inline void on_references_end(const struct hit *hit)
{
	struct slot *slot = hit->slot;

	if (slot->pause.references_since_ns)
		slot->work[PROBED_REFERENCE_NS] +=
			rise(slot->pause.references_since_ns, hit->now_ns);
	slot->pause.references_since_ns = 0;
}

#endif
