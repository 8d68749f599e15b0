#include "analysis/process_period.h"

#include "base/text.h"

static void add_tick(struct process_period *period, const struct tick *tick)
{
	const struct process_reading *before = &period->last_counted, *now = &tick->process;

	if (measured(now->stopped_since_ns))
		TEXT_SET(period->stopped_by, pool_text(now->stopped_by));
	if (now->is_counted != 1)
		return;
	if (measured(period->last_counted_ns)) {
		period->counted_ns += tick->time_ns - period->last_counted_ns;
		period->cpu_ns = value_add(period->cpu_ns, value_rise(before->cpu_ns, now->cpu_ns));
		period->cpu_wait_ns = value_add(period->cpu_wait_ns,
						value_rise(before->cpu_wait_ns, now->cpu_wait_ns));
		period->major_faults = value_add(
			period->major_faults, value_rise(before->major_faults, now->major_faults));
	}
	period->last_counted_ns = tick->time_ns;
	period->last_counted = *now;
}

void process_period_begin(struct process_period *period, const struct tick *tick)
{
	*period = (struct process_period){ NOT_MEASURED };
	add_tick(period, tick);
}

void process_period_add(struct process_period *period, const struct event *event)
{
	if (event->type == EVENT_TICK)
		add_tick(period, &event->tick);
	else if (event->type == EVENT_GAP)
		period->last_counted_ns = NOT_MEASURED;
}

void process_period_figures(const struct process_period *period, const struct tick *first,
			    const struct tick *last, int64_t length_ns,
			    struct process_figures *figures)
{
	const struct process_reading *before = &first->process, *now = &last->process;
	bool is_counted = period->counted_ns;

	*figures = (struct process_figures){
		.cpu_ns = is_counted ? period->cpu_ns : NOT_MEASURED,
		.cpu_wait_ns = is_counted ? period->cpu_wait_ns : NOT_MEASURED,
		.major_faults = is_counted ? period->major_faults : NOT_MEASURED,
		.counted_ns = is_counted ? period->counted_ns : NOT_MEASURED,
		.cpu_limit = value_ratio(now->cpu_limit_ppm, PPM),
		.throttled_ns = MIN(value_rise(before->throttled_ns, now->throttled_ns), length_ns),
		.stopped_ns = MIN(value_rise(before->stopped_ns, now->stopped_ns), length_ns),
		.stopped_for_ns = measured(now->stopped_ns)
					  ? MAX(value_rise(now->stopped_since_ns, last->time_ns), 0)
					  : NOT_MEASURED,
		.resident_bytes = now->resident_bytes,
		.swapped_bytes = now->swapped_bytes,
		.memory_limit_bytes = now->memory_limit_bytes,
	};
	TEXT_SET(figures->stopped_by, period->stopped_by);
}
