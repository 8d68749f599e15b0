/* The heap's generations, the metaspace, and the JVM's totals since its start: what jstat shows. */
#include "base/text.h"
#include "jvm/hotspot/internal.h"

static void plan_promotion(const struct hotspot *hotspot, struct planner *planner)
{
	struct plan *plan = planner->plan;
	uint64_t regions;

	planner_begin(planner, SUBJECT_PROMOTION);
	if (!planner->target->generational) {
		target_has_no(planner->target, planner->subject,
			      "this collector has no generations");
	} else if (hotspot->traits & (SERIAL | PARALLEL)) {
		plan->layout.old_use = (struct old_use_layout){
			hotspot_old_space(hotspot, planner) +
				hotspot_need(hotspot, planner,
					     hotspot->traits & SERIAL ? "ContiguousSpace::_top"
								      : "MutableSpace::_top"),
			8
		};
		plan->old_use_bytes = 1;
	} else if (hotspot->traits & G1) {
		/* Humongous regions have a set of their own, so freeing one hides no promotion. */
		regions = hotspot_heap(hotspot, planner) +
			  hotspot_need(hotspot, planner, "G1CollectedHeap::_old_set");
		plan->layout.old_use = (struct old_use_layout){
			regions + hotspot_need(hotspot, planner,
					       "G1HeapRegionSetBase::_length|"
					       "HeapRegionSetBase::_length|"
					       "HeapRegionSetBase::_count"),
			4
		};
		plan->old_use_bytes = (int64_t)hotspot_follow(
			hotspot, planner, 0, "G1HeapRegion::GrainBytes|HeapRegion::GrainBytes");
		planner_check(planner, plan->old_use_bytes > 0 && plan->old_use_bytes <= INT32_MAX,
			      "the size of a region");
	} else {
		target_lacks(planner->target, planner->subject,
			     "this collector frees old objects while it promotes, so the old "
			     "generation's growth does not tell");
	}
}

void hotspot_plan_memory(struct hotspot *hotspot, struct planner *planner)
{
	static const enum subject in_pauses[] = { SUBJECT_EVACUATION, SUBJECT_REFERENCES };
	struct target_info *target = planner->target;

	planner_begin(planner, SUBJECT_MEMORY);
	planner_begin(planner, SUBJECT_SINCE_START);
	if (!counters_find(hotspot->jvm.process, hotspot->vmstructs, &hotspot->counters))
		target_lacks(target, SUBJECT_MEMORY,
			     "the JVM keeps no counters; leave out -XX:-UsePerfData, or use "
			     "-XX:+PerfDisableSharedMem in its place");
	target_depends(target, SUBJECT_SINCE_START, SUBJECT_MEMORY);
	hotspot->metaspace_limit_bytes = hotspot_flag(hotspot, "MaxMetaspaceSize", 8);
	plan_promotion(hotspot, planner);
	for (size_t i = 0; i < COUNT_OF(in_pauses) && !(hotspot->traits & STOP_THE_WORLD); i++)
		target_has_no(target, in_pauses[i],
			      "this collector does that work outside its pauses");
}

static void update(int64_t *figure, int64_t value)
{
	*figure = measured(value) ? value : *figure;
}

void hotspot_read_memory(struct jvm *jvm, struct memory_reading *memory)
{
	const struct hotspot *hotspot = hotspot_of(jvm);
	int64_t values[COUNTERS], limit_bytes = hotspot->metaspace_limit_bytes;

	counters_read(jvm->process, &hotspot->counters, values);
	if (hotspot->traits & (STOP_THE_WORLD | Z_GENERATIONAL))
		update(&memory->young_used_bytes,
		       value_add(values[COUNTER_EDEN_USED],
				 MAX(values[COUNTER_SURVIVOR_0_USED], 0) +
					 MAX(values[COUNTER_SURVIVOR_1_USED], 0)));
	/* Generational Shenandoah counts its whole heap as old. */
	if (!(hotspot->traits & SHENANDOAH_GENERATIONAL)) {
		update(&memory->old_used_bytes, values[COUNTER_OLD_USED]);
		update(&memory->old_capacity_bytes, values[COUNTER_OLD_CAPACITY]);
	}
	/* MetaspaceCounters are 0 until the first collection updates them. */
	if (values[COUNTER_METASPACE_USED] > 0)
		memory->metaspace_used_bytes = values[COUNTER_METASPACE_USED];
	if (values[COUNTER_METASPACE_COMMITTED] > 0)
		memory->metaspace_committed_bytes = values[COUNTER_METASPACE_COMMITTED];
	if (limit_bytes > 0 && limit_bytes < DURATION_MAX_NS)
		memory->metaspace_max_bytes = limit_bytes;
	update(&memory->classes_loaded,
	       value_rise(
		       value_add(values[COUNTER_CLASSES_UNLOADED], values[COUNTER_SHARED_UNLOADED]),
		       value_add(values[COUNTER_CLASSES_LOADED], values[COUNTER_SHARED_LOADED])));
}

void hotspot_read_since_start(struct jvm *jvm, struct since_start *totals)
{
	const struct hotspot *hotspot = hotspot_of(jvm);
	int64_t values[COUNTERS];

	counters_read(jvm->process, &hotspot->counters, values);
	totals->pauses = values[COUNTER_PAUSES];
	totals->stopped_ns = counters_ns(values, COUNTER_PAUSE_TICKS);
	if (hotspot->release >= COUNTS_TO_STOP_APART_SINCE)
		totals->stopped_ns =
			value_add(totals->stopped_ns, counters_ns(values, COUNTER_TO_STOP_TICKS));
	/* ZGC and Shenandoah count their pauses under these names, and not collections. */
	if (hotspot->traits & STOP_THE_WORLD) {
		totals->young_collections = values[COUNTER_YOUNG_COLLECTIONS];
		totals->full_collections = values[COUNTER_FULL_COLLECTIONS];
	}
	totals->gc_ns = measured(totals->stopped_ns) ? 0 : NOT_MEASURED;
	for (enum counter ticks = COUNTER_YOUNG_TICKS; ticks <= COUNTER_CYCLE_TICKS; ticks++)
		totals->gc_ns = value_add(totals->gc_ns, MAX(counters_ns(values, ticks), 0));
	process_string(jvm->process, hotspot->counters.addresses[COUNTER_LAST_CAUSE],
		       totals->last_gc_cause, sizeof(totals->last_gc_cause));
	if (text_equal(totals->last_gc_cause, "No GC"))
		totals->last_gc_cause[0] = '\0';
}
