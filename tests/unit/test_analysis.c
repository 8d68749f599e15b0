/* Analysis against a reference that knows only whether each tenth of a millisecond was paused. */
#include "testing.h"

#include <string.h>

#include "analysis/monitor.h"
#include "analysis/summary.h"

#define STEP_NS (100 * NS_PER_US)
#define MAX_STEPS 80000
#define MAX_PAUSES 4000

struct run {
	struct target_info target;
	struct settings settings;
	struct pause pauses[MAX_PAUSES];
	size_t pause_count, pauses_seen, samples_seen;
	int64_t length_ns;
	int paused_steps_before[MAX_STEPS + 1];
	struct summary *summary;
	struct sample last_sample;
};

static struct run run;
static struct pool *pool;

static void begin_run(int64_t length_ns)
{
	memset(&run, 0, sizeof(run));
	target_info_init(&run.target, 1);
	run.settings = (struct settings){ NS_PER_S, NS_PER_S, 200 * MS, 70, 5, 13 };
	run.length_ns = length_ns;
}

static void add_pause(int64_t start_ns, int64_t duration_ns, bool gc)
{
	struct event event;

	event_blank(&event, EVENT_PAUSE);
	event.pause.start_ns = start_ns;
	event.pause.duration_ns = duration_ns;
	event.pause.gc = gc;
	run.pauses[run.pause_count++] = event.pause;
}

static int64_t end_of(const struct pause *pause)
{
	return pause->start_ns + pause->duration_ns;
}

static void mark_steps(void)
{
	const struct pause *pause = run.pauses, *end = run.pauses + run.pause_count;

	for (int64_t step = 0; step < MAX_STEPS; step++) {
		while (pause < end && end_of(pause) <= step * STEP_NS)
			pause++;
		run.paused_steps_before[step + 1] =
			run.paused_steps_before[step] +
			(pause < end && pause->start_ns <= step * STEP_NS);
	}
}

static int64_t paused_ns(int64_t from_ns, int64_t to_ns)
{
	return STEP_NS * (run.paused_steps_before[MAX(to_ns, 0) / STEP_NS] -
			  run.paused_steps_before[MAX(from_ns, 0) / STEP_NS]);
}

static double utilization(int64_t end_ns, int64_t window_ns)
{
	return 1 - (double)paused_ns(end_ns - window_ns, end_ns) / (double)window_ns;
}

static double lowest_utilization(int64_t first_end_ns, int64_t last_end_ns, int64_t window_ns)
{
	double lowest = NAN;

	for (int64_t end_ns = first_end_ns; end_ns <= last_end_ns; end_ns += STEP_NS)
		lowest = fmin(lowest, utilization(end_ns, window_ns));
	return lowest;
}

static int64_t budget_ns(int64_t time_ns)
{
	return llround(
		(utilization(time_ns, run.settings.window_ns) - run.settings.goal_percent / 100) *
		(double)run.settings.window_ns);
}

static double gc_percent(int64_t time_ns)
{
	int64_t total_ns = 0, found = 0;

	for (size_t i = run.pause_count; i-- > 0;) {
		if (!run.pauses[i].gc || end_of(&run.pauses[i]) > time_ns)
			continue;
		total_ns += run.pauses[i].duration_ns;
		if (++found == 3)
			return 100.0 * (double)total_ns /
			       (double)(time_ns - run.pauses[i].start_ns);
	}
	return NAN;
}

static void check_observation(void *context, const struct observation *observation)
{
	const struct pause *pause = &observation->event.pause;

	(void)context;
	summary_add(run.summary, observation);
	if (observation->event.type != EVENT_PAUSE)
		return;
	run.pauses_seen++;
	assert_close(observation->gc_percent, gc_percent(pause->start_ns));
	assert_int_equal(observation->slice_left_ns,
			 value_clamp(budget_ns(pause->start_ns), 0, run.settings.max_slice_ns) -
				 pause->duration_ns);
}

