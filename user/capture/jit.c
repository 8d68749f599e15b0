#include "capture/jit.h"

#include <stdio.h>
#include <string.h>

#include "capture/faults.h"

#define READ_ATTEMPTS 3
/* Tasks that were on their way into a queue, or out of it, while its size was first read. */
#define TASKS_IN_TRANSIT 4

_Static_assert((int)PROBED_C1 == QUEUE_C1 && (int)PROBED_C2 == QUEUE_C2 &&
		       (int)PROBED_MAIN == QUEUE_MAIN && (int)PROBED_QUEUES == QUEUE_COUNT,
	       "plans, probes and events number the queues alike");

void jit_on_compile(struct jit_tracker *tracker, const struct compile_record *record)
{
	struct intake *intake = tracker->intake;
	char name[CLASS_NAME_BYTES + METHOD_NAME_BYTES + sizeof("::")] = "";
	int64_t start_ns = intake_time(intake, record->start_ns);
	struct event event;

	event_blank(&event, EVENT_COMPILE);
	event.compile.start_ns = intake_whole_us(start_ns);
	event.compile.duration_ns =
		intake_whole_us(intake_time(intake, record->header.time_ns) - start_ns);
	event.compile.wait_ns = intake_whole_us(intake_amount(record->wait_ns));
	event.compile.queue = record->queue;
	/* OpenJ9's requests have no id, and no tiers like HotSpot's. */
	if (record->queue != PROBED_MAIN) {
		event.compile.id = record->id;
		event.compile.tier = record->tier;
		event.compile.osr = record->osr;
	}
	if (record->class_length && record->method_length)
		snprintf(name, sizeof(name), "%.*s::%.*s", record->class_length, record->class_name,
			 record->method_length, record->method_name);
	for (char *slash = name; (slash = strchr(slash, '/'));)
		*slash = '.';
	event.compile.method = pool_add_text(intake->pool, name);
	event_emit(&intake->sink, &event);
}

/* Counts the ticks in a row in which a read failed. True once that calls for a reason. */
static bool keeps_failing(const struct intake *intake, int64_t *ticks, bool has_failed)
{
	if (intake->memory_is_locked)
		return false;
	*ticks = has_failed ? *ticks + 1 : 0;
	return *ticks == MAX_UNREADABLE_TICKS && !intake->jvm_is_exiting(intake);
}

static bool is_being_retried(int64_t unreadable_ticks)
{
	return unreadable_ticks > 0 && unreadable_ticks < MAX_UNREADABLE_TICKS;
}

/* Reads the JVM's gauges, and returns the adds that the probes had counted at the same moment. */
static int64_t read_gauges(const struct intake *intake, enum queue queue,
			   struct queue_gauges *gauges)
{
	const struct queue_counts *counts = &intake->slot->queues[queue];
	uint64_t before, after = LOAD(counts->added);
	int attempts = READ_ATTEMPTS;

	do {
		before = after;
		intake->jvm->operations->read_queue(intake->jvm, queue, gauges);
		after = LOAD(counts->added);
	} while (before != after && --attempts);
	if (before != after || LOAD(intake->slot->faults[FAULT_QUEUE_LAYOUT]))
		gauges->size = NOT_MEASURED;
	return (int64_t)after;
}

/*
 * The queue's size in the JVM is the truth about removals, and corrects the probes' count of them
 * whenever it can be read. A task that is counted but not yet linked shows as removed for a tick.
 */
static void read_flow(const struct intake *intake, struct queue_tracker *tracker, enum queue queue,
		      struct queue_reading *reading)
{
	struct queue_gauges gauges;
	int64_t adds = read_gauges(intake, queue, &gauges), entered;
	uint64_t removes = LOAD(intake->slot->queues[queue].removed);

	tracker->added_before =
		MAX(tracker->added_before, value_subtract(gauges.total_added, adds));
	if (!tracker->sized && measured(gauges.size)) {
		tracker->sized = true;
		tracker->most_removes_without_add =
			(int64_t)removes + gauges.size + MAX(gauges.threads, 0) + TASKS_IN_TRANSIT;
		if (!measured(gauges.total_added))
			tracker->queued_before =
				MAX(gauges.size - adds + MAX(reading->removed, 0), 0);
	}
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
	if (!tracker->sized || LOAD(intake->slot->faults[FAULT_QUEUE_LAYOUT])) {
		reading->size = reading->peak = NOT_MEASURED;
		return;
	}
	reading->removed = MIN(reading->removed, entered);
	reading->size = entered - reading->removed;
	reading->peak = MAX(MAX(reading->peak, reading->size),
			    MAX(gauges.peak, (int64_t)LOAD(intake->slot->queues[queue].peak)));
}

