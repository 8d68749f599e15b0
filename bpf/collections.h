/* collections.h: the starts and ends of collections, the work done in them, and stalls. */
#ifndef JVMLAG_BPF_COLLECTIONS_H
#define JVMLAG_BPF_COLLECTIONS_H

#include "threads.h"

/* A larger number is a pointer, and no count. */
#define MAX_COUNT_BITS 40
#define MAX_PROBE_DELAY_NS (60 * 1000000000ULL)

/*
 * The JVM counts unloaded classes itself, so they need no probe. A preempted hit may put an older
 * count back into the slot, so each hit keeps what it read, and user space the highest that it saw.
 */
static __noinline void snapshot_work(struct slot *slot, __u64 *work)
{
	__u64 total;

	__builtin_memcpy(work, slot->work, sizeof(slot->work));
	if (!slot->layout.classes_unloaded)
		return;
	total = READ_USER(__u64, slot->layout.classes_unloaded);
	if (total > slot->classes_unloaded_before)
		slot->work[PROBED_CLASSES] = work[PROBED_CLASSES] =
			total - slot->classes_unloaded_before;
}

/* User space pairs these marks: collections nest and overlap in ways that differ by collector. */
static __always_inline struct collection_record *reserve_mark(const struct hit *hit,
							      enum record_kind kind, __u64 key)
{
	struct collection_record *record = reserve(hit, kind, sizeof(*record));

	if (!record) {
		ADD(&hit->slot->lost_marks, 1);
		return NULL;
	}
	record->lost_before = hit->slot->lost_marks;
	record->key = key;
	return record;
}

static __always_inline void submit_start(const struct hit *hit, __u64 key, __u64 kind, __u64 cause,
					 __u64 id)
{
	struct collection_record *record = reserve_mark(hit, RECORD_COLLECTION_START, key);

	if (!record)
		return;
	record->kind = kind;
	record->cause = cause;
	record->id = id;
	snapshot_work(hit->slot, record->work);
	submit(record);
}

static __always_inline void submit_heap(const struct hit *hit, enum record_kind kind, __u64 key,
					__u64 used_bytes)
{
	struct collection_record *record = reserve_mark(hit, kind, key);

	if (!record)
		return;
	record->used_bytes = used_bytes;
	submit(record);
}

static __always_inline void submit_end(const struct hit *hit, __u64 key)
{
	struct collection_record *record = reserve_mark(hit, RECORD_COLLECTION_END, key);

	if (!record)
		return;
	snapshot_work(hit->slot, record->work);
	submit(record);
}

static __always_inline void on_collection_start(const struct hit *hit)
{
	if (hit->slot->pause.vm_thread == (__u32)bpf_get_current_pid_tgid())
		hit->slot->pause.collected = true;
	submit_start(hit, operand(hit, 0), operand(hit, 1), operand(hit, 2), operand(hit, 3));
}

/* GCHeapSummary in gcHeapSummary.hpp. No table of the JVM's describes it. */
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

static __always_inline void on_collection_heap(const struct hit *hit)
{
	submit_heap(hit, operand(hit, 1) ? RECORD_HEAP_AFTER : RECORD_HEAP_BEFORE, operand(hit, 0),
		    used_by_summary(operand(hit, 2)));
	if (operand(hit, 1) && operand(hit, 3))
		submit_end(hit, operand(hit, 0));
}

static __always_inline void on_work(const struct hit *hit)
{
	__u64 item = operand(hit, 0), amount = operand(hit, 1);

	if (operand(hit, 2) == operand(hit, 3) && item < PROBED_WORK)
		ADD(&hit->slot->work[item], amount);
}

/* DiscoveredList in referenceProcessor.hpp, which uses one of its two heads and may leave garbage
 * in the other. */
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

/* On JDK 8, all kinds of reference pass this site. Their lists lie in one array, in equal parts. */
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
 * ShenandoahRefProcThreadLocal: after two pointers, each worker has three arrays by kind of
 * reference, for those encountered, discovered and queued. Final references are the last kind but
 * one, and the first kind stands for none, so nothing is ever counted there.
 */
static __always_inline void on_final_table(const struct hit *hit)
{
	__u64 entry = operand(hit, 0), workers = operand(hit, 1), stride = operand(hit, 2);
	__u64 array_bytes = (stride - 16) / 3;

	for (__u32 i = 0; i < MAX_FINAL_TABLE && i < workers; i++, entry += stride) {
		__u64 queued = READ_USER(__u64, entry + stride - 16), of_no_kind;

		if (bpf_probe_read_user(&of_no_kind, sizeof(of_no_kind), (void *)(entry + 16)) ||
		    of_no_kind || queued >> MAX_COUNT_BITS ||
		    queued > READ_USER(__u64, entry + stride - 16 - array_bytes)) {
			hit->slot->faults[FAULT_FINAL_LAYOUT] = true;
			return;
		}
		ADD(&hit->slot->work[PROBED_FINALIZABLE], queued);
	}
}

static __always_inline void report_stall(const struct hit *hit, enum record_kind kind, __u64 end_ns,
					 __u64 duration_ns)
{
	struct stall_record *record = reserve(hit, kind, sizeof(*record));

	if (!record)
		return;
	record->header.time_ns = end_ns;
	record->duration_ns = duration_ns;
	record->tid = tid_at(current_task(), hit->slot->threads.pid_level);
	bpf_get_current_comm(record->kernel_name, sizeof(record->kernel_name));
	submit(record);
}

/* The two operands are times only if the second is a moment ago. */
static __always_inline void on_stall(const struct hit *hit)
{
	__u64 start = operand(hit, 0), end = operand(hit, 1);
	__u64 end_ns = end + (__u64)hit->slot->layout.timer_origin_ns;

	if (operand(hit, 2) != operand(hit, 3))
		return;
	if (start && start <= end && hit->now_ns - end_ns < MAX_PROBE_DELAY_NS)
		report_stall(hit, RECORD_STALL, end_ns, end - start);
	else
		ADD(&hit->slot->lost_events, 1);
}

static __always_inline void on_stall_begin(const struct hit *hit)
{
	if (operand(hit, 0))
		report_stall(hit, RECORD_STALL_BEGIN, hit->now_ns, 0);
}

#endif
