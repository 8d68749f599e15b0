/* A HotSpot with neither symbols nor USDT notes. Its exported tables lead to its counters. */
#include <stdio.h>

#include "base/text.h"
#include "jvm/hotspot/internal.h"

#define READ_ATTEMPTS 4

void hotspot_explain_stripped(const struct hotspot *hotspot, char reason[REASON_SIZE])
{
	char build[256];

	/* This text names the user who built the JVM, and each distribution has its own. */
	hotspot_static_string(hotspot, "Abstract_VM_Version::_s_internal_vm_info_string", build,
			      sizeof(build));
	if (strstr(build, "Debian") || strstr(build, "Ubuntu") || strstr(build, "\"buildd\"") ||
	    strstr(build, "\"sbuild\""))
		snprintf(reason, REASON_SIZE,
			 "libjvm.so is stripped; install openjdk-%d-dbg where the JVM runs",
			 hotspot->release);
	else if (strstr(build, "\"mockbuild\""))
		snprintf(reason, REASON_SIZE,
			 "libjvm.so is stripped; install this JDK's debuginfo package where the "
			 "JVM runs");
	else
		snprintf(reason, REASON_SIZE,
			 "libjvm.so is stripped; run a build that keeps its symbols");
}

static void count_instead(struct planner *planner, enum subject subject, const char *what)
{
	struct coverage *coverage = &planner->target->coverage[subject];

	*coverage = (struct coverage){ COVERAGE_PARTIAL, .probes = "counters" };
	snprintf(coverage->reason, sizeof(coverage->reason), "%s, since %s", what,
		 planner->stripped);
}

void hotspot_plan_totals(const struct hotspot *hotspot, struct planner *planner)
{
	const uint64_t without_probes =
		SUBJECT_BIT(SUBJECT_MEMORY) | SUBJECT_BIT(SUBJECT_SINCE_START) |
		SUBJECT_BIT(SUBJECT_FLAGS) | SUBJECT_BIT(SUBJECT_CODE_CACHE) |
		SUBJECT_BIT(SUBJECT_EVICTIONS);
	struct target_info *target = planner->target;

	if (target_measures(target, SUBJECT_PAUSES) || !planner->stripped ||
	    planner->options->probes != PROBES_AUTO)
		return;
	target->has_only_totals = true;
	planner->plan->site_count = 0;
	planner->plan->mapped_address =
		(uint64_t)vmstructs_get(hotspot->vmstructs, "Universe::_collectedHeap");
	for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++) {
		if (target_measures(target, subject) && !(without_probes & SUBJECT_BIT(subject)))
			target_lacks(target, subject, "%s", planner->stripped);
	}
	if (!target_measures(target, SUBJECT_MEMORY))
		return;
	count_instead(planner, SUBJECT_PAUSES, "only the totals of pauses are known");
	if (hotspot->traits & STOP_THE_WORLD)
		count_instead(planner, SUBJECT_COLLECTIONS,
			      "only the last collection of a kind in each 100 ms is described");
}

/* The names are those of collections.c. CMS counts its pauses and its full collections together. */
static void name_collectors(const struct hotspot *hotspot, struct collector_totals *collectors)
{
	static const struct {
		unsigned int trait;
		const char *young, *full;
	} names[] = {
		{ SERIAL, "Serial Young", "Serial Full" },
		{ PARALLEL, "Parallel Young", "Parallel Full" },
		{ G1, "G1 Young", "G1 Full" },
		{ CMS, "ParNew Young" },
	};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (hotspot->traits & names[i].trait) {
			collectors[0].collection = names[i].young;
			collectors[1].collection = names[i].full;
		}
	}
}

/*
 * TraceCollectorStats (collectorCounters.hpp) counts a run when it starts, and adds its time when
 * it ends.
 */
static void read_collectors(const int64_t values[COUNTERS], struct collector_totals *collectors)
{
	for (unsigned int i = 0; i < COUNTED_COLLECTORS; i++) {
		struct collector_totals *collector = &collectors[i];

		collector->latest_start_ns = MAX(counters_ns(values, COUNTER_YOUNG_START + i), 0);
		collector->latest_end_ns = MAX(counters_ns(values, COUNTER_YOUNG_END + i), 0);
		collector->is_running = collector->latest_start_ns > collector->latest_end_ns;
		collector->count =
			MAX(values[COUNTER_YOUNG_COLLECTIONS + i], collector->is_running) -
			collector->is_running;
		collector->total_ns = MAX(counters_ns(values, COUNTER_YOUNG_TICKS + i), 0);
	}
}

/* The JVM updates one counter after another, so they are read until two readings agree. */
static bool read_settled(const struct hotspot *hotspot, int64_t values[COUNTERS],
			 char cause[NAME_SIZE])
{
	const struct process *process = hotspot->jvm.process;
	int64_t before[COUNTERS];

	for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
		counters_read(process, &hotspot->counters, before);
		process_string(process, hotspot->counters.addresses[COUNTER_LAST_CAUSE], cause,
			       NAME_SIZE);
		counters_read(process, &hotspot->counters, values);
		if (memcmp(before + COUNTER_YOUNG_COLLECTIONS, values + COUNTER_YOUNG_COLLECTIONS,
			   (COUNTER_LAST_CAUSE - COUNTER_YOUNG_COLLECTIONS) * sizeof(values[0])) ==
		    0)
			return true;
	}
	return false;
}

bool hotspot_read_totals(struct jvm *jvm, struct jvm_totals *totals)
{
	const struct hotspot *hotspot = hotspot_of(jvm);
	int64_t values[COUNTERS];

	*totals = (struct jvm_totals){ 0 };
	if (!read_settled(hotspot, values, totals->cause))
		return false;
	totals->pauses = values[COUNTER_PAUSES];
	totals->stopped_ns = counters_ns(values, COUNTER_PAUSE_TICKS);
	totals->to_stop_ns = counters_ns(values, COUNTER_TO_STOP_TICKS);
	totals->counts_to_stop_apart = hotspot->release >= COUNTS_TO_STOP_APART_SINCE;
	/* ZGC's and Shenandoah's counters mix cycles in. JDK 8 leaves out G1's marking pauses. */
	totals->counts_all_gc = hotspot->traits & (STOP_THE_WORLD | EPSILON) &&
				!(hotspot->traits & G1 && hotspot->release <= 8);
	totals->request_collects_young_first =
		hotspot->traits & PARALLEL && hotspot_flag(hotspot, "ScavengeBeforeFullGC", 1);
	if (hotspot->traits & STOP_THE_WORLD)
		read_collectors(values, totals->collectors);
	name_collectors(hotspot, totals->collectors);
	/* CollectedHeap::set_gc_cause() overwrites the last cause as the next collection begins. */
	if (text_equal(totals->cause, "No GC"))
		totals->cause[0] = '\0';
	totals->requested = hotspot_is_request(totals->cause);
	/* Eden is left out: it has filled again since, and few collections leave anything in it. */
	totals->heap_after_bytes = value_add(values[COUNTER_OLD_USED],
					     MAX(values[COUNTER_SURVIVOR_0_USED], 0) +
						     MAX(values[COUNTER_SURVIVOR_1_USED], 0));
	return measured(totals->pauses) && measured(totals->stopped_ns);
}
