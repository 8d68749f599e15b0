/* The list of pauses with the details of one, totals by operation, a histogram and the MMU. */
#include "analysis/schema.h"
#include "view/screen/pages.h"

#define DETAIL_ROWS 5
#define SMALL_PANEL_ROWS 7
#define WIDE_LIST 110
#define LEAST_OPERATION_WIDTH 22
#define MOST_OPERATION_WIDTH 31
/* The other columns, with room for a short reason. */
#define BESIDE_OPERATION 62
#define NUMBER_WIDTH 9
#define LEAST_PANEL_WIDTH 16

/* A long name of an operation pushes the rest along, so that it is never cut. */
static void draw_cells(struct area *area, enum style style, const char *const cells[5])
{
	struct area line = area_take_rows(area, 1);
	int column;

	draw_fill(line, style);
	column = draw_text(line, 0, style, "%-12s %8s %8s  %-*s ", cells[0], cells[1], cells[2],
			   (int)value_clamp(area->width - BESIDE_OPERATION, LEAST_OPERATION_WIDTH,
					    MOST_OPERATION_WIDTH),
			   cells[3]);
	if (column < line.width)
		draw_text(line, column, style, "%.*s",
			  (int)phrase_line_length(cells[4], line.width - column), cells[4]);
}

void draw_pause_heading(struct area *area)
{
	draw_cells(area, STYLE_STRONG,
		   (const char *[]){ "Time", "Pause", "To stop", "Operation", "Why" });
}

/* A narrow screen has room for one reason. A thread that held the pause up matters most. */
static struct phrase why(const struct pause *pause, bool is_wide)
{
	struct phrase phrase = { "" };

	if (*pool_text(pause->cause) && (is_wide || !*wording_holder(pause)))
		phrase_item(&phrase, "%s", pool_text(pause->cause));
	if (*wording_holder(pause))
		phrase_item(&phrase, "held up by %s",
			    is_wide ? thread_words(&pause->last_thread).text
				    : wording_holder(pause));
	if (measured(pause->requester.tid) && (is_wide || !phrase.text[0]))
		phrase_item(&phrase, "asked by %s",
			    is_wide ? thread_words(&pause->requester).text
				    : pool_text(pause->requester.name));
	return phrase;
}

void draw_pause_row(struct area *area, const struct observation *observation, enum style style)
{
	const struct pause *pause = &observation->event.pause;

	draw_cells(area, style,
		   (const char *[]){ units_clock_ms(observation->wall_ns).text,
				     units_duration(pause->duration_ns).text,
				     units_duration(pause->to_stop_ns).text,
				     or_dash(pool_text(pause->operation)),
				     why(pause, area->width >= WIDE_LIST).text });
}

static void draw_details(struct area area, const struct observation *observation)
{
	const struct pause *pause = &observation->event.pause;
	struct phrase line = { "" };

	phrase_item(&line, "%s", or_dash(pool_text(pause->operation)));
	if (pool_text(pause->cause)[0])
		phrase_append(&line, " (%s)", pool_text(pause->cause));
	if (measured(pause->allocation_bytes))
		phrase_append(&line, " for an object of %s",
			      units_bytes(pause->allocation_bytes).text);
	if (measured(pause->requester.tid))
		phrase_item(&line, "asked for by %s", wording_thread(&pause->requester).text);
	if (measured(pause->last_thread.tid))
		phrase_item(&line, "last to stop %s", wording_thread(&pause->last_thread).text);
	for (const struct figure *figure = schema_of_event(EVENT_PAUSE)->figures; figure->name;
	     figure++) {
		if (figure->listing)
			phrase_item(&line, "%s %s", figure->title,
				    figure_label(figure, observation).text);
	}
	if (pause->blocked_ns > 0)
		phrase_item(&line, "%s blocked for %s in %s", pool_text(pause->blocked_thread.name),
			    units_duration(pause->blocked_ns).text, pool_text(pause->blocked_in));
	phrase_join(&line, wording_work(&pause->work));
	draw_paragraph(&area, STYLE_ACCENT, line.text);
}

