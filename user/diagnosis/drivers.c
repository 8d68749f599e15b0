/* Findings on what, other than ordinary garbage, starts collections or makes them long. */
#include "base/text.h"
#include "diagnosis/rule.h"
#include "diagnosis/warm_up.h"
#include "event/flags.h"

#define REPEATED_REQUESTS 3
#define NEAR_LIMIT 0.8
/* So many more classes, in a JVM that is no longer starting, point to a leak. */
#define MANY_CLASSES 1000
#define USUAL_METASPACE_BYTES (256 << 20)
#define LARGEST_REGION_BYTES (32 << 20)
#define USUAL_MARKING_PERCENT 45

static bool has_frame(struct pool_id id, const char *method)
{
	const struct stack *stack = pool_stack(id);

	for (size_t i = 0; stack && i < stack->depth; i++) {
		if (text_equal(pool_text(stack->frames[i].method), method))
			return true;
	}
	return false;
}

static enum severity explicit_gc(struct draft *draft)
{
	const struct account *account = ACCOUNT(CAUSE_EXPLICIT_GC);
	const struct pause *pause = &account->worst.event.pause;
	const char *cause = pool_text(pause->cause);
	enum severity severity = severity_of_cause(draft, CAUSE_EXPLICIT_GC);

	SAY("Collections on request (%s) made %s%s pause%s of %s %s", cause,
	    at_least(draft->report), COUNT(account->count), PLURAL(account->count),
	    up_to(draft->report), DURATION(account->longest_whole_ns));
	say_requester(draft, cause, &pause->requester);
	/* Ignoring these calls would end in an OutOfMemoryError. */
	if (has_frame(pause->requester.stack, "java.nio.Bits.reserveMemory")) {
		ADVISE("The JDK calls it when direct buffers reach their limit.");
		advise_remedy(draft, REMEDY_MORE_DIRECT_MEMORY, "");
	} else if (text_equal(cause, "System.gc()") ||
		   !text_equal(draft->report->target->vm, "hotspot")) {
		ADVISE("Remove the call.");
		advise_remedy(draft, REMEDY_TAME_SYSTEM_GC, "");
	} else {
		ADVISE("A tool or an agent asks for them, as jcmd and jmap do: stop that.");
	}
	if (!severity && account->count >= REPEATED_REQUESTS &&
	    charge_total_ns(&draft->evidence->accounts.charges.of[CAUSE_EXPLICIT_GC]) >
		    draft->report->figures.pauses.stopped_ns / 2)
		return SEVERITY_INFO;
	return severity;
}

static void advise_on_metaspace(struct draft *draft, bool may_leak)
{
	const struct memory_figures *memory = &draft->report->figures.memory;
	double wanted_bytes =
		fmax(USUAL_METASPACE_BYTES, 4 * value_real(draft->evidence->heap.metaspace_bytes));

	ADVISE(may_leak ? "Unless it is still starting, class loaders leak: jcmd "
			  "VM.classloader_stats lists them."
			: "Look for code that keeps generating classes.");
	if (measured(memory->metaspace_max_bytes))
		advise_remedy(draft, REMEDY_HIGHER_METASPACE_LIMIT, "");
	else if ((double)flags_number(draft->report->target, "MetaspaceSize", 0) < wanted_bytes)
		advise_remedy(draft, REMEDY_LARGER_METASPACE, flag_size(wanted_bytes).text);
}

static enum severity metaspace_pressure(struct draft *draft)
{
	const struct report *report = draft->report;
	const struct memory_figures *memory = &report->figures.memory;
	const struct heap_history *history = &draft->evidence->heap;
	int64_t collections = draft->evidence->old_collections[CAUSE_METASPACE],
		limit_bytes = memory->metaspace_max_bytes;
	struct growth classes;
	bool grows = floors_grow(&history->classes, INT64_MAX, &classes) &&
		     classes.to_bytes - classes.from_bytes >= MANY_CLASSES;
	/*
	 * The classes that have come since its size was known are taken to be like the earlier
	 * ones.
	 */
	bool runs_out = value_ratio(history->metaspace_bytes, limit_bytes) *
				fmax(collections ? value_ratio(memory->classes_loaded,
							       history->metaspace_classes)
						 : 1,
				     1) >=
			NEAR_LIMIT;

	if (collections)
		SAY("Class metadata, not the heap, caused %s collection%s of the whole heap. ",
		    COUNT(collections), PLURAL(collections));
	SAY("The metaspace");
	if (history->metaspace_bytes > 0)
		SAY(" took %s", BYTES(history->metaspace_bytes));
	if (history->metaspace_bytes > 0 && measured(limit_bytes))
		SAY(" of at most %s", BYTES(limit_bytes));
	SAY("%s has %s classes", history->metaspace_bytes > 0 ? " at the last collection, and" : "",
	    COUNT(memory->classes_loaded));
	if (grows)
		SAY(", %s more than %s ago", COUNT(classes.to_bytes - classes.from_bytes),
		    DURATION(classes.length_ns));
	advise_on_metaspace(draft, runs_out || grows);
	if (runs_out || (grows && collections && !begins_in_warm_up(report)))
		return MAX(severity_of_cause(draft, CAUSE_METASPACE), SEVERITY_WARNING);
	return MAX(severity_of_cause(draft, CAUSE_METASPACE),
		   grows && collections > 1 ? SEVERITY_INFO : SEVERITY_NONE);
}

