/* Collections: their names and causes, and where the counts of their work lie. */
#include "base/text.h"
#include "base/units.h"
#include "jvm/hotspot/internal.h"

/* In a PerfData, which holds one of the JVM's own counters. */
#define COUNTER_NAME_OFFSET 8
#define COUNTER_ENTRY_OFFSET 32
#define COUNTER_VALUE_OFFSET 40
#define CODE_WINDOW 96
/* In a ClassLoaderData. */
#define LOADER_UNLOADING_OFFSET 32
#define JDK8_LOADER_ANONYMOUS_OFFSET 34

static const struct {
	const char *tracer;
	struct collection_kind kind;
} kinds[] = {
	{ "DefNewTracer", { .name = "Serial Young" } },
	{ "SerialOldTracer", { .name = "Serial Full", .may_skip_id = true } },
	{ "ParNewTracer", { .name = "ParNew Young" } },
	{ "CMSTracer", { .name = "CMS Cycle", .concurrent = true } },
	{ "ParallelScavengeTracer", { .name = "Parallel Young" } },
	{ "ParallelOldTracer", { .name = "Parallel Full" } },
	{ "G1NewTracer", { .name = "G1 Young" } },
	{ "G1FullGCTracer", { .name = "G1 Full" } },
	{ "G1OldTracer",
	  { .name = "G1 Mark Cycle", .concurrent = true, .started_by_previous = true } },
	{ "ZTracer", { .name = "ZGC Cycle", .concurrent = true } },
	{ "XTracer", { .name = "ZGC Cycle", .concurrent = true } },
	{ "ZMinorTracer",
	  { .name = "ZGC Minor Cycle",
	    .concurrent = true,
	    .heap_follows_end = true,
	    .does_no_work = true } },
	{ "ZMajorTracer",
	  { .name = "ZGC Major Cycle", .concurrent = true, .heap_follows_end = true } },
	{ "ShenandoahTracer", { .name = "Shenandoah Cycle", .concurrent = true } },
};

/* What the first `lea` with these opcode bytes points at, relative to the instruction pointer, or
 * 0. */
static uint64_t lea_address(const struct hotspot *hotspot, uint64_t address, const char opcode[3])
{
	int32_t displacement;
	char code[CODE_WINDOW + sizeof(displacement)];
	const char *found = library_read(hotspot->library, address, code, sizeof(code))
				    ? memmem(code, CODE_WINDOW, opcode, 3)
				    : NULL;

	if (!found)
		return 0;
	memcpy(&displacement, found + 3, sizeof(displacement));
	return address + (uint64_t)(found + 3 - code) + sizeof(displacement) +
	       (uint64_t)(int64_t)displacement;
}

/* Cause numbers differ in each JDK, and only the switch in GCCause::to_string() has their names. */
static bool find_cause(const struct hotspot *hotspot, uint64_t cause, char name[NAME_SIZE])
{
	uint64_t function = library_address(hotspot->library, "_ZN7GCCause9to_stringENS_5CauseE");
	uint64_t table = lea_address(hotspot, function, "\x48\x8d\x15"), branch;
	unsigned char code[16];
	const unsigned char *compare = library_read(hotspot->library, function, code, sizeof(code))
					       ? memmem(code, sizeof(code) - 1, "\x83\xff", 2)
					       : NULL;
	int32_t jump;

	if (!compare || cause > compare[2] ||
	    !library_read(hotspot->library, table + 4 * cause, &jump, sizeof(jump)))
		return false;
	branch = table + (uint64_t)(int64_t)jump;
	return library_read(hotspot->library, branch, code, 3) &&
	       memcmp(code, "\x48\x8d\x05", 3) == 0 &&
	       library_string(hotspot->library, lea_address(hotspot, branch, "\x48\x8d\x05"), name,
			      NAME_SIZE);
}

void hotspot_name_collection(struct jvm *jvm, const struct collection_record *start,
			     struct collection_kind *kind)
{
	struct hotspot *hotspot = hotspot_of(jvm);
	const char *tracer =
		hotspot_token_name(hotspot, &hotspot->tracers, start->kind, hotspot_class_name);
	const char *cause = hotspot_token_name(hotspot, &hotspot->causes, start->cause, find_cause);

