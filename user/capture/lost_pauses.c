#include "capture/lost_pauses.h"

#include <string.h>

#define READ_ATTEMPTS 8

_Static_assert(PROBED_BOUNDS == LENGTH_BOUNDS,
	       "the probes count into the buckets that events have");

/* False if a probe was adding a pause to the entry at each attempt. */
static bool read_entry(const struct lost_operation *entry, struct lost_operation *copy)
{
	for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
		uint64_t count = LOAD(entry->count);

		memcpy(copy, entry, sizeof(*copy));
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		if (LOAD(entry->begun) == count)
			return true;
	}
	return false;
}

/*
 * A pause that is added just as we report keeps the probe from starting its maximum anew. That
 * maximum then covers reported pauses too, and is the new pauses' only if it has risen.
 */
static void subtract(const struct probed_lengths *now, const struct probed_lengths *before,
		     bool maximum_is_new, struct lengths *lengths)
{
	lengths->total_ns = intake_amount(now->total_ns - before->total_ns);
	if (maximum_is_new || now->max_ns > before->max_ns)
		lengths->max_ns = intake_amount(now->max_ns);
	for (size_t i = 0; i < LENGTH_BOUNDS; i++)
		lengths->within[i] = now->within[i] - before->within[i];
}

static void emit_entry(struct lost_pause_tracker *tracker, size_t index,
		       const struct lost_operation *now, int64_t end_ns)
{
	struct intake *intake = tracker->intake;
	const struct lost_operation *before = &tracker->reported[index];
	bool maxima_are_new = now->maxima_since == before->count;
	struct pause_kind kind;
	struct event event;
	struct lost_pauses *lost = &event.lost_pauses;

	event_blank(&event, EVENT_LOST_PAUSES);
	/* The entry may already hold pauses that ended after the time that the caller knows of. */
	tracker->last_end_ns = MAX(tracker->last_end_ns, intake_time(intake, now->last_end_ns));
	lost->end_ns = MAX(end_ns, tracker->last_end_ns);
	lost->count = (int64_t)(now->count - before->count);
	subtract(&now->durations, &before->durations, maxima_are_new, &lost->durations);
	if (now->unknown_to_stop == before->unknown_to_stop &&
	    target_measures(intake->target, SUBJECT_TIME_TO_STOP))
		subtract(&now->to_stop, &before->to_stop, maxima_are_new, &lost->to_stop);
	if (index != OTHER_OPERATIONS) {
		intake->jvm->operations->name_pause(intake->jvm, now->operation, now->collected,
						    &kind);
		lost->operation = pool_add_text(intake->pool, kind.operation);
		lost->gc = kind.gc;
	}
	event_emit(&intake->sink, &event);
}

bool lost_pauses_report(struct lost_pause_tracker *tracker, uint64_t lost_so_far, int64_t end_ns)
{
	bool has_read_all = true;

	if (lost_so_far <= tracker->count)
		return true;
	for (size_t i = 0; i < LOST_OPERATIONS; i++) {
		struct lost_operation *entry = &tracker->intake->slot->lost_operations[i], now;

		if (!read_entry(entry, &now)) {
			has_read_all = false;
		} else if (now.count != tracker->reported[i].count) {
			__atomic_store_n(&entry->reported, now.count, __ATOMIC_RELEASE);
			emit_entry(tracker, i, &now, end_ns);
			tracker->count += now.count - tracker->reported[i].count;
			tracker->reported[i] = now;
		}
	}
	return has_read_all;
}

void lost_pauses_report_untimed(struct intake *intake, int64_t count, int64_t total_ns,
				int64_t end_ns)
{
	struct event event;

	if (!count)
		return;
	event_blank(&event, EVENT_LOST_PAUSES);
	event.lost_pauses.end_ns = end_ns;
	event.lost_pauses.count = count;
	event.lost_pauses.durations.total_ns = total_ns;
	event_emit(&intake->sink, &event);
}
