/* What was lost or not measured must never come out as a number, or as an all-clear. */
#include "analysis_rig.h"

static void lose(enum subject subject, int64_t end_ns, int64_t count, int64_t max_ns)
{
	monitor_add(run.monitor,
		    &(struct event){ EVENT_LOSS, .loss = { end_ns, subject, count, max_ns } });
}

static void lose_gc_pause(int64_t end_ns, int64_t duration_ns)
{
	struct event event = { EVENT_LOST_PAUSES,
			       .lost_pauses = { end_ns, 1, .gc = 1,
						.durations = { duration_ns, duration_ns } } };

	for (size_t i = 0; i < LENGTH_BOUNDS; i++) {
		event.lost_pauses.durations.within[i] = duration_ns <= length_bounds_ns[i];
		event.lost_pauses.to_stop.within[i] = 1;
	}
	monitor_add(run.monitor, &event);
}

static void collect(int64_t heap_after_bytes)
{
	struct event event;

	event_blank(&event, EVENT_COLLECTION);
	event.collection.start_ns = run.tick.tick.time_ns;
	event.collection.duration_ns = MS;
	event.collection.heap_after_bytes = heap_after_bytes;
	monitor_add(run.monitor, &event);
}

static double metric(const char *name)
{
	size_t i = 0;

	while (i < run.metric_count && !text_equal(run.metrics[i].name.text, name))
		i++;
	assert_true(i < run.metric_count);
	return run.totals.values[i];
}

TEST(test_lost_pause_makes_the_worst_of_the_minute_unknown_and_leaves_totals_exact)
{
	begin(0, INT64_MAX);
	tick_until(2 * S);
	assert_close(metric("utilization_min_ratio"), 1);
	lose_gc_pause(4 * S, 1500 * MS);
	tick_at(4 * S);
	assert_non_null(run.sample.figures.not_measured.reasons[SUBJECT_PAUSES]);
	tick_until(60 * S);
	assert_null(run.sample.figures.not_measured.reasons[SUBJECT_PAUSES]);
	assert_close(metric("utilization_min_ratio"), NAN);
	assert_close(metric("longest_pause_seconds"), 1.5);
	assert_close(metric("stopped_seconds_total"), 1.5);
	assert_true(totals_lack(&run.totals, SUBJECT_PAUSES));
	for (size_t i = 0; i < LENGTH_BOUNDS; i++)
		assert_close(run.totals.pauses[true].within[i], length_bounds_ns[i] >= 1500 * MS);
	assert_false(isfinite(run.series.values[3 * S / run.series.step_ns][SERIES_LEAST_RUNNING]));
	tick_until(80 * S);
	assert_close(metric("utilization_min_ratio"), 1);
	assert_false(totals_lack(&run.totals, SUBJECT_PAUSES));
	assert_says("A pause lasted 1.5 s");
}

TEST(test_lost_pause_that_ticks_had_shown_in_progress_counts_once)
{
	begin(0, INT64_MAX);
	tick_until(500 * MS);
	run.tick.tick.pause_start_ns = 550 * MS;
	tick_until(2 * S);
	lose_gc_pause(2300 * MS, 1700 * MS);
	run.tick.tick.pause_start_ns = NOT_MEASURED;
	tick_at(2300 * MS);
	tick_until(3 * S);
	assert_int_equal(run.stopped_ns, 1700 * MS);
}

TEST(test_lost_stalls_are_exact_or_unknown)
{
	begin(0, INT64_MAX);
	lose(SUBJECT_STALLS, S, 233, 165 * MS);
	tick_at(S);
	assert_int_equal(run.sample.figures.gc.stalls, 233);
	assert_close(metric("longest_stall_seconds"), 0.165);
	assert_says("collector 233 times, for up to 165 ms");
	lose(SUBJECT_STALLS, 2 * S, NOT_MEASURED, NOT_MEASURED);
	tick_at(2 * S);
	assert_false(measured(run.sample.figures.gc.stalls));
	tick_until(30 * S);
	assert_int_equal(run.sample.figures.gc.stalls, 0);
	assert_close(metric("stalls_total"), NAN);
	assert_says("at least 233 times.");
	assert_false(measured(run.report.figures.gc.stalls));
}

TEST(test_heap_is_unknown_from_a_lost_collection_to_the_next)
{
	begin(2 * S, 3 * S);
	collect(10 * MB);
	lose(SUBJECT_COLLECTIONS, S, NOT_MEASURED, NOT_MEASURED);
	tick_until(3 * S);
	assert_false(measured(run.sample.figures.gc.heap_used_bytes));
	assert_non_null(run.sample.figures.not_measured.reasons[SUBJECT_COLLECTIONS]);
	verdict();
	assert_false(measured(run.report.figures.gc.heap_used_bytes));
	collect(20 * MB);
	tick_until(4 * S);
	assert_int_equal(run.sample.figures.gc.heap_used_bytes, 20 * MB);
	assert_null(run.sample.figures.not_measured.reasons[SUBJECT_COLLECTIONS]);
}

