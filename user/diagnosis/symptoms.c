/*
 * Findings that pauses take too long or come too often. They have advice only if no cause explains
 * them.
 */
#include "base/text.h"
#include "diagnosis/jvm_end.h"
#include "diagnosis/rule.h"
#include "event/flags.h"

#define CRITICAL_GC_PERCENT 50

static enum severity gc_overhead(struct draft *draft)
{
	const struct gc_stretch *stretch = &draft->evidence->gc_worst;
	const struct heap_state *heap = &draft->ledger->heap;
	double percent = 100 * value_ratio(stretch->gc_ns, stretch->length_ns);
	double full_percent =
		100 * value_ratio(heap->floor_bytes, draft->report->target->heap_max_bytes);

	if (!stretch->length_ns)
		return SEVERITY_NONE;
	SAY("Garbage collection took %s of the time for %s", PERCENT(percent),
	    DURATION(stretch->length_ns));
	if (heap->is_tight)
		SAY(", and the heap stays %s full after it", PERCENT(full_percent));
	else if (!heap->grows && !isnan(full_percent))
		SAY(", though it gets the heap down to %s full", PERCENT(full_percent));
	explain_by_charges(draft, &stretch->charges);
	/* Without probes, too many other causes are hidden for a size to be more than a guess. */
	if (heap->is_tight || target_sees_single_pauses(draft->report->target))
		advise_sizes(draft);
	return percent >= CRITICAL_GC_PERCENT || heap->is_tight ? SEVERITY_CRITICAL
								: SEVERITY_WARNING;
}

static void advise_on_long_collection(struct draft *draft)
{
	const struct target_info *target = draft->report->target;
	bool is_young = !draft->evidence->longest_pause.of[CAUSE_FULL_GC].own_ns;

	if (draft->ledger->heap.is_tight) {
		advise_sizes(draft);
		return;
	}
	if (is_young && given_young_bytes(target) && advise_remedy(draft, REMEDY_FREE_YOUNG, ""))
		return;
	if (is_young && flag_is_given(target, "MaxGCPauseMillis") &&
	    flags_number(target, "MaxGCPauseMillis", 0) >
		    draft->report->settings.max_slice_ns / NS_PER_MS &&
	    advise_remedy(draft, REMEDY_FREE_PAUSE_GOAL, ""))
		return;
	if (measured(draft->ledger->heap.floor_bytes) && (!is_young || target->java_release >= 15))
		advise_remedy(draft, REMEDY_SHORTER_PAUSES, "");
}

/* Until a pause ends, only a stop or a sleep in the kernel is known to be its cause. */
static enum severity frozen(struct draft *draft)
{
	const struct pause_figures *pauses = &draft->report->figures.pauses;
	enum cause cause = ledger_main_cause(draft->ledger, &draft->ledger->open_pause);

	SAY("The JVM has been frozen for %s, in %s", DURATION(pauses->in_progress_ns),
	    operation_of(pauses->in_progress_operation));
	if (cause == CAUSE_STOPPED || cause == CAUSE_BLOCKED || cause == CAUSE_PAGING)
		draft->finding.explained_by = cause_id(cause);
	draft->finding.lost_ns = MIN(pauses->in_progress_ns, draft->report->watched_ns);
	ADVISE("jvmlag threads shows where its threads are, even now.");
	return SEVERITY_CRITICAL;
}

static enum severity over_the_limit(struct draft *draft, int64_t max_ns)
{
	const struct observation *longest = &draft->report->details.longest_pauses.entries[0];

	SAY("A pause lasted %s%s, over the limit of %s",
	    target_sees_single_pauses(draft->report->target) ? "" : "at least ", DURATION(max_ns),
	    DURATION(draft->report->settings.max_slice_ns));
	draft->finding.lost_ns = MIN(max_ns, draft->report->watched_ns);
	/* Of a lost pause, nothing but its length is known, and of a counted one little more. */
	if (!target_sees_single_pauses(draft->report->target)) {
		explain_by_charges(draft, &draft->evidence->longest_pause);
	} else if (max_ns == draft->evidence->longest_pause_ns) {
		SAY(": %s at %s", operation_of(pool_text(longest->event.pause.operation)),
		    units_clock(longest->wall_ns).text);
		if (explain_by_charges(draft, &draft->evidence->longest_pause) == CAUSE_GC)
			advise_on_long_collection(draft);
	}
	return severity_by_length(draft->report, max_ns);
}

static enum severity long_pause(struct draft *draft)
{
	const struct report *report = draft->report;
	const struct settings *settings = &report->settings;
	/* The longest of all is unknown if a lost pause could not be timed. */
	int64_t max_ns = MAX(report->figures.pauses.max_ns, draft->evidence->longest_pause_ns);

	if (report->figures.jvm_ended.pause_ns > settings->max_slice_ns &&
	    measured(report->figures.jvm_ended.end_ns)) {
		SAY("The JVM %s", jvm_end_words(&report->figures.jvm_ended).text);
		return SEVERITY_CRITICAL;
	}
	if (report->figures.pauses.in_progress_ns > settings->max_slice_ns)
		return frozen(draft);
	if (max_ns > settings->max_slice_ns)
		return over_the_limit(draft, max_ns);
	SAY("The application was paused for %s of one %s window, where the target allows %s",
	    PERCENT(100 - 100 * report->min_utilization), DURATION(settings->window_ns),
	    PERCENT(100 - settings->goal_percent));
	if (explain_by_charges(draft, &draft->evidence->second_worst) == CAUSE_GC)
		advise_sizes(draft);
	return 100 * report->min_utilization < settings->goal_percent ? SEVERITY_WARNING
								      : SEVERITY_NONE;
}

/* clang-format off */
const struct rule symptom_rules[] = {
	{ "gc_overhead", 40, gc_overhead, SUBJECT_BIT(SUBJECT_PAUSES), RULE_SYMPTOM, .topic = "a high GC share", .least_ns = GC_STRETCH_NS, .needs_band = true },
	{ "long_pause", 80, long_pause, SUBJECT_BIT(SUBJECT_PAUSES), RULE_SYMPTOM, .topic = "pauses over the limit" },
	{ 0 },
};
/* clang-format on */
