/* Compile queues, compiles and deoptimizations. */
#include <stdio.h>

#include "base/text.h"
#include "capture/internal.h"

#define READ_ATTEMPTS 3
#define UNSEEN_ADDS_AT_ATTACH 4
#define QUIET_TICKS_BETWEEN_READINGS 10
/* At about a microsecond for each hit, this many in a tick cost 0.2 % of a core. */
#define STORM_DEOPTS_PER_TICK 200
#define CALM_DEOPTS_PER_TICK 50
#define CALM_TICKS_TO_RESUME 20

/* A probe takes about a microsecond, so finer digits are noise, and costly to record. */
static int64_t whole_us(int64_t ns)
{
	return measured(ns) ? ns - ns % NS_PER_US : ns;
}

void capture_on_compile(struct capture *capture, const struct compile_record *record)
{
	char name[CLASS_NAME_BYTES + METHOD_NAME_BYTES + sizeof("::")] = "";
	int64_t start_ns = capture_time(capture, record->start_ns);
	struct event event;

	event_blank(&event, EVENT_COMPILE);
	event.compile.start_ns = whole_us(start_ns);
	event.compile.duration_ns =
		whole_us(capture_time(capture, record->header.time_ns) - start_ns);
	event.compile.wait_ns = whole_us(capture_amount(record->wait_ns));
	event.compile.id = record->id;
	event.compile.queue = record->queue;
	event.compile.tier = record->tier;
	event.compile.osr = record->osr;
	if (record->class_length && record->method_length)
		snprintf(name, sizeof(name), "%.*s::%.*s", record->class_length, record->class_name,
			 record->method_length, record->method_name);
	for (char *slash = name; (slash = strchr(slash, '/'));)
		*slash = '.';
	event.compile.method = pool_add_text(capture->pool, name);
	event_emit(&capture->sink, &event);
}

void capture_on_deopt(struct capture *capture, const struct deopt_record *record)
{
	struct deopt_kind kind;
	struct event event;

	event_blank(&event, EVENT_DEOPT);
	event.deopt.start_ns = whole_us(capture_time(capture, record->header.time_ns));
	capture->jvm->operations->name_deopt(capture->jvm, record->request, &kind);
	event.deopt.reason = pool_add_text(capture->pool, kind.reason);
	event.deopt.action = pool_add_text(capture->pool, kind.action);
	event_emit(&capture->sink, &event);
}

/* The JVM's gauges, and the adds counted up to the same moment. */
static int64_t read_gauges(struct capture *capture, enum queue queue, struct queue_gauges *gauges)
{
	const struct queue_counts *counts = &capture->slot->queues[queue];
	uint64_t before, after = LOAD(counts->added);
	int attempts = READ_ATTEMPTS;

	do {
		before = after;
		capture->jvm->operations->read_queue(capture->jvm, queue, gauges);
		after = LOAD(counts->added);
	} while (before != after && --attempts);
	if (before != after || capture->slot->faults[FAULT_QUEUE_LAYOUT])
		gauges->size = NOT_MEASURED;
	return (int64_t)after;
}

static int64_t busy_ns(const struct queue_counts *counts, int64_t now_ns)
{
	int64_t packed = LOAD(counts->busy), active = (packed + BUSY_ACTIVE / 2) / BUSY_ACTIVE;

	return (packed - active * BUSY_ACTIVE) * NS_PER_US + active * now_ns;
}

/*
 * The queue's own size is the truth about removals, and corrects the probes' count of them
 * whenever it can be read. A task that is counted but not yet linked shows as removed for a tick.
 */
static void read_flow(struct capture *capture, enum queue queue, struct queue_reading *reading)
{
	struct queue_tracker *tracker = &capture->queues[queue];
	struct queue_gauges gauges;
	int64_t adds = read_gauges(capture, queue, &gauges), entered;
	uint64_t removes = LOAD(capture->slot->queues[queue].removed);

	tracker->added_before =
		MAX(tracker->added_before, value_subtract(gauges.total_added, adds));
	if (!tracker->sized && measured(gauges.size) && !measured(gauges.total_added))
		tracker->queued_before = MAX(gauges.size - adds + MAX(reading->removed, 0), 0);
	tracker->sized |= measured(gauges.size);
	reading->added = tracker->added_before + adds;
	entered = reading->added + tracker->queued_before;
	reading->removed = MAX(reading->removed, 0);
	if (measured(gauges.size))
		reading->removed = MAX(reading->removed, entered - gauges.size);
	else
		reading->removed += (int64_t)(removes - tracker->removes_counted);
	tracker->removes_counted = removes;
	if (measured(gauges.threads))
		reading->threads = gauges.threads;
	/* In a build that has inlined the site for adds, tasks leave that never came. */
	if (!reading->added && tracker->sized &&
	    (int64_t)removes > tracker->queued_before + UNSEEN_ADDS_AT_ATTACH) {
		reading->added = reading->removed = reading->size = reading->peak = NOT_MEASURED;
		return;
	}
	if (!tracker->sized || capture->slot->faults[FAULT_QUEUE_LAYOUT]) {
		reading->size = reading->peak = NOT_MEASURED;
		return;
	}
	reading->removed = MIN(reading->removed, entered);
	reading->size = entered - reading->removed;
	reading->peak = MAX(MAX(reading->peak, reading->size),
			    MAX(gauges.peak, (int64_t)LOAD(capture->slot->queues[queue].peak)));
}

