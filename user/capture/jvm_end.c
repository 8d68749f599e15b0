#include "capture/jvm_end.h"

/* An exit wakes us at once. If the last tick is older than this, we were held up meanwhile. */
#define PROMPT_NS (2 * TICK_NS)

void jvm_end_report(struct intake *intake, int64_t alive_ns, struct tick *tick)
{
	int64_t within_ns = tick->time_ns - alive_ns > PROMPT_NS ? tick->time_ns - alive_ns : 0;
	struct event event;

	if (measured(tick->pause_start_ns)) {
		event_blank(&event, EVENT_PAUSE);
		event.pause.start_ns = tick->pause_start_ns;
		event.pause.duration_ns = tick->time_ns - within_ns - tick->pause_start_ns;
		event.pause.operation = tick->pause_operation;
		event.pause.gc = tick->pause_gc == 1;
		event.pause.unfinished = true;
		event_emit(&intake->sink, &event);
	}
	tick->pause_start_ns = tick->pause_gc = NOT_MEASURED;
	tick->pause_operation = (struct pool_id){ 0 };
	event_emit(&intake->sink,
		   &(struct event){ EVENT_JVM_END, .jvm_end = { tick->time_ns, within_ns } });
}
