/* Findings on what the kernel and the machine did to the process. */
#include "base/text.h"
#include "diagnosis/rule.h"
#include "event/flags.h"

/* A stop that only one tick saw may have been far shorter than a tick. */
#define SURE_STOP_NS (3 * TICK_NS / 2)
#define NEAR_LIMIT 0.8

static enum severity process_stopped(struct draft *draft)
{
	const struct account *account = ACCOUNT(CAUSE_STOPPED);
	const struct process_figures *process = &draft->report->figures.process;
	const char *by = pool_text(draft->evidence->accounts.stopped_by);

	if (!account->count)
		return SEVERITY_NONE;
	if (process->stopped_for_ns > 0)
		SAY("The whole process has been stopped for %s, by %s",
		    DURATION(process->stopped_for_ns), process->stopped_by);
	else
		SAY("The whole process was stopped by %s for about %s at %s", by,
		    DURATION(account->longest_ns), units_clock(account->worst.wall_ns).text);
	if (account->count > 1)
		SAY(", and %s times in all", COUNT(account->count));
	ADVISE("Nothing in the JVM is at fault. Find who did that: %s.",
	       strstr(by, "freezer")	? "docker pause, a checkpoint or a snapshot"
	       : strstr(by, "debugger") ? "gdb, gcore, or jmap or jstack with -F"
					: "kill -STOP, Ctrl-Z, or a tool such as cpulimit");
	if (process->stopped_for_ns > draft->report->settings.max_slice_ns)
		return SEVERITY_CRITICAL;
	return draft->ledger->lost_ns[CAUSE_STOPPED] < SURE_STOP_NS
		       ? SEVERITY_INFO
		       : severity_of_cause(draft, CAUSE_STOPPED);
}

static void advise_gc_threads(struct draft *draft, double cpus)
{
	if (cpus >= 1 &&
	    (double)flags_number(draft->report->target, "ParallelGCThreads", 0) > ceil(cpus))
		advise_remedy(draft, REMEDY_FEWER_GC_THREADS, units_fixed(ceil(cpus), 0).text);
}

static enum severity cpu_throttled(struct draft *draft)
{
	const struct process_figures *process = &draft->report->figures.process;

	if (isnan(process->cpu_limit))
		SAY("A CPU quota");
	else
		SAY("The quota of %s CPUs", units_real(process->cpu_limit).text);
	SAY(" held the process back");
	if (draft->evidence->pressure.worst_throttled_share > 0)
		SAY(", for %s of its worst second",
		    PERCENT(100 * fmin(draft->evidence->pressure.worst_throttled_share, 1)));
	ADVISE("Raise or remove the CPU limit of its container or cgroup.");
	return severity_of_cause(draft, CAUSE_THROTTLED);
}

static enum severity cpu_contended(struct draft *draft)
{
	const struct contention *worst = &draft->evidence->pressure.contention_worst;

	SAY("For %s other processes had %s of its %s CPUs, so it got %s where it wanted %s",
	    DURATION(worst->length_ns),
	    units_fixed(value_ratio(worst->others_ns, worst->length_ns), 1).text,
	    COUNT(draft->evidence->pressure.cpus),
	    units_fixed(value_ratio(worst->cpu_ns, worst->length_ns), 1).text,
	    units_fixed(value_ratio(value_add(worst->cpu_ns, worst->denied_ns), worst->length_ns),
			1)
		    .text);
	ADVISE("Find them with top, and move them or give the JVM a higher CPU weight.");
	if (worst->length_ns >= LEAST_CONTENTION_NS && !draft->ledger->stands[CAUSE_CONTENDED])
		return SEVERITY_INFO;
	return MIN(severity_of_cause(draft, CAUSE_CONTENDED), SEVERITY_WARNING);
}

static enum severity cpu_starved(struct draft *draft)
{
	const struct starved_pauses *starved = &draft->evidence->starved;
	const struct pause *pause = &starved->longest.event.pause;
	bool throttled = pause->throttled_ns >= pause->cpu_wait_ns / 2;

	ADVISE("Give it more CPUs, or move what competes for them.");
	advise_gc_threads(draft, (double)draft->evidence->pressure.cpus);
	if (!starved->count) {
		SAY("The JVM's own threads waited for CPUs during pauses");
		return SEVERITY_NONE;
	}
	SAY("For %s of the %s pause at %s the JVM %s",
	    DURATION(throttled ? pause->throttled_ns : pause->cpu_wait_ns),
	    DURATION(pause->duration_ns), units_clock(starved->longest.wall_ns).text,
	    throttled ? "was throttled by its CPU quota" : "was waiting for a CPU");
	if (starved->count > 1)
		SAY("; %s%s such pauses in all", at_least(draft->report), COUNT(starved->count));
	explain_by_charges(draft, &starved->charges);
	return pause->cpu_wait_ns < 2 * long_pause_ns(&draft->report->settings)
		       ? SEVERITY_INFO
		       : severity_by_length(draft->report, pause->duration_ns);
}

static enum severity paging(struct draft *draft)
{
	const struct process_figures *process = &draft->report->figures.process;
	int64_t swapped_bytes = draft->evidence->pressure.most_swapped_bytes,
		limit_bytes = draft->evidence->pressure.memory_limit_bytes;

	SAY("Threads waited for the disk in %s major page faults", COUNT(process->major_faults));
	if (swapped_bytes > 0)
		SAY(", with up to %s of the process swapped out", BYTES(swapped_bytes));
	if (limit_bytes)
		SAY(", and %s resident under a memory limit of %s", BYTES(process->resident_bytes),
		    BYTES(limit_bytes));
	if (value_ratio(process->resident_bytes, limit_bytes) >= NEAR_LIMIT)
		ADVISE("Raise the memory limit of its container or cgroup, or make the heap and "
		       "the mapped files fit in it.");
	else if (swapped_bytes > 0)
		ADVISE("Free memory on the host or in its cgroup, or keep the JVM out of swap.");
	else
		ADVISE("Unless it is reading its files for the first time, they do not stay in the "
		       "page cache: leave more memory for that.");
	return MAX(severity_of_cause(draft, CAUSE_PAGING),
		   draft->evidence->pressure.faults >= LEAST_FAULTS ? SEVERITY_INFO
								    : SEVERITY_NONE);
}

/* clang-format off */
const struct rule machine_rules[] = {
	{ "process_stopped", 1, process_stopped, SUBJECT_BIT(SUBJECT_STOPS), .topic = "stops" },
	{ "cpu_throttled", 2, cpu_throttled, SUBJECT_BIT(SUBJECT_QUOTA), .topic = "CPU throttling" },
	{ "paging", 3, paging, SUBJECT_BIT(SUBJECT_PROCESS), .topic = "paging", .least_ns = LEAST_CONTENTION_NS },
	{ "cpu_contended", 130, cpu_contended, SUBJECT_BIT(SUBJECT_PROCESS), RULE_SIDE_CAUSE, .topic = "busy neighbours", .least_ns = LEAST_CONTENTION_NS },
	{ "cpu_starved", 10, cpu_starved, SUBJECT_BIT(SUBJECT_CPU_WAIT) },
	{ 0 },
};
/* clang-format on */
