#include "analysis/memory_period.h"

static void add_tick(struct memory_period *period, const struct tick *tick)
{
	if (tick->memory.is_counted != 1)
		return;
	if (measured(period->last_counted_ns)) {
		period->counted_ns += tick->time_ns - period->last_counted_ns;
		period->allocated_bytes = value_add(
			period->allocated_bytes,
			value_rise(period->last_counted_bytes, tick->memory.allocated_bytes));
	}
	period->last_counted_ns = tick->time_ns;
	period->last_counted_bytes = tick->memory.allocated_bytes;
}

void memory_period_begin(struct memory_period *period, const struct tick *tick)
{
	*period = (struct memory_period){ NOT_MEASURED };
	add_tick(period, tick);
}

void memory_period_add(struct memory_period *period, const struct event *event, int64_t from_ns)
{
	if (event->type == EVENT_TICK)
		add_tick(period, &event->tick);
	else if (event->type == EVENT_GAP)
		period->last_counted_ns = NOT_MEASURED;
	else if (event->type == EVENT_LOSS && event->loss.subject == SUBJECT_COLLECTIONS)
		period->promoted_bytes = NOT_MEASURED;
	else if (event->type == EVENT_COLLECTION &&
		 event->collection.start_ns + event->collection.duration_ns > from_ns - TICK_NS)
		period->promoted_bytes =
			value_add(period->promoted_bytes, MAX(event->collection.promoted_bytes, 0));
}

void memory_period_figures(const struct memory_period *period, const struct tick *last,
			   struct memory_figures *figures)
{
	const struct memory_reading *now = &last->memory;

	*figures = (struct memory_figures){
		.allocated_bytes = period->counted_ns ? period->allocated_bytes : NOT_MEASURED,
		.counted_ns = period->counted_ns ? period->counted_ns : NOT_MEASURED,
		.promoted_bytes = period->promoted_bytes,
		.young_used_bytes = now->young_used_bytes,
		.old_used_bytes = now->old_used_bytes,
		.old_capacity_bytes = now->old_capacity_bytes,
		.metaspace_used_bytes = now->metaspace_used_bytes,
		.metaspace_max_bytes = now->metaspace_max_bytes,
		.classes_loaded = now->classes_loaded,
	};
}
