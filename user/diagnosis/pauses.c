/* Findings on pauses: that they are long, and what other than garbage made them so. */
#include <inttypes.h>

#include "diagnosis/jvm_end.h"
#include "diagnosis/rule.h"

static const char *operation_of(const char *operation)
{
	return *operation ? operation : "an unknown operation";
}

static void say_others(const struct report *report, struct finding *finding,
		       const struct pause_group *group)
{
	if (group->count > 1)
		SAY("; %s%s such pauses in all", at_least(report), COUNT(group->count));
}

static enum severity cpu_starved(const struct report *report, struct finding *finding)
{
	const struct pause_group *group = &report->details.evidence.groups[PAUSES_STARVED];
	const struct pause *pause = &group->longest.event.pause;
	bool throttled = pause->throttled_ns >= pause->cpu_wait_ns / 2;

	if (!group->count)
		return SEVERITY_NONE;
	SAY("For %s of a %s pause at %s the JVM %s",
	    DURATION(throttled ? pause->throttled_ns : pause->cpu_wait_ns),
	    DURATION(pause->duration_ns), units_clock(group->longest.wall_ns).text,
	    throttled ? "was throttled by its CPU quota" : "was waiting for a CPU");
	say_others(report, finding, group);
	ADVISE(throttled ? "Raise or remove the container's CPU limit."
			 : "Give it more CPUs, or move what competes for them.");
	return severity_by_length(report, pause->duration_ns);
}

static enum severity slow_to_stop(const struct report *report, struct finding *finding)
{
	const struct pause_group *group = &report->details.evidence.groups[PAUSES_SLOW_TO_STOP];
	const struct pause *pause = &group->longest.event.pause;

	if (!group->count)
		return SEVERITY_NONE;
	if (measured(pause->last_thread.tid))
		SAY("Thread %s (tid %" PRId64 ")", pool_text(pause->last_thread.name),
		    pause->last_thread.tid);
	else
		SAY("One thread");
	SAY(" kept all others waiting for %s of a %s pause at %s", DURATION(pause->to_stop_ns),
	    DURATION(pause->duration_ns), units_clock(group->longest.wall_ns).text);
	say_others(report, finding, group);
	ADVISE("Look in it for a long loop, a huge array copy or a mapped file.");
	return severity_by_length(report, pause->duration_ns);
}

static enum severity non_gc_pauses(const struct report *report, struct finding *finding)
{
	const struct pause_group *group = &report->details.evidence.groups[PAUSES_NOT_GC];

	SAY("Pauses that no GC log shows took %s%s in all, the longest %s%s for %s",
	    at_least(report), DURATION(group->total_ns),
	    report_has_loss(report, SUBJECT_PAUSES) ? "one seen " : "",
	    DURATION(group->longest.event.pause.duration_ns),
	    operation_of(pool_text(group->longest.event.pause.operation)));
	ADVISE("Look for a profiler or monitoring agent that dumps threads or the heap.");
	return severity_of_group(report, group);
}

static enum severity long_pause(const struct report *report, struct finding *finding)
{
	const struct pause_figures *pauses = &report->figures.pauses;
	const struct settings *settings = &report->settings;
	const struct observation *longest = &report->details.longest_pauses.entries[0];
	int64_t longest_listed_ns =
		report->details.longest_pauses.count ? longest->event.pause.duration_ns : 0;
	/* The longest of all is unknown if a lost pause could not be timed. */
	int64_t max_ns = MAX(pauses->max_ns, longest_listed_ns);

	ADVISE("See which operations take the time.");
	if (report->figures.jvm_ended.pause_ns > settings->max_slice_ns &&
	    measured(report->figures.jvm_ended.end_ns)) {
		SAY("The JVM %s", jvm_end_words(&report->figures.jvm_ended).text);
		return SEVERITY_CRITICAL;
	}
	if (pauses->in_progress_ns > settings->max_slice_ns) {
		SAY("The JVM has been frozen for %s, in %s", DURATION(pauses->in_progress_ns),
		    operation_of(pauses->in_progress_operation));
		return SEVERITY_CRITICAL;
	}
	if (max_ns > settings->max_slice_ns) {
		SAY("A pause lasted %s, over the limit of %s", DURATION(max_ns),
		    DURATION(settings->max_slice_ns));
		if (max_ns == longest_listed_ns)
			SAY(": %s at %s", operation_of(pool_text(longest->event.pause.operation)),
			    units_clock(longest->wall_ns).text);
		return severity_by_length(report, max_ns);
	}
	SAY("The application was paused for %s of one %s window, where the target allows %s",
	    PERCENT(100 - 100 * report->min_utilization), DURATION(settings->window_ns),
	    PERCENT(100 - settings->goal_percent));
	return 100 * report->min_utilization < settings->goal_percent ? SEVERITY_WARNING
								      : SEVERITY_NONE;
}

/* clang-format off */
static const struct flag_advice starved_flags[] = {
	{ "hotspot", "serial epsilon", 0, "" },
	{ "hotspot", NULL, 0, "Or keep -XX:ParallelGCThreads within the CPUs that it gets." },
	{ 0 },
};

static const struct flag_advice slow_to_stop_flags[] = {
	{ "hotspot", "serial parallel cms epsilon", 10, "-XX:+UseCountedLoopSafepoints -XX:LoopStripMiningIter=1000 lets long int loops stop." },
	{ "hotspot", NULL, 10, "Make sure that -XX:+UseCountedLoopSafepoints has not been turned off." },
	{ "hotspot", NULL, 0, "-XX:+UseCountedLoopSafepoints lets long int loops stop." },
	{ 0 },
};

static const struct flag_advice non_gc_flags[] = {
	{ "hotspot", NULL, 15, "-Xlog:safepoint logs each one." },
	{ "hotspot", NULL, 0, "If they revoke biased locks, set -XX:-UseBiasedLocking." },
	{ 0 },
};

static const struct flag_advice long_pause_flags[] = {
	{ "hotspot", "serial parallel", 0, "If they are collections, -XX:+UseG1GC keeps them shorter on a large heap." },
	{ "hotspot", "g1", 15, "If they are full collections, raise -Xmx; else lower -XX:MaxGCPauseMillis, or try -XX:+UseZGC." },
	{ "hotspot", "g1", 0, "If they are full collections, raise -Xmx; else lower -XX:MaxGCPauseMillis." },
	{ "hotspot", "cms", 0, "If they are full collections, raise -Xmx or lower -XX:CMSInitiatingOccupancyFraction." },
	{ "hotspot", "zgc shenandoah", 0, "If they are collections, raise -Xmx." },
	{ "openj9", "metronome", 0, "If they are synchronous collections, raise -Xmx or lower -Xgc:targetUtilization." },
	{ "openj9", NULL, 0, "If they are collections, raise -Xmx, or try -Xgcpolicy:metronome." },
	{ 0 },
};

const struct rule pause_rules[] = {
	{ "cpu_starved", 10, cpu_starved, SUBJECT_BIT(SUBJECT_CPU_WAIT), starved_flags },
	{ "slow_to_stop", 20, slow_to_stop, SUBJECT_BIT(SUBJECT_TIME_TO_STOP), slow_to_stop_flags },
	{ "non_gc_pauses", 50, non_gc_pauses, SUBJECT_BIT(SUBJECT_PAUSES), non_gc_flags },
	{ "long_pause", 80, long_pause, SUBJECT_BIT(SUBJECT_PAUSES), long_pause_flags, .topic = "pauses over the limit" },
	{ 0 },
};
/* clang-format on */
