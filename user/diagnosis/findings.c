#include "diagnosis/findings.h"

#include <inttypes.h>

#include "base/units.h"

#define FULL_HEAP_PERCENT 80
#define CRITICAL_GC_PERCENT 50
/* Many short pauses matter from this share of the time on. */
#define REAL_TIME_PERCENT 1
#define CRITICAL_SLICES 5
#define REPEATED_REQUESTS 3
#define BACKLOG_WAIT_NS (2 * NS_PER_S)
#define BACKLOG_SECONDS 5
#define BACKLOG_TASKS 100
#define STORM_SECONDS 3
#define DIRTY_PERCENT 10
/* Fewer than this take under a millisecond to scan. */
#define DIRTY_CARDS_PER_COLLECTION 10000

#define SAY(...) phrase_append(&finding->summary, __VA_ARGS__)
#define ADVISE(...) phrase_append(&finding->advice, __VA_ARGS__)
#define DURATION(ns) units_duration(ns).text
#define PERCENT(percent) units_percent(percent).text
#define COUNT(count) units_count(count).text

static enum severity by_length(const struct report *report, int64_t ns)
{
	return ns / CRITICAL_SLICES >= report->settings.max_slice_ns ? SEVERITY_CRITICAL
								     : SEVERITY_WARNING;
}

static const char *operation_of(const char *operation)
{
	return *operation ? operation : "an unknown operation";
}

static void say_others(struct finding *finding, const struct pause_group *group)
{
	if (group->count > 1)
		SAY("; %s such pauses in all", COUNT(group->count));
}

static enum severity gc_overhead(const struct report *report, struct finding *finding)
{
	const struct gc_stretch *stretch = &report->details.evidence.gc_worst;
	double percent = 100 * value_ratio(stretch->gc_ns, stretch->length_ns);
	double full_percent =
		100 * value_ratio(stretch->least_heap_bytes, report->target->heap_max_bytes);

	if (!stretch->length_ns)
		return SEVERITY_NONE;
	SAY("Garbage collection took %s of the time for %s", PERCENT(percent),
	    DURATION(stretch->length_ns));
	if (full_percent >= FULL_HEAP_PERCENT) {
		SAY(", and the heap stays %s full after it", PERCENT(full_percent));
		ADVISE("The live data hardly fits: look for a leak in a heap dump.");
	} else if (!isnan(full_percent)) {
		SAY(", though it gets the heap down to %s full", PERCENT(full_percent));
		ADVISE("The application makes garbage quickly for this heap.");
	} else {
		ADVISE("The heap is too small for the work.");
	}
	return percent >= CRITICAL_GC_PERCENT || full_percent >= FULL_HEAP_PERCENT
		       ? SEVERITY_CRITICAL
		       : SEVERITY_WARNING;
}

static enum severity cpu_starved(const struct report *report, struct finding *finding)
{
	const struct pause_group *group = &report->details.evidence.starved;
	const struct pause *pause = &group->longest.event.pause;
	bool throttled = pause->throttled_ns >= pause->cpu_wait_ns / 2;

	if (!group->count)
		return SEVERITY_NONE;
	SAY("For %s of a %s pause at %s the JVM %s",
	    DURATION(throttled ? pause->throttled_ns : pause->cpu_wait_ns),
	    DURATION(pause->duration_ns), units_clock(group->longest.wall_ns).text,
	    throttled ? "was throttled by its CPU quota" : "was waiting for a CPU");
	say_others(finding, group);
	ADVISE(throttled ? "Raise or remove the container's CPU limit."
			 : "Give it more CPUs, or move what competes for them.");
	return by_length(report, pause->duration_ns);
}

static enum severity slow_to_stop(const struct report *report, struct finding *finding)
{
	const struct pause_group *group = &report->details.evidence.slow_to_stop;
	const struct pause *pause = &group->longest.event.pause;

	if (!group->count)
		return SEVERITY_NONE;
	if (measured(pause->last_thread.tid))
		SAY("Thread %s (tid %" PRId64 ")", pause->last_thread.name, pause->last_thread.tid);
	else
		SAY("One thread");
	SAY(" kept all others waiting for %s of a %s pause at %s", DURATION(pause->to_stop_ns),
	    DURATION(pause->duration_ns), units_clock(group->longest.wall_ns).text);
	say_others(finding, group);
	ADVISE("Look in it for a long loop, a huge array copy or a mapped file.");
	return by_length(report, pause->duration_ns);
}

/* One long pause, or many short ones. */
static enum severity takes_real_time(const struct report *report, const struct pause_group *group)
{
	int64_t longest_ns = group->longest.event.pause.duration_ns,
		long_ns = long_pause_ns(&report->settings);

	if (longest_ns >= long_ns ||
	    (group->total_ns >= long_ns &&
	     100 * value_ratio(group->total_ns, report->duration_ns) >= REAL_TIME_PERCENT))
		return by_length(report, longest_ns);
	return SEVERITY_NONE;
}

