/* From pause records to pause events, with the pause in progress and those that were lost. */
#include "base/clock.h"
#include "base/text.h"
#include "capture/internal.h"

/*
 * The VM thread often loses its CPU to the threads that it has released, before it reaches our
 * probe or inside it. Under a CPU quota, it may then wait for some periods of 100 ms.
 */
#define END_PROBE_PATIENCE_NS (50 * NS_PER_MS)
#define END_PROBE_OVERDUE_NS (300 * NS_PER_MS)
#define END_PROBE_POLL_NS (200 * NS_PER_US)
#define LOST_READ_ATTEMPTS 8

void capture_inherit_pause(struct capture *capture)
{
	struct pause_tracker *pauses = &capture->pauses;

	pauses->state_readable =
		capture->jvm->operations->read_pause(capture->jvm, &pauses->inherited);
	pauses->inherited.in_progress &= pauses->state_readable;
}

static void emit_lost(struct capture *capture, const struct lost_operation *lost, int64_t end_ns)
{
	struct pause_kind kind;
	struct event event;

	capture->jvm->operations->name_pause(capture->jvm, lost->operation, lost->collected, &kind);
	event_blank(&event, EVENT_LOST_PAUSES);
	event.lost_pauses.end_ns = end_ns;
	event.lost_pauses.count = (int64_t)lost->count;
	event.lost_pauses.durations.total_ns =
		value_clamp((int64_t)lost->total_ns, 0, DURATION_MAX_NS);
	event.lost_pauses.durations.max_ns = capture_amount(lost->max_ns);
	event.lost_pauses.gc = kind.gc;
	event.lost_pauses.operation = pool_add_text(capture->pool, kind.operation);
	event_emit(&capture->sink, &event);
}

/* False if a probe was adding a pause to it at each attempt. */
static bool read_lost(struct lost_operation *counted, struct lost_operation *copy)
{
	for (int attempt = 0; attempt < LOST_READ_ATTEMPTS; attempt++) {
		copy->count = LOAD(counted->count);
		copy->operation = LOAD(counted->operation);
		copy->collected = LOAD(counted->collected);
		copy->total_ns = LOAD(counted->total_ns);
		if (LOAD(counted->begun) == copy->count)
			return true;
	}
	return false;
}

static void report_lost(struct capture *capture, uint64_t lost_so_far, int64_t end_ns)
{
	if (lost_so_far <= capture->pauses.lost_reported)
		return;
	for (size_t i = 0; i < LOST_OPERATIONS; i++) {
		struct lost_operation *counted = &capture->slot->lost[i],
				      *reported = &capture->pauses.lost[i], news;

		if (!read_lost(counted, &news) || news.count == reported->count)
			continue;
		news.count -= reported->count;
		news.total_ns -= reported->total_ns;
		/* A pause that is added meanwhile may raise this maximum and not the next. */
		news.max_ns = TAKE(counted->max_ns);
		news.max_ns = MIN(MAX(news.max_ns, news.total_ns / news.count), news.total_ns);
		reported->count += news.count;
		reported->total_ns += news.total_ns;
		capture->pauses.lost_reported += news.count;
		emit_lost(capture, &news, end_ns);
	}
}

static void describe_quantum(const struct capture *capture, const struct quantum_account *own,
			     struct pause *pause)
{
	double utilization;

	memcpy(&utilization, &own->utilization, sizeof(utilization));
	pause->quantum.delay_ns = value_clamp(
		capture_time(capture, own->begin_ns) - pause->start_ns, 0, pause->duration_ns);
	pause->quantum.duration_ns = capture_amount(own->end_ns - own->begin_ns);
	pause->quantum.to_stop_ns = capture_amount(own->to_stop_ns);
	/* Its sums of doubles may stray just outside. */
	if (utilization > -0.01 && utilization < 1.01)
		pause->quantum.utilization_ppm = value_clamp(llround(utilization * PPM), 0, PPM);
}

