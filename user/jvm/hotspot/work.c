/* Where the counts of a collection's work lie: unloading, finalizers and overflows. */
#include "base/text.h"
#include "jvm/hotspot/internal.h"

/* PerfData (perfData.hpp), JDK 8 to 27: _name, _pdep and _valuep. */
#define COUNTER_NAME_OFFSET 8
#define COUNTER_ENTRY_OFFSET 32
#define COUNTER_VALUE_OFFSET 40
/* ClassLoaderData (classLoaderData.hpp): _unloading in JDK 8 to 27, and _is_anonymous in JDK 8. */
#define LOADER_UNLOADING_OFFSET 32
#define JDK8_LOADER_ANONYMOUS_OFFSET 34

/*
 * ClassLoadingService::_classes_unloaded_count (classLoadingService.cpp) is a PerfData. Its layout
 * is checked by its name, and by its value lying where its PerfDataEntry says.
 */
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

/*
 * ClassLoaderDataGraph::do_unloading() puts dead loaders on a list. Its head is
 * ClassLoaderDataGraph::_unloading up to JDK 17, then _unloading_head, and in the tested builds of
 * JDK 21 to 27 the first field of ClassUnloadingContext::_context. The probe checks that each
 * loader on the list has its flag _unloading set.
 */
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
	/* JDK 8 and 11 keep earlier collections' loaders on the list, from this loader on. */
	layout->list_end = library_address(library, "_ZN20ClassLoaderDataGraph16_saved_unloadingE");
	if (!layout->list) {
		/* From JDK 21 on, the link is _unloading_next, which follows _next. */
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
 * G1ConcurrentMark::reset_marking_for_restart() (g1ConcurrentMark.cpp, JDK 22 to 27) tests and then
 * clears _has_overflown, which is the first byte that it reads. 0 if there is no such byte.
 */
static uint32_t find_overflow_flag(const struct planner *planner)
{
	uint32_t offset =
		planner_find_field(planner, G1_RESET_MARKING,
				   (struct field_use){ FIELD_READ, 0, 1, FIELD_ANY_OFFSET });

	return planner_find_field(planner, G1_RESET_MARKING,
				  (struct field_use){ FIELD_WRITE, 0, 1, offset });
}

static void plan_mark_overflows(const struct hotspot *hotspot, struct planner *planner)
{
	planner_begin(planner, SUBJECT_MARK_OVERFLOWS);
	if (!(hotspot->traits & (G1 | CMS)))
		target_has_no(planner->target, planner->subject,
			      "only G1 and CMS have a mark stack that can overflow");
	if (!(hotspot->traits & G1) || hotspot->release < 22)
		return;
	planner->late[LATE_OVERFLOW_FLAG] = find_overflow_flag(planner);
	planner_check_code(planner, planner->late[LATE_OVERFLOW_FLAG], "G1's overflow flag");
}

static void plan_finalizers(const struct hotspot *hotspot, struct planner *planner)
{
	/*
	 * The size of a ShenandoahRefProcThreadLocal (shenandoahReferenceProcessor.hpp): two
	 * pointers, and three arrays with a count for each ReferenceType, of which JDK 17 has six
	 * and JDK 21 to 27 have five. collect_statistics() must step by this size.
	 */
	uint32_t stride = hotspot->release <= 18 ? 160 : 136;
	struct code statistics;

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
	statistics = planner_function(planner, SHENANDOAH_REFERENCE_STATISTICS);
	planner_check_code(planner, code_steps_by(planner->decoder, &statistics, stride),
			   "the size of Shenandoah's counts of references");
	if (planner->late[LATE_GC_WORKERS] > MAX_FINAL_TABLE)
		target_lacks(
			planner->target, planner->subject,
			"under Shenandoah, finalizers can be counted for at most %d GC threads",
			MAX_FINAL_TABLE);
}

void hotspot_plan_work(const struct hotspot *hotspot, struct planner *planner)
{
	if (hotspot->traits & EPSILON)
		target_has_no(planner->target, SUBJECT_FINALIZERS, "Epsilon never collects");
	plan_finalizers(hotspot, planner);
	plan_classes(hotspot, planner);
	plan_loaders(hotspot, planner);
	plan_mark_overflows(hotspot, planner);
}
