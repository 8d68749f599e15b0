#include "capture/handshakes.h"

/* With two hits for each handshake, this many in a tick cost a few percent of a core. */
#define STORM_PER_TICK 1000
/* The JVM keeps no count by which to see a storm end, so the probes go back on to find out. */
#define TICKS_OFF 30

static struct pool_id name_of(const struct intake *intake, uint64_t token)
{
	char name[NAME_SIZE];

	intake->jvm->operations->name_handshake(intake->jvm, token, name);
	return pool_add_text(intake->pool, name);
}

void handshakes_on_record(struct handshake_tracker *tracker, const struct stall_record *record)
{
	struct intake *intake = tracker->intake;
	struct event event;

	event_blank(&event, EVENT_HANDSHAKE);
	event.handshake.start_ns =
		intake_time(intake, record->header.time_ns - record->duration_ns);
	event.handshake.duration_ns =
		intake_time(intake, record->header.time_ns) - event.handshake.start_ns;
	event.handshake.operation = name_of(intake, record->token);
	thread_names_describe(tracker->stacks->names, record->tid, record->kernel_name,
			      &record->java_name, &event.handshake.thread);
	if (record->thread)
		event.handshake.thread.stack = stacks_find(tracker->stacks, STACK_OF_WAIT,
							   record->stack_ns, record->thread);
	event_emit(&intake->sink, &event);
}

/* The probes go back on after a tick, so they miss the start of the next tick too. */
static void steer_probes(struct handshake_tracker *tracker, int64_t count)
{
	if (tracker->off_ticks || !tracker->probes.is_on)
		intake_lose(tracker->intake, SUBJECT_HANDSHAKES, NOT_MEASURED, NOT_MEASURED);
	if (!tracker->probes.is_on)
		__atomic_store_n(&tracker->intake->slot->waits.handshakes_since_ns,
				 tracker->intake->slot->origin_ns +
					 (uint64_t)tracker->intake->now_ns,
				 __ATOMIC_RELEASE);
	tracker->off_ticks = tracker->probes.is_on ? 0 : tracker->off_ticks + 1;
	tracker->probes.is_wanted =
		tracker->probes.is_on ? count <= STORM_PER_TICK : tracker->off_ticks >= TICKS_OFF;
}

void handshakes_read(struct handshake_tracker *tracker, struct tick *tick)
{
	struct intake *intake = tracker->intake;
	struct wait_counts *counts = &intake->slot->waits;
	struct wait_reading *waits = &tick->waits, before = *waits;

	if (!target_measures(intake->target, SUBJECT_HANDSHAKES))
		return;
	waits->handshakes = intake_amount(LOAD(counts->handshakes));
	waits->own_handshake_ns = intake_whole_us(intake_amount(LOAD(counts->own_handshake_ns)));
	waits->handshake_ns = intake_whole_us(intake_amount(LOAD(counts->handshake_ns)));
	waits->longest_handshake_ns =
		intake_whole_us(intake_amount(intake_take_maximum(&counts->longest_handshake_ns)));
	waits->own_operation = value_rise(before.own_handshake_ns, waits->own_handshake_ns) > 0
				       ? name_of(intake, LOAD(counts->own_operation))
				       : (struct pool_id){ 0 };
	intake_lose(intake, SUBJECT_HANDSHAKES, intake_new_losses(intake, LOST_HANDSHAKE),
		    NOT_MEASURED);
	steer_probes(tracker, value_rise(before.handshakes, waits->handshakes));
}

bool handshakes_are_at_rest(const struct handshake_tracker *tracker)
{
	return !target_measures(tracker->intake->target, SUBJECT_HANDSHAKES) ||
	       (tracker->probes.is_on && tracker->probes.is_wanted);
}