static void describe(struct capture *capture, const struct pause_record *record,
		     struct pause *pause)
{
	const struct target_info *target = capture->target;
	/* If no GC worker was known by its name, a collection would seem not to have waited. */
	bool knows_its_threads =
		!pause->gc || !capture->plan.gc_thread_count || capture->slot->threads.gc_tasks[0];

	if (record->stopped_ns && target_measures(target, SUBJECT_TIME_TO_STOP))
		pause->to_stop_ns =
			value_clamp(capture_time(capture, record->stopped_ns) - pause->start_ns, 0,
				    pause->duration_ns);
	if (record->tid && target_measures(target, SUBJECT_LAST_THREAD))
		capture_name_thread(capture, record->tid, record->kernel_name, &record->java_name,
				    &pause->last_thread);
	if (target_measures(target, SUBJECT_CPU_WAIT) && knows_its_threads)
		pause->cpu_wait_ns = capture_amount(record->cpu_wait_ns);
	if (target_measures(target, SUBJECT_THROTTLING) && knows_its_threads)
		pause->throttled_ns = capture_amount(record->throttled_ns);
	capture_convert_work(capture, record->work, &pause->work);
	if (record->quantum.begin_ns)
		describe_quantum(capture, &record->quantum, pause);
}

/* We know neither when it began nor what it was, only that it has lasted since we attached. */
static void report_unseen_begin(struct capture *capture, int64_t end_ns)
{
	struct event event;

	event_blank(&event, EVENT_LOST_PAUSES);
	event.lost_pauses.end_ns = event.lost_pauses.durations.total_ns = end_ns;
	event.lost_pauses.count = 1;
	capture->lost_events++;
	event_emit(&capture->sink, &event);
}

void capture_on_pause(struct capture *capture, const struct pause_record *record)
{
	struct pause_tracker *pauses = &capture->pauses;
	struct pause_reading seen = { true, record->begin_ns, record->operation };
	int64_t end_ns = capture_time(capture, record->header.time_ns);
	struct pause_kind kind;
	struct event event;

	pauses->received++;
	if (!record->begin_ns)
		seen = pauses->inherited;
	pauses->inherited.in_progress = false;
	pauses->last_end_ns = MAX(pauses->last_end_ns, end_ns);
	report_lost(capture, record->lost_before, end_ns);
	if (!seen.in_progress) {
		/* If the JVM said that no pause was in progress, this one was over as we attached.
		 */
		if (!pauses->state_readable)
			report_unseen_begin(capture, end_ns);
		return;
	}
	capture->jvm->operations->name_pause(capture->jvm, seen.operation, record->collected,
					     &kind);
	event_blank(&event, EVENT_PAUSE);
	event.pause.start_ns = capture_time(capture, seen.begin_ns);
	event.pause.duration_ns = value_clamp(end_ns - event.pause.start_ns, 0, DURATION_MAX_NS);
	event.pause.gc = kind.gc;
	event.pause.operation = pool_add_text(capture->pool, kind.operation);
	describe(capture, record, &event.pause);
	capture_place_pause(capture, &kind, &event.pause);
	pauses->gc_pauses += kind.gc;
	event_emit(&capture->sink, &event);
}

/* Whether the JVM has long said that this pause is over, and so its end has passed no probe. */
static bool is_overdue(struct capture *capture, uint64_t begin_ns)
{
	struct pause_tracker *pauses = &capture->pauses;
	int64_t now_ns = clock_now_ns(CLOCK_MONOTONIC);

	if (pauses->ended_begin_ns != begin_ns) {
		pauses->ended_begin_ns = begin_ns;
		pauses->ended_seen_ns = now_ns;
	}
	return now_ns - pauses->ended_seen_ns > END_PROBE_OVERDUE_NS;
}