static enum severity explicit_gc(const struct report *report, struct finding *finding)
{
	const struct pause_group *group = &report->details.evidence.requested;
	enum severity severity = takes_real_time(report, group);

	SAY("Collections on request (%s) paused the JVM for %s in all, and for %s at most",
	    group->longest.event.pause.cause, DURATION(group->total_ns),
	    DURATION(group->longest.event.pause.duration_ns));
	ADVISE("Find the code or the monitoring tool that asks for them.");
	if (!severity && group->count >= REPEATED_REQUESTS &&
	    group->total_ns > report->figures.pauses.stopped_ns / 2)
		return SEVERITY_INFO;
	return severity;
}

static enum severity non_gc_pauses(const struct report *report, struct finding *finding)
{
	const struct pause_group *group = &report->details.evidence.not_gc;

	SAY("Pauses that no GC log shows took %s in all, the longest %s for %s",
	    DURATION(group->total_ns), DURATION(group->longest.event.pause.duration_ns),
	    operation_of(group->longest.event.pause.operation));
	ADVISE("Look for a profiler or monitoring agent that dumps threads or the heap.");
	return takes_real_time(report, group);
}

static enum severity allocation_stalls(const struct report *report, struct finding *finding)
{
	const struct gc_figures *gc = &report->figures.gc;

	SAY("Threads ran out of memory and waited for the collector %s times, for up to %s",
	    COUNT(gc->stalls), DURATION(gc->max_stall_ns));
	ADVISE("The collector does not keep up with allocation.");
	return gc->stalls > 0 ? by_length(report, gc->max_stall_ns) : SEVERITY_NONE;
}

static enum severity long_pause(const struct report *report, struct finding *finding)
{
	const struct pause_figures *pauses = &report->figures.pauses;
	const struct settings *settings = &report->settings;
	const struct observation *longest = &report->details.longest_pauses.entries[0];
	bool listed = report->details.longest_pauses.count &&
		      longest->event.pause.duration_ns == pauses->max_ns;

	ADVISE("See which operations take the time.");
	if (pauses->in_progress_ns > settings->max_slice_ns) {
		SAY("The JVM has been frozen for %s, in %s", DURATION(pauses->in_progress_ns),
		    operation_of(pauses->in_progress_operation));
		return SEVERITY_CRITICAL;
	}
	if (pauses->max_ns > settings->max_slice_ns) {
		SAY("A pause lasted %s, over the limit of %s", DURATION(pauses->max_ns),
		    DURATION(settings->max_slice_ns));
		if (listed)
			SAY(": %s at %s", operation_of(longest->event.pause.operation),
			    units_clock(longest->wall_ns).text);
		return by_length(report, pauses->max_ns);
	}
	SAY("The application was paused for %s of one %s window, where the target allows %s",
	    PERCENT(100 - 100 * report->min_utilization), DURATION(settings->window_ns),
	    PERCENT(100 - settings->goal_percent));
	return 100 * report->min_utilization < settings->goal_percent ? SEVERITY_WARNING
								      : SEVERITY_NONE;
}

static enum severity code_cache_full(const struct report *report, struct finding *finding)
{
	const struct code_cache_figures *code = &report->figures.code_cache;

	SAY("The code cache of %s has filled up since the JVM started, so hot code may be left "
	    "interpreted",
	    units_bytes(code->capacity_bytes).text);
	ADVISE("The compilers need more room.");
	return code->full_count > 0 ? SEVERITY_WARNING : SEVERITY_NONE;
}

static enum severity deopt_storm(const struct report *report, struct finding *finding)
{
	const struct streak *streak = &report->details.evidence.deopts_worst;

	SAY("Compiled code fell back to the interpreter %s times in %" PRId64 " s",
	    COUNT(streak->rise), streak->seconds);
	if (report->details.deopt_reasons.count)
		SAY(", mostly for the reason %s", report->details.deopt_reasons.entries[0].name);
	ADVISE("Unless it is warming up, some code keeps breaking the compiler's assumptions.");
	return streak->seconds >= STORM_SECONDS ? SEVERITY_WARNING : SEVERITY_NONE;
}

static enum severity dirty_cards(const struct report *report, struct finding *finding)
{
	const struct card_figures *cards = &report->figures.cards[CARDS_SCAN];
	double collections = 0, dirty = value_real(cards->dirty_cards) *
					value_ratio(cards->chunks, cards->chunks_sampled);

	for (size_t i = 0; i < report->details.collections.count; i++)
		collections += value_real(report->details.collections.entries[i].count);
	SAY("%s of the old generation is dirty at each young collection, which must scan all of "
	    "that",
	    PERCENT(card_dirty_percent(cards)));
	ADVISE("Old objects keep being pointed at new ones, as in a large cache: update entries in "
	       "place.");
	return card_dirty_percent(cards) >= DIRTY_PERCENT &&
			       dirty / fmax(collections, 1) >= DIRTY_CARDS_PER_COLLECTION
		       ? SEVERITY_WARNING
		       : SEVERITY_NONE;
}

