/*
 * marks.h: the records that mark the start, the heap and the end of a collection. User space pairs
 * them, since collections nest and overlap in ways that differ by collector.
 */
#ifndef JVMLAG_BPF_MARKS_H
#define JVMLAG_BPF_MARKS_H

#include "work.h"

/* A global function is verified once, however many callers it has. */
__noinline int count_lost_mark(__u32 slot_index)
{
	struct slot *slot = slot_at(slot_index);

	if (!slot)
		return 0;
	/* The totals of work must be up to date without the mark too. */
	update_unloaded_classes(slot);
	count_loss(slot, LOST_MARK);
	return 0;
}

static __always_inline struct collection_record *reserve_mark(const struct hit *hit,
							      enum record_kind kind, __u64 key)
{
	struct collection_record *record = reserve(hit, kind, sizeof(*record));

	if (!record) {
		count_lost_mark(hit->site->slot);
		return NULL;
	}
	note_lost_before(hit->slot, &record->lost_before);
	record->key = key;
	record->reference_ns = 0;
	return record;
}

static __always_inline __u64 read_old_use(const struct slot *slot)
{
	const struct old_use_layout *layout = &slot->layout.old_use;
	__u64 use = 0;

	if (bpf_probe_read_user(&use, layout->size == sizeof(__u32) ? sizeof(__u32) : sizeof(use),
				(void *)layout->address))
		return UNKNOWN;
	return use;
}

/* A start or an end, with the totals whose rise between the two belongs to the collection. */
static __always_inline struct collection_record *
reserve_with_totals(const struct hit *hit, enum record_kind kind, __u64 key)
{
	struct collection_record *record = reserve_mark(hit, kind, key);

	if (!record)
		return NULL;
	snapshot_work(hit->slot, record->work);
	record->old_use = read_old_use(hit->slot);
	return record;
}

static __always_inline struct collection_record *reserve_start(const struct hit *hit, __u64 key,
							       __u64 kind, __u64 cause, __u64 id)
{
	struct collection_record *record = reserve_with_totals(hit, RECORD_COLLECTION_START, key);

	if (!record)
		return NULL;
	record->kind = kind;
	record->cause = cause;
	record->id = id;
	return record;
}

static __always_inline void submit_start(const struct hit *hit, __u64 key, __u64 kind, __u64 cause,
					 __u64 id)
{
	struct collection_record *record = reserve_start(hit, key, kind, cause, id);

	if (record)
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
	struct collection_record *record = reserve_with_totals(hit, RECORD_COLLECTION_END, key);

	if (record)
		submit(record);
}

#endif
