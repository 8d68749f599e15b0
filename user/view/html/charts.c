#include "view/html/charts.h"

#include "view/html/svg.h"
#include "view/wording.h"

#define TIME_MARKS 7
#define MB (1.0 / (1 << 20))
#define MS (1.0 / NS_PER_MS)
#define UNDIVIDED SERIES_VALUES

static struct label time_name(const struct report *report, int64_t wall_ns, int64_t precision_ns)
{
	if (report->duration_ns > NS_PER_DAY)
		return label_printf("%.14s", units_date(wall_ns).text + sizeof("2026"));
	return precision_ns < NS_PER_S ? label_printf("%.10s", units_clock_ms(wall_ns).text)
				       : units_clock(wall_ns);
}

/* Marks fall on round times. */
static void begin_over_time(struct chart *chart, const struct report *report,
			    const struct series *series)
{
	static const int64_t gaps_s[] = { 1,   2,    5,	   10,	 30,	60,    120,  300,
					  600, 1800, 3600, 7200, 14400, 43200, 86400 };
	int64_t gap_ns = TICK_NS * 2;

	chart->steps = (size_t)value_clamp(
		(report->duration_ns + series->step_ns - 1) / series->step_ns, 1, SERIES_STEPS);
	for (size_t step = 0; step < chart->steps; step++)
		chart->step_names[step] = time_name(
			report, report->wall_ns + (int64_t)step * series->step_ns, series->step_ns);
	for (size_t i = 0; report->duration_ns / gap_ns >= TIME_MARKS; i++)
		gap_ns = i < COUNT_OF(gaps_s) ? gaps_s[i] * NS_PER_S : 2 * gap_ns;
	for (int64_t offset_ns = gap_ns - report->wall_ns % gap_ns;
	     offset_ns <= report->duration_ns; offset_ns += gap_ns) {
		chart->marks[chart->mark_count].step = value_ratio(offset_ns, series->step_ns);
		chart->marks[chart->mark_count++].name =
			time_name(report, report->wall_ns + offset_ns, gap_ns);
	}
}

/* Plots each step's value `which`, divided by its value `per` unless that is UNDIVIDED. */
static void add_line(struct chart *chart, struct label name, const struct series *series,
		     size_t which, size_t per, double scale)
{
	struct chart_line *line = &chart->lines[chart->line_count++];

	line->name = name;
	for (size_t step = 0; step < chart->steps; step++) {
		double value = scale * series->values[step][which] /
			       (per == UNDIVIDED ? 1 : series->values[step][per]);

		line->values[step] = isfinite(value) ? value : NAN;
	}
}

#define NAME(text) ((struct label){ text })

static void print_mmu(FILE *out, struct chart *chart, const struct report *report)
{
	*chart = (struct chart){
		"MMU: the least share that was running in any window of each length",
		"%",
		.top = 100,
		.steps = MMU_WINDOWS,
		.line_count = 1,
		.mark_count = MMU_WINDOWS
	};
	chart->lines[0].name = NAME("running");
	for (size_t i = 0; i < MMU_WINDOWS; i++) {
		chart->lines[0].values[i] = 100 * report->mmu[i].utilization;
		chart->step_names[i] = chart->marks[i].name =
			units_duration(report->mmu[i].window_ns);
		chart->marks[i].step = (double)i + 0.5;
	}
	svg_print_chart(out, chart);
}

void charts_print_pauses(FILE *out, const struct report *report, const struct series *series)
{
	struct label title = label_printf("Running, in the last %s",
					  units_duration(report->settings.window_ns).text);
	struct chart chart = { title.text, "%", .top = 100, .limit = report->settings.goal_percent,
			       .limit_name = "target" };

	if (!target_sees_single_pauses(report->target))
		return;
	begin_over_time(&chart, report, series);
	add_line(&chart, NAME("lowest"), series, SERIES_LEAST_RUNNING, UNDIVIDED, 100);
	svg_print_chart(out, &chart);

	title = label_printf("Longest pause in each %s", units_duration(series->step_ns).text);
	chart = (struct chart){ title.text, "ms", .bars = true,
				.limit = MS * (double)report->settings.max_slice_ns,
				.limit_name = "limit" };
	begin_over_time(&chart, report, series);
	add_line(&chart, NAME("GC pause"), series, SERIES_LONGEST_GC_PAUSE, UNDIVIDED, MS);
	add_line(&chart, NAME("other pause"), series, SERIES_LONGEST_OTHER_PAUSE, UNDIVIDED, MS);
	add_line(&chart, NAME("stall"), series, SERIES_LONGEST_STALL, UNDIVIDED, MS);
	svg_print_chart(out, &chart);
	print_mmu(out, &chart, report);
}

