#include "capture/deopts.h"

/* At 1 to 3 µs for each hit, this many in a tick cost 0.2 to 0.6 % of a core. */
#define STORM_DEOPTS_PER_TICK 200
#define CALM_DEOPTS_PER_TICK 50
#define CALM_TICKS_TO_RESUME 20

void deopts_on_record(struct deopt_tracker *tracker, const struct deopt_record *record)
{
	struct intake *intake = tracker->intake;
	const struct stack *stack = pool_stack(
		stacks_find(tracker->stacks, STACK_OF_DEOPT, record->stack_ns, record->thread));
	struct deopt_kind kind;
	struct event event;

	event_blank(&event, EVENT_DEOPT);
	event.deopt.start_ns = intake_whole_us(intake_time(intake, record->header.time_ns));
	if (stack) {
		event.deopt.method = stack->frames[0].method;
		event.deopt.file = stack->frames[0].file;
		event.deopt.line = stack->frames[0].line;
	}
	intake->jvm->operations->name_deopt(intake->jvm, record->request, &kind);
	event.deopt.reason = pool_add_text(intake->pool, kind.reason);
	event.deopt.action = pool_add_text(intake->pool, kind.action);
	event_emit(&intake->sink, &event);
}

static bool is_counting(const struct deopt_tracker *tracker)
{
	return target_measures(tracker->intake->target, SUBJECT_DEOPTS) && !tracker->has_given_up;
}

/* The probe goes back on after a tick, so it misses the start of the next tick too. */
bool deopts_rely_on_jvm(const struct deopt_tracker *tracker)
{
	return is_counting(tracker) && (!tracker->probe.is_on || tracker->probe_was_off);
}

bool deopts_are_at_rest(const struct deopt_tracker *tracker)
{
	return !deopts_rely_on_jvm(tracker) && tracker->probe.is_wanted == tracker->probe.is_on;
}

/* The JVM's count can stand in only if it has seen the start of this storm too. */
static void on_storm(struct deopt_tracker *tracker, int64_t jvm_rise, struct tick *tick)
{
	struct intake *intake = tracker->intake;

	tracker->probe.is_wanted = false;
	if (jvm_rise >= STORM_DEOPTS_PER_TICK / 2 || intake->jvm_is_exiting(intake))
		return;
	tracker->has_given_up = true;
	tick->deopts = NOT_MEASURED;
	intake_reduce(
		intake, SUBJECT_DEOPTS, COVERAGE_PARTIAL,
		"their probe was taken off in a storm, and the JVM's count of them proved wrong, "
		"so later ones are neither listed nor counted; attach again after the storm");
}

static void count(struct deopt_tracker *tracker, struct tick *tick)
{
	struct intake *intake = tracker->intake;
	int64_t probed = (int64_t)LOAD(intake->slot->deopts), before = MAX(tick->deopts, 0);
	int64_t jvm_count = intake->jvm->operations->count_deopts(intake->jvm);
	int64_t jvm_rise = measured(jvm_count) ? (uint32_t)(jvm_count - tracker->jvm_count) : 0;

	if (deopts_rely_on_jvm(tracker)) {
		int64_t unseen = MAX(jvm_rise - (probed + tracker->unseen - before), 0);

		tracker->unseen += unseen;
		intake->dropped_events += unseen;
		intake_lose(intake, SUBJECT_DEOPTS, unseen, NOT_MEASURED);
	}
	tracker->probe_was_off = !tracker->probe.is_on;
	tracker->jvm_count = measured(jvm_count) ? jvm_count : tracker->jvm_count;
	tick->deopts = probed + tracker->unseen;
	tracker->calm_ticks =
		tick->deopts - before > CALM_DEOPTS_PER_TICK ? 0 : tracker->calm_ticks + 1;
	if (tracker->probe.is_on && tick->deopts - before > STORM_DEOPTS_PER_TICK)
		on_storm(tracker, jvm_rise, tick);
	else if (tracker->calm_ticks >= CALM_TICKS_TO_RESUME)
		tracker->probe.is_wanted = true;
}

void deopts_read(struct deopt_tracker *tracker, bool is_due, struct tick *tick)
{
	struct intake *intake = tracker->intake;

	if (is_due && is_counting(tracker))
		count(tracker, tick);
	intake_lose(intake, SUBJECT_DEOPTS, intake_new_losses(intake, LOST_DEOPT), NOT_MEASURED);
}
