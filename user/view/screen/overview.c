/* The first page: the answer, and then the figures behind it. */
#include "view/lost_bar.h"
#include "view/screen/pages.h"

/* The first finding has this many rows even on a small screen, so that the rest does not jump. */
#define FINDING_ROWS 5
#define SMALL_SCREEN_ROWS 22

static int rows_of(const char *text, int width)
{
	int rows = 0;

	for (; *text && width > 0; rows++) {
		size_t length = phrase_line_length(text, width);

		text += length + (text[length] == ' ');
	}
	return rows;
}

/* Takes its rows off the area. After the first finding, advice is shown only where it fits. */
static void draw_findings(struct area *area, const struct findings *findings)
{
	const struct finding *order[MAX_FINDINGS];
	struct area marks = area_take_columns(area, 2);

	if (!findings->count)
		draw_paragraph(area, findings->verdict.is_all_clear ? STYLE_GOOD : STYLE_STRONG,
			       findings->verdict.sentence.text);
	for (size_t i = 0, count = findings_fold(findings, order); i < count; i++) {
		const struct finding *finding = order[i];
		enum style style = finding->severity == SEVERITY_CRITICAL  ? STYLE_BAD
				   : finding->severity == SEVERITY_WARNING ? STYLE_WARNING
									   : STYLE_STRONG;

		marks.top = area->top;
		marks.height = area->height;
		/*
		 * Half a sentence is worse than none, and the last row must be free to say that
		 * there is more.
		 */
		if (i > 0 &&
		    rows_of(finding->summary.text, area->width) > area->height - (i + 1 < count)) {
			draw_text(marks, 0, STYLE_FAINT, "+");
			draw_text(area_take_rows(area, 1), 0, STYLE_FAINT,
				  "%zu more; ? lists them all", count - i);
			return;
		}
		draw_text(marks, 0, finding->explained_by ? STYLE_FAINT : style,
			  finding->explained_by		       ? ">"
			  : finding->severity == SEVERITY_INFO ? "i"
							       : "!");
		draw_paragraph(area, finding->explained_by ? STYLE_FAINT : style,
			       finding->summary.text);
		if (i == 0 || rows_of(finding->advice.text, area->width) < area->height)
			draw_paragraph(area, STYLE_PLAIN, finding->advice.text);
	}
}

static void draw_lost_time(struct area *area, const struct snapshot *snapshot, bool is_roomy)
{
	static const enum style styles[BAR_PARTS] = { STYLE_BAD, STYLE_WARNING, STYLE_ACCENT,
						      STYLE_STRONG };
	const struct ledger *ledger = &snapshot->findings.ledger;
	struct area line = area_take_rows(area, 1), legend;
	int column = LABEL_WIDTH;
	struct lost_bar bar;

	lost_bar_fill(&bar, ledger, snapshot->recent.watched_ns,
		      line.width - LABEL_WIDTH - REMARK_WIDTH - 2);
	draw_text(line, 0, STYLE_STRONG, "Lost");
	draw_text(line, 9, STYLE_PLAIN, "%7s",
		  units_percent(100 * value_ratio(ledger->total_ns, snapshot->recent.watched_ns))
			  .text);
	for (size_t i = 0; i < bar.count; i++) {
		for (int cell = 0; cell < bar.parts[i].cells; cell++)
			column = draw_text(line, column, styles[i], "%c", bar.parts[i].mark);
	}
	for (int cell = 0; cell < bar.unlost_cells; cell++)
		column = draw_text(line, column, STYLE_FAINT, "%c", UNLOST_MARK);
	if (!is_roomy) {
		if (bar.count)
			draw_text(line, column + 2, styles[0], "%c %s", bar.parts[0].mark,
				  bar.parts[0].words.text);
		return;
	}
	draw_text(line, column + 2, STYLE_PLAIN, "%s", lost_words(ledger, &snapshot->recent).text);
	legend = area_take_rows(area, 1);
	column = LABEL_WIDTH;
	for (size_t i = 0; i < bar.count; i++)
		column = draw_text(legend, column, styles[i], "%c %s  ", bar.parts[i].mark,
				   bar.parts[i].words.text);
}

/* For a JVM without probes, this stands in for the utilization and the GC share. */
static struct phrase totals_line(const struct sample *sample)
{
	const struct pause_figures *pauses = &sample->figures.pauses;
	struct phrase line = { "" };