static void check_sample(void *context, const struct sample *sample)
{
	int64_t end_ns = sample->end_ns, start_ns = end_ns - sample->interval_ns, count = 0,
		in_progress_ns = 0;

	(void)context;
	for (const struct pause *pause = run.pauses; pause < run.pauses + run.pause_count;
	     pause++) {
		count += end_of(pause) > start_ns && end_of(pause) <= end_ns;
		if (pause->start_ns < end_ns && end_of(pause) > end_ns)
			in_progress_ns = end_ns - pause->start_ns;
	}
	assert_int_equal(start_ns, run.last_sample.end_ns);
	assert_int_equal(sample->figures.pauses.count, count);
	assert_int_equal(sample->figures.pauses.stopped_ns, paused_ns(start_ns, end_ns));
	assert_int_equal(sample->figures.pauses.in_progress_ns, in_progress_ns);
	assert_close(sample->figures.gc.percent, gc_percent(end_ns));
	assert_close(sample->utilization.current, utilization(end_ns, run.settings.window_ns));
	assert_close(sample->utilization.min,
		     lowest_utilization(start_ns, end_ns, run.settings.window_ns));
	assert_int_equal(sample->utilization.budget_ns, budget_ns(end_ns));
	assert_int_equal(sample->utilization.next_slice_ns,
			 value_clamp(budget_ns(end_ns), 0, run.settings.max_slice_ns));
	run.last_sample = *sample;
	run.samples_seen++;
}

static struct event tick_at(int64_t time_ns)
{
	struct event event;

	event_blank(&event, EVENT_TICK);
	event.tick.time_ns = time_ns;
	event.tick.wall_origin_ns = 0;
	return event;
}

/* Feeds the pauses to analysis as capture would, and checks all that comes out. */
static const struct report *play(int64_t from_ns, int64_t to_ns)
{
	struct monitor *monitor =
		monitor_new(&run.target, pool, &run.settings,
			    (struct observer){ check_observation, check_sample, NULL });
	static struct report report;
	size_t next = 0;

	mark_steps();
	run.summary = summary_new(&run.target, &run.settings, from_ns, to_ns);
	for (int64_t time_ns = 0; time_ns <= run.length_ns; time_ns += TICK_NS) {
		struct event tick = tick_at(time_ns);

		for (; next < run.pause_count && end_of(&run.pauses[next]) <= time_ns; next++)
			monitor_add(monitor,
				    &(struct event){ EVENT_PAUSE, .pause = run.pauses[next] });
		if (next < run.pause_count && run.pauses[next].start_ns < time_ns)
			tick.tick.pause_start_ns = run.pauses[next].start_ns;
		monitor_add(monitor, &tick);
	}
	monitor_finish(monitor);
	assert_int_equal(run.pauses_seen, next);
	assert_int_equal(run.last_sample.end_ns, run.length_ns);
	assert_true(summary_report(run.summary, &report));
	summary_free(run.summary);
	monitor_free(monitor);
	return &report;
}

TEST(test_mmu_of_two_pauses_can_be_checked_by_eye)
{
	const struct report *report;

	begin_run(NS_PER_S);
	add_pause(500 * MS, 10 * MS, true);
	add_pause(520 * MS, 10 * MS, true);
	report = play(0, INT64_MAX);
	assert_int_equal(report->mmu[3].window_ns, 10 * MS);
	assert_close(report->mmu[3].utilization, 0);
	assert_close(report->mmu[4].utilization, 0.5);
	assert_close(report->mmu[6].utilization, 0.8);
	assert_close(report->mmu[9].utilization, 0.98);
	assert_close(report->mmu[10].utilization, NAN);
	assert_close(report->figures.gc.percent, 2);
}

TEST(test_pause_of_five_seconds_keeps_its_length)
{
	begin_run(7 * NS_PER_S);
	add_pause(NS_PER_S, 5 * NS_PER_S, true);
	assert_int_equal(play(0, INT64_MAX)->figures.pauses.max_ns, 5 * NS_PER_S);
}

static void add_random_pauses(uint64_t *seed)
{
	int64_t longest_pause = INT64_C(2) << random_below(seed, 14),
		longest_gap = INT64_C(32) << random_below(seed, 10);
	/* Sometimes the first began before attaching. */
	int64_t time_ns = (random_below(seed, 200) - 50) * STEP_NS;

	while (time_ns < run.length_ns && run.pause_count < MAX_PAUSES) {
		int64_t duration_ns =
			(1 + random_below(seed, longest_pause)) * STEP_NS - MIN(time_ns, 0);

		add_pause(time_ns, duration_ns, random_below(seed, 4));
		time_ns += duration_ns + random_below(seed, longest_gap) * STEP_NS;
	}
}

