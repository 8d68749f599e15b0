#include "capture/idle_ticks.h"

/* After a longer gap we were held up ourselves, and the trackers must say what they have missed. */
#define LONGEST_GAP_NS (2 * TICK_NS)

void idle_ticks_begin(struct idle_ticks *idle, const struct slot *slot, const struct tick *tick)
{
	idle->slot = slot;
	idle->last_ns = tick->time_ns;
}

bool idle_ticks_may_defer(const struct idle_ticks *idle, int64_t now_ns)
{
	return idle->slot && now_ns < idle->until_ns && idle->count < MAX_IDLE_TICKS &&
	       now_ns / NS_PER_S == idle->last_ns / NS_PER_S &&
	       now_ns - idle->last_ns <= LONGEST_GAP_NS && !LOAD(idle->slot->was_hit);
}

void idle_ticks_defer(struct idle_ticks *idle, int64_t now_ns)
{
	idle->last_ns = idle->times_ns[idle->count++] = intake_tick_time(now_ns, idle->last_ns);
}

static void clear_if_measured(int64_t *figure)
{
	*figure = measured(*figure) ? 0 : NOT_MEASURED;
}

/* Clears what a tick says about the time since the tick before it. */
static void clear_news(struct tick *tick)
{
	for (enum queue queue = 0; queue < QUEUE_COUNT; queue++)
		tick->queues[queue].max_wait_ns =
			measured(tick->queues[queue].added) ? 0 : NOT_MEASURED;
	clear_if_measured(&tick->waits.longest_pacing_ns);
	clear_if_measured(&tick->waits.longest_handshake_ns);
	tick->waits.own_operation = (struct pool_id){ 0 };
	clear_if_measured(&tick->process.is_counted);
	clear_if_measured(&tick->memory.is_counted);
}

void idle_ticks_end(struct idle_ticks *idle, struct event *last, const struct event_sink *sink)
{
	if (idle->count)
		clear_news(&last->tick);
	for (size_t i = 0; i < idle->count; i++) {
		last->tick.time_ns = idle->times_ns[i];
		event_emit(sink, last);
	}
	idle->count = 0;
	idle->slot = NULL;
}
