#include "capture/trackers.h"

#include "capture/faults.h"
#include "capture/jvm_end.h"
#include "capture/work.h"

void trackers_init(struct trackers *trackers)
{
	struct intake *intake = &trackers->intake;

	event_blank(&trackers->last_tick, EVENT_TICK);
	trackers->names.intake = trackers->open_pause.intake = trackers->lost_pauses.intake =
		intake;
	trackers->stalls.intake = trackers->jit.intake = trackers->deopts.intake = intake;
	trackers->usage.intake = trackers->stacks.intake = trackers->handshakes.intake =
		trackers->memory.intake = trackers->totals.intake = intake;
	trackers->stacks.names = &trackers->names;
	trackers->stalls.stacks = trackers->deopts.stacks = trackers->handshakes.stacks =
		&trackers->stacks;
	trackers->pauses = (struct pause_tracker){ intake,
						   &trackers->open_pause,
						   &trackers->lost_pauses,
						   &trackers->collections,
						   &trackers->names,
						   &trackers->stacks };
	collections_init(&trackers->collections, intake, &trackers->stalls);
	cards_init(&trackers->cards, intake);
}

void trackers_on_record(struct trackers *trackers, const struct record_header *record)
{
	const void *whole = record;

	faults_apply(&trackers->intake);
	switch ((enum record_kind)record->kind) {
	case RECORD_PAUSE:
		pauses_on_record(&trackers->pauses, whole);
		break;
	case RECORD_COLLECTION_START:
		collections_on_start(&trackers->collections, whole);
		break;
	case RECORD_HEAP_BEFORE:
		collections_on_heap_before(&trackers->collections, whole);
		break;
	case RECORD_HEAP_AT_START:
		collections_on_start(&trackers->collections, whole);
		collections_on_heap_before(&trackers->collections, whole);
		break;
	case RECORD_HEAP_RETIRED:
		collections_on_heap_retired(&trackers->collections, whole);
		break;
	case RECORD_HEAP_AFTER:
		collections_on_heap_after(&trackers->collections, whole);
		break;
	case RECORD_COLLECTION_END:
		collections_on_end(&trackers->collections, whole);
		break;
	case RECORD_HEAP_AT_END:
		collections_on_heap_after(&trackers->collections, whole);
		collections_on_end(&trackers->collections, whole);
		break;
	case RECORD_STALL:
		stalls_on_stall(&trackers->stalls, whole);
		break;
	case RECORD_STALL_BEGIN:
		stalls_on_begin(&trackers->stalls, whole);
		break;
	case RECORD_HANDSHAKE:
		handshakes_on_record(&trackers->handshakes, whole);
		break;
	case RECORD_STACK:
		stacks_on_record(&trackers->stacks, whole);
		break;
	case RECORD_COMPILE:
		jit_on_compile(&trackers->jit, whole);
		break;
	case RECORD_DEOPT:
		deopts_on_record(&trackers->deopts, whole);
		break;
	}
}

static int64_t read_jvm_gc_percent(const struct intake *intake)
{
	uint64_t percent_plus_one = LOAD(intake->slot->exclusive.jvm_gc_percent);

	return percent_plus_one && intake->jvm->operations->has_gc_history(intake->jvm)
		       ? intake_amount(percent_plus_one - 1)
		       : NOT_MEASURED;
}

static void read_counters(struct trackers *trackers, struct tick *tick)
{
	struct intake *intake = &trackers->intake;
	bool is_due = !intake->memory_is_locked &&
		      (jit_is_due(&trackers->jit) || deopts_rely_on_jvm(&trackers->deopts));

	process_usage_read(&trackers->usage, tick);
	work_read_totals(intake, &tick->work);
	jit_read(&trackers->jit, is_due, tick);
	deopts_read(&trackers->deopts, is_due, tick);
	stalls_read(&trackers->stalls, tick);
	handshakes_read(&trackers->handshakes, tick);
	memory_read(&trackers->memory, tick);
	stacks_grant(&trackers->stacks);
	tick->jvm_gc_percent = read_jvm_gc_percent(intake);
	tick->lost_events = intake_lost_events(intake);
	/* If a fault has just made a figure null, its reason must come before this tick. */
	faults_apply(intake);
}

void trackers_start(struct trackers *trackers)
{
	trackers->last_tick.tick.time_ns = 0;
	if (target_sees_single_pauses(trackers->intake.target))
		open_pause_inherit(&trackers->open_pause);
	else
		jvm_totals_read(&trackers->totals, &trackers->last_tick.tick);
	trackers->intake.ends_sample = true;
	read_counters(trackers, &trackers->last_tick.tick);
}

void trackers_deliver(struct trackers *trackers, struct event_sink sink)
{
	trackers->intake.sink = sink;
	event_emit(&sink, &trackers->last_tick);
}

/*
 * The counts are read before the ring is drained. So each record that was written before a counted
 * loss has had its turn when that loss is applied, unless a preempted probe holds the record up.
 */
