#include "capture/stalls.h"

static const char *const reasons[] = {
	[STALL_ALLOCATION] = "Allocation Stall",
	[STALL_CRITICAL] = STALL_FOR_CRITICAL_REGION,
	[STALL_PACING] = STALL_FOR_PACING,
};

static struct stall describe(struct stall_tracker *tracker, const struct stall_record *record)
{
	struct event event;

	event_blank(&event, EVENT_STALL);
	event.stall.start_ns = intake_time(tracker->intake, record->header.time_ns);
	thread_names_describe(tracker->stacks->names, record->tid, record->kernel_name,
			      &record->java_name, &event.stall.thread);
	event.stall.thread.stack =
		stacks_find(tracker->stacks, STACK_OF_WAIT, record->stack_ns, record->thread);
	return event.stall;
}

static void emit(struct stall_tracker *tracker, const struct stall *stall, const char *reason,
		 int64_t duration_ns)
{
	struct event event = { EVENT_STALL, .stall = *stall };

	event.stall.duration_ns = duration_ns;
	event.stall.reason = pool_add_text(tracker->intake->pool, reason);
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
	struct stall stall;

	if (!measured(duration_ns) || record->token >= COUNT_OF(reasons)) {
		drop(tracker, 1);
		return;
	}
	stall = describe(tracker, record);
	stall.start_ns = intake_time(tracker->intake, record->header.time_ns - record->duration_ns);
	if (record->token == STALL_CRITICAL && tracker->holder_seen_ns > MAX(stall.start_ns, 0) &&
	    tracker->holder_seen_ns < stall.start_ns + duration_ns)
		stall.holder = tracker->holder;
	emit(tracker, &stall, reasons[record->token], duration_ns);
}

void stalls_on_begin(struct stall_tracker *tracker, const struct stall_record *record)
{
	if (tracker->waiting_count < WAITING_STALLS)
		tracker->waiting[tracker->waiting_count++] = describe(tracker, record);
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
		const struct stall *stall = &tracker->waiting[i];

		if (!collection->concurrent || stall->start_ns <= collection->start_ns)
			emit(tracker, stall, "Allocation Failure",
			     value_rise(stall->start_ns, end_ns));
		else
			tracker->waiting[still_waiting++] = *stall;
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
static void read_losses(struct stall_tracker *tracker)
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

static bool note_holder(void *context, const struct java_thread *thread)
{
	struct stall_tracker *tracker = context;

	tracker->holder = (struct thread){ NOT_MEASURED, .stack = thread->stack };
	thread_names_look_up(tracker->stacks->names, thread->inner_tid, &thread->name,
			     &tracker->holder);
	tracker->holder_seen_ns = tracker->intake->now_ns;
	return false;
}

static bool waits_for_critical_region(const struct wait_counts *counts)
{
	return LOAD(counts->critical_begun) != LOAD(counts->critical_ended);
}

/* No thread can enter a critical region during such a wait, so whoever is in one holds it up. */
static int64_t look_at_critical_wait(struct stall_tracker *tracker)
{
	const struct intake *intake = tracker->intake;
	const struct wait_counts *counts = &intake->slot->waits;
	int64_t since_ns = intake_time(intake, LOAD(counts->critical_since_ns));

	if (!waits_for_critical_region(counts) || intake->now_ns - since_ns < NOTABLE_WAIT_NS)
		return NOT_MEASURED;
	intake->jvm->operations->read_threads(intake->jvm, THREADS_IN_CRITICAL_REGIONS,
					      intake->pool, note_holder, tracker);
	return since_ns;
}

void stalls_read(struct stall_tracker *tracker, struct tick *tick)
{
	struct intake *intake = tracker->intake;
	struct wait_counts *counts = &intake->slot->waits;
	struct wait_reading *waits = &tick->waits;

	read_losses(tracker);
	if (!target_measures(intake->target, SUBJECT_STALLS))
		return;
	waits->paced_count = intake_amount(LOAD(counts->paced_count));
	waits->paced_ns = intake_whole_us(intake_amount(LOAD(counts->paced_ns)));
	waits->longest_pacing_ns =
		intake_whole_us(intake_amount(intake_take_maximum(&counts->longest_pacing_ns)));
	__atomic_store_n(&counts->wants_pacing_record, true, __ATOMIC_RELAXED);
	waits->stalled_since_ns = tracker->waiting_count ? tracker->waiting[0].start_ns
							 : look_at_critical_wait(tracker);
}

bool stalls_are_at_rest(const struct stall_tracker *tracker, const struct tick *tick)
{
	return !measured(tick->waits.stalled_since_ns) &&
	       !waits_for_critical_region(&tracker->intake->slot->waits);
}