static void check_flow(struct intake *intake, struct queue_tracker *tracker, enum queue queue,
		       const struct queue_reading *reading)
{
	/* A task is added before it is removed, so the adds are read after the removals. */
	if (tracker->sized &&
	    (int64_t)tracker->removes_counted > tracker->most_removes_without_add &&
	    !reading->added && !LOAD(intake->slot->queues[queue].added))
		intake_reduce(intake, SUBJECT_JIT, COVERAGE_MISSING,
			      "tasks leave a compile queue but none is seen to enter, so this JVM "
			      "has inlined the function that is probed" REMEDY_OTHER_BUILD);
	if (keeps_failing(intake, &tracker->unreadable_ticks,
			  !tracker->sized || !measured(reading->threads)))
		intake_reduce(
			intake, SUBJECT_JIT, COVERAGE_PARTIAL,
			tracker->sized
				? "the number of compiler threads cannot be read, so their busy "
				  "share is unknown" REMEDY_OTHER_BUILD
				: "the size of a compile queue cannot be read" REMEDY_OTHER_BUILD);
}

static int64_t running_compiles(const struct queue_tracker *tracker)
{
	return (tracker->packed_busy + BUSY_ACTIVE / 2) / BUSY_ACTIVE;
}

/*
 * A compiler is not busy while the process is stopped. The probes count a compile that began before
 * attaching only when it ends, so until then it is added here.
 */
static int64_t busy_ns(struct jit_tracker *jit, enum queue queue, const struct tick *tick)
{
	struct queue_tracker *tracker = &jit->queues[queue];
	int64_t probed = running_compiles(tracker);
	int64_t active = probed + compiling_count_inherited(&jit->compiling, queue, probed);
	int64_t stopped_ns = MAX(tick->process.stopped_ns, 0);

	tracker->stopped_busy_ns += active * (stopped_ns - tracker->stopped_ns);
	tracker->stopped_ns = stopped_ns;
	return (tracker->packed_busy - probed * BUSY_ACTIVE) * NS_PER_US + active * tick->time_ns -
	       tracker->stopped_busy_ns;
}

static void read_times(struct jit_tracker *tracker, enum queue queue, struct tick *tick)
{
	struct intake *intake = tracker->intake;
	struct queue_counts *counts = &intake->slot->queues[queue];
	struct queue_reading *reading = &tick->queues[queue];
	int64_t busy = busy_ns(tracker, queue, tick);

	reading->busy_ns = LOAD(intake->slot->faults[FAULT_TOO_MANY_COMPILES])
				   ? NOT_MEASURED
				   : MAX(MAX(reading->busy_ns, 0), busy);
	reading->max_wait_ns =
		intake_whole_us(intake_amount(intake_take_maximum(&counts->max_wait_ns)));
	if (TAKE(counts->unknown_waits)) {
		reading->max_wait_ns = NOT_MEASURED;
		intake_lose(intake, SUBJECT_QUEUE_WAIT, NOT_MEASURED, NOT_MEASURED);
	}
}

static void read_queues(struct jit_tracker *tracker, bool is_due, struct tick *tick)
{
	struct intake *intake = tracker->intake;
	struct event blank;

	for (enum queue queue = 0; queue < QUEUE_COUNT; queue++) {
		struct queue_tracker *queue_tracker = &tracker->queues[queue];

		if (!intake->plan->layout.jit.queues[queue].address)
			continue;
		if (is_due || is_being_retried(queue_tracker->unreadable_ticks)) {
			read_flow(intake, queue_tracker, queue, &tick->queues[queue]);
			check_flow(intake, queue_tracker, queue, &tick->queues[queue]);
		}
		queue_tracker->packed_busy = LOAD(intake->slot->queues[queue].busy);
	}
	/* In this order, a compile that ends meanwhile is not counted twice. */
	compiling_read(&tracker->compiling, intake, is_due, tick);
	for (enum queue queue = 0; queue < QUEUE_COUNT; queue++) {
		if (intake->plan->layout.jit.queues[queue].address)
			read_times(tracker, queue, tick);
	}
	if (target_measures(intake->target, SUBJECT_JIT))
		return;
	event_blank(&blank, EVENT_TICK);
	memcpy(tick->queues, blank.tick.queues, sizeof(tick->queues));
}

