/* The code cache, read from memory without a probe. */
#include "base/text.h"
#include "jvm/hotspot/internal.h"

/*
 * CodeHeap (memory/heap.hpp), in JDK 8 to 27. Of these fields VMStructs has only
 * _log2_segment_size, so the others are checked. _number_of_reserved_segments and _segment_size lie
 * before it.
 */
#define RESERVED_SEGMENTS_BEFORE 16
#define SEGMENT_BYTES_BEFORE 8
#define LAST_BLOB_TYPE 7

/*
 * From _log2_segment_size to _full_count. JDK 8 ends with _freelist_segments, directly after
 * _freelist. Later releases have _last_insert_point in that place.
 */
struct heap_fields {
	int32_t log2_segment_bytes, padding;
	uint64_t next_segment, freelist, jdk8_free_segments, free_segments;
	uint64_t freelist_length, peak_bytes, name;
	int32_t blob_type, blobs, methods, adapters, full_count;
};

/*
 * A plausible name shows that the fields before it lie where we expect them. Plausible counts of
 * blobs show the same for the rest.
 */
static bool has_known_fields(const struct hotspot *hotspot, uint64_t address)
{
	struct heap_fields fields;
	char name[NAME_SIZE];

	if (!process_read(hotspot->jvm.process, address, &fields, sizeof(fields)))
		return false;
	/* JDK 8 has no name, so the free list must look like a pointer and a count. */
	if (hotspot->release <= 8)
		return fields.jdk8_free_segments <= fields.next_segment &&
		       (!fields.freelist || fields.freelist > fields.next_segment);
	process_string(hotspot->jvm.process, fields.name, name, sizeof(name));
	return text_starts(name, "Code") && fields.blob_type >= 0 &&
	       fields.blob_type <= LAST_BLOB_TYPE && fields.methods >= 0 && fields.adapters >= 0 &&
	       (int64_t)fields.methods + fields.adapters <= (int64_t)fields.blobs + 1 &&
	       (uint64_t)fields.blobs <= fields.next_segment;
}

static bool read_heap(const struct hotspot *hotspot, uint64_t address, int64_t *used_bytes,
		      int64_t *full_count)
{
	struct heap_fields fields;
	uint64_t free_segments;

	if (!process_read(hotspot->jvm.process, address, &fields, sizeof(fields)))
		return false;
	free_segments = hotspot->release <= 8 ? fields.jdk8_free_segments : fields.free_segments;
	if (fields.log2_segment_bytes < 0 || fields.log2_segment_bytes > 16 ||
	    free_segments > fields.next_segment || fields.next_segment > UINT32_MAX)
		return false;
	*used_bytes +=
		(int64_t)((fields.next_segment - free_segments) << fields.log2_segment_bytes);
	*full_count += fields.full_count;
	return true;
}

static void add_heap(struct hotspot *hotspot, struct planner *planner, uint64_t heap)
{
	const struct process *process = hotspot->jvm.process;
	uint64_t memory = heap + hotspot_need(hotspot, planner, "CodeHeap::_memory");
	uint64_t fields = heap + hotspot_need(hotspot, planner, "CodeHeap::_log2_segment_size");
	uint64_t reserved =
		hotspot_follow(hotspot, planner, memory, "VirtualSpace::_high_boundary") -
		hotspot_follow(hotspot, planner, memory, "VirtualSpace::_low_boundary");
	uint64_t shift = (uint64_t)process_number(process, fields, 4) % 32;

	if (!planner_check(
		    planner,
		    process_word(process, fields - SEGMENT_BYTES_BEFORE) == UINT64_C(1) << shift &&
			    process_word(process, fields - RESERVED_SEGMENTS_BEFORE) << shift ==
				    reserved &&
			    reserved <= UINT32_MAX && has_known_fields(hotspot, fields),
		    "the layout of CodeHeap"))
		return;
	hotspot->code_heaps[hotspot->code_heap_count++] = fields;
	hotspot->code_capacity_bytes += (int64_t)reserved;
}

