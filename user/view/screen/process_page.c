/* What the kernel gives the JVM's process and withholds from it, and the JVM's flags. */
#include "view/screen/pages.h"

void draw_process_page(struct area area, struct screen *screen, struct snapshot *snapshot)
{
	const struct process_figures *process = &snapshot->sample.figures.process;
	int64_t interval_ns = snapshot->sample.interval_ns;
	struct table table;

	(void)screen;
	if (!snapshot->has_sample)
		return;
	draw_trend_row(&area, snapshot, "CPUs used",
		       units_fixed(process_cpus(process, process->cpu_ns), 2), TREND_CPU,
		       process->cpu_limit,
		       isnan(process->cpu_limit) ? ""
						 : label_printf("of a quota of %s",
								units_real(process->cpu_limit).text)
							   .text);
	draw_trend_row(&area, snapshot, "CPU wait",
		       units_fixed(process_cpus(process, process->cpu_wait_ns), 2), TREND_CPU_WAIT,
		       0, "threads ready, without a CPU");
	draw_trend_row(&area, snapshot, "Throttled",
		       units_percent(100 * value_ratio(process->throttled_ns, interval_ns)),
		       TREND_THROTTLED, 1, "held back by the quota");
	draw_trend_row(&area, snapshot, "Stopped",
		       units_percent(100 * value_ratio(process->stopped_ns, interval_ns)),
		       TREND_STOPPED, 1, "signal, debugger or freezer");
	draw_trend_row(&area, snapshot, "Resident", units_bytes(process->resident_bytes),
		       TREND_RESIDENT, value_real(process->memory_limit_bytes),
		       measured(process->memory_limit_bytes)
			       ? label_printf("of a limit of %s",
					      units_bytes(process->memory_limit_bytes).text)
					 .text
			       : "");
	draw_trend_row(&area, snapshot, "Swapped", units_bytes(process->swapped_bytes),
		       TREND_SWAPPED, 0, "");
	draw_trend_row(&area, snapshot, "Major faults", units_count(process->major_faults),
		       TREND_FAULTS, 0, "pages read from disk or swap");
	draw_line(&area, "So far",
		  wording_holds(&snapshot->whole.figures.process, snapshot->whole.watched_ns));
	area_take_rows(&area, 1);
	section_flags(&table, snapshot->whole.target);
	draw_table(&area, &table, 0);
}
