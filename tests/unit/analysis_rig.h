/* analysis_rig.h: made-up events, through the monitor, into a report and its findings. */
#ifndef JVMLAG_ANALYSIS_RIG_H
#define JVMLAG_ANALYSIS_RIG_H

#include "testing.h"

#include "analysis/monitor.h"
#include "analysis/series.h"
#include "analysis/totals.h"
#include "base/text.h"
#include "diagnosis/findings.h"

#define S NS_PER_S
#define MB (INT64_C(1) << 20)

static struct {
	struct target_info target;
	struct pool *pool;
	struct monitor *monitor;
	struct summary *summary;
	struct series series;
	struct metric metrics[MAX_METRICS];
	size_t metric_count;
	struct totals totals;
	struct event tick;
	struct sample sample;
	int64_t stopped_ns; /* in all samples */
	struct report report;
	struct findings findings;
} run;

static inline void on_observation(void *context, const struct observation *observation)
{
	(void)context;
	summary_add(run.summary, observation);
	series_add(&run.series, observation);
	totals_observe(&run.totals, observation);
}

static inline void on_sample(void *context, const struct sample *sample)
{
	(void)context;
	run.sample = *sample;
	run.stopped_ns += sample->figures.pauses.stopped_ns;
	totals_add_sample(&run.totals, run.metrics, run.metric_count, sample);
}

/* Begins a run of a JVM on which every subject is measured. The report covers this range. */
static inline void begin(int64_t from_ns, int64_t to_ns)
{
	static const struct settings settings = { S, S, 200 * MS, 70, 5, 13 };

	monitor_free(run.monitor);
	summary_free(run.summary);
	pool_free(run.pool);
	memset(&run, 0, sizeof(run));
	target_info_init(&run.target, 1);
	for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++)
		coverage_claim(&run.target.coverage[subject]);
	run.pool = pool_new(POOL_ENTRIES);
	run.monitor = monitor_new(&run.target, run.pool, &settings,
				  (struct observer){ on_observation, on_sample });
	run.summary = summary_new(&run.target, &settings, from_ns, to_ns);
	series_init(&run.series, 0, INT64_MAX);
	run.metric_count = metrics_list(run.metrics);
	totals_init(&run.totals);
	event_blank(&run.tick, EVENT_TICK);
	run.tick.tick.time_ns = run.tick.tick.wall_origin_ns = run.tick.tick.deopts =
		run.tick.tick.lost_events = 0;
	run.tick.tick.process = (struct process_reading){ .is_counted = true,
							  .stopped_since_ns = NOT_MEASURED,
							  .cpus = 2,
							  .cpu_limit_ppm = NOT_MEASURED,
							  .memory_limit_bytes = NOT_MEASURED };
	monitor_add(run.monitor, &run.tick);
}

static inline void tick_at(int64_t time_ns)
{
	run.tick.tick.time_ns = time_ns;
	monitor_add(run.monitor, &run.tick);
}

static inline void tick_until(int64_t time_ns)
{
	while (run.tick.tick.time_ns < time_ns)
		tick_at(run.tick.tick.time_ns + TICK_NS);
}

static inline const char *verdict(void)
{
	assert_true(summary_report(run.summary, &run.report));
	findings_judge(&run.report, &run.findings);
	return run.findings.verdict.sentence.text;
}

static inline void assert_says(const char *words)
{
	if (!strstr(verdict(), words))
		fail_msg("\"%s\" lacks \"%s\"", verdict(), words);
}

#endif