/* False while a pause that the JVM has ended is still on its way to the ring. */
static bool read_open_pause(struct capture *capture, struct pause_reading *open)
{
	const struct open_pause *probed = &capture->slot->pause;
	uint64_t begin_ns = LOAD(probed->begin_ns), operation = LOAD(probed->operation);
	struct pause_reading own = { 0 };
	bool readable;

	if (!begin_ns && !capture->plan.pauses_begin_unseen) {
		*open = capture->pauses.inherited;
		return true;
	}
	readable = capture->jvm->operations->read_pause(capture->jvm, &own);
	if (capture->plan.pauses_begin_unseen) {
		*open = (struct pause_reading){ own.in_progress, own.begin_ns, operation };
		return true;
	}
	*open = (struct pause_reading){ !readable || own.in_progress, begin_ns,
					operation || !readable ? operation : own.operation };
	/*
	 * Its event will have the JVM's own start, if it keeps one, and a preemption may lie
	 * between. That start is remembered, since it cannot be read once the JVM has been killed.
	 */
	if (readable && capture->plan.layout.pauses.begin_time)
		capture->pauses.jvm_begin_ns = own.begin_ns;
	if (capture->pauses.jvm_begin_ns - begin_ns < END_PROBE_OVERDUE_NS)
		open->begin_ns = capture->pauses.jvm_begin_ns;
	/* If the next pause has begun meanwhile, what was read may be of either. */
	return LOAD(probed->begin_ns) == begin_ns &&
	       (open->in_progress || is_overdue(capture, begin_ns));
}

/* A record that a preempted probe has yet to submit holds up all that follow it in the ring. */
static bool drain_pauses(struct capture *capture)
{
	uint64_t submitted = LOAD(capture->slot->submitted_pauses);

	probes_drain(capture->probes, capture->slot);
	return capture->pauses.received >= submitted;
}

/* An exiting process loses its memory some time before its pidfd says so. */
static bool is_exiting(const struct capture *capture)
{
	return !measured(
		process_number(capture->jvm->process, capture->plan.sites[0].site.address, 1));
}

static void show_open_pause(struct capture *capture, const struct pause_reading *open,
			    struct tick *tick)
{
	int64_t start_ns = capture_time(capture, open->begin_ns);
	bool lasts = open->in_progress && capture->pauses.last_end_ns <= MAX(start_ns, 0) &&
		     start_ns < tick->time_ns;
	struct pause_kind kind;

	pool_keep(tick->pause_operation);
	if (lasts && start_ns == tick->pause_start_ns && pool_holds(tick->pause_operation))
		return;
	tick->pause_start_ns = tick->pause_gc = NOT_MEASURED;
	tick->pause_operation = (struct pool_id){ 0 };
	/* The pause in which a JVM exits never ends, and is no lag. */
	if (!lasts || is_exiting(capture))
		return;
	capture->jvm->operations->name_pause(capture->jvm, open->operation, false, &kind);
	if (kind.ends_jvm)
		return;
	tick->pause_start_ns = start_ns;
	if (open->operation) {
		tick->pause_gc = kind.gc;
		tick->pause_operation = pool_add_text(capture->pool, kind.operation);
	}
}

bool capture_read_pauses(struct capture *capture, struct tick *tick)
{
	int64_t first_ns = clock_now_ns(CLOCK_MONOTONIC) - capture_origin_ns(capture);
	int64_t now_ns = first_ns;
	struct pause_reading open;

	/* In this order, a pause that had begun by now is either open or in the ring. */
	for (;;) {
		bool settled = read_open_pause(capture, &open);

		if (drain_pauses(capture) && settled)
			break;
		if (now_ns - first_ns >= END_PROBE_PATIENCE_NS)
			return false;
		clock_sleep(END_PROBE_POLL_NS);
		now_ns = clock_now_ns(CLOCK_MONOTONIC) - capture_origin_ns(capture);
	}
	/* Whole milliseconds make ticks repeat, and so compress. */
	tick->time_ns =
		MAX(MAX(now_ns - now_ns % NS_PER_MS, tick->time_ns), capture->pauses.last_end_ns);
	report_lost(capture, LOAD(capture->slot->lost_pauses), tick->time_ns);
	show_open_pause(capture, &open, tick);
	return true;
}