/* We are held up from the first second to the ninth, and lose what happens in that time. */
static const struct figures *figures_around_a_gap(int64_t from_ns, int64_t to_ns)
{
	begin(from_ns, to_ns);
	tick_until(S);
	lose_gc_pause(9 * S, 50 * MS);
	lose(SUBJECT_STALLS, 9 * S, 5, MS);
	run.tick.tick.deopts = 40;
	tick_at(9 * S);
	tick_until(12 * S);
	verdict();
	return &run.report.figures;
}

TEST(test_range_that_cuts_through_a_loss_has_no_counts)
{
	const struct figures *figures = figures_around_a_gap(S, 9 * S);

	assert_true(figures->pauses.count == 1 && figures->gc.stalls == 5 &&
		    figures->code_cache.deopts == 40);
	figures = figures_around_a_gap(9 * S, 11 * S);
	assert_true(figures->pauses.count == 0 && figures->gc.stalls == 0 &&
		    figures->code_cache.deopts == 0);
	figures = figures_around_a_gap(0, S);
	assert_true(figures->pauses.count == 0 && figures->gc.stalls == 0 &&
		    figures->code_cache.deopts == 0);
	for (int64_t from_ns = 0; from_ns <= 5 * S; from_ns += 5 * S) {
		figures = figures_around_a_gap(from_ns, from_ns + 5 * S);
		assert_false(measured(figures->pauses.count) ||
			     measured(figures->pauses.stopped_ns) || measured(figures->gc.stalls) ||
			     measured(figures->code_cache.deopts));
		assert_false(run.findings.verdict.is_all_clear);
	}
}

TEST(test_verdict_rules_out_only_what_was_watched)
{
	begin(0, INT64_MAX);
	assert_says("Nothing has been watched");
	target_has_no(&run.target, SUBJECT_STALLS, "it has none");
	tick_until(S);
	assert_says("Ruled out: stops, CPU throttling, handshakes, pauses over the limit, a full "
		    "code cache. Watched too briefly for: paging, a high GC");
	tick_until(6 * S);
	assert_says(
		"paging, a high GC share, handshakes, pauses over the limit, a full code cache, "
		"deoptimization storms, a compile backlog, busy neighbours. Not looked at");
	assert_true(run.findings.verdict.is_all_clear);
	tick_at(10 * S);
	assert_says("too long a gap for: paging, a high GC share");
}

TEST(test_subject_that_fails_during_a_run_is_null_with_its_reason_from_then_on)
{
	begin(0, INT64_MAX);
	tick_until(S);
	assert_null(run.sample.figures.not_measured.reasons[SUBJECT_STALLS]);
	target_lacks(&run.target, SUBJECT_STALLS, "its probe broke");
	run.target.coverage[SUBJECT_STALLS].since_ns = 1500 * MS;
	tick_until(2 * S);
	assert_false(measured(run.sample.figures.gc.stalls));
	assert_string_equal(run.sample.figures.not_measured.reasons[SUBJECT_STALLS],
			    "its probe broke");
	assert_says("Lag cannot be ruled out");
	assert_says("Not measured: allocation stalls.");
	assert_false(run.findings.verdict.is_all_clear);
}

TEST(test_report_keeps_its_names_while_the_pool_turns)
{
	struct event event;

	begin(0, INT64_MAX);
	event_blank(&event, EVENT_COMPILE);
	event.compile.start_ns = event.compile.queue = 0;
	for (int i = 0; i < 3 * POOL_ENTRIES; i++) {
		event.compile.duration_ns = i ? 1 : S;
		event.compile.method = pool_add_text(run.pool, label_printf("method %d", i).text);
		monitor_add(run.monitor, &event);
	}
	verdict();
	assert_string_equal(
		pool_text(run.report.details.longest_compiles.entries[0].event.compile.method),
		"method 0");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			test_lost_pause_makes_the_worst_of_the_minute_unknown_and_leaves_totals_exact),
		cmocka_unit_test(test_lost_pause_that_ticks_had_shown_in_progress_counts_once),
		cmocka_unit_test(test_lost_stalls_are_exact_or_unknown),
		cmocka_unit_test(test_heap_is_unknown_from_a_lost_collection_to_the_next),
		cmocka_unit_test(test_range_that_cuts_through_a_loss_has_no_counts),
		cmocka_unit_test(test_verdict_rules_out_only_what_was_watched),
		cmocka_unit_test(
			test_subject_that_fails_during_a_run_is_null_with_its_reason_from_then_on),
		cmocka_unit_test(test_report_keeps_its_names_while_the_pool_turns),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