	*kind = (struct collection_kind){ .name = tracer };
	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		if (text_equal(tracer, kinds[i].tracer))
			*kind = kinds[i].kind;
	}
	/* On JDK 8, G1 borrows Serial's full collection. */
	if (hotspot->traits & G1 && text_equal(tracer, "SerialOldTracer"))
		kind->name = "G1 Full";
	TEXT_SET(kind->cause,
		 *cause ? cause : label_printf("cause %u", (unsigned int)start->cause).text);
	kind->requested = text_equal(cause, "System.gc()") ||
			  text_equal(cause, "Diagnostic Command") ||
			  text_starts(cause, "JvmtiEnv") || text_starts(cause, "Heap Inspection") ||
			  text_starts(cause, "Heap Dump");
	/* JDK 8 takes the number after our probe, later releases before it. */
	kind->id = (int64_t)start->id - (hotspot->release > 8);
}

static void plan_classes(const struct hotspot *hotspot, struct planner *planner)
{
	const struct process *process = hotspot->jvm.process;
	uint64_t counter, entry, value;
	int64_t value_offset;
	char name[NAME_SIZE];

	planner_begin(planner, SUBJECT_CLASS_UNLOADING);
	counter = process_word(
		process,
		planner_symbol(planner, "_ZN19ClassLoadingService23_classes_unloaded_countE"));
	process_string(process, process_word(process, counter + COUNTER_NAME_OFFSET), name,
		       sizeof(name));
	entry = process_word(process, counter + COUNTER_ENTRY_OFFSET);
	value = process_word(process, counter + COUNTER_VALUE_OFFSET);
	value_offset = process_number(
		process, entry + hotspot_need(hotspot, planner, "PerfDataEntry::data_offset"), 4);
	if (planner_check(planner,
			  text_equal(name, "java.cls.unloadedClasses") &&
				  value == entry + (uint64_t)value_offset,
			  "the count of unloaded classes"))
		planner->plan->layout.classes_unloaded = value;
}

/* The probe checks that each loader on the list says that it is unloading. */
static void plan_loaders(const struct hotspot *hotspot, struct planner *planner)
{
	struct loader_layout *layout = &planner->plan->layout.loaders;
	const struct library *library = hotspot->library;

	planner_begin(planner, SUBJECT_LOADER_UNLOADING);
	layout->is_unloading = LOADER_UNLOADING_OFFSET;
	layout->is_anonymous = hotspot->release <= 8
				       ? JDK8_LOADER_ANONYMOUS_OFFSET
				       : hotspot_offset(hotspot, planner,
							"ClassLoaderData::_has_class_mirror_holder|"
							"ClassLoaderData::_is_unsafe_anonymous|"
							"ClassLoaderData::_is_anonymous");
	layout->link = hotspot_offset(hotspot, planner, "ClassLoaderData::_next");
	layout->list = library_address(library, "_ZN20ClassLoaderDataGraph10_unloadingE");
	/* Where the list is not emptied in each collection, this is where the older part begins. */
	layout->list_end = library_address(library, "_ZN20ClassLoaderDataGraph16_saved_unloadingE");
	if (!layout->list) {
		/* From JDK 21 on, the list has a link of its own, after the other. */
		layout->link += sizeof(uint64_t);
		layout->list =
			library_address(library, "_ZN20ClassLoaderDataGraph15_unloading_headE");
	}
	if (!layout->list) {
		layout->list = planner_symbol(planner, "_ZN21ClassUnloadingContext8_contextE");
		layout->list_is_indirect = true;
	}
	planner_check(planner,
		      layout->is_anonymous < layout->link && layout->link < 8 * LOADER_WORDS,
		      "the layout of ClassLoaderData");
}

/*
 * G1ConcurrentMark::_has_overflown is the byte of its object that this function first tests and
 * then clears. Compilers test it with movzbl or with cmpb. 0 if there is no such byte.
 */
static uint32_t find_overflow_flag(const struct planner *planner)
{
	static const struct code_pattern tests[] = { CODE("\x0f\xb6\x87"), CODE("\x80\xbf") };

	for (size_t i = 0; i < COUNT_OF(tests); i++) {
		size_t position = 0;
		uint32_t offset;

		if (planner_next_operand(planner, G1_RESET_MARKING, tests[i], &position, &offset) &&
		    planner_has_operand(planner, G1_RESET_MARKING, BYTES("\xc6?"), offset))
			return offset;
	}
	return 0;
}

