/* Collections: their names and causes, and where their numbers and G1's used bytes lie. */
#include "base/label.h"
#include "base/text.h"
#include "jvm/hotspot/internal.h"

/* The JDKs up to 27 have fewer than 40. */
#define MAX_CAUSES 64

/* Each kind of collection reports through its own subclass of GCTracer (gcTrace.hpp). */
static const struct {
	const char *tracer;
	struct collection_kind kind;
} kinds[] = {
	{ "DefNewTracer", { .name = "Serial Young", .is_young = true } },
	{ "SerialOldTracer", { .name = "Serial Full", .may_skip_id = true } },
	{ "ParNewTracer", { .name = "ParNew Young", .is_young = true } },
	{ "CMSTracer", { .name = "CMS Cycle", .concurrent = true } },
	{ "ParallelScavengeTracer", { .name = "Parallel Young", .is_young = true } },
	{ "ParallelOldTracer", { .name = "Parallel Full" } },
	{ "G1NewTracer", { .name = "G1 Young", .is_young = true } },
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

/*
 * Cause numbers differ in each JDK, and only the switch in GCCause::to_string() (gcCause.cpp) has
 * their names. If the switch has an unknown form, causes are shown as numbers.
 */
static void read_causes(struct hotspot *hotspot, struct planner *planner)
{
	struct code function = planner_function(planner, "_ZN7GCCause9to_stringENS_5CauseE");
	struct name_list *names = &hotspot->cause_names;

	/* Without a decoder, no System.gc() would ever be recognised. */
	planner_check_code(planner, planner->decoder, "the list of GC causes");
	names->count = 0;
	while (names->count < MAX_CAUSES &&
	       code_result(planner->decoder, &function, (uint32_t)names->count,
			   &names->strings[names->count]))
		names->count++;
}

static bool find_cause(const struct hotspot *hotspot, uint64_t cause, char name[NAME_SIZE])
{
	return hotspot_listed_name(hotspot, &hotspot->cause_names, cause, name);
}

bool hotspot_is_request(const char *cause)
{
	return text_equal(cause, "System.gc()") || text_equal(cause, "Diagnostic Command") ||
	       text_starts(cause, "JvmtiEnv") || text_starts(cause, "Heap Inspection") ||
	       text_starts(cause, "Heap Dump");
}

/* The probe at a pause's end copies the requester's stack only for these causes. */
static void sort_causes(const struct hotspot *hotspot, struct stack_layout *layout)
{
	char cause[NAME_SIZE];

	for (uint64_t i = 0; find_cause(hotspot, i, cause); i++) {
		if (hotspot_is_request(cause) || text_starts(cause, "GCLocker"))
			layout->requested_causes |= 1ULL << i;
		else if (strstr(cause, "Humongous"))
			layout->humongous_causes |= 1ULL << i;
		else if (text_equal(cause, "Allocation Failure") && !(hotspot->traits & G1))
			layout->allocation_causes |= 1ULL << i;
	}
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
	kind->requested = hotspot_is_request(cause);
	/*
	 * GCId::_next_id (gcId.cpp) advances after the probe in JDK 8, and before it in later JDKs.
	 */
	kind->id = (int64_t)start->id - (hotspot->release > 8);
}

/*
 * The address of _summary_bytes_used, which counts all of G1's regions but those being filled. It
 * is a field of G1CollectedHeap, or in JDK 8 of G1Allocator.
 */
static uint64_t find_g1_used(const struct hotspot *hotspot, struct planner *planner)
{
	uint64_t owner = hotspot_heap(hotspot, planner);

	if (measured(vmstructs_get(hotspot->vmstructs, "G1CollectedHeap::_summary_bytes_used")))
		return owner +
		       hotspot_need(hotspot, planner, "G1CollectedHeap::_summary_bytes_used");
	return hotspot_follow(hotspot, planner, owner, "G1CollectedHeap::_allocator") +
	       hotspot_need(hotspot, planner, "G1Allocator::_summary_bytes_used");
}

/*
 * From JDK 9 on, NamedThread::_gc_id follows _processed_thread (nonJavaThread.hpp). In the VM
 * thread it is GCId::undefined(), unless that is collecting. A 0 proves nothing.
 */
static uint32_t find_gc_id(const struct hotspot *hotspot, uint64_t next_id_address)
{
	const struct process *process = hotspot->jvm.process;
	int64_t offset =
		value_add(vmstructs_get(hotspot->vmstructs, "NamedThread::_processed_thread"),
			  sizeof(uint64_t));
	uint32_t id, next_id;

	if (hotspot->release <= 8 || offset <= 0 || offset > UINT16_MAX)
		return 0;
	id = (uint32_t)process_number(process, hotspot->threads.vm_thread + (uint64_t)offset,
				      sizeof(id));
	if (id == UINT32_MAX)
		return (uint32_t)offset;
	next_id = (uint32_t)process_number(process, next_id_address, sizeof(next_id));
	return id && is_recent_gc_id(id, next_id) ? (uint32_t)offset : 0;
}

void hotspot_plan_collections(struct hotspot *hotspot, struct planner *planner)
{
	if (hotspot->traits & EPSILON)
		target_has_no(planner->target, SUBJECT_COLLECTIONS, "Epsilon never collects");
	planner_begin(planner, SUBJECT_COLLECTIONS);
	planner->late[LATE_NEXT_GC_ID] = planner_symbol(planner, "_ZN4GCId8_next_idE");
	/* Serial and Parallel collect in one thread at a time, so no other id can come between. */
	if (!(hotspot->traits & (SERIAL | PARALLEL)))
		planner->plan->layout.threads.gc_id =
			find_gc_id(hotspot, (uint64_t)planner->late[LATE_NEXT_GC_ID]);
	if (hotspot->traits & G1)
		planner->late[LATE_G1_USED] = find_g1_used(hotspot, planner);
	hotspot_plan_collection_ends(hotspot, planner);
	read_causes(hotspot, planner);
	sort_causes(hotspot, &planner->plan->layout.stacks);
}