	if (measured(pauses->count))
		phrase_append(&line, "%s in %s that ended in the last %s, %s of it for GC",
			      units_duration(pauses->stopped_ns).text,
			      units_counted(pauses->count, "pause").text,
			      units_duration(sample->interval_ns).text,
			      units_duration(pauses->gc_ns).text);
	return line;
}

static void draw_running(struct area line, const struct snapshot *snapshot)
{
	const struct utilization_figures *utilization = &snapshot->sample.utilization;
	double percent = 100 * sample_running(&snapshot->sample, utilization->current);

	draw_text(line, 0, STYLE_STRONG, "Running");
	draw_text(line, 9,
		  percent < snapshot->whole.settings.goal_percent ? STYLE_BAD : STYLE_PLAIN, "%7s",
		  units_percent(percent).text);
	draw_trend(line, snapshot, TREND_RUNNING, 1,
		   isnan(utilization->jvm_current)
			   ? label_printf("budget for pauses %s",
					  units_duration(utilization->budget_ns).text)
				     .text
			   : label_printf("target %s  JVM says %s",
					  units_percent(snapshot->whole.settings.goal_percent).text,
					  units_percent(100 * utilization->jvm_current).text)
				     .text);
}

static void draw_gc_share(struct area line, const struct snapshot *snapshot)
{
	const struct gc_figures *gc = &snapshot->sample.figures.gc;
	double high_percent = snapshot->whole.settings.band_high_percent;

	draw_text(line, 0, STYLE_STRONG, "GC share");
	draw_text(line, 9, gc->percent > high_percent ? STYLE_BAD : STYLE_PLAIN, "%7s %s",
		  units_percent(gc->percent).text, gc->band ? gc->band : "");
	draw_trend(line, snapshot, TREND_GC_SHARE, fmin(3 * high_percent, 100),
		   isnan(high_percent)
			   ? ""
			   : label_printf("high above %s", units_percent(high_percent).text).text);
}

/* An F stands in the place of each sample that had a full collection. */
static void draw_heap(struct area line, const struct snapshot *snapshot)
{
	int64_t max_bytes = snapshot->whole.target->heap_max_bytes;
	int end = line.width - REMARK_WIDTH - 2;

	draw_text(line, 0, STYLE_STRONG, "Heap");
	draw_text(line, 9, STYLE_PLAIN, "%7s",
		  units_bytes(snapshot->sample.figures.gc.heap_used_bytes).text);
	draw_trend(line, snapshot, TREND_HEAP, value_real(max_bytes),
		   label_printf("of %s%s", units_bytes(max_bytes).text,
				snapshot->whole.details.full_collections ? ", F is a full GC"
									 : ", after GC")
			   .text);
	for (size_t age = 1; age <= snapshot->trend_length && end - (int)age >= LABEL_WIDTH;
	     age++) {
		if (snapshot->trends[TREND_FULL_COLLECTIONS][snapshot->trend_length - age] > 0)
			draw_text(line, end - (int)age, STYLE_WARNING, "F");
	}
}

static void draw_mmu(struct area line, const struct report *report)
{
	int column = draw_text(line, 0, STYLE_STRONG, "MMU");

	column = draw_text(line, column, STYLE_FAINT, ", least running in ");
	/* Each third window is a power of ten. */
	for (size_t i = line.width < 120 ? 3 : 0; i < MMU_WINDOWS; i += line.width < 190 ? 3 : 1) {
		column = draw_text(line, column, STYLE_FAINT, "%s ",
				   units_duration(report->mmu[i].window_ns).text);
		column = draw_text(line, column, STYLE_PLAIN, "%s  ",
				   units_percent(100 * report->mmu[i].utilization).text);
	}
}

static struct phrase cards_line(const struct snapshot *snapshot)
{
	const struct card_figures *cards = &snapshot->recent.figures.cards[CARDS_SCAN];
	struct phrase line = { "" };

	if (measured(cards->chunks) && cards->chunks_sampled > 0)
		phrase_append(&line, "dirty %s  runs per chunk %s  longest run %s  sampled %s",
			      units_percent(card_dirty_percent(cards)).text,
			      units_real(cards->statistics[CARD_ALTERNATIONS].mean).text,
			      units_percent(cards->statistics[CARD_MAX_DIRTY_RUN].mean).text,
			      wording_sampling(cards).text);
	else if (measured(cards->chunks))
		phrase_append(&line, "no scan in the last %s",
			      units_duration(snapshot->recent.duration_ns).text);
	return line;
}

static struct phrase process_line(const struct sample *sample)
{
	struct phrase line = wording_holds(&sample->figures.process, sample->interval_ns);