static bool take_records(struct trackers *trackers, struct ring_drain drain)
{
	const struct slot *slot = trackers->intake.slot;
	uint64_t submitted = LOAD(slot->submitted_pauses);
	struct lost_before lost = { LOAD(slot->losses[LOST_PAUSE]), LOAD(slot->losses[LOST_MARK]) };

	drain.run(drain.context);
	if (trackers->pauses.received < submitted)
		return false;
	collections_note_losses(&trackers->collections, &lost);
	return lost_pauses_report(&trackers->lost_pauses, lost.pauses,
				  MAX(trackers->intake.now_ns, trackers->pauses.last_end_ns));
}

/* A killed JVM with a large heap takes long to exit, and its pause must not grow meanwhile. */
static bool has_just_ended(const struct trackers *trackers, const struct tick *tick)
{
	const struct intake *intake = &trackers->intake;

	return !trackers->has_reported_end &&
	       (trackers->jvm_has_exited ||
		(measured(tick->pause_start_ns) && intake->jvm_is_exiting(intake)));
}

/* Whether nothing but a hit, or the kernel, could make the next ticks differ from this one. */
static bool is_at_rest(const struct trackers *trackers, const struct tick *tick)
{
	const struct intake *intake = &trackers->intake;

	if (!target_sees_single_pauses(intake->target) || intake->plan->pauses_begin_unseen ||
	    cards_have_switch(intake->plan) || trackers->each_tick_ends_sample ||
	    memory_is_read_at_each_tick(&trackers->memory))
		return false;
	return !intake->memory_is_locked && !measured(tick->pause_start_ns) &&
	       jit_is_at_rest(&trackers->jit) && deopts_are_at_rest(&trackers->deopts) &&
	       handshakes_are_at_rest(&trackers->handshakes) &&
	       stalls_are_at_rest(&trackers->stalls, tick) &&
	       stacks_have_full_budget(&trackers->stacks) &&
	       process_usage_is_at_rest(&trackers->usage, tick);
}

static bool make_tick(struct trackers *trackers, int64_t now_ns, struct ring_drain drain)
{
	struct intake *intake = &trackers->intake;
	struct tick *tick = &trackers->last_tick.tick;
	struct pause_reading open;
	int64_t last_tick_ns = tick->time_ns, last_end_ns;
	bool is_settled;

	intake->now_ns = intake_tick_time(now_ns, tick->time_ns);
	/* In this order, a pause that had begun by now is either open or in the ring. */
	is_settled = open_pause_read(&trackers->open_pause, &open);
	if (!take_records(trackers, drain) || !is_settled)
		return false;
	last_end_ns = MAX(trackers->pauses.last_end_ns, trackers->lost_pauses.last_end_ns);
	tick->time_ns = MAX(intake->now_ns, last_end_ns);
	/* The JVM's end needs a sample to stand in, and a sample needs a length. */
	if (trackers->jvm_has_exited)
		tick->time_ns = MAX(tick->time_ns, last_tick_ns + NS_PER_MS);
	lost_pauses_report_untimed(intake, intake_new_losses(intake, LOST_UNTIMED_PAUSE),
				   NOT_MEASURED, tick->time_ns);
	if (target_sees_single_pauses(intake->target))
		open_pause_show(&trackers->open_pause, &open, last_end_ns, tick);
	else if (!trackers->has_reported_end)
		jvm_totals_read(&trackers->totals, tick);
	if (has_just_ended(trackers, tick)) {
		jvm_end_report(intake, MAX(last_tick_ns, last_end_ns), tick);
		trackers->has_reported_end = true;
		trackers->pauses.last_end_ns = tick->time_ns;
	}
	pauses_show_blocking(&trackers->pauses, tick);
	/* Samples of whole seconds end with the first tick of a second. */
	intake->ends_sample = trackers->each_tick_ends_sample ||
			      tick->time_ns / NS_PER_S != last_tick_ns / NS_PER_S;
	read_counters(trackers, tick);
	cards_read(&trackers->cards);
	intake_emit_losses(intake, tick->time_ns);
	event_emit(&intake->sink, &trackers->last_tick);
	return true;
}

bool trackers_tick(struct trackers *trackers, int64_t now_ns, struct ring_drain drain)
{
	struct slot *slot = trackers->intake.slot;
	const struct tick *tick = &trackers->last_tick.tick;
	bool was_paused;

	if (trackers->idle.count)
		trackers->usage.last_ns = trackers->idle.last_ns;
	idle_ticks_end(&trackers->idle, &trackers->last_tick, &trackers->intake.sink);
	/* A hit sets the flag last of all, so a hit that this tick misses will set it again. */
	TAKE(slot->was_hit);
	/* The VM thread often loses its CPU at a pause's end, and then sets the flag late. */
	was_paused = LOAD(slot->pause.begin_ns);
	if (!make_tick(trackers, now_ns, drain))
		return false;
	if (!was_paused && is_at_rest(trackers, tick))
		idle_ticks_begin(&trackers->idle, slot, tick);
	return true;
}
