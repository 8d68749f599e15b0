/* The heap and its generations over time, and the collections by their cause. */
#include "analysis/figure.h"
#include "view/screen/pages.h"

static struct label per_second(double bytes)
{
	return isnan(bytes) ? label_printf("-")
			    : label_printf("%s/s", unit_label(UNIT_BYTES, bytes).text);
}

static struct label of_limit(int64_t bytes, const char *rest)
{
	return measured(bytes) ? label_printf("of %s%s", units_bytes(bytes).text, rest)
			       : (struct label){ "" };
}

static void draw_full_collections(struct area *area, const struct snapshot *snapshot)
{
	int64_t count = snapshot->whole.details.full_collections;

	draw_trend_row(area, snapshot, "Full GCs",
		       units_count(target_measures(snapshot->whole.target, SUBJECT_COLLECTIONS)
					   ? count
					   : NOT_MEASURED),
		       TREND_FULL_COLLECTIONS, 1, "since attaching");
}

void draw_memory_page(struct area area, struct screen *screen, struct snapshot *snapshot)
{
	const struct figures *figures = &snapshot->sample.figures;
	const struct memory_figures *memory = &figures->memory;
	const struct target_info *target = snapshot->whole.target;
	struct table table;

	(void)screen;
	draw_line(&area, "Before", wording_since_start(&target->since_start));
	if (!snapshot->has_sample)
		return;
	draw_trend_row(&area, snapshot, "Heap", units_bytes(figures->gc.heap_used_bytes),
		       TREND_HEAP, value_real(target->heap_max_bytes),
		       of_limit(target->heap_max_bytes, ", after GC").text);
	draw_full_collections(&area, snapshot);
	draw_trend_row(&area, snapshot, "Young", units_bytes(memory->young_used_bytes), TREND_YOUNG,
		       0, "");
	draw_trend_row(&area, snapshot, "Old", units_bytes(memory->old_used_bytes), TREND_OLD,
		       value_real(memory->old_capacity_bytes),
		       of_limit(memory->old_capacity_bytes, " at present").text);
	draw_trend_row(&area, snapshot, "Allocated", per_second(memory_allocated_per_s(memory)),
		       TREND_ALLOCATED, 0, "");
	draw_trend_row(
		&area, snapshot, "Promoted",
		per_second(value_ratio(memory->promoted_bytes, snapshot->sample.interval_ns) *
			   NS_PER_S),
		TREND_PROMOTED, 0, "from young to old");
	draw_trend_row(&area, snapshot, "Metaspace", units_bytes(memory->metaspace_used_bytes),
		       TREND_METASPACE, value_real(memory->metaspace_max_bytes),
		       of_limit(memory->metaspace_max_bytes, "").text);
	draw_trend_row(&area, snapshot, "Classes", units_count(memory->classes_loaded),
		       TREND_CLASSES, 0, "");
	area_take_rows(&area, 1);
	section_collections(&table, &snapshot->whole);
	draw_table(&area, &table, 0);
}