void charts_print_heap(FILE *out, const struct report *report, const struct series *series)
{
	struct chart chart = { "Heap in use", "MB",
			       .limit = MB * value_real(report->target->heap_max_bytes),
			       .limit_name = "max" };

	begin_over_time(&chart, report, series);
	add_line(&chart, NAME("after collections"), series, SERIES_LEAST_HEAP_AFTER, UNDIVIDED, MB);
	add_line(&chart, NAME("before"), series, SERIES_MOST_HEAP_BEFORE, UNDIVIDED, MB);
	add_line(&chart, NAME("after a full collection"), series, SERIES_AFTER_FULL, UNDIVIDED, MB);
	chart.lines[chart.line_count - 1].is_dots = true;
	svg_print_chart(out, &chart);

	chart = (struct chart){ "Generations and class metadata", "MB" };
	begin_over_time(&chart, report, series);
	add_line(&chart, NAME("old"), series, SERIES_OLD, UNDIVIDED, MB);
	add_line(&chart, NAME("young"), series, SERIES_YOUNG, UNDIVIDED, MB);
	add_line(&chart, NAME("metaspace"), series, SERIES_METASPACE, UNDIVIDED, MB);
	if (report->details.collections.count)
		svg_print_chart(out, &chart);
}

void charts_print_process(FILE *out, const struct report *report, const struct series *series)
{
	const struct process_figures *process = &report->figures.process;
	struct chart chart = { "CPUs", "CPUs", .limit = process->cpu_limit, .limit_name = "quota" };

	begin_over_time(&chart, report, series);
	add_line(&chart, NAME("used"), series, SERIES_CPU_NS, SERIES_COUNTED_NS, 1);
	add_line(&chart, NAME("waited for"), series, SERIES_CPU_WAIT_NS, SERIES_COUNTED_NS, 1);
	svg_print_chart(out, &chart);

	chart = (struct chart){ "Held back by the kernel", "%", .top = 100 };
	begin_over_time(&chart, report, series);
	add_line(&chart, NAME("throttled"), series, SERIES_THROTTLED_NS, SERIES_SECONDS,
		 100.0 / NS_PER_S);
	add_line(&chart, NAME("stopped"), series, SERIES_STOPPED_NS, SERIES_SECONDS,
		 100.0 / NS_PER_S);
	if (process->throttled_ns > 0 || process->stopped_ns > 0)
		svg_print_chart(out, &chart);

	chart = (struct chart){ "Memory of the process", "MB",
				.limit = MB * value_real(process->memory_limit_bytes),
				.limit_name = "limit" };
	begin_over_time(&chart, report, series);
	add_line(&chart, NAME("resident"), series, SERIES_RESIDENT, UNDIVIDED, MB);
	if (report->details.evidence.pressure.most_swapped_bytes)
		add_line(&chart, NAME("swapped"), series, SERIES_SWAPPED, UNDIVIDED, MB);
	svg_print_chart(out, &chart);
}

void charts_print_queues(FILE *out, const struct report *report, const struct series *series)
{
	struct chart chart = { "Methods waiting to be compiled", "tasks" };

	begin_over_time(&chart, report, series);
	for (enum queue queue = 0; queue < QUEUE_COUNT; queue++)
		add_line(&chart, label_printf("%s", wording_queue(queue)), series,
			 SERIES_MOST_QUEUED + queue, UNDIVIDED, 1);
	svg_print_chart(out, &chart);

	chart = (struct chart){ "Flow through the compile queues", "/s" };
	begin_over_time(&chart, report, series);
	for (enum queue queue = 0; queue < QUEUE_COUNT; queue++)
		add_line(&chart, label_printf("%s added", wording_queue(queue)), series,
			 SERIES_ADDED + queue, SERIES_SECONDS, 1);
	for (enum queue queue = 0; queue < QUEUE_COUNT; queue++)
		add_line(&chart, label_printf("%s removed", wording_queue(queue)), series,
			 SERIES_REMOVED + queue, SERIES_SECONDS, 1);
	svg_print_chart(out, &chart);
}

void charts_print_cards(FILE *out, const struct report *report, const struct series *series)
{
	struct chart chart = { "Share of the old generation that is dirty at a scan", "%" };

	begin_over_time(&chart, report, series);
	add_line(&chart, NAME("dirty"), series, SERIES_DIRTY_CARDS, SERIES_CARDS, 100);
	svg_print_chart(out, &chart);
}
