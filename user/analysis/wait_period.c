#include "analysis/wait_period.h"

void wait_period_begin(struct wait_period *period, int64_t from_ns, int64_t to_ns)
{
	period->from_ns = period->stalled.floor_ns = from_ns;
	period->to_ns = to_ns;
	period->stalls = period->max_stall_ns = period->stalled_ns = 0;
	period->longest_pacing_ns = period->longest_handshake_ns = 0;
	period->lacks_handshakes = false;
	period->stalled.count = 0;
}

static void cover(struct wait_period *period, int64_t start_ns, int64_t end_ns)
{
	period->stalled_ns = value_add(period->stalled_ns, spans_add(&period->stalled, start_ns,
								     MIN(end_ns, period->to_ns)));
}

static void count_stalls(struct wait_period *period, int64_t count, int64_t max_ns)
{
	period->stalls = value_add(period->stalls, count);
	period->max_stall_ns = value_max(period->max_stall_ns, max_ns);
}

void wait_period_add(struct wait_period *period, const struct event *event)
{
	const struct wait_reading *waits = &event->tick.waits;

	if (event->type == EVENT_STALL) {
		count_stalls(period, 1, event->stall.duration_ns);
		cover(period, event->stall.start_ns,
		      event->stall.start_ns + event->stall.duration_ns);
	} else if (event->type == EVENT_LOSS && event->loss.subject == SUBJECT_STALLS) {
		count_stalls(period, event->loss.count, event->loss.max_ns);
		period->stalled_ns = NOT_MEASURED;
	} else if (event->type == EVENT_LOSS && event->loss.subject == SUBJECT_HANDSHAKES) {
		/* A loss with a count is of single events, which the totals still have. */
		period->lacks_handshakes |= !measured(event->loss.count);
	} else if (event->type == EVENT_TICK) {
		period->longest_pacing_ns =
			MAX(period->longest_pacing_ns, waits->longest_pacing_ns);
		period->longest_handshake_ns =
			value_max(period->longest_handshake_ns, waits->longest_handshake_ns);
		if (measured(waits->stalled_since_ns))
			cover(period, waits->stalled_since_ns, event->tick.time_ns);
	}
}

void wait_period_figures(const struct wait_period *period, const struct tick *first,
			 const struct tick *last, int64_t length_ns, struct figures *figures)
{
	const struct wait_reading *before = &first->waits, *now = &last->waits;
	struct handshake_figures *handshakes = &figures->handshakes;

	figures->gc.stalls = value_add(period->stalls,
				       MAX(value_rise(before->paced_count, now->paced_count), 0));
	figures->gc.max_stall_ns = value_max(period->max_stall_ns, period->longest_pacing_ns);
	figures->gc.stalled_ns = MIN(
		value_add(period->stalled_ns, MAX(value_rise(before->paced_ns, now->paced_ns), 0)),
		length_ns);
	*handshakes =
		(struct handshake_figures){ value_rise(before->handshakes, now->handshakes),
					    value_rise(before->handshake_ns, now->handshake_ns),
					    period->longest_handshake_ns };
	if (period->lacks_handshakes || !measured(handshakes->count))
		*handshakes =
			(struct handshake_figures){ NOT_MEASURED, NOT_MEASURED, NOT_MEASURED };
}