static void draw_stacks(struct area area, const struct observation *observation)
{
	struct event_threads threads = wording_event_threads(&observation->event);
	struct scroller scroller;

	draw_text(area_take_rows(&area, 1), 0, STYLE_FAINT,
		  "Up and down select another pause, and enter goes back.");
	draw_pause_row(&area, observation, STYLE_BAR);
	scroller = (struct scroller){ area };
	if (!threads.count)
		draw_text(area, 0, STYLE_PLAIN, "No stack was taken in this pause.");
	for (size_t i = 0; i < threads.count; i++) {
		draw_text(scroller_next(&scroller), 0, STYLE_STRONG, "%s %s", threads.list[i].role,
			  pool_text(threads.list[i].thread->name));
		draw_stack(&scroller, threads.list[i].thread->stack);
	}
}

static void draw_list(struct area area, struct screen *screen, struct snapshot *snapshot)
{
	static const char *const orders[PAUSE_ORDERS] = { "latest", "longest", "slowest to stop" };
	struct area title = area_take_rows(&area, 1),
		    list = area_take_rows(&area, area.height - DETAIL_ROWS);
	int count = (int)snapshot->pause_count,
	    first = scroll_to_selection(screen, count, list.height - 1);

	snapshot_sort_pauses(snapshot, screen->order);
	draw_text(title, 0, STYLE_FAINT,
		  "%s, %s first. s sorts, arrows select, enter shows stacks.",
		  units_counted(snapshot->whole.figures.pauses.count, "pause").text,
		  orders[screen->order]);
	draw_pause_heading(&list);
	for (int i = first; i < count && list.height > 0; i++)
		draw_pause_row(&list, &snapshot->pauses[i],
			       i == screen->selected ? STYLE_BAR : STYLE_PLAIN);
	if (count)
		draw_details(area_take_rows(&area, DETAIL_ROWS - 1),
			     &snapshot->pauses[screen->selected]);
}

static int longest_name(const struct tally *operations)
{
	int longest = 0;

	for (size_t i = 0; i < operations->count; i++)
		longest = MAX(longest, table_text_width(operations->entries[i].name));
	return longest;
}

static void draw_operations(struct area area, const struct tally *operations)
{
	bool wide = area.width >= longest_name(operations) + 3 * NUMBER_WIDTH + 1;
	int numbers = area.width - (wide ? 3 : 2) * NUMBER_WIDTH - 1;

	draw_text(area, 0, STYLE_STRONG, "By operation");
	draw_text(area_take_rows(&area, 1), numbers, STYLE_STRONG, "%8s %8s %8s", "Count", "Total",
		  wide ? "Longest" : "");
	for (const struct tally_entry *entry = operations->entries;
	     entry < operations->entries + operations->count; entry++) {
		struct area line = area_take_rows(&area, 1);

		draw_text(line, 0, STYLE_PLAIN, "%s", entry->name);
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
	const struct tally *operations = &snapshot->whole.details.operations;
	int panel_rows = area.height >= 2 * (MMU_WINDOWS + 1) ? MMU_WINDOWS + 1 : SMALL_PANEL_ROWS;

	if (!target_sees_single_pauses(snapshot->whole.target)) {
		draw_paragraph(&area, STYLE_FAINT,
			       or_dash(target_reason(snapshot->whole.target, SUBJECT_PAUSES)));
		area_take_rows(&area, 1);
		draw_operations(area_take_columns(&area, MIN(area.width, 64)), operations);
		return;
	}
	if (screen->shows_stacks && snapshot->pause_count) {
		scroll_to_selection(screen, (int)snapshot->pause_count, 1);
		snapshot_sort_pauses(snapshot, screen->order);
		draw_stacks(area, &snapshot->pauses[screen->selected]);
		return;
	}
	draw_list(area_take_rows(&area, area.height - panel_rows), screen, snapshot);
	/* The histogram gives way to a long name of an operation. */
	draw_operations(
		area_take_columns(&area, MAX(MIN(area.width / 2, 64),
					     longest_name(operations) + 2 * NUMBER_WIDTH + 1)),
		operations);
	if (area.width >= 2 * LEAST_PANEL_WIDTH)
		draw_histogram(area_take_columns(&area, area.width / 2), &snapshot->whole);
	draw_mmu_curve(area, &snapshot->whole);
}