static enum severity humongous_allocation(struct draft *draft)
{
	const struct account *account = ACCOUNT(CAUSE_HUMONGOUS);
	const struct target_info *target = draft->report->target;
	int64_t bytes = draft->evidence->largest_allocation_bytes,
		region_bytes = flags_number(target, "G1HeapRegionSize", 0);
	/* An object is humongous from half a region on. */
	double wanted_bytes = exp2(floor(log2(2 * value_real(bytes))) + 1);

	SAY("Large objects");
	if (bytes > 0)
		SAY(" of up to %s", BYTES(bytes));
	SAY(" caused %s of %s GC pauses", COUNT(account->count),
	    COUNT(draft->report->figures.pauses.gc_count));
	say_requester(draft, pool_text(account->worst.event.pause.cause),
		      &account->worst.event.pause.requester);
	if (region_bytes > 0)
		ADVISE("Keep them under half a region, %s, or reuse them.",
		       BYTES(region_bytes / 2));
	else
		ADVISE("Split them, or reuse them.");
	/* G1 needs many regions to work with. */
	if (bytes > 0 &&
	    wanted_bytes <= fmin(LARGEST_REGION_BYTES, value_real(target->heap_max_bytes) / 32))
		advise_remedy(draft, REMEDY_LARGER_REGIONS, flag_size(wanted_bytes).text);
	return severity_of_cause(draft, CAUSE_HUMONGOUS);
}

static bool large_objects_start_most_collections(const struct report *report)
{
	const struct tally *collections = &report->details.collections;
	double lead = 0;

	for (size_t i = 0; i < collections->count; i++) {
		const struct tally_entry *entry = &collections->entries[i];

		lead += (cause_of_collection(entry->cause) == CAUSE_HUMONGOUS ? 1 : -1) *
			value_real(entry->count);
	}
	return lead > 0;
}

static void advise_on_evacuation(struct draft *draft)
{
	const struct target_info *target = draft->report->target;

	/* Bursts of large objects fill whatever room a flag would make. */
	if (large_objects_start_most_collections(draft->report)) {
		ADVISE("Large objects take the last free regions: reuse them, or make fewer.");
		return;
	}
	if (given_young_bytes(target) >= target->heap_max_bytes / 3 &&
	    advise_remedy(draft, REMEDY_FREE_YOUNG, ""))
		return;
	if (flags_number(target, "InitiatingHeapOccupancyPercent", 0) > USUAL_MARKING_PERCENT &&
	    advise_remedy(draft, REMEDY_FREE_MARKING, ""))
		return;
	ADVISE("It needs more free heap.");
	advise_larger_heap(draft, 2);
}

static enum severity evacuation_failure(struct draft *draft)
{
	const struct account *account = ACCOUNT(CAUSE_EVACUATION);

	SAY("In %s pause%s of up to %s, the collector found no room to copy live objects to",
	    COUNT(account->count), PLURAL(account->count), DURATION(account->longest_whole_ns));
	advise_on_evacuation(draft);
	return MAX(severity_of_cause(draft, CAUSE_EVACUATION),
		   account->count ? SEVERITY_INFO : SEVERITY_NONE);
}

static enum severity reference_processing(struct draft *draft)
{
	const struct account *account = ACCOUNT(CAUSE_REFERENCES);
	int64_t finalizable = draft->report->figures.work.items[WORK_FINALIZABLE];

	SAY("References were the main work of %s pause%s, and processing them took up to %s",
	    COUNT(account->count), PLURAL(account->count),
	    DURATION(draft->evidence->longest_references_ns));
	if (finalizable > 0)
		SAY("; %s objects were queued for their finalizers", COUNT(finalizable));
	/* Queueing an object takes under a microsecond, so fewer objects cannot explain the time.
	 */
	ADVISE(finalizable >= draft->evidence->longest_references_ns / NS_PER_US
		       ? "Find the class with a finalize() method in jcmd GC.class_histogram, and "
			 "do without it."
		       : "Make fewer weak, soft and phantom references.");
	if (draft->evidence->pressure.cpus > 1)
		advise_remedy(draft, REMEDY_PARALLEL_REFERENCES, "");
	return severity_of_cause(draft, CAUSE_REFERENCES);
}

/* clang-format off */
const struct rule driver_rules[] = {
	{ "explicit_gc", 30, explicit_gc, SUBJECT_BIT(SUBJECT_COLLECTIONS) },
	{ "metaspace_pressure", 31, metaspace_pressure, SUBJECT_BIT(SUBJECT_COLLECTIONS) },
	{ "evacuation_failure", 32, evacuation_failure, SUBJECT_BIT(SUBJECT_EVACUATION), RULE_SIDE_CAUSE },
	{ "humongous_allocation", 33, humongous_allocation, SUBJECT_BIT(SUBJECT_COLLECTIONS), RULE_SIDE_CAUSE },
	{ "reference_processing", 34, reference_processing, SUBJECT_BIT(SUBJECT_REFERENCES), RULE_SIDE_CAUSE },
	{ 0 },
};
/* clang-format on */