	phrase_join(&line, wording_process(&sample->figures.process));
	return line;
}

static struct phrase work_line(const struct figures *figures)
{
	struct phrase line = { "" };

	if (figures->gc.stalls > 0)
		phrase_item(&line, "%s of up to %s",
			    units_counted(figures->gc.stalls, "stall").text,
			    units_duration(figures->gc.max_stall_ns).text);
	if (figures->handshakes.total_ns >= NS_PER_MS)
		phrase_item(&line, "%s of %s in all",
			    units_counted(figures->handshakes.count, "handshake").text,
			    units_duration(figures->handshakes.total_ns).text);
	if (figures->lost_events > 0)
		phrase_item(&line, "%s lost", units_counted(figures->lost_events, "event").text);
	phrase_join(&line, wording_work(&figures->work));
	return line;
}

/* The longest recent pause keeps the last row, however many short ones have followed it. */
static void draw_latest_pauses(struct area area, struct snapshot *snapshot)
{
	const struct pause_figures *now = &snapshot->whole.figures.pauses;
	const struct process_figures *process = &snapshot->whole.figures.process;
	const struct ranking *longest = &snapshot->recent.details.longest_pauses;
	int64_t long_ns = long_pause_ns(&snapshot->whole.settings);

	snapshot_sort_pauses(snapshot, BY_TIME);
	if (target_sees_single_pauses(snapshot->whole.target))
		draw_pause_heading(&area);
	if (process->stopped_for_ns > 0)
		draw_text(area_take_rows(&area, 1), 0, STYLE_BAD, "%-12s %8s %8s  by %s",
			  "STOPPED now", units_duration(process->stopped_for_ns).text, "",
			  process->stopped_by);
	if (now->in_progress_ns >= long_ns)
		draw_text(area_take_rows(&area, 1), 0, STYLE_BAD, "%-12s %8s %8s  %s", "FROZEN now",
			  units_duration(now->in_progress_ns).text, "", now->in_progress_operation);
	for (size_t i = 0; i < snapshot->pause_count && area.height > 0; i++) {
		const struct observation *pause = &snapshot->pauses[i];

		if (area.height == 1 && longest->count &&
		    longest->entries[0].event.pause.start_ns < pause->event.pause.start_ns)
			pause = &longest->entries[0];
		draw_pause_row(&area, pause,
			       pause->event.pause.duration_ns >= long_ns ? STYLE_WARNING
									 : STYLE_PLAIN);
	}
}

void draw_overview(struct area area, struct screen *screen, struct snapshot *snapshot)
{
	bool is_roomy = area.height > SMALL_SCREEN_ROWS + 4;
	struct area answer = area;

	(void)screen;
	answer.height = MIN(FINDING_ROWS + MAX(area.height - SMALL_SCREEN_ROWS - 2, 0) * 2 / 3,
			    area.height);
	draw_findings(&answer, &snapshot->findings);
	area_take_rows(&area, MAX(answer.top - area.top + is_roomy, FINDING_ROWS));
	draw_lost_time(&area, snapshot, is_roomy);
	if (!snapshot->has_sample) {
		draw_line(&area, "Before",
			  wording_since_start(&snapshot->whole.target->since_start));
		return;
	}
	if (target_sees_single_pauses(snapshot->whole.target)) {
		draw_running(area_take_rows(&area, 1), snapshot);
		draw_gc_share(area_take_rows(&area, 1), snapshot);
	} else {
		draw_line(&area, "Paused", totals_line(&snapshot->sample));
	}
	draw_heap(area_take_rows(&area, 1), snapshot);
	draw_line(&area, "Memory",
		  wording_memory(&snapshot->sample.figures.memory, snapshot->sample.interval_ns));
	draw_line(&area, "Kernel", process_line(&snapshot->sample));
	draw_line(&area, "Before", wording_since_start(&snapshot->whole.target->since_start));
	if (target_sees_single_pauses(snapshot->whole.target))
		draw_mmu(area_take_rows(&area, 1), &snapshot->whole);
	area_take_rows(&area, is_roomy);
	draw_queues(&area, snapshot);
	area_take_rows(&area, is_roomy);
	draw_line(&area, "Code", code_cache_line(snapshot));
	draw_line(&area, "Cards", cards_line(snapshot));
	draw_line(&area, "Work", work_line(&snapshot->recent.figures));
	area_take_rows(&area, is_roomy);
	draw_latest_pauses(area, snapshot);
}