static void plan_mark_overflows(struct hotspot *hotspot, struct planner *planner)
{
	planner_begin(planner, SUBJECT_MARK_OVERFLOWS);
	if (!(hotspot->traits & (G1 | CMS)))
		target_has_no(planner->target, planner->subject,
			      "only G1 and CMS have a mark stack that can overflow");
	if (!(hotspot->traits & G1) || hotspot->release < 22)
		return;
	planner->late[LATE_OVERFLOW_FLAG] = find_overflow_flag(planner);
	planner_check(planner, planner->late[LATE_OVERFLOW_FLAG], "G1's overflow flag");
}

static void plan_finalizers(const struct hotspot *hotspot, struct planner *planner)
{
	/* The size of a ShenandoahRefProcThreadLocal. JDK 19 dropped one kind of reference. */
	uint32_t stride = hotspot->release <= 18 ? 160 : 136;

	planner_begin(planner, SUBJECT_FINALIZERS);
	planner_check(planner, hotspot->traits, "the collector");
	planner->plan->layout.has_compressed_references =
		hotspot_flag(hotspot, "UseCompressedOops", 1) != 0;
	if (!(hotspot->traits & SHENANDOAH))
		return;
	planner->late[LATE_FINAL_STRIDE] = stride;
	planner->late[LATE_GC_WORKERS] =
		(uint64_t)MAX(hotspot_flag(hotspot, "ParallelGCThreads", 4),
			      hotspot_flag(hotspot, "ConcGCThreads", 4));
	planner_check(
		planner,
		planner_has_operand(planner, SHENANDOAH_REFERENCE_STATISTICS, BYTES(""), stride),
		"the size of Shenandoah's counts of references");
	if (planner->late[LATE_GC_WORKERS] > MAX_FINAL_TABLE)
		target_lacks(planner->target, planner->subject,
			     "under Shenandoah it can be counted for at most %d GC threads",
			     MAX_FINAL_TABLE);
}

/* The bytes in all of G1's regions but those being filled. JDK 8 keeps them in its allocator. */
static uint64_t find_g1_used(const struct hotspot *hotspot, struct planner *planner)
{
	uint64_t owner = hotspot_follow(hotspot, planner, 0, "Universe::_collectedHeap");

	if (measured(vmstructs_get(hotspot->vmstructs, "G1CollectedHeap::_summary_bytes_used")))
		return owner +
		       hotspot_need(hotspot, planner, "G1CollectedHeap::_summary_bytes_used");
	return hotspot_follow(hotspot, planner, owner, "G1CollectedHeap::_allocator") +
	       hotspot_need(hotspot, planner, "G1Allocator::_summary_bytes_used");
}

static void plan_stalls(struct hotspot *hotspot, struct planner *planner)
{
	planner_begin(planner, SUBJECT_STALLS);
	if (hotspot->traits & ZGC &&
	    planner_check(planner, measured(hotspot->timer_origin_ns), "the origin of its timers"))
		planner->late[LATE_STALL_PHASE] =
			planner_symbol(planner, hotspot->traits & Z_SINGLE_AS_X
							? "_ZL29XCriticalPhaseAllocationStall"
							: "_ZL29ZCriticalPhaseAllocationStall");
	else if (!(hotspot->traits & (ZGC | SHENANDOAH)))
		target_has_no(planner->target, planner->subject,
			      "only ZGC and Shenandoah make threads wait outside a pause");
}

void hotspot_plan_collections(struct hotspot *hotspot, struct planner *planner)
{
	if (hotspot->traits & EPSILON) {
		target_has_no(planner->target, SUBJECT_COLLECTIONS, "Epsilon never collects");
		target_has_no(planner->target, SUBJECT_FINALIZERS, "Epsilon never collects");
	}
	planner_begin(planner, SUBJECT_COLLECTIONS);
	planner->traits |= hotspot->traits & STOP_THE_WORLD && hotspot->release >= 17
				   ? ENDS_WITH_HEAP
				   : ENDS_APART;
	planner->late[LATE_NEXT_GC_ID] = planner_symbol(planner, "_ZN4GCId8_next_idE");
	if (hotspot->traits & G1)
		planner->late[LATE_G1_USED] = find_g1_used(hotspot, planner);
	plan_finalizers(hotspot, planner);
	plan_classes(hotspot, planner);
	plan_loaders(hotspot, planner);
	plan_mark_overflows(hotspot, planner);
	plan_stalls(hotspot, planner);
}
