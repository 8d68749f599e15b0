/* How a leak is told from a cache, garbage and start-up, on made-up collections. */
#include "diagnosis_rig.h"

static void collect(const char *name, int64_t after_mb)
{
	struct event event;

	event_blank(&event, EVENT_COLLECTION);
	event.collection.start_ns = run.tick.tick.time_ns;
	event.collection.duration_ns = MS;
	event.collection.name = pool_add_text(run.pool, name);
	event.collection.heap_after_bytes = after_mb * MB;
	monitor_add(run.monitor, &event);
}

static void collect_each_minute(const char *name, int64_t (*after_mb)(int64_t minute))
{
	begin_g1("");
	for (int64_t minute = 1; minute <= 100; minute++) {
		tick_at(minute * 60 * S);
		collect(name, after_mb(minute));
	}
}

static int64_t leak(int64_t minute)
{
	return 100 + 2 * minute;
}

static int64_t late_leak(int64_t minute)
{
	return 100 + 10 * MAX(minute - 70, 0);
}

static int64_t cache(int64_t minute)
{
	return 100 + 5 * MIN(minute, 70);
}

static int64_t saw(int64_t minute)
{
	return 100 + 10 * ((minute - 1) % 34);
}

TEST(test_leak_is_told_from_a_cache_and_from_garbage)
{
	collect_each_minute("G1 Full", leak);
	assert_says(
		"rose from 102 MB to 300 MB in 1h39m; at this rate its 1.0 GB are full in 5h50m");
	assert_true(run.findings.list[0].severity == SEVERITY_WARNING);
	collect_each_minute("G1 Full", late_leak);
	assert_findings("heap_growth");
	collect_each_minute("G1 Young", leak);
	assert_findings("heap_growth");
	assert_true(run.findings.list[0].severity == SEVERITY_INFO);
	collect_each_minute("G1 Full", cache);
	assert_findings("");
	collect_each_minute("G1 Young", saw);
	assert_findings("");
}

/* A JVM of this age is watched for ten seconds, while its heap rises from nothing to `to_mb`. */
static enum severity severity_of_rise(const char *collection, int64_t age_s, int64_t to_mb)
{
	begin_g1("");
	run.target.since_start.uptime_ns = age_s * S;
	for (int64_t second = 1; second <= 10; second++) {
		tick_at(second * S);
		collect(collection, to_mb * second / 10);
	}
	assert_findings("heap_growth");
	return run.findings.list[0].severity;
}

TEST(test_what_a_program_builds_up_while_it_starts_is_no_leak)
{
	static const char *const collections[] = { "G1 Young", "G1 Full" };

	for (size_t i = 0; i < COUNT_OF(collections); i++) {
		assert_int_equal(severity_of_rise(collections[i], 1, 300), SEVERITY_INFO);
		assert_null(strstr(run.findings.list[0].advice.text, "leak"));
		assert_int_equal(run.findings.ledger.heirs[CAUSE_GC], CAUSE_GC);
		assert_int_equal(severity_of_rise(collections[i], 1, 400), SEVERITY_WARNING);
		assert_int_equal(severity_of_rise(collections[i], 55, 300), SEVERITY_WARNING);
	}
}

/* ZGC logged these while a program leaked at a steady rate. Its first cycles come early. */
static void leak_under_zgc(void)
{
	static const int64_t ms_and_mb[][2] = { { 230, 14 },  { 510, 22 },  { 900, 34 },
						{ 1850, 78 }, { 2510, 96 }, { 3110, 114 },
						{ 3610, 124 } };

	begin_g1("");
	run.target.heap_max_bytes = 256 * MB;
	for (size_t i = 0; i < COUNT_OF(ms_and_mb); i++) {
		tick_at(ms_and_mb[i][0] * MS);
		collect("ZGC Cycle", ms_and_mb[i][1]);
	}
}

TEST(test_leak_is_steady_though_its_collections_are_not)
{
	leak_under_zgc();
	assert_findings("heap_growth");
}

TEST(test_leak_comes_before_a_pause_that_waited_for_a_cpu)
{
	struct event event;

	leak_under_zgc();
	new_pause(&event, "Allocation Rate", 150)->cpu_wait_ns = 140 * MS;
	pass(&event);
	assert_findings("heap_growth, cpu_starved");
}

struct cycle {
	int64_t end_ms, length_ms, after_mb;
};

static void cycle_while_allocating(struct cycle cycle, int64_t mb_per_s)
{
	struct event event;

	TEXT_SET(run.target.collector, "zgc");
	run.tick.tick.memory.is_counted = true;
	run.tick.tick.memory.allocated_bytes = cycle.end_ms * mb_per_s * MB / 1000;
	tick_at(cycle.end_ms * MS);
	event_blank(&event, EVENT_COLLECTION);
	event.collection.start_ns = (cycle.end_ms - cycle.length_ms) * MS;
	event.collection.duration_ns = cycle.length_ms * MS;
	event.collection.concurrent = true;
	event.collection.name = pool_add_text(run.pool, "ZGC Cycle");
	event.collection.heap_after_bytes = cycle.after_mb * MB;
	monitor_add(run.monitor, &event);
}

