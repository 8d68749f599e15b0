/* Findings on the heap and its collector. */
#include "diagnosis/rule.h"

#define FULL_HEAP_PERCENT 80
#define CRITICAL_GC_PERCENT 50
#define REPEATED_REQUESTS 3
#define DIRTY_PERCENT 10
/* Fewer cards than this take under a millisecond to scan. */
#define DIRTY_CARDS_PER_COLLECTION 10000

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

static enum severity explicit_gc(const struct report *report, struct finding *finding)
{
	const struct pause_group *group = &report->details.evidence.groups[PAUSES_REQUESTED];
	enum severity severity = severity_of_group(report, group);

	SAY("Collections on request (%s) paused the JVM for %s%s in all, and for %s at most",
	    pool_text(group->longest.event.pause.cause), at_least(report),
	    DURATION(group->total_ns), DURATION(group->longest.event.pause.duration_ns));
	ADVISE("Find the code or the monitoring tool that asks for them.");
	if (!severity && group->count >= REPEATED_REQUESTS &&
	    group->total_ns > report->figures.pauses.stopped_ns / 2)
		return SEVERITY_INFO;
	return severity;
}

static enum severity allocation_stalls(const struct report *report, struct finding *finding)
{
	const struct evidence *evidence = &report->details.evidence;

	SAY("Threads ran out of memory and waited for the collector %s%s times",
	    measured(report->figures.gc.stalls) ? "" : "at least ", COUNT(evidence->known_stalls));
	if (measured(report->figures.gc.max_stall_ns))
		SAY(", for up to %s", DURATION(evidence->longest_known_stall_ns));
	ADVISE("The collector does not keep up with allocation.");
	return evidence->known_stalls > 0
		       ? severity_by_length(report, evidence->longest_known_stall_ns)
		       : SEVERITY_NONE;
}

static enum severity dirty_cards(const struct report *report, struct finding *finding)
{
	const struct card_figures *cards = &report->figures.cards[CARDS_SCAN];
	double collections = 0, dirty = value_real(cards->dirty_cards) *
					value_ratio(cards->chunks, cards->chunks_sampled);

	/* Without the number of collections, many small scans would pass for a few large ones. */
	if (report->figures.not_measured.reasons[SUBJECT_COLLECTIONS])
		return SEVERITY_NONE;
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

/* clang-format off */
static const struct flag_advice explicit_gc_flags[] = {
	{ "hotspot", "g1 cms shenandoah", 0, "-XX:+ExplicitGCInvokesConcurrent makes System.gc() a concurrent cycle." },
	{ "hotspot", NULL, 0, "-XX:+DisableExplicitGC makes the JVM ignore System.gc()." },
	{ "openj9", NULL, 0, "-Xdisableexplicitgc makes the JVM ignore System.gc()." },
	{ 0 },
};

static const struct flag_advice gc_overhead_flags[] = {
	{ "hotspot", "serial parallel cms", 0, "Raise -Xmx, and the young generation with -Xmn, or allocate less." },
	{ "hotspot", "g1", 0, "Raise -Xmx, allow larger young collections with a higher -XX:MaxGCPauseMillis, or allocate less." },
	{ "hotspot", NULL, 0, "Raise -Xmx, or allocate less." },
	{ "openj9", "gencon", 0, "Raise -Xmx, and the nursery with -Xmn, or allocate less." },
	{ "openj9", NULL, 0, "Raise -Xmx, or allocate less." },
	{ 0 },
};

static const struct flag_advice stall_flags[] = {
	{ "hotspot", "zgc", 21, "Raise -Xmx or -XX:ConcGCThreads, or switch to generational ZGC with -XX:+ZGenerational.", .only_without_generations = true },
	{ "hotspot", NULL, 0, "Raise -Xmx or -XX:ConcGCThreads, or allocate less." },
	{ 0 },
};

static const struct flag_advice dirty_cards_flags[] = {
	{ "hotspot", "serial parallel cms", 0, "A larger young generation (-Xmn) makes the scans rarer." },
	{ "hotspot", "g1", 0, "A higher -XX:MaxGCPauseMillis makes the scans rarer." },
	{ 0 },
};

static const struct flag_advice mark_overflow_flags[] = {
	{ "hotspot", NULL, 0, "Raise -XX:MarkStackSize, and -XX:MarkStackSizeMax if it is set." },
	{ "openj9", NULL, 0, "Raise -Xgcworkpackets." },
	{ 0 },
};

const struct rule heap_rules[] = {
	{ "explicit_gc", 30, explicit_gc, SUBJECT_BIT(SUBJECT_COLLECTIONS), explicit_gc_flags },
	{ "gc_overhead", 40, gc_overhead, SUBJECT_BIT(SUBJECT_PAUSES), gc_overhead_flags,
	  .topic = "a high GC share", .least_ns = GC_STRETCH_NS, .needs_band = true },
	{ "allocation_stalls", 60, allocation_stalls, SUBJECT_BIT(SUBJECT_STALLS), stall_flags, .topic = "allocation stalls" },
	{ "dirty_cards", 70, dirty_cards, SUBJECT_BIT(SUBJECT_CARDS), dirty_cards_flags },
	{ "mark_overflow", 110, mark_overflow, SUBJECT_BIT(SUBJECT_MARK_OVERFLOWS), mark_overflow_flags },
	{ 0 },
};
/* clang-format on */