static enum severity mark_overflow(const struct report *report, struct finding *finding)
{
	int64_t overflows = report->figures.work.items[WORK_PACKET_OVERFLOWS];

	SAY("The collector's marking work list overflowed %s times, and work had to be redone",
	    COUNT(overflows));
	ADVISE("It needs a larger one.");
	return overflows > 0 ? SEVERITY_WARNING : SEVERITY_NONE;
}

static enum severity compile_backlog(const struct report *report, struct finding *finding)
{
	ADVISE("Hot code runs slowly until it is compiled: warm the JVM up before it gets full "
	       "load.");
	for (size_t queue = QUEUE_COUNT; queue-- > 0;) {
		const struct queue_figures *figures = &report->figures.queues[queue];
		const struct streak *growth = &report->details.evidence.growth_worst[queue];
		const struct ranking *waits = &report->details.longest_waits;
		/* The longest is not known if a task was queued before attaching. */
		int64_t wait_ns =
			MAX(figures->max_wait_ns,
			    waits->count && waits->entries[0].event.compile.queue == (int64_t)queue
				    ? waits->scores[0]
				    : 0);

		if (wait_ns >= BACKLOG_WAIT_NS)
			SAY("Methods waited up to %s to be compiled, in a queue that has held %s",
			    DURATION(wait_ns), COUNT(figures->peak));
		else if (growth->seconds >= BACKLOG_SECONDS && growth->rise >= BACKLOG_TASKS)
			SAY("A compile queue grew for %" PRId64 " s in a row, by %s methods",
			    growth->seconds, COUNT(growth->rise));
		else
			continue;
		return SEVERITY_WARNING;
	}
	return SEVERITY_NONE;
}

static enum severity lost_events(const struct report *report, struct finding *finding)
{
	SAY("%s events were lost, so the lists are incomplete; counts and totals include them",
	    COUNT(report->figures.lost_events));
	ADVISE("Unless deoptimizations are storming, jvmlag was stopped or its output blocked: "
	       "give it a CPU and a reader.");
	return report->figures.lost_events > 0 ? SEVERITY_INFO : SEVERITY_NONE;
}

/* Among findings of one severity, causes come before their effects. */
static const struct {
	enum finding_id id;
	const char *name;
	enum severity (*judge)(const struct report *report, struct finding *finding);
} rules[FINDING_COUNT] = {
	{ FINDING_CPU_STARVED, "cpu_starved", cpu_starved },
	{ FINDING_SLOW_TO_STOP, "slow_to_stop", slow_to_stop },
	{ FINDING_EXPLICIT_GC, "explicit_gc", explicit_gc },
	{ FINDING_GC_OVERHEAD, "gc_overhead", gc_overhead },
	{ FINDING_NON_GC_PAUSES, "non_gc_pauses", non_gc_pauses },
	{ FINDING_ALLOCATION_STALLS, "allocation_stalls", allocation_stalls },
	{ FINDING_DIRTY_CARDS, "dirty_cards", dirty_cards },
	{ FINDING_LONG_PAUSE, "long_pause", long_pause },
	{ FINDING_CODE_CACHE_FULL, "code_cache_full", code_cache_full },
	{ FINDING_DEOPT_STORM, "deopt_storm", deopt_storm },
	{ FINDING_MARK_OVERFLOW, "mark_overflow", mark_overflow },
	{ FINDING_COMPILE_BACKLOG, "compile_backlog", compile_backlog },
	{ FINDING_LOST_EVENTS, "lost_events", lost_events },
};

void findings_judge(const struct report *report, struct findings *findings)
{
	findings->count = 0;
	for (size_t i = 0; i < COUNT_OF(rules); i++) {
		const char *flags = report->target->advice[rules[i].id];
		struct finding finding = { .id = rules[i].name };
		size_t place = findings->count;

		finding.severity = rules[i].judge(report, &finding);
		if (!finding.severity)
			continue;
		phrase_append(&finding.summary, ".");
		if (*flags)
			phrase_append(&finding.advice, " %s", flags);
		for (; place > 0 && findings->list[place - 1].severity < finding.severity; place--)
			findings->list[place] = findings->list[place - 1];
		findings->list[place] = finding;
		findings->count++;
	}
}

struct phrase findings_all_clear(const struct report *report)
{
	const struct pause_figures *pauses = &report->figures.pauses;
	struct phrase phrase = { "" };

	if (!report->duration_ns)
		phrase_append(&phrase, "Nothing has been watched yet.");
	else if (!pauses->count)
		phrase_append(&phrase, "The JVM is not the cause of any lag: no pause in %s.",
			      DURATION(report->duration_ns));
	else
		phrase_append(
			&phrase,
			"The JVM is not the cause of any lag: paused %s of %s, for %s at most.",
			PERCENT(100 * value_ratio(pauses->stopped_ns, report->duration_ns)),
			DURATION(report->duration_ns), DURATION(pauses->max_ns));
	return phrase;
}

const char *severity_name(enum severity severity)
{
	static const char *const names[] = { "none", "info", "warning", "critical" };

	return names[severity];
}