static void read_times(struct queue_counts *counts, int64_t now_ns, struct queue_reading *reading)
{
	int64_t busy = MAX(busy_ns(counts, now_ns), 0);

	reading->busy_ns = MAX(reading->busy_ns, busy);
	reading->max_wait_ns = whole_us(capture_amount(capture_take_maximum(&counts->max_wait_ns)));
	if (TAKE(counts->unknown_waits))
		reading->max_wait_ns = NOT_MEASURED;
}

/*
 * In a storm the probe is taken off, and the JVM's own count stands in. That one is not used
 * otherwise, as it also has the few frames that are deoptimized from outside.
 */
static void read_deopts(struct capture *capture, struct tick *tick)
{
	struct deopt_tracker *tracker = &capture->deopts;
	int64_t probed = (int64_t)LOAD(capture->slot->deopts), before = MAX(tick->deopts, 0);
	int64_t jvm_count = capture->jvm->operations->count_deopts(capture->jvm);
	int64_t jvm_rise = measured(jvm_count) ? (uint32_t)(jvm_count - tracker->jvm_count) : 0;
	bool probing = capture->groups[GROUP_DEOPTS].count;

	if (!probing) {
		int64_t unseen = MAX(jvm_rise - (probed + tracker->unseen - before), 0);

		tracker->unseen += unseen;
		capture->lost_events += unseen;
	}
	tracker->jvm_count = measured(jvm_count) ? jvm_count : tracker->jvm_count;
	tick->deopts = probed + tracker->unseen;
	tracker->calm_ticks =
		tick->deopts - before > CALM_DEOPTS_PER_TICK ? 0 : tracker->calm_ticks + 1;
	if (probing && tick->deopts - before > STORM_DEOPTS_PER_TICK) {
		/* It can stand in only if it has seen this storm begin too. */
		tracker->jvm_count_is_wrong =
			measured(jvm_count) && jvm_rise < STORM_DEOPTS_PER_TICK / 2;
		capture_detach_group(capture, GROUP_DEOPTS);
	} else if (!probing && tracker->calm_ticks == CALM_TICKS_TO_RESUME) {
		capture_attach_group(capture, GROUP_DEOPTS);
	}
	if (tracker->jvm_count_is_wrong)
		tick->deopts = NOT_MEASURED;
}

static uint64_t count_hits(const struct slot *slot)
{
	uint64_t hits = LOAD(slot->deopts);

	for (size_t queue = 0; queue < PROBED_QUEUES; queue++)
		hits += LOAD(slot->queues[queue].added) + LOAD(slot->queues[queue].removed) +
			(uint64_t)LOAD(slot->queues[queue].busy);
	return hits;
}

/* Reading the JVM's memory is most of what a tick costs, and while no probe is hit little changes
 * there. */
static bool needs_reading(struct capture *capture)
{
	uint64_t hits = count_hits(capture->slot);

	capture->quiet_ticks = hits == capture->jit_hits ? capture->quiet_ticks + 1 : 0;
	capture->jit_hits = hits;
	return capture->quiet_ticks <= 1 ||
	       capture->quiet_ticks % QUIET_TICKS_BETWEEN_READINGS == 0 ||
	       (target_measures(capture->target, SUBJECT_DEOPTS) &&
		!capture->groups[GROUP_DEOPTS].count);
}

void capture_read_jit(struct capture *capture, struct tick *tick)
{
	bool reading = needs_reading(capture);

	for (enum queue queue = 0;
	     queue < QUEUE_COUNT && target_measures(capture->target, SUBJECT_JIT); queue++) {
		if (!capture->plan.layout.jit.queues[queue].address)
			continue;
		if (reading)
			read_flow(capture, queue, &tick->queues[queue]);
		read_times(&capture->slot->queues[queue], tick->time_ns, &tick->queues[queue]);
	}
	if (!reading)
		return;
	if (target_measures(capture->target, SUBJECT_CODE_CACHE))
		capture->jvm->operations->read_code_cache(capture->jvm, tick);
	if (target_measures(capture->target, SUBJECT_DEOPTS) && !capture->deopts.jvm_count_is_wrong)
		read_deopts(capture, tick);
}
