#include "capture/process_usage.h"

/* Finer digits would change at each tick of an idle JVM, and so be costly to record. */
#define GRAIN_NS (100 * NS_PER_US)
/* If two ticks are further apart, a stop may have lain between them unseen. */
#define LONGEST_SEEN_NS (5 * TICK_NS)

static int64_t never_less(int64_t before, uint64_t total, uint64_t first, int64_t grain)
{
	int64_t rise = MAX((int64_t)(total - first), 0);

	return MAX(before, rise - rise % grain);
}

static void add_totals(struct usage_tracker *tracker, const struct thread_totals *totals,
		       struct process_reading *process)
{
	const struct thread_totals *first = &tracker->first;

	if (!tracker->has_first)
		tracker->first = *totals;
	tracker->has_first = true;
	process->cpu_ns =
		never_less(process->cpu_ns, totals->runtime_ns, first->runtime_ns, GRAIN_NS);
	process->major_faults =
		never_less(process->major_faults, totals->major_faults, first->major_faults, 1);
	if (tracker->has_run_delay)
		process->cpu_wait_ns = never_less(process->cpu_wait_ns, totals->run_delay_ns,
						  first->run_delay_ns, GRAIN_NS);
}

/* A stop is taken to begin, and to end, halfway between the two ticks that differ. */
static void add_stop(struct usage_tracker *tracker, const char *stopper, struct tick *tick)
{
	struct process_reading *process = &tick->process;
	int64_t length_ns = tick->time_ns - tracker->last_ns;
	int ends_stopped = measured(process->stopped_since_ns) + (stopper != NULL);

	if (length_ns > LONGEST_SEEN_NS && ends_stopped < 2) {
		intake_lose(tracker->intake, SUBJECT_STOPS, NOT_MEASURED, NOT_MEASURED);
		length_ns = 0;
	}
	process->stopped_ns = MAX(process->stopped_ns, 0) + ends_stopped * length_ns / 2;
	if (!stopper)
		process->stopped_since_ns = NOT_MEASURED;
	else if (!measured(process->stopped_since_ns))
		process->stopped_since_ns = tick->time_ns - length_ns / 2;
	process->stopped_by =
		stopper ? pool_add_text(tracker->intake->pool, stopper) : (struct pool_id){ 0 };
}

/*
 * The kernel adds throttled time when it lets the threads go: see unthrottle_cfs_rq() in
 * kernel/sched/fair.c. That is at the period's end, or many periods later if they have overrun the
 * quota. So a tick may get more than its own length, and the rest is given to the following ticks.
 * CPUs that are let go at different ticks each report the same hold. So a report counts only as far
 * as it fits into the time before it that no other report has taken.
 */
static void add_throttling(struct usage_tracker *tracker, const struct quota_reading *quota,
			   struct tick *tick)
{
	int64_t due_ns = tracker->throttled_to_come_ns, given_ns;

	if (quota->throttled_ns)
		due_ns += spans_fill(&tracker->holds, tracker->last_ns - quota->throttled_ns,
				     tick->time_ns, quota->throttled_ns);
	given_ns = MIN(due_ns - due_ns % GRAIN_NS, tick->time_ns - tracker->last_ns);
	tracker->throttled_to_come_ns = due_ns - given_ns;
	tick->process.throttled_ns = MAX(tick->process.throttled_ns, 0) + given_ns;
	tick->process.cpu_limit_ppm = quota->limit_ppm;
}

void process_usage_read(struct usage_tracker *tracker, struct tick *tick)
{
	struct process_reading *process = &tick->process;
	struct usage_reading reading;

	if (!tracker->read)
		return;
	tracker->read(tracker->context, &reading);
	process->is_counted = reading.has_totals;
	if (reading.has_totals)
		add_totals(tracker, &reading.totals, process);
	add_stop(tracker, reading.stopper, tick);
	if (reading.is_alive && target_measures(tracker->intake->target, SUBJECT_QUOTA))
		add_throttling(tracker, &reading.quota, tick);
	if (reading.has_memory) {
		process->resident_bytes = reading.resident_bytes;
		process->swapped_bytes = reading.swapped_bytes;
		process->memory_limit_bytes = reading.memory_limit_bytes;
		process->cpus = reading.cpus;
		process->others_cpu_ppm = reading.others_cpu_ppm;
	}
	tracker->last_ns = tick->time_ns;
}

bool process_usage_is_at_rest(const struct usage_tracker *tracker, const struct tick *tick)
{
	return !measured(tick->process.stopped_since_ns) &&
	       tracker->throttled_to_come_ns < GRAIN_NS;
}
