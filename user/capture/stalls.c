#include "capture/stalls.h"

static void emit(struct stall_tracker *tracker, const struct stall_record *record,
		 const char *reason, int64_t start_ns, int64_t duration_ns)
{
	struct event event;

	event_blank(&event, EVENT_STALL);
	event.stall.start_ns = start_ns;
	event.stall.duration_ns = duration_ns;
	event.stall.reason = pool_add_text(tracker->intake->pool, reason);
	thread_names_describe(tracker->names, record->tid, record->kernel_name, NULL,
			      &event.stall.thread);
	event_emit(&tracker->intake->sink, &event);
}

static void drop(struct stall_tracker *tracker, size_t count)
{
	tracker->intake->dropped_events += (int64_t)count;
	intake_lose(tracker->intake, SUBJECT_STALLS, (int64_t)count, NOT_MEASURED);
}

void stalls_on_stall(struct stall_tracker *tracker, const struct stall_record *record)
{
	int64_t duration_ns = intake_amount(record->duration_ns);

	if (measured(duration_ns))
		emit(tracker, record, "Allocation Stall",
		     intake_time(tracker->intake, record->header.time_ns - record->duration_ns),
		     duration_ns);
	else
		drop(tracker, 1);
}

void stalls_on_begin(struct stall_tracker *tracker, const struct stall_record *record)
{
	if (tracker->waiting_count < WAITING_STALLS)
		tracker->waiting[tracker->waiting_count++] = *record;
	else
		drop(tracker, 1);
}

/*
 * ShenandoahControlThread wakes the waiting threads after the collection that their failure caused.
 * A failure during a concurrent cycle cancels that cycle, so it is the next collection that counts.
 */
void stalls_end(struct stall_tracker *tracker, const struct collection *collection)
{
	int64_t end_ns = collection->start_ns + collection->duration_ns;
	size_t still_waiting = 0;

	for (size_t i = 0; i < tracker->waiting_count; i++) {
		const struct stall_record *record = &tracker->waiting[i];
		int64_t start_ns = intake_time(tracker->intake, record->header.time_ns);

		if (!collection->concurrent || start_ns <= collection->start_ns)
			emit(tracker, record, "Allocation Failure", start_ns,
			     value_rise(start_ns, end_ns));
		else
			tracker->waiting[still_waiting++] = *record;
	}
	tracker->waiting_count = still_waiting;
}

void stalls_give_up(struct stall_tracker *tracker)
{
	drop(tracker, tracker->waiting_count);
	tracker->waiting_count = 0;
}

/*
 * If a probe is adding a stall while we take the maximum, that stall may be in this maximum or in
 * the next. Neither maximum can then be believed.
 */
void stalls_read_losses(struct stall_tracker *tracker)
{
	struct intake *intake = tracker->intake;
	struct lost_stalls *lost = &intake->slot->lost_stalls;
	int64_t count = intake_new_losses(intake, LOST_STALL), max_ns;
	uint64_t unknown_lengths;
	bool is_mixed;

	if (!count)
		return;
	max_ns = intake_amount(intake_take_maximum(&lost->max_ns));
	unknown_lengths = LOAD(lost->unknown_lengths);
	is_mixed = LOAD(lost->begun) != intake->losses_seen[LOST_STALL];
	if (is_mixed || tracker->maximum_is_mixed || unknown_lengths != tracker->unknown_lengths)
		max_ns = NOT_MEASURED;
	tracker->maximum_is_mixed = is_mixed;
	tracker->unknown_lengths = unknown_lengths;
	intake_lose(intake, SUBJECT_STALLS, count, max_ns);
}
