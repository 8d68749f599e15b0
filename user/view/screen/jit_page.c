/* The compile queues over time, the slowest and longest-waiting compiles, and the code cache. */
#include "view/screen/pages.h"

#define TREND_LABEL_WIDTH 12
#define USUAL_TABLE_WIDTH 70
#define SIDE_BY_SIDE_WIDTH 150

void draw_queues(struct area *area, const struct snapshot *snapshot)
{
	const struct target_info *target = snapshot->whole.target;
	struct area trends = *area;
	struct table table;
	int table_width;

	if (!target_measures(target, SUBJECT_JIT)) {
		struct phrase line = { "" };

		phrase_append(&line, "JIT not measured: %s", target_reason(target, SUBJECT_JIT));
		draw_paragraph(area, STYLE_FAINT, line.text);
		return;
	}
	section_queues(&table, &snapshot->sample.figures);
	table_width = draw_table(area, &table, 0);
	area_take_columns(&trends, MAX(table_width, USUAL_TABLE_WIDTH));
	area_take_rows(&trends, 1);
	trends.width--;
	for (enum queue queue = 0; queue < QUEUE_COUNT; queue++) {
		if (measured(snapshot->sample.figures.queues[queue].added))
			draw_sparkline(area_take_rows(&trends, 1), STYLE_ACCENT,
				       snapshot->trends[TREND_QUEUED + queue],
				       snapshot->trend_length, 0);
	}
}

struct phrase code_cache_line(const struct snapshot *snapshot)
{
	const struct code_cache_figures *code = &snapshot->sample.figures.code_cache;
	struct phrase line = { "" };

	phrase_append(&line, "cache %s of %s   times full %s   deoptimizations %s",
		      units_bytes(code->used_bytes).text, units_bytes(code->capacity_bytes).text,
		      units_count(code->full_count).text, units_count(code->deopts).text);
	if (!measured(snapshot->sample.figures.queues[QUEUE_C1].added) && code->compiled > 0)
		phrase_append(&line, "   compiles %s", units_count(code->compiled).text);
	if (code->evicted > 0)
		phrase_append(&line, "   evicted %s", units_count(code->evicted).text);
	return line;
}

static void draw_trends(struct area *area, const struct snapshot *snapshot)
{
	static const struct {
		const char *name;
		enum trend trend;
		double top;
	} trends[] = { { "added/s", TREND_ADDED, 0 }, { "busy", TREND_BUSY, 1 } };

	for (enum queue queue = 0; queue < QUEUE_COUNT; queue++) {
		for (size_t i = 0;
		     i < COUNT_OF(trends) && measured(snapshot->sample.figures.queues[queue].added);
		     i++) {
			struct area line = area_take_rows(area, 1);

			draw_text(area_take_columns(&line, TREND_LABEL_WIDTH), 0, STYLE_FAINT,
				  "%s %s", wording_queue(queue), trends[i].name);
			line.width--;
			draw_sparkline(line, STYLE_ACCENT,
				       snapshot->trends[trends[i].trend + queue],
				       snapshot->trend_length, trends[i].top);
		}
	}
}

static void draw_compiles(struct area area, const char *title, const struct ranking *compiles)
{
	struct table table;

	draw_text(area_take_rows(&area, 1), 0, STYLE_FAINT, "%s", title);
	section_compiles(&table, title, compiles, RANKING_SIZE);
	draw_table(&area, &table, 0);
}

void draw_jit_page(struct area area, struct screen *screen, struct snapshot *snapshot)
{
	const struct report_details *details = &snapshot->whole.details;
	struct phrase reasons = { "" };
	struct area waits;

	(void)screen;
	if (!snapshot->has_sample)
		return;
	draw_queues(&area, snapshot);
	draw_line(&area, "Compiling", wording_compiling(&snapshot->sample.figures));
	draw_trends(&area, snapshot);
	draw_text(area_take_rows(&area, 1), 0, STYLE_PLAIN, "Code %s",
		  code_cache_line(snapshot).text);
	for (size_t i = 0; i < details->deopt_reasons.count; i++)
		phrase_item(&reasons, "%s %s",
			    units_count(details->deopt_reasons.entries[i].count).text,
			    details->deopt_reasons.entries[i].name);
	draw_text(area_take_rows(&area, 1), 0, STYLE_PLAIN, "Deoptimizations %s: %s",
		  report_has_loss(&snapshot->whole, SUBJECT_DEOPTS) ? "whose reason was seen"
								    : "so far",
		  or_dash(reasons.text));
	area_take_rows(&area, 1);
	if (area.width >= SIDE_BY_SIDE_WIDTH) {
		waits = area_take_columns(&area, area.width / 2 - 2);
		area_take_columns(&area, 2);
	} else {
		waits = area_take_rows(&area, area.height / 2);
	}
	draw_compiles(waits, "Longest waits", &details->longest_waits);
	draw_compiles(area, "Slowest methods to compile", &details->longest_compiles);
}
