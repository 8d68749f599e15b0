/* Card tables: where they lie, and how each collector divides and scans them. */
#include <string.h>

#include "jvm/hotspot/internal.h"

/*
 * The size of Parallel's stripes (psCardTable.hpp). It is also the size of a chunk under a
 * collector that has no chunks of its own.
 */
#define STRIPE_CARDS 128
#define BARRIER_SET_WORDS 16
#define READ_ATTEMPTS 3
#define MAX_REGIONS (1 << 20)
/* markWord::klass_shift (markWord.hpp), in JDK 25 to 27. */
#define COMPACT_HEADER_CLASS_SHIFT 42

/*
 * The address of the pointer to the CardTable. In JDK 8, the barrier set itself is the card table.
 * VMStructs does not describe ShenandoahBarrierSet, so its fields are searched for a pointer to a
 * ShenandoahCardTable.
 */
static uint64_t find_owner_pointer(const struct hotspot *hotspot, struct planner *planner)
{
	uint64_t barriers;

	if (hotspot->release <= 8)
		return hotspot_heap(hotspot, planner) +
		       hotspot_need(hotspot, planner, "CollectedHeap::_barrier_set");
	barriers = hotspot_follow(hotspot, planner, 0, "BarrierSet::_barrier_set");
	if (!(hotspot->traits & SHENANDOAH))
		return barriers +
		       hotspot_need(hotspot, planner, "CardTableBarrierSet::_card_table");
	for (uint64_t field = barriers; field < barriers + 8 * BARRIER_SET_WORDS; field += 8) {
		if (hotspot_is_instance(hotspot, process_word(hotspot->jvm.process, field),
					"ShenandoahCardTable"))
			return field;
	}
	return 0;
}

/* The address of the heap's first card, if _byte_map and _byte_map_base agree on it; else 0. */
static uint64_t find_first_card(const struct hotspot *hotspot, struct planner *planner,
				const struct card_layout *layout, uint64_t owner)
{
	const struct process *process = hotspot->jvm.process;

	/* Shenandoah may swap its tables between the two reads. */
	for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
		uint64_t first =
			hotspot_follow(hotspot, planner, owner,
				       "CardTable::_byte_map|CardTableModRefBS::_byte_map");

		if (process_word(process, owner + layout->table) +
			    (layout->heap_start >> layout->shift) ==
		    first)
			return first;
	}
	return 0;
}

/* Fills in the layout of the table, and returns the address of the CardTable (cardTable.hpp). */
static uint64_t plan_table(const struct hotspot *hotspot, struct planner *planner,
			   struct card_layout *layout)
{
	const struct process *process = hotspot->jvm.process;
	int64_t shift = vmstructs_get(hotspot->vmstructs,
				      "CardTable::card_shift|CardTableModRefBS::card_shift");
	uint64_t owner, heap;

	layout->owner = find_owner_pointer(hotspot, planner);
	owner = process_word(process, layout->owner);
	planner_check(planner, hotspot_is_instance(hotspot, owner, "*CardTable*"),
		      "the card table");
	if (!measured(shift))
		shift = process_number(process,
				       planner_symbol(planner, "_ZN9CardTable11_card_shiftE"), 4);
	planner_check(planner, shift >= 7 && shift <= 10, "the size of a card");
	layout->shift = (uint32_t)shift % 32;
	layout->table = hotspot_offset(
		hotspot, planner, "CardTable::_byte_map_base|CardTableModRefBS::byte_map_base");
	heap = owner + hotspot_need(hotspot, planner,
				    "CardTable::_whole_heap|CardTableModRefBS::_whole_heap");
	layout->heap_start = hotspot_follow(hotspot, planner, heap, "MemRegion::_start");
	planner_check(planner, find_first_card(hotspot, planner, layout, owner),
		      "the card table's address");
	layout->chunk_cards = STRIPE_CARDS;
	return owner;
}

static uint64_t parallel_old_space(const struct hotspot *hotspot, struct planner *planner)
{
	/* _old_gen is static before JDK 27, so VMStructs gives an address instead of an offset. */
	bool is_static = hotspot_need(hotspot, planner, "ParallelScavengeHeap::_old_gen") >
			 MAX_INSTANCE_OFFSET;
	uint64_t heap = is_static ? 0 : hotspot_heap(hotspot, planner);
	uint64_t old = hotspot_follow(hotspot, planner, heap, "ParallelScavengeHeap::_old_gen");

	return hotspot_follow(hotspot, planner, old, "PSOldGen::_object_space");
}

/* JDK 8 keeps its generations in an array, where the old one is the second. */
static uint64_t serial_old_space(const struct hotspot *hotspot, struct planner *planner)
{
	uint64_t heap = hotspot_heap(hotspot, planner);
	uint64_t old = hotspot_follow(
		hotspot, planner, heap + (hotspot->release <= 8 ? sizeof(uint64_t) : 0),
		"SerialHeap::_old_gen|GenCollectedHeap::_old_gen|GenCollectedHeap::_gens");

	return hotspot_follow(
		hotspot, planner, old,
		"TenuredGeneration::_the_space|OneContigSpaceCardGeneration::_the_space");
}