TEST(test_random_pauses_match_the_reference)
{
	uint64_t seed = 3;

	for (int round = 0; round < 300; round++) {
		int64_t from_ns = 0, to_ns = INT64_MAX, end_ns;
		const struct report *report;

		begin_run((1 + random_below(&seed, 70)) * TICK_NS);
		run.settings.interval_ns = (1 + random_below(&seed, 12)) * TICK_NS;
		run.settings.window_ns = (1 + random_below(&seed, 2500)) * MS;
		run.settings.goal_percent = (double)random_below(&seed, 101);
		add_random_pauses(&seed);
		if (round % 2) {
			from_ns = random_below(&seed, run.length_ns / STEP_NS) * STEP_NS;
			to_ns = from_ns +
				(1 + random_below(&seed, run.length_ns / STEP_NS)) * STEP_NS;
		}
		end_ns = MIN(to_ns, run.length_ns);
		report = play(from_ns, to_ns);
		assert_int_equal(report->duration_ns, end_ns - from_ns);
		assert_int_equal(report->figures.pauses.stopped_ns, paused_ns(from_ns, end_ns));
		assert_close(
			report->min_utilization,
			fmin(lowest_utilization(from_ns + run.settings.window_ns, end_ns,
						run.settings.window_ns),
			     1 - (double)paused_ns(MAX(end_ns - run.settings.window_ns, from_ns),
						   end_ns) /
					     (double)run.settings.window_ns));
		for (size_t i = 0; i < MMU_WINDOWS; i++)
			assert_close(report->mmu[i].utilization,
				     lowest_utilization(from_ns + report->mmu[i].window_ns, end_ns,
							report->mmu[i].window_ns));
	}
}

static void keep_sample(void *context, const struct sample *sample)
{
	*(struct sample *)context = *sample;
}

TEST(test_lost_pauses_count_but_leave_utilization_unknown_for_a_window)
{
	struct event lost = { EVENT_LOST_PAUSES,
			      .lost_pauses = { 900 * MS, 7, .gc = true,
					       .durations = { 70 * MS, 20 * MS } } };
	struct event ticks[] = { tick_at(0), tick_at(NS_PER_S), tick_at(2 * NS_PER_S),
				 tick_at(3 * NS_PER_S) };
	struct sample sample = { 0 };
	struct monitor *monitor;

	begin_run(0);
	monitor = monitor_new(&run.target, pool, &run.settings,
			      (struct observer){ NULL, keep_sample, &sample });
	monitor_add(monitor, &ticks[0]);
	monitor_add(monitor, &lost);
	monitor_add(monitor, &ticks[1]);
	assert_int_equal(sample.figures.pauses.gc_count, 7);
	assert_int_equal(sample.figures.pauses.stopped_ns, 70 * MS);
	assert_close(sample.utilization.current, NAN);
	assert_false(measured(sample.utilization.budget_ns));
	monitor_add(monitor, &ticks[2]);
	assert_close(sample.utilization.current, 1);
	assert_close(sample.utilization.min, NAN);
	monitor_add(monitor, &ticks[3]);
	assert_close(sample.utilization.min, 1);
	monitor_free(monitor);
}

TEST(test_queue_rate_uses_the_real_length_and_is_zero_if_a_counter_went_back)
{
	struct event first = tick_at(0), late = tick_at(2500 * MS);
	const struct queue_figures *c2;
	struct sample sample = { 0 };
	struct monitor *monitor;

	begin_run(0);
	first.tick.queues[QUEUE_C2] =
		(struct queue_reading){ .added = 100, .removed = 90, .threads = 2 };
	late.tick.queues[QUEUE_C2] = (struct queue_reading){
		.added = 150, .removed = 5, .threads = 2, .busy_ns = NS_PER_S
	};
	monitor = monitor_new(&run.target, pool, &run.settings,
			      (struct observer){ NULL, keep_sample, &sample });
	monitor_add(monitor, &first);
	monitor_add(monitor, &late);
	c2 = &sample.figures.queues[QUEUE_C2];
	assert_close(c2->added_per_s, 20);
	assert_close(c2->removed_per_s, 0);
	assert_close(c2->busy, 0.2);
	assert_false(measured(sample.figures.queues[QUEUE_C1].added));
	monitor_free(monitor);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_mmu_of_two_pauses_can_be_checked_by_eye),
		cmocka_unit_test(test_pause_of_five_seconds_keeps_its_length),
		cmocka_unit_test(test_random_pauses_match_the_reference),
		cmocka_unit_test(test_lost_pauses_count_but_leave_utilization_unknown_for_a_window),
		cmocka_unit_test(
			test_queue_rate_uses_the_real_length_and_is_zero_if_a_counter_went_back),
	};

	pool = pool_new(POOL_ENTRIES);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
