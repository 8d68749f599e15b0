/* finalizers.h: the objects that a HotSpot collector queues for finalization. */
#ifndef JVMLAG_BPF_HOTSPOT_FINALIZERS_H
#define JVMLAG_BPF_HOTSPOT_FINALIZERS_H

#include "probe.h"

/* A number with more bits is a pointer, and not a count. */
#define MAX_COUNT_BITS 40
#define FINAL_ENTRIES_PER_STEP 16

/*
 * DiscoveredList in referenceProcessor.hpp, JDK 8 to 27. The JVM uses only the head that suits its
 * references, and may leave garbage in the other head.
 */
struct reference_list {
	__u64 head;
	__u32 compressed_head;
	__u64 length;
};

static __always_inline void count_final_list(struct slot *slot, __u64 address)
{
	struct reference_list list;

	if (bpf_probe_read_user(&list, sizeof(list), (void *)address) ||
	    list.length >> MAX_COUNT_BITS ||
	    !list.length !=
		    !(slot->layout.has_compressed_references ? list.compressed_head : list.head))
		slot->faults[FAULT_FINAL_LAYOUT] = true;
	else
		ADD(&slot->work[PROBED_FINALIZABLE], list.length);
}

/*
 * At ReferenceProcessor::process_final_keep_alive_work(). JDK 8 has process_phase3() instead, which
 * lists of all kinds pass. Its lists lie in one array, with an equal part for each kind.
 */
static __always_inline void on_final_list(const struct hit *hit)
{
	__u64 list = operand(hit, 0);
	__u64 weak = operand(hit, 1), final = operand(hit, 2), phantom = operand(hit, 3);
	bool has_all_kinds = operand(hit, 4);

	if (has_all_kinds && (weak >= final || final - weak != phantom - final))
		hit->slot->faults[FAULT_FINAL_LAYOUT] = true;
	else if (!has_all_kinds || (list >= final && list < phantom))
		count_final_list(hit->slot, list);
}

/*
 * Each of Shenandoah's workers has a ShenandoahRefProcThreadLocal: two pointers, and then three
 * arrays that count the references encountered, discovered and queued, by ReferenceType. REF_FINAL
 * is the last type but one. The first type is REF_NONE, so a count there shows that the layout is
 * not the expected one. Returns whether the layout holds.
 */
__noinline int count_final_entry(__u32 slot_index, __u64 entry, __u64 stride)
{
	struct slot *slot = slot_at(slot_index);
	__u64 array_bytes = (stride - 16) / 3;
	__u64 queued = READ_USER(__u64, entry + stride - 16), of_no_kind;

	if (!slot || !COPY_USER(of_no_kind, entry + 16) || of_no_kind || queued >> MAX_COUNT_BITS ||
	    queued > READ_USER(__u64, entry + stride - 16 - array_bytes))
		return false;
	ADD(&slot->work[PROBED_FINALIZABLE], queued);
	return true;
}

/* The same for up to FINAL_ENTRIES_PER_STEP entries that begin before `end`. */
__noinline int count_final_entries(__u32 slot_index, __u64 entry, __u64 end, __u64 stride)
{
#pragma GCC unroll 1
	for (int i = 0; i < FINAL_ENTRIES_PER_STEP && entry < end; i++, entry += stride) {
		if (!count_final_entry(slot_index, entry, stride))
			return false;
	}
	return true;
}

/* At ShenandoahReferenceProcessor::collect_statistics(), in JDK 17 and later. */
static __always_inline void on_final_table(const struct hit *hit)
{
	__u64 entry = operand(hit, 0), stride = operand(hit, 2);
	__u64 end = entry + operand(hit, 1) * stride;

#pragma GCC unroll 1
	for (int i = 0; i < MAX_FINAL_TABLE; i += FINAL_ENTRIES_PER_STEP) {
		if (!count_final_entries(hit->site->slot, entry + (__u64)i * stride, end, stride)) {
			hit->slot->faults[FAULT_FINAL_LAYOUT] = true;
			return;
		}
	}
}

#endif