uint64_t hotspot_old_space(const struct hotspot *hotspot, struct planner *planner)
{
	return hotspot->traits & PARALLEL ? parallel_old_space(hotspot, planner)
					  : serial_old_space(hotspot, planner);
}

static void plan_parallel(const struct hotspot *hotspot, struct planner *planner)
{
	uint64_t space = parallel_old_space(hotspot, planner);

	planner->late[LATE_OLD_BOTTOM] =
		space +
		hotspot_need(hotspot, planner, "MutableSpace::_bottom|ImmutableSpace::_bottom");
	planner->late[LATE_OLD_TOP] = space + hotspot_need(hotspot, planner, "MutableSpace::_top");
}

static void plan_serial(const struct hotspot *hotspot, struct planner *planner)
{
	uint64_t bottom = hotspot_need(hotspot, planner, "Space::_bottom|ContiguousSpace::_bottom");

	if (hotspot->release <= 21) {
		planner->late[LATE_SPACE_BOTTOM] = bottom;
		planner->late[LATE_SPACE_SAVED_TOP] =
			hotspot_need(hotspot, planner, "ContiguousSpace::_saved_mark_word");
		return;
	}
	planner->late[LATE_OLD_BOTTOM] = serial_old_space(hotspot, planner) + bottom;
}

static void plan_region_types(const struct hotspot *hotspot, struct planner *planner,
			      struct region_layout *regions)
{
	if (hotspot->release <= 8) {
		/*
		 * JDK 8 exports no region types. Young regions are known by their cards' value,
		 * G1SATBCardTableModRefBS::g1_young_gen, which is last_card << 2.
		 */
		regions->young_card =
			hotspot_offset(hotspot, planner, "CardTableModRefBS::last_card") << 2;
		return;
	}
	regions->type =
		hotspot_offset(hotspot, planner, "HeapRegion::_type|G1HeapRegion::_type") +
		hotspot_offset(hotspot, planner, "HeapRegionType::_tag|G1HeapRegionType::_tag");
	regions->old_mask =
		hotspot_offset(hotspot, planner,
			       "HeapRegionType::OldMask|G1HeapRegionType::OldMask") |
		hotspot_offset(hotspot, planner,
			       "HeapRegionType::HumongousMask|G1HeapRegionType::HumongousMask") |
		hotspot_optional(hotspot, "HeapRegionType::ArchiveMask");
}

static void plan_g1(const struct hotspot *hotspot, struct planner *planner,
		    struct card_layout *layout)
{
	const struct process *process = hotspot->jvm.process;
	struct region_layout *regions = &layout->regions;
	uint64_t table = hotspot_heap(hotspot, planner) +
			 hotspot_need(hotspot, planner, "G1CollectedHeap::_hrm") +
			 hotspot_need(hotspot, planner,
				      "HeapRegionManager::_regions|G1HeapRegionManager::_regions");
	uint64_t count = process_word(
		process, table + hotspot_need(hotspot, planner, "G1HeapRegionTable::_length"));
	int64_t shift = process_number(
		process,
		hotspot_need(hotspot, planner,
			     "HeapRegion::LogOfHRGrainBytes|G1HeapRegion::LogOfHRGrainBytes"),
		4);
	uint64_t first;

	regions->table = hotspot_follow(hotspot, planner, table, "G1HeapRegionTable::_base");
	regions->top = hotspot_offset(hotspot, planner,
				      "HeapRegion::_top|G1HeapRegion::_top|G1ContiguousSpace::_top|"
				      "G1OffsetTableContigSpace::_top");
	first = process_word(process, regions->table);
	/* The probes work out each region's bottom from its number. */
	if (!planner_check(
		    planner,
		    count && count <= MAX_REGIONS && shift >= 20 && shift <= 30 &&
			    (!first ||
			     hotspot_follow(
				     hotspot, planner, first,
				     "HeapRegion::_bottom|G1HeapRegion::_bottom|Space::_bottom") ==
				     layout->heap_start),
		    "G1's table of regions"))
		return;
	regions->count = (uint32_t)count;
	regions->bytes_shift = (uint32_t)shift;
	regions->scans_per_pause = hotspot->release < 14 ? 2 : 1;
	plan_region_types(hotspot, planner, regions);
	if (hotspot->release >= 14) {
		/*
		 * G1RemSetScanState (g1RemSet.cpp) cuts a region of 2^n bytes into 2^(n/2 - 4)
		 * chunks.
		 */
		layout->chunk_cards = 1U << (regions->bytes_shift - layout->shift -
					     (regions->bytes_shift / 2 - 4));
	} else {
		planner->plan->card_phases[1] = CARDS_UPDATE_RS;
		planner->target->card_phases |= 1 << CARDS_UPDATE_RS;
	}
}

/* The offset of the first pointer that a function loads from an object at this depth, or 0. */
static uint32_t loaded_pointer(const struct planner *planner, const char *function,
			       unsigned int depth)
{
	return planner_find_field(
		planner, function,
		(struct field_use){ FIELD_READ, depth, sizeof(uint64_t), FIELD_ANY_OFFSET });
}