static void read_code_cache(struct jit_tracker *tracker, struct tick *tick)
{
	struct intake *intake = tracker->intake;
	bool is_read = intake->jvm->operations->read_code_cache(intake->jvm, tick);

	if (!keeps_failing(intake, &tracker->unreadable_cache_ticks, !is_read))
		return;
	intake_reduce(intake, SUBJECT_CODE_CACHE, COVERAGE_MISSING,
		      "the code cache's sizes stopped making sense" REMEDY_OTHER_BUILD);
	tick->code_used_bytes = tick->code_capacity_bytes = tick->code_full_count = NOT_MEASURED;
}

static void read_evictions(struct jit_tracker *tracker, struct tick *tick)
{
	const struct intake *intake = tracker->intake;
	int64_t count = intake->jvm->operations->count_evictions(
		intake->jvm, intake_amount(LOAD(intake->slot->tallies[TALLY_NATIVE_WRAPPERS])));

	if (!measured(tick->code_evicted))
		tracker->first_evictions = count;
	tick->code_evicted = MAX(tick->code_evicted, value_rise(tracker->first_evictions, count));
}

static void read_compiles(struct jit_tracker *tracker, struct tick *tick)
{
	int64_t count = tracker->intake->jvm->operations->count_compiles(tracker->intake->jvm);

	if (!measured(tick->code_compiled))
		tracker->first_compiles = count;
	tick->code_compiled = MAX(tick->code_compiled, value_rise(tracker->first_compiles, count));
}

static uint64_t count_hits(const struct slot *slot)
{
	uint64_t hits = LOAD(slot->deopts);

	for (size_t queue = 0; queue < PROBED_QUEUES; queue++)
		hits += LOAD(slot->queues[queue].added) + LOAD(slot->queues[queue].removed) +
			(uint64_t)LOAD(slot->queues[queue].busy);
	return hits;
}

bool jit_is_due(struct jit_tracker *tracker)
{
	uint64_t hits = count_hits(tracker->intake->slot);
	int64_t last_second = tracker->second;

	tracker->second = tracker->intake->now_ns / NS_PER_S;
	tracker->quiet_ticks = hits == tracker->hits ? tracker->quiet_ticks + 1 : 0;
	tracker->hits = hits;
	/* Without probes, nothing tells that the compilers are quiet. */
	return !target_sees_single_pauses(tracker->intake->target) || tracker->quiet_ticks <= 1 ||
	       tracker->second != last_second;
}

bool jit_is_at_rest(const struct jit_tracker *tracker)
{
	for (enum queue queue = 0; queue < QUEUE_COUNT; queue++) {
		if (running_compiles(&tracker->queues[queue]) ||
		    is_being_retried(tracker->queues[queue].unreadable_ticks))
			return false;
	}
	return tracker->quiet_ticks && !tracker->compiling.count &&
	       !is_being_retried(tracker->unreadable_cache_ticks);
}

void jit_read(struct jit_tracker *tracker, bool is_due, struct tick *tick)
{
	struct intake *intake = tracker->intake;

	if (target_measures(intake->target, SUBJECT_JIT))
		read_queues(tracker, is_due, tick);
	if (target_measures(intake->target, SUBJECT_CODE_CACHE) &&
	    (is_due || is_being_retried(tracker->unreadable_cache_ticks)))
		read_code_cache(tracker, tick);
	if (target_measures(intake->target, SUBJECT_EVICTIONS) && (is_due || intake->ends_sample))
		read_evictions(tracker, tick);
	if (target_measures(intake->target, SUBJECT_MEMORY) && (is_due || intake->ends_sample))
		read_compiles(tracker, tick);
	intake_lose(intake, SUBJECT_JIT, intake_new_losses(intake, LOST_COMPILE), NOT_MEASURED);
}
