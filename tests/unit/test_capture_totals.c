/* What capture can tell of the pauses of a JVM without probes, from the JVM's own totals. */
#include "capture_rig.h"

static void attach_without_probes(void)
{
	rig.target.has_only_totals = true;
	rig.totals.counts_all_gc = true;
	rig.totals.collectors[0].collection = "Young";
	rig.totals.collectors[1].collection = "Full";
	attach();
	next_tick();
}

static void begin_pause(void)
{
	rig.totals.pauses++;
}

static void end_pause(int64_t ms)
{
	rig.totals.stopped_ns += ms * MS;
}

static void collect(size_t which, int64_t start_ms, int64_t end_ms)
{
	struct collector_totals *collector = &rig.totals.collectors[which];

	collector->is_running = false;
	collector->count++;
	collector->total_ns += (end_ms - start_ms) * MS;
	collector->latest_start_ns = start_ms * MS;
	collector->latest_end_ns = end_ms * MS;
}

static const struct counted_pauses *counted(size_t index)
{
	for (size_t i = 0; i < rig.event_count; i++) {
		if (rig.events[i].type == EVENT_COUNTED_PAUSES && !index--)
			return &rig.events[i].counted_pauses;
	}
	return NULL;
}

TEST(test_time_that_no_collector_counts_is_not_gc)
{
	attach_without_probes();
	rig.totals.pauses += 3;
	collect(0, 110, 130);
	end_pause(50);
	next_tick();
	assert_true(counted(0)->gc == 1 && counted(0)->count == 1 &&
		    counted(0)->total_ns == 20 * MS);
	assert_true(counted(1)->gc == 0 && counted(1)->count == 2 &&
		    counted(1)->total_ns == 30 * MS);
	assert_int_equal(counted(1)->longest_ns, 15 * MS);
}

TEST(test_young_and_full_collection_of_one_pause_count_once)
{
	attach_without_probes();
	begin_pause();
	collect(0, 110, 120);
	collect(1, 120, 170);
	end_pause(61);
	TEXT_SET(rig.totals.cause, "System.gc()");
	rig.totals.requested = rig.totals.request_collects_young_first = true;
	next_tick();
	assert_int_equal(counted(0)->count + counted(1)->count, 1);
	assert_int_equal(counted(0)->total_ns + counted(1)->total_ns, 61 * MS);
	assert_true(counted(0)->requested == 1 && counted(1)->requested == 1 && !counted(2));
}

TEST(test_young_collection_just_before_a_request_does_not_get_its_cause)
{
	attach_without_probes();
	rig.totals.pauses += 2;
	collect(0, 110, 120);
	collect(1, 120, 170);
	end_pause(61);
	TEXT_SET(rig.totals.cause, "System.gc()");
	rig.totals.requested = true;
	next_tick();
	assert_true(counted(0)->count == 1 && !measured(counted(0)->requested));
	assert_true(counted(1)->count == 1 && counted(1)->requested == 1);
}

TEST(test_pause_shows_from_its_second_tick_until_it_ends)
{
	attach_without_probes();
	begin_pause();
	assert_false(measured(next_tick()->pause_start_ns));
	assert_int_equal(next_tick()->pause_start_ns, 200 * MS);
	assert_null(counted(0));
	end_pause(250);
	assert_false(measured(next_tick()->pause_start_ns));
	assert_true(counted(0)->count == 1 && counted(0)->longest_ns == 250 * MS);
}

TEST(test_longest_is_never_the_sum_of_two_pauses)
{
	attach_without_probes();
	begin_pause();
	end_pause(1);
	begin_pause();
	next_tick();
	next_tick();
	end_pause(150);
	begin_pause();
	end_pause(50);
	next_tick();
	assert_true(counted(0)->total_ns == 200 * MS && counted(0)->longest_ns <= 150 * MS);
	assert_false(measured(counted(0)->to_stop_ns));
}

TEST(test_pause_from_before_attaching_adds_no_more_than_the_time_watched)
{
	begin_pause();
	attach_without_probes();
	end_pause(5000);
	next_tick();
	assert_true(counted(0)->count == 0 && counted(0)->total_ns == 200 * MS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RIG_TEST(test_time_that_no_collector_counts_is_not_gc),
		RIG_TEST(test_young_and_full_collection_of_one_pause_count_once),
		RIG_TEST(test_young_collection_just_before_a_request_does_not_get_its_cause),
		RIG_TEST(test_pause_shows_from_its_second_tick_until_it_ends),
		RIG_TEST(test_longest_is_never_the_sum_of_two_pauses),
		RIG_TEST(test_pause_from_before_attaching_adds_no_more_than_the_time_watched),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
