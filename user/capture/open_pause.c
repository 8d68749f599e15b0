#include "capture/open_pause.h"

/*
 * The VM thread often loses its CPU to the threads that it has released, before it reaches our
 * probe or inside the probe. Under a CPU quota, it may then wait for some periods of 100 ms.
 */
#define END_PROBE_OVERDUE_NS (300 * NS_PER_MS)

void open_pause_inherit(struct open_pause_tracker *tracker)
{
	struct jvm *jvm = tracker->intake->jvm;

	tracker->was_readable = jvm->operations->read_pause(jvm, &tracker->inherited);
	tracker->inherited.in_progress &= tracker->was_readable;
}

/* Whether the JVM has long said that this pause is over. Its end has then passed no probe. */
static bool is_overdue(struct open_pause_tracker *tracker, uint64_t begin_ns)
{
	if (tracker->ended_begin_ns != begin_ns) {
		tracker->ended_begin_ns = begin_ns;
		tracker->ended_seen_ns = tracker->intake->now_ns;
	}
	return tracker->intake->now_ns - tracker->ended_seen_ns > END_PROBE_OVERDUE_NS;
}

bool open_pause_read(struct open_pause_tracker *tracker, struct pause_reading *open)
{
	const struct intake *intake = tracker->intake;
	const struct open_pause *probed = &intake->slot->pause;
	uint64_t begin_ns = LOAD(probed->begin_ns), operation = LOAD(probed->operation);
	struct pause_reading in_jvm = { 0 };
	bool readable;

	if (!begin_ns && !intake->plan->pauses_begin_unseen) {
		*open = tracker->inherited;
		return true;
	}
	readable = intake->jvm->operations->read_pause(intake->jvm, &in_jvm);
	if (intake->plan->pauses_begin_unseen) {
		*open = (struct pause_reading){ in_jvm.in_progress, in_jvm.begin_ns, operation };
		return true;
	}
	*open = (struct pause_reading){ !readable || in_jvm.in_progress, begin_ns,
					operation || !readable ? operation : in_jvm.operation };
	/*
	 * The pause's event will have the start that the JVM has noted, which is later than the
	 * probe's if the VM thread was preempted in between. The tick must have the same start. It
	 * is remembered, since it cannot be read once the JVM has been killed.
	 */
	if (readable && intake->plan->layout.pauses.begin_time)
		tracker->jvm_begin_ns = in_jvm.begin_ns;
	if (tracker->jvm_begin_ns - begin_ns < END_PROBE_OVERDUE_NS)
		open->begin_ns = tracker->jvm_begin_ns;
	/* If the next pause has begun meanwhile, what was read may be of either pause. */
	return LOAD(probed->begin_ns) == begin_ns &&
	       (open->in_progress || is_overdue(tracker, begin_ns));
}

void open_pause_show(struct open_pause_tracker *tracker, const struct pause_reading *open,
		     int64_t last_end_ns, struct tick *tick)
{
	const struct intake *intake = tracker->intake;
	int64_t start_ns = intake_time(intake, open->begin_ns);
	bool lasts =
		open->in_progress && last_end_ns <= MAX(start_ns, 0) && start_ns < tick->time_ns;
	struct pause_kind kind;

	/* A pause keeps its name, which cannot be looked up again once the JVM has been killed. */
	pool_keep(tick->pause_operation);
	if (lasts && start_ns == tick->pause_start_ns && pool_holds(tick->pause_operation))
		return;
	tick->pause_start_ns = tick->pause_gc = NOT_MEASURED;
	tick->pause_operation = (struct pool_id){ 0 };
	/* The pause in which a JVM exits never ends, and is no lag. */
	if (!lasts || intake->jvm_is_exiting(intake))
		return;
	intake->jvm->operations->name_pause(intake->jvm, open->operation, false, &kind);
	if (kind.ends_jvm)
		return;
	tick->pause_start_ns = start_ns;
	if (open->operation) {
		tick->pause_gc = kind.gc;
		tick->pause_operation = pool_add_text(intake->pool, kind.operation);
	}
}
