/* Made-up pauses of a JVM with G1, and the findings that they lead to. */
#ifndef JVMLAG_DIAGNOSIS_RIG_H
#define JVMLAG_DIAGNOSIS_RIG_H

#include "analysis_rig.h"

static inline void begin_g1(const char *flags)
{
	begin(0, INT64_MAX);
	TEXT_SET(run.target.vm, "hotspot");
	TEXT_SET(run.target.collector, "g1");
	TEXT_SET(run.target.flags, flags);
	run.target.java_release = 21;
	run.target.heap_max_bytes = 1000 * MB;
}

static inline struct pause *new_pause(struct event *event, const char *cause, int64_t ms)
{
	event_blank(event, EVENT_PAUSE);
	event->pause.start_ns = run.tick.tick.time_ns;
	event->pause.duration_ns = ms * MS;
	event->pause.to_stop_ns = event->pause.cpu_wait_ns = event->pause.throttled_ns = 0;
	event->pause.gc = cause != NULL;
	event->pause.cause = pool_add_text(run.pool, cause ? cause : "");
	event->pause.requested = cause && text_equal(cause, "System.gc()");
	event->pause.operation = pool_add_text(run.pool, cause ? "G1CollectFull" : "Cleanup");
	return &event->pause;
}

static inline void pass(const struct event *event)
{
	monitor_add(run.monitor, event);
	tick_at(event_start_ns(event, 0) + event_duration_ns(event) + MS);
}

/* The findings are written as "cause, symptom<cause", worst first. */
static inline void assert_findings(const char *expected)
{
	struct phrase ids = { "" };

	verdict();
	for (const struct finding *finding = run.findings.list;
	     finding < run.findings.list + run.findings.count; finding++)
		phrase_item(&ids, "%s%s%s", finding->id, finding->explained_by ? "<" : "",
			    finding->explained_by ? finding->explained_by : "");
	assert_string_equal(ids.text, expected);
}

#endif
