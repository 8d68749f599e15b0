/* Findings on what the heap holds, and advice on its sizes. */
#include "base/text.h"
#include "diagnosis/rule.h"
#include "event/flags.h"

#define REAL_TIME_PERCENT 5
#define USUAL_PAUSE_GOAL_MS 200
#define LOW_TENURING 2

void advise_sizes(struct draft *draft)
{
	const struct target_info *target = draft->report->target;
	const struct heap_state *heap = &draft->ledger->heap;
	double max_bytes = value_real(target->heap_max_bytes),
	       young_bytes = (double)given_young_bytes(target),
	       free_bytes = max_bytes - value_real(heap->floor_bytes);

	if (isnan(free_bytes))
		return;
	if (heap->is_tight) {
		ADVISE("The live data hardly fits. If a heap dump shows no leak, it needs more "
		       "room.");
		advise_remedy(draft, REMEDY_LARGER_HEAP, flag_size(2 * max_bytes).text);
	} else if (young_bytes > 0 && young_bytes <= free_bytes / 4) {
		ADVISE("The young generation is held at %s, though %s of the heap is free.",
		       BYTES((int64_t)young_bytes), BYTES((int64_t)free_bytes));
		advise_remedy(draft, REMEDY_LARGER_YOUNG, flag_size(free_bytes / 2).text);
	} else if (text_equal(target->collector, "g1") && young_bytes == 0 &&
		   flag_is_given(target, "MaxGCPauseMillis") &&
		   flags_number(target, "MaxGCPauseMillis", 0) < USUAL_PAUSE_GOAL_MS / 4) {
		ADVISE("Its low goal for pauses keeps the young generation small.");
		advise_remedy(draft, REMEDY_FREE_PAUSE_GOAL, "");
	} else if ((double)draft->evidence->most_heap_bytes >= max_bytes / 4) {
		ADVISE("It makes garbage too quickly for a heap of %s.",
		       BYTES(target->heap_max_bytes));
		advise_remedy(draft, REMEDY_LARGER_HEAP, flag_size(4 * max_bytes).text);
		if (young_bytes > 0)
			ADVISE(" Raise -Xmn with it.");
	} else if (young_bytes == 0 &&
		   (double)flags_number(target, "InitialHeapSize", INT64_MAX) < max_bytes / 2) {
		ADVISE("The heap has not grown into its limit.");
		advise_remedy(draft, REMEDY_LARGER_START, flag_size(max_bytes / 2).text);
	}
}

static enum severity heap_growth(struct draft *draft)
{
	const struct heap_state *heap = &draft->ledger->heap;
	const struct growth *growth = &heap->growth;
	int64_t max_bytes = draft->report->target->heap_max_bytes;
	double left_s = heap->seconds_left;

	if (!heap->grows)
		return SEVERITY_NONE;
	SAY("The heap after collections rose from %s to %s in %s", BYTES(growth->from_bytes),
	    BYTES(growth->to_bytes), DURATION(growth->length_ns));
	if (heap->may_be_start_up) {
		SAY(", in the JVM's first minute");
		ADVISE("That is usual while a program starts. Look again when it has warmed up.");
		return SEVERITY_INFO;
	}
	if (heap->is_tight)
		SAY(", and its %s are all but full", BYTES(max_bytes));
	else if (left_s < value_ratio(DURATION_MAX_NS, NS_PER_S))
		SAY("; at this rate its %s are full in %s", BYTES(max_bytes),
		    DURATION(llround(left_s) * NS_PER_S));
	ADVISE(heap->growth_is_live
		       ? "This looks like a leak."
		       : "This may be a leak, though no full collection has tried to free it yet.");
	ADVISE(" See which classes grow between two runs of jcmd GC.class_histogram; each pauses "
	       "the JVM.");
	return heap->is_tight	  ? SEVERITY_CRITICAL
	       : heap->grows_fast ? SEVERITY_WARNING
				  : SEVERITY_INFO;
}

static enum severity premature_promotion(struct draft *draft)
{
	const struct report *report = draft->report;
	const struct memory_figures *memory = &report->figures.memory;

	SAY("Short-lived data is promoted: %s, %s of all that was allocated, went to the old "
	    "generation and died there, which took %s collections of it",
	    BYTES(memory->promoted_bytes),
	    PERCENT(100 * fmin(value_ratio(memory->promoted_bytes, memory->allocated_bytes), 1)),
	    COUNT(draft->evidence->old_collections[CAUSE_GC]));
	if (flag_is_given(report->target, "MaxTenuringThreshold") &&
	    flags_number(report->target, "MaxTenuringThreshold", 0) < LOW_TENURING)
		advise_remedy(draft, REMEDY_FREE_TENURING, "");
	else
		advise_sizes(draft);
	return 100 * value_ratio(draft->ledger->lost_ns[CAUSE_PROMOTION], report->watched_ns) >=
			       REAL_TIME_PERCENT
		       ? SEVERITY_WARNING
		       : SEVERITY_NONE;
}

static enum severity dirty_cards(struct draft *draft)
{
	SAY("%s of the old generation is dirty at each young collection, which must scan all of "
	    "that",
	    PERCENT(draft->ledger->heap.dirty_percent));
	ADVISE("Old objects keep being pointed at new ones, as in a large cache: update entries in "
	       "place.");
	return draft->ledger->heap.has_dirty_cards ? SEVERITY_WARNING : SEVERITY_NONE;
}

static enum severity mark_overflow(struct draft *draft)
{
	int64_t overflows = draft->report->figures.work.items[WORK_PACKET_OVERFLOWS];

	SAY("The collector's marking work list overflowed %s times, and work had to be redone",
	    COUNT(overflows));
	ADVISE("It needs a larger one.");
	advise_remedy(draft, REMEDY_LARGER_MARK_STACK, "");
	return overflows > 0 ? SEVERITY_WARNING : SEVERITY_NONE;
}

/* clang-format off */
const struct rule heap_rules[] = {
	{ "heap_growth", 35, heap_growth, SUBJECT_BIT(SUBJECT_COLLECTIONS) },
	{ "premature_promotion", 36, premature_promotion, SUBJECT_BIT(SUBJECT_PROMOTION), RULE_SIDE_CAUSE },
	{ "dirty_cards", 70, dirty_cards, SUBJECT_BIT(SUBJECT_CARDS), RULE_SIDE_CAUSE },
	{ "mark_overflow", 110, mark_overflow, SUBJECT_BIT(SUBJECT_MARK_OVERFLOWS) },
	{ 0 },
};
/* clang-format on */
