/* The list of pauses with the details of one, totals by operation, a histogram and the MMU. */
#include "analysis/schema.h"
#include "view/screen/pages.h"

#define DETAIL_ROWS 4
#define SMALL_PANEL_ROWS 7
#define OPERATION_COLUMN 32
#define WIDE_LIST 110

/* Leaves a space before the next column. */
static void draw_cell(struct area line, int from, int to, enum style style, const char *text)
{
	line.width = MIN(line.width, to - 1);
	draw_text(line, from, style, "%s", text);
}

/* On a narrow screen, the thread that held a pause up takes the place of its cause. */
static void draw_cells(struct area *area, enum style style, const char *const cells[6])
{
	bool wide = area->width >= WIDE_LIST;
	int cause = OPERATION_COLUMN + (wide ? 32 : 23), holder = cause + 28;
	struct area line = area_take_rows(area, 1);

	draw_fill(line, style);
	draw_text(line, 0, style, "%-12s %8s %8s", cells[0], cells[1], cells[2]);
	draw_cell(line, OPERATION_COLUMN, cause, style, cells[3]);
	if (wide || !*cells[5])
		draw_cell(line, cause, holder, style, cells[4]);
	if (*cells[5])
		draw_text(line, wide ? holder : cause, style, "%s%s", wide ? "" : "by ", cells[5]);
}

void draw_pause_heading(struct area *area)
{
	bool wide = area->width >= WIDE_LIST;

	draw_cells(area, STYLE_STRONG,
		   (const char *[]){ "Time", "Pause", "To stop", "Operation",
				     wide ? "Cause" : "Cause, or held up by",
				     wide ? "Held up by" : "" });
}

void draw_pause_row(struct area *area, const struct observation *observation, enum style style)
{
	const struct pause *pause = &observation->event.pause;

	draw_cells(area, style,
		   (const char *[]){ units_clock_ms(observation->wall_ns).text,
				     units_duration(pause->duration_ns).text,
				     units_duration(pause->to_stop_ns).text,
				     or_dash(pool_text(pause->operation)), pool_text(pause->cause),
				     wording_holder(pause) });
}

static void draw_details(struct area area, const struct observation *observation)
{
	const struct pause *pause = &observation->event.pause;
	struct phrase line = { "" }, work = wording_work(&pause->work);

	phrase_item(&line, "%s", or_dash(pool_text(pause->operation)));
	if (pool_text(pause->cause)[0])
		phrase_append(&line, " (%s)", pool_text(pause->cause));
	if (measured(pause->last_thread.tid))
		phrase_item(&line, "last to stop %s (tid %s)", pool_text(pause->last_thread.name),
			    units_plain(pause->last_thread.tid).text);
	for (const struct figure *figure = schema_of_event(EVENT_PAUSE)->figures; figure->name;
	     figure++) {
		if (figure->listing)
			phrase_item(&line, "%s %s", figure->title,
				    figure_label(figure, observation).text);
	}
	if (pause->blocked_ns > 0)
		phrase_item(&line, "%s blocked for %s in %s", pool_text(pause->blocked_thread.name),
			    units_duration(pause->blocked_ns).text, pool_text(pause->blocked_in));
	if (work.text[0])
		phrase_item(&line, "%s", work.text);
	draw_paragraph(&area, STYLE_ACCENT, line.text);
}

static void draw_list(struct area area, struct screen *screen, struct snapshot *snapshot)
{
	static const char *const orders[PAUSE_ORDERS] = { "latest", "longest", "slowest to stop" };
	struct area title = area_take_rows(&area, 1),
		    list = area_take_rows(&area, area.height - DETAIL_ROWS);
	int count = (int)snapshot->pause_count,
	    first = scroll_to_selection(screen, count, list.height - 1);

	snapshot_sort_pauses(snapshot, screen->order);
	draw_text(title, 0, STYLE_FAINT, "%s pauses, %s first. s sorts, up and down select.",
		  units_count(snapshot->whole.figures.pauses.count).text, orders[screen->order]);
	draw_pause_heading(&list);
	for (int i = first; i < count && list.height > 0; i++)
		draw_pause_row(&list, &snapshot->pauses[i],
			       i == screen->selected ? STYLE_BAR : STYLE_PLAIN);
	if (count)
		draw_details(area_take_rows(&area, DETAIL_ROWS - 1),
			     &snapshot->pauses[screen->selected]);
}