static void plan_heaps(struct hotspot *hotspot, struct planner *planner)
{
	const struct process *process = hotspot->jvm.process;
	uint64_t list, heaps;
	int64_t count;

	planner_begin(planner, SUBJECT_CODE_CACHE);
	if (hotspot->release <= 8) {
		hotspot->code_full_count =
			library_address(hotspot->library, "_ZN9CodeCache19_codemem_full_countE");
		add_heap(hotspot, planner, hotspot_follow(hotspot, planner, 0, "CodeCache::_heap"));
		return;
	}
	list = hotspot_follow(hotspot, planner, 0, "CodeCache::_heaps");
	heaps = hotspot_follow(hotspot, planner, list, "GrowableArray<int>::_data");
	count = process_number(
		process,
		list + hotspot_need(hotspot, planner,
				    "GrowableArrayBase::_len|GenericGrowableArray::_len"),
		4);
	if (!planner_check(planner, count > 0 && count <= CODE_HEAPS, "the list of code heaps"))
		return;
	for (int64_t i = 0; i < count; i++)
		add_heap(hotspot, planner, process_word(process, heaps + 8 * (uint64_t)i));
	if (!target_measures(planner->target, SUBJECT_CODE_CACHE))
		hotspot->code_heap_count = 0;
}

void hotspot_plan_code_cache(struct hotspot *hotspot, struct planner *planner)
{
	plan_heaps(hotspot, planner);
	planner_begin(planner, SUBJECT_EVICTIONS);
	target_depends(planner->target, SUBJECT_EVICTIONS, SUBJECT_CODE_CACHE);
	if (hotspot->release < 20)
		hotspot->methods_reclaimed = planner_symbol(
			planner, "_ZN14NMethodSweeper28_total_nof_methods_reclaimedE");
	else
		target_depends(planner->target, SUBJECT_EVICTIONS, SUBJECT_MEMORY);
}

int64_t hotspot_count_compiles(struct jvm *jvm)
{
	struct hotspot *hotspot = hotspot_of(jvm);
	const uint64_t *compiles = &hotspot->counters.addresses[COUNTER_COMPILES];

	/*
	 * CompileBroker makes this counter just after its queues, so a JVM that we start may not
	 * have it yet.
	 */
	if (!*compiles && hotspot_flag(hotspot, "UseCompiler", 1))
		counters_find(jvm->process, hotspot->vmstructs, &hotspot->counters);
	return *compiles ? process_number(jvm->process, *compiles, 8) : 0;
}

/*
 * From JDK 20 on there is no sweeper to count evictions, and a probe for each would lengthen the
 * pause that frees them. So the count is the methods that were made, less those still in the code
 * cache. The JVM counts a compile only after it has installed the method. The compiles are
 * therefore read first, so that a new method is never taken for an evicted one.
 */
int64_t hotspot_count_evictions(struct jvm *jvm, int64_t new_wrappers)
{
	struct hotspot *hotspot = hotspot_of(jvm);
	int64_t count;

	if (hotspot->methods_reclaimed)
		return process_number(jvm->process, hotspot->methods_reclaimed, 4);
	count = value_add(hotspot_count_compiles(jvm), new_wrappers);
	for (size_t i = 0; i < hotspot->code_heap_count; i++)
		count = value_subtract(count,
				       process_number(jvm->process,
						      hotspot->code_heaps[i] +
							      offsetof(struct heap_fields, methods),
						      4));
	return count;
}

bool hotspot_read_code_cache(struct jvm *jvm, struct tick *tick)
{
	const struct hotspot *hotspot = hotspot_of(jvm);
	int64_t used_bytes = 0, full_count = 0;
	size_t heap = 0;

	while (heap < hotspot->code_heap_count &&
	       read_heap(hotspot, hotspot->code_heaps[heap], &used_bytes, &full_count))
		heap++;
	if (!heap || heap < hotspot->code_heap_count || used_bytes > hotspot->code_capacity_bytes)
		return false;
	if (hotspot->release <= 8)
		full_count = process_number(jvm->process, hotspot->code_full_count, 4);
	tick->code_used_bytes = used_bytes;
	tick->code_capacity_bytes = hotspot->code_capacity_bytes;
	tick->code_full_count = full_count >= 0 ? full_count : NOT_MEASURED;
	return true;
}