/* The heap after each cycle of half a second rises by 10 MB, to 100 MB above where it began. */
static void rise_while_allocating(int64_t mb_per_s)
{
	begin_g1("");
	for (int64_t second = 0; second <= 10; second++)
		cycle_while_allocating(
			(struct cycle){ 1000 * (second + 1), 500, 300 + 10 * second }, mb_per_s);
}

TEST(test_what_is_allocated_during_a_concurrent_cycle_is_no_leak)
{
	rise_while_allocating(40);
	assert_findings("heap_growth");
	rise_while_allocating(400);
	assert_findings("");
}

static void fill_and_end_with(struct cycle last_but_one, struct cycle last)
{
	static const struct cycle filling[] = { { 220, 21, 14 },  { 520, 16, 22 },
						{ 930, 28, 38 },  { 1960, 43, 76 },
						{ 2550, 37, 96 }, { 3050, 49, 116 } };

	begin_g1("");
	run.target.heap_max_bytes = 256 * MB;
	for (size_t i = 0; i < COUNT_OF(filling); i++)
		cycle_while_allocating(filling[i], 184);
	cycle_while_allocating(last_but_one, 184);
	cycle_while_allocating(last, 184);
}

TEST(test_slow_cycle_neither_hides_a_leak_nor_makes_one_of_a_cache)
{
	fill_and_end_with((struct cycle){ 3580, 77, 132 }, (struct cycle){ 3940, 35, 136 });
	assert_findings("heap_growth");
	fill_and_end_with((struct cycle){ 3580, 20, 111 }, (struct cycle){ 3940, 77, 121 });
	assert_findings("");
}

TEST(test_young_collections_show_that_growth_has_ended)
{
	for (int64_t last_minute = 60; last_minute <= 100; last_minute += 40) {
		begin_g1("");
		for (int64_t minute = 1; minute <= 100; minute++) {
			tick_at(minute * 60 * S);
			collect(minute <= 60 && minute % 10 == 0 ? "G1 Full" : "G1 Young",
				leak(MIN(minute, last_minute)));
		}
		assert_findings(last_minute == 100 ? "heap_growth" : "");
	}
}

TEST(test_collections_without_a_size_do_not_end_growth)
{
	collect_each_minute("G1 Full", leak);
	tick_at(run.tick.tick.time_ns + 3600 * S);
	collect("G1 Young", 0);
	assert_findings("heap_growth");
	assert_int_equal(run.findings.list[0].severity, SEVERITY_WARNING);
	assert_says("rose from 102 MB to 300 MB");
}

TEST(test_full_collection_confirms_only_the_growth_before_it)
{
	for (int64_t full_minute = 1; full_minute <= 91; full_minute += 90) {
		begin_g1("");
		for (int64_t minute = 1; minute <= 100; minute++) {
			tick_at(minute * 60 * S);
			if (minute == full_minute)
				collect("G1 Full", leak(91));
			collect("G1 Young", leak(minute));
		}
		assert_findings("heap_growth");
		assert_int_equal(run.findings.list[0].severity,
				 full_minute == 1 ? SEVERITY_INFO : SEVERITY_WARNING);
	}
}

TEST(test_larger_heap_is_not_advised_beside_a_leak)
{
	int64_t (*const shapes[])(int64_t) = { cache, leak };
	struct event event;

	for (size_t i = 0; i < COUNT_OF(shapes); i++) {
		collect_each_minute("G1 Full", shapes[i]);
		event_blank(&event, EVENT_COLLECTION);
		event.collection.start_ns = run.tick.tick.time_ns;
		event.collection.duration_ns = 59 * MS;
		event.collection.evacuation_failed = true;
		monitor_add(run.monitor, &event);
		new_pause(&event, "G1 Evacuation Pause", 60);
		pass(&event);
		assert_findings(i ? "evacuation_failure, heap_growth" : "evacuation_failure");
		assert_int_equal(!strstr(run.findings.list[0].advice.text, "-Xmx"), i);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_leak_is_told_from_a_cache_and_from_garbage),
		cmocka_unit_test(test_what_a_program_builds_up_while_it_starts_is_no_leak),
		cmocka_unit_test(test_leak_is_steady_though_its_collections_are_not),
		cmocka_unit_test(test_leak_comes_before_a_pause_that_waited_for_a_cpu),
		cmocka_unit_test(test_what_is_allocated_during_a_concurrent_cycle_is_no_leak),
		cmocka_unit_test(test_slow_cycle_neither_hides_a_leak_nor_makes_one_of_a_cache),
		cmocka_unit_test(test_young_collections_show_that_growth_has_ended),
		cmocka_unit_test(test_collections_without_a_size_do_not_end_growth),
		cmocka_unit_test(test_full_collection_confirms_only_the_growth_before_it),
		cmocka_unit_test(test_larger_heap_is_not_advised_beside_a_leak),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
