/*
 * Each hit costs a pause some microseconds. From JDK 17 on, the probes at the two ends of a
 * collection under Serial, Parallel or G1 can read the heap's size and the time in references
 * themselves, which saves three or four hits. A JVM that lacks any part of this gets more probes.
 */
#include "base/text.h"
#include "jvm/hotspot/internal.h"

/* The way from the heap to its spaces, in VMStructs. */
struct space_names {
	const char *young, *eden, *from, *old, *old_space, *bottom, *top;
};

static const struct space_names serial_names = {
	"SerialHeap::_young_gen|GenCollectedHeap::_young_gen",
	"DefNewGeneration::_eden_space",
	"DefNewGeneration::_from_space",
	"SerialHeap::_old_gen|GenCollectedHeap::_old_gen",
	"TenuredGeneration::_the_space",
	"Space::_bottom|ContiguousSpace::_bottom",
	"ContiguousSpace::_top",
};

static const struct space_names parallel_names = {
	"ParallelScavengeHeap::_young_gen",
	"PSYoungGen::_eden_space",
	"PSYoungGen::_from_space",
	"ParallelScavengeHeap::_old_gen",
	"PSOldGen::_object_space",
	"MutableSpace::_bottom|ImmutableSpace::_bottom",
	"MutableSpace::_top",
};

/* The address of a field, or 0 if the field or its object is unknown. */
static uint64_t field_of(const struct hotspot *hotspot, uint64_t object, const char *names)
{
	int64_t offset = vmstructs_get(hotspot->vmstructs, names);

	if (offset > MAX_INSTANCE_OFFSET)
		return (uint64_t)offset;
	return object && measured(offset) ? object + (uint64_t)offset : 0;
}

static uint64_t follow(const struct hotspot *hotspot, uint64_t object, const char *names)
{
	return process_word(hotspot->jvm.process, field_of(hotspot, object, names));
}

/* The spaces that CollectedHeap::used() adds up. */
static bool find_spaces(const struct hotspot *hotspot, const struct space_names *names,
			struct heap_use_layout *layout)
{
	uint64_t heap = follow(hotspot, 0, "Universe::_collectedHeap");
	uint64_t young = follow(hotspot, heap, names->young);

	*layout = (struct heap_use_layout){
		.spaces = { follow(hotspot, young, names->eden),
			    follow(hotspot, follow(hotspot, heap, names->old), names->old_space),
			    [FROM_SPACE] = field_of(hotspot, young, names->from) },
		.bottom = hotspot_optional(hotspot, names->bottom),
	};
	layout->words_to_top = (hotspot_optional(hotspot, names->top) - layout->bottom) / 8;
	for (size_t i = 0; i < HEAP_SPACES; i++) {
		uint64_t space =
			i == FROM_SPACE ? follow(hotspot, young, names->from) : layout->spaces[i];

		if (!follow(hotspot, space, names->bottom) || !follow(hotspot, space, names->top))
			return false;
	}
	return layout->words_to_top && layout->words_to_top < SPACE_WORDS;
}

static bool find_heap_use(const struct hotspot *hotspot, struct planner *planner,
			  struct heap_use_layout *layout)
{
	if (hotspot->traits & SERIAL)
		return find_spaces(hotspot, &serial_names, layout);
	/* A MutableNUMASpace (mutableNUMASpace.cpp) has a top for each node. */
	if (hotspot->traits & PARALLEL)
		return !hotspot_flag(hotspot, "UseNUMA", 1) &&
		       find_spaces(hotspot, &parallel_names, layout);
	layout->g1_used = planner->late[LATE_G1_USED];
	layout->g1_young_tracer = library_address(hotspot->library, "_ZTV11G1NewTracer");
	/* Verifying the heap makes a G1RootProcessor too, before the regions are retired. */
	if (!layout->g1_young_tracer || hotspot_flag(hotspot, "VerifyBeforeGC", 1))
		return false;
	layout->g1_young_tracer += VTABLE_HEADER_BYTES;
	return true;
}

/* The collection's timer keeps the phases under the very pointers that this array holds. */
static bool find_reference_phases(const struct hotspot *hotspot,
				  struct reference_phase_layout *layout)
{
	char first[NAME_SIZE], last[NAME_SIZE];
	struct name_list names;

	/* In referenceProcessorPhaseTimes.cpp. */
	if (!hotspot_read_names(hotspot, "_ZL10PhaseNames", &names) ||
	    !hotspot_listed_name(hotspot, &names, 0, first) ||
	    !hotspot_listed_name(hotspot, &names, names.count - 1, last))
		return false;
	*layout =
		(struct reference_phase_layout){ names.strings[0], names.strings[names.count - 1] };
	return strstr(first, "Soft") && strstr(last, "Phantom");
}

void hotspot_plan_collection_ends(const struct hotspot *hotspot, struct planner *planner)
{
	struct reference_phase_layout phases;
	struct heap_use_layout heap_use = { 0 };

	if (hotspot->release >= 17 && hotspot->traits & (SERIAL | PARALLEL | G1) &&
	    library_address(hotspot->library, SEND_PHASES) &&
	    find_heap_use(hotspot, planner, &heap_use) && find_reference_phases(hotspot, &phases)) {
		planner->plan->layout.heap_use = heap_use;
		planner->plan->layout.reference_phases = phases;
		planner->traits |= READS_AT_ENDS | (hotspot->traits & G1 ? G1_READS_AT_ENDS : 0);
		return;
	}
	planner->traits |=
		PROBES_SUMMARIES | (hotspot->traits & STOP_THE_WORLD ? PROBES_REFERENCES : 0);
}