static void plan_objects(const struct hotspot *hotspot, struct planner *planner,
			 struct object_layout *objects)
{
	const struct process *process = hotspot->jvm.process;
	bool compact = hotspot_flag(hotspot, "UseCompactObjectHeaders", 1);

	planner_begin(planner, SUBJECT_SCANNED_OBJECTS);
	objects->array_length = hotspot_array_length_offset(hotspot);
	objects->class_offset = compact ? 0 : 8;
	objects->header_shift = compact ? COMPACT_HEADER_CLASS_SHIFT : 0;
	objects->class_size = compact ? 4 : objects->array_length - objects->class_offset;
	objects->class_base = process_word(
		process, hotspot_need(hotspot, planner, "CompressedKlassPointers::_base"));
	objects->class_shift =
		(uint32_t)process_number(
			process, hotspot_need(hotspot, planner, "CompressedKlassPointers::_shift"),
			4) %
		32;
	objects->layout_helper = hotspot_offset(hotspot, planner, "Klass::_layout_helper");
	objects->alignment = (uint32_t)hotspot_flag(hotspot, "ObjectAlignmentInBytes", 4);
	/*
	 * ShenandoahCardCluster::get_first_start() (shenandoahScanRemembered.cpp, JDK 25 to 27)
	 * loads _object_starts, whose offset differs even between builds of one release.
	 */
	objects->starts =
		loaded_pointer(planner, "_ZNK21ShenandoahCardCluster15get_first_startEm", 0);
	planner_check_code(planner, objects->starts, "Shenandoah's table of object starts");
	if (!target_measures(planner->target, SUBJECT_SCANNED_OBJECTS))
		objects->starts = 0;
}

/*
 * ShenandoahCardTable has a read table and a write table, which are not in VMStructs.
 * ShenandoahScanRemembered::is_card_dirty() and is_write_card_dirty()
 * (shenandoahScanRemembered.cpp, JDK 25 to 27) each load one of the two pointers, by way of _rs and
 * its _card_table.
 */
static void plan_shenandoah(const struct hotspot *hotspot, struct planner *planner,
			    struct card_layout *layout, uint64_t owner)
{
	uint32_t read_table =
		loaded_pointer(planner, "_ZN24ShenandoahScanRemembered13is_card_dirtyEm", 2);
	uint32_t write_table =
		loaded_pointer(planner, "_ZN24ShenandoahScanRemembered19is_write_card_dirtyEm", 2);
	uint64_t first_card = find_first_card(hotspot, planner, layout, owner), tables[2] = { 0 };

	/* The two pointers must be neighbours, and either must equal CardTable::_byte_map. */
	process_read(hotspot->jvm.process, owner + read_table, tables, sizeof(tables));
	planner_check_code(planner,
			   read_table && write_table == read_table + sizeof(tables[0]) &&
				   tables[0] && tables[1] &&
				   (tables[0] == first_card || tables[1] == first_card),
			   "Shenandoah's pair of card tables");
	layout->table_pointers[0] = owner + read_table;
	layout->table_pointers[1] = owner + write_table;
	planner->plan->card_phases[1] = CARDS_UPDATE_REFS;
	planner->plan->cards_outside_pauses = true;
	planner->target->card_phases |= 1 << CARDS_UPDATE_REFS;
	plan_objects(hotspot, planner, &layout->objects);
}

void hotspot_plan_cards(struct hotspot *hotspot, struct planner *planner)
{
	struct card_layout *layout = &planner->plan->layout.cards;
	uint64_t owner;

	planner_begin(planner, SUBJECT_CARDS);
	if (hotspot->traits & CMS)
		target_lacks(planner->target, SUBJECT_CARDS,
			     "the card scans of CMS are not supported");
	else if (!(hotspot->traits & (SERIAL | PARALLEL | G1 | SHENANDOAH_GENERATIONAL)))
		target_has_no(planner->target, SUBJECT_CARDS, "this collector has no card table");
	if (planner->options->cards == CARDS_OFF)
		target_lacks(planner->target, SUBJECT_CARDS, "turned off with --cards off");
	if (!target_measures(planner->target, SUBJECT_CARDS))
		return;
	owner = plan_table(hotspot, planner, layout);
	layout->read_all = planner->options->cards == CARDS_ALL;
	planner->plan->card_phases[0] = CARDS_SCAN;
	planner->target->card_phases = 1 << CARDS_SCAN;
	if (hotspot->traits & SHENANDOAH_GENERATIONAL) {
		plan_shenandoah(hotspot, planner, layout, owner);
		return;
	}
	target_lacks(planner->target, SUBJECT_SCANNED_OBJECTS,
		     "only under Shenandoah can the objects in a card be found quickly enough");
	if (hotspot->traits & G1)
		plan_g1(hotspot, planner, layout);
	else if (hotspot->traits & PARALLEL)
		plan_parallel(hotspot, planner);
	else
		plan_serial(hotspot, planner);
}
