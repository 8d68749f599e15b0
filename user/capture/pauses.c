#include "capture/pauses.h"

#include <string.h>

#include "capture/work.h"

static void describe_quantum(const struct intake *intake, const struct quantum_account *account,
			     struct pause *pause)
{
	double utilization;

	memcpy(&utilization, &account->utilization, sizeof(utilization));
	pause->quantum.delay_ns = value_clamp(
		intake_time(intake, account->begin_ns) - pause->start_ns, 0, pause->duration_ns);
	pause->quantum.duration_ns = intake_amount(account->end_ns - account->begin_ns);
	pause->quantum.to_stop_ns = intake_amount(account->to_stop_ns);
	/* MM_UtilizationTracker adds up doubles, so its result may stray just outside 0 to 1. */
	if (utilization > -0.01 && utilization < 1.01)
		pause->quantum.utilization_ppm = value_clamp(llround(utilization * PPM), 0, PPM);
}

static const struct pause_looks *find_looks(const struct pause_tracker *tracker, uint64_t key,
					    struct pause_looks *looks)
{
	return tracker->find_looks && tracker->find_looks(tracker->watch, key, looks) ? looks
										      : NULL;
}

void pauses_show_blocking(const struct pause_tracker *tracker, struct tick *tick)
{
	struct pause_looks looks;

	tick->pause_blocked_in = (struct pool_id){ 0 };
	if (measured(tick->pause_start_ns) &&
	    find_looks(tracker, LOAD(tracker->intake->slot->pause.begin_ns), &looks) &&
	    looks.place_now)
		tick->pause_blocked_in = pool_add_text(tracker->intake->pool,
						       looks.places[looks.place_now - 1].text);
}

static void describe(struct pause_tracker *tracker, struct pause_record *record,
		     struct pause *pause)
{
	struct intake *intake = tracker->intake;
	struct pause_looks copy;
	const struct pause_looks *looks = find_looks(tracker, record->waits.probed_begin_ns, &copy);

	pause_looks_correct(looks, record);
	if (record->stopped_ns && target_measures(intake->target, SUBJECT_TIME_TO_STOP))
		pause->to_stop_ns =
			value_clamp(intake_time(intake, record->stopped_ns) - pause->start_ns, 0,
				    pause->duration_ns);
	if (record->tid && target_measures(intake->target, SUBJECT_LAST_THREAD))
		thread_names_describe(tracker->names, record->tid, record->kernel_name,
				      &record->java_name, &pause->last_thread);
	pause_looks_explain(looks, record, tracker->names, pause);
	work_convert(intake, record->work, &pause->work);
	if (record->quantum.begin_ns)
		describe_quantum(intake, &record->quantum, pause);
}

/*
 * The probes saw only the end of this pause. If the JVM said at attaching that no pause was in
 * progress, the pause was over by then. If the JVM could not say, the pause has lasted since then.
 */
static void on_unseen_begin(struct pause_tracker *tracker, int64_t end_ns)
{
	if (tracker->open->was_readable)
		return;
	tracker->intake->dropped_events++;
	lost_pauses_report_untimed(tracker->intake, 1, end_ns, end_ns);
}

void pauses_on_record(struct pause_tracker *tracker, const struct pause_record *record)
{
	struct intake *intake = tracker->intake;
	struct pause_reading seen = { true, record->begin_ns, record->operation };
	int64_t end_ns = intake_time(intake, record->header.time_ns);
	bool knows_collections =
		collections_note_losses(tracker->collections, &record->lost_before);
	struct pause_record corrected = *record;
	struct pause_kind kind;
	struct event event;

	tracker->received++;
	if (!record->begin_ns)
		seen = tracker->open->inherited;
	tracker->open->inherited.in_progress = false;
	tracker->last_end_ns = MAX(tracker->last_end_ns, end_ns);
	lost_pauses_report(tracker->lost, record->lost_before.pauses, end_ns);
	if (!seen.in_progress) {
		on_unseen_begin(tracker, end_ns);
		return;
	}
	intake->jvm->operations->name_pause(intake->jvm, seen.operation, record->collected, &kind);
	event_blank(&event, EVENT_PAUSE);
	event.pause.start_ns = intake_time(intake, seen.begin_ns);
	event.pause.duration_ns = value_clamp(end_ns - event.pause.start_ns, 0, DURATION_MAX_NS);
	event.pause.gc = kind.gc;
	event.pause.unfinished = false;
	event.pause.operation = pool_add_text(intake->pool, kind.operation);
	describe(tracker, &corrected, &event.pause);
	if (knows_collections)
		collections_place_pause(tracker->collections, &kind, &event.pause);
	stacks_explain_pause(tracker->stacks, &corrected, &event.pause);
	tracker->gc_pauses += kind.gc;
	event_emit(&intake->sink, &event);
}