static void draw_operations(struct area area, const struct tally *operations)
{
	bool wide = area.width >= 56;
	int numbers = area.width - (wide ? 28 : 19);

	draw_text(area, 0, STYLE_STRONG, "By operation");
	draw_text(area_take_rows(&area, 1), numbers, STYLE_STRONG, "%8s %8s %8s", "Count", "Total",
		  wide ? "Longest" : "");
	for (const struct tally_entry *entry = operations->entries;
	     entry < operations->entries + operations->count; entry++) {
		struct area line = area_take_rows(&area, 1);

		draw_cell(line, 0, numbers + 1, STYLE_PLAIN, entry->name);
		draw_text(line, numbers, STYLE_PLAIN, "%8s %8s %8s", units_count(entry->count).text,
			  units_duration(entry->total_ns).text,
			  wide ? units_duration(entry->max_ns).text : "");
	}
}

static void draw_bar_row(struct area *area, const char *label, const char *value, double fraction)
{
	struct area line = area_take_rows(area, 1);

	draw_text(area_take_columns(&line, 17), 0, STYLE_PLAIN, "%8s %7s", label, value);
	draw_bar(area_take_columns(&line, line.width - 1), STYLE_ACCENT, fraction);
}

static void draw_histogram(struct area area, const struct report *report)
{
	const struct histogram *lengths = &report->details.pause_lengths;
	static const int64_t bounds_us[] = { 30,    100,   300,	   1000,   3000,
					     10000, 30000, 100000, 300000, 1000000 };
	size_t step = area.height > (int)COUNT_OF(bounds_us) + 1 ? 1 : 2;
	int64_t from_ns = 0, count;

	draw_text(area_take_rows(&area, 1), 0, STYLE_STRONG, "%8s %7s%s", "Length", "Pauses",
		  report_has_loss(report, SUBJECT_PAUSES) ? " seen" : "");
	for (size_t i = step - 1; i < COUNT_OF(bounds_us); i += step) {
		count = histogram_count_between(lengths, from_ns, bounds_us[i] * NS_PER_US);
		from_ns = bounds_us[i] * NS_PER_US;
		draw_bar_row(&area, label_printf("<%s", units_duration(from_ns).text).text,
			     units_count(count).text, value_ratio(count, lengths->count));
	}
	count = lengths->count - histogram_count_between(lengths, 0, from_ns);
	draw_bar_row(&area, "longer", units_count(count).text, value_ratio(count, lengths->count));
}

static void draw_mmu_curve(struct area area, const struct report *report)
{
	bool all = area.height > MMU_WINDOWS;

	draw_text(area_take_rows(&area, 1), 0, STYLE_STRONG, "%8s %7s", "Window", "MMU");
	for (size_t i = 0; i < MMU_WINDOWS; i++) {
		if (all || i % 3 == 0 || i == MMU_WINDOWS - 1)
			draw_bar_row(&area, units_duration(report->mmu[i].window_ns).text,
				     units_percent(100 * report->mmu[i].utilization).text,
				     report->mmu[i].utilization);
	}
}

void draw_pauses_page(struct area area, struct screen *screen, struct snapshot *snapshot)
{
	int panel_rows = area.height >= 2 * (MMU_WINDOWS + 1) ? MMU_WINDOWS + 1 : SMALL_PANEL_ROWS;

	draw_list(area_take_rows(&area, area.height - panel_rows), screen, snapshot);
	draw_operations(area_take_columns(&area, MIN(area.width / 2, 64)),
			&snapshot->whole.details.operations);
	draw_histogram(area_take_columns(&area, area.width / 2), &snapshot->whole);
	draw_mmu_curve(area, &snapshot->whole);
}
