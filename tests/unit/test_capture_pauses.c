/* How capture reports pauses: listed, lost, held up in the ring, or still in progress. */
#include "capture_rig.h"

#include <stdio.h>

static const struct pause *pause_at(size_t index)
{
	return &nth(EVENT_PAUSE, index)->pause;
}

static const struct lost_pauses *lost_at(size_t index)
{
	return &nth(EVENT_LOST_PAUSES, index)->lost_pauses;
}

static void add_length(struct probed_lengths *lengths, int64_t ms)
{
	lengths->total_ns += ms * MS;
	lengths->max_ns = MAX(lengths->max_ns, (uint64_t)(ms * MS));
	for (size_t i = 0; i < LENGTH_BOUNDS; i++)
		lengths->within[i] += ms * MS <= length_bounds_ns[i];
}

/* Does the same as count_lost_pause() in bpf/pauses.h. The operation's token is the index. */
static struct lost_operation *lose_pause(uint64_t operation, int64_t end_ms, int64_t ms,
					 int64_t to_stop_ms)
{
	struct lost_operation *lost = &rig.slot.lost_operations[operation];

	if (lost->reported == lost->count) {
		lost->durations.max_ns = lost->to_stop.max_ns = 0;
		lost->maxima_since = lost->count;
	}
	lost->operation = operation;
	lost->last_end_ns = probe_ns(end_ms);
	add_length(&lost->durations, ms);
	add_length(&lost->to_stop, to_stop_ms);
	lost->begun = ++lost->count;
	rig.slot.losses[LOST_PAUSE]++;
	return lost;
}

static void begin_pause(uint64_t operation, int64_t ms)
{
	rig.slot.pause.begin_ns = probe_ns(ms);
	rig.jvm_pause = (struct pause_reading){ true, probe_ns(ms), operation };
}

TEST(test_pause_has_what_its_record_has)
{
	struct pause_record *record = write_pause(DUMP, 10, 25);

	attach();
	record->stopped_ns = probe_ns(14);
	record->waits.vm_thread_ns = 2 * MS;
	record->tid = 77;
	record->java_name = (struct java_name){ 1, 18, .characters = "request-handler-12" };
	TEXT_SET(record->kernel_name, "request-handler");
	assert_int_equal(next_tick()->time_ns, 100 * MS);
	assert_text(pause_at(0)->operation, "Dump");
	assert_int_equal(pause_at(0)->start_ns, 10 * MS);
	assert_int_equal(pause_at(0)->duration_ns, 15 * MS);
	assert_int_equal(pause_at(0)->to_stop_ns, 4 * MS);
	assert_int_equal(pause_at(0)->cpu_wait_ns, 2 * MS);
	assert_text(pause_at(0)->last_thread.name, "request-handler-12");
	assert_unknown(pause_at(0)->work.items[WORK_SWEEPS]);
}

TEST(test_java_name_is_not_believed_before_one_has_agreed)
{
	struct pause_record *record = write_pause(DUMP, 10, 25);

	attach();
	record->tid = 77;
	record->java_name = (struct java_name){ 1, 7, .characters = "garbage" };
	TEXT_SET(record->kernel_name, "worker");
	next_tick();
	assert_text(pause_at(0)->last_thread.name, "worker");
}

static struct pause_looks looks;

static bool find_looks(void *watch, uint64_t key, struct pause_looks *found)
{
	(void)watch;
	*found = looks;
	return key == looks.key;
}

static void begin_looks(int64_t begin_ms)
{
	looks = (struct pause_looks){ probe_ns(begin_ms), probe_ns(begin_ms), probe_ns(begin_ms) };
	rig.trackers.pauses.find_looks = find_looks;
}

TEST(test_blocking_runs_from_the_kernels_start_of_a_sleep_to_between_two_looks)
{
	struct sleeper writer = { { .tid = 7, .name = "VM Thread" }, .place = "write /log" };

	attach();
	begin_looks(10);
	for (int64_t ms = 20; ms < 60; ms += 2) {
		writer.asleep_ns = (ms - 13) * MS;
		pause_looks_add(&looks, probe_ns(ms), ms <= 40 ? &writer : NULL);
	}
	write_pause(DUMP, 10, 60)->waits.vm_thread_ns = 30 * MS;
	write_pause(DUMP, 70, 75);
	next_tick();
	assert_int_equal(pause_at(0)->blocked_ns, (41 - 13) * MS);
	assert_text(pause_at(0)->blocked_in, "write /log");
	assert_int_equal(pause_at(0)->cpu_wait_ns,
			 pause_at(0)->duration_ns - pause_at(0)->blocked_ns);
	assert_unknown(pause_at(1)->blocked_ns);
	assert_null(loss_of(SUBJECT_BLOCKED));
}

TEST(test_late_thread_waits_for_a_cpu_only_by_the_kernels_count)
{
	struct sleeper late = { { .tid = 7 }, .run_delay_ns = 500 * MS };

	attach();
	begin_looks(0);
	pause_looks_add_late(&looks, probe_ns(10), &late);
	for (int64_t begin_ms = 0; begin_ms <= 50; begin_ms += 50) {
		struct pause_record *record = write_pause(DUMP, begin_ms, begin_ms + 45);

		record->tid = 7;
		record->stopped_ns = probe_ns(begin_ms + 44);
		record->waits.last_off_cpu_ns = 44 * MS;
		record->waits.last_run_delay_ns = 503 * MS;
	}
	next_tick();
	assert_int_equal(pause_at(0)->cpu_wait_ns, 3 * MS);
	/* No look says whether it slept in the second pause, and the first had too few. */
	assert_unknown(pause_at(1)->cpu_wait_ns);
	assert_loss(SUBJECT_BLOCKED, 2, NOT_MEASURED);
}

TEST(test_thread_that_wakes_as_the_late_one_arrives_is_not_blamed)
{
	struct sleeper late = { { .tid = 7, .name = "writer" } };
	struct pause_record *record;

	attach();
	begin_looks(0);
	pause_looks_add_late(&looks, probe_ns(40), &late);
	record = write_pause(DUMP, 0, 45);
	record->tid = 8;
	record->stopped_ns = probe_ns(44);
	record->waits.last_run_delay_ns = 500 * MS;
	next_tick();
	assert_int_equal(pause_at(0)->last_thread.tid, 7);
	assert_int_equal(pause_at(0)->cpu_wait_ns, 0);
}

TEST(test_cpu_wait_of_unknown_workers_is_a_loss)
{
	rig.plan.gc_thread_count = 4;
	attach();
	write_pause(GC_PAUSE, 10, 11);
	write_pause(GC_PAUSE, 12, 13);
	write_pause(GC_PAUSE, 14, 15)->knew_gc_threads = true;
	write_pause(DUMP, 16, 17);
	next_tick();
	assert_unknown(pause_at(0)->cpu_wait_ns);
	assert_int_equal(pause_at(2)->cpu_wait_ns, 0);
	assert_int_equal(pause_at(3)->cpu_wait_ns, 0);
	assert_loss(SUBJECT_CPU_WAIT, 2, NOT_MEASURED);
}

TEST(test_lost_pauses_keep_their_totals_and_buckets)
{
	/* The bounds begin with 0.1, 1, 2, 5, 10, 20 and 50 ms. */
	static const int64_t durations_within[LENGTH_BOUNDS] = { 0, 0, 1, 1, 1, 1, 2,
								 2, 2, 2, 2, 2, 2 };
	static const int64_t to_stop_within[LENGTH_BOUNDS] = {
		0, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2
	};

	attach();
	lose_pause(DUMP, 10, 2, 1);
	lose_pause(DUMP, 50, 30, 8);
	lose_pause(GC_PAUSE, 60, 5, 1);
	assert_int_equal(next_tick()->lost_events, 3);
	assert_text(lost_at(0)->operation, "Dump");
	assert_int_equal(lost_at(0)->count, 2);
	assert_int_equal(lost_at(0)->durations.total_ns, 32 * MS);
	assert_int_equal(lost_at(0)->durations.max_ns, 30 * MS);
	assert_int_equal(lost_at(0)->to_stop.total_ns, 9 * MS);
	assert_int_equal(lost_at(0)->to_stop.max_ns, 8 * MS);
	assert_memory_equal(lost_at(0)->durations.within, durations_within,
			    sizeof(durations_within));
	assert_memory_equal(lost_at(0)->to_stop.within, to_stop_within, sizeof(to_stop_within));
	assert_int_equal(lost_at(0)->gc, false);
	assert_int_equal(lost_at(1)->gc, true);

	lose_pause(DUMP, 150, 4, 0)->unknown_to_stop++;
	write_pause(DUMP, 160, 161);
	next_tick();
	assert_int_equal(rig.events[0].type, EVENT_LOST_PAUSES);
	assert_int_equal(count_of(EVENT_LOST_PAUSES), 1);
	assert_int_equal(lost_at(0)->count, 1);
	assert_int_equal(lost_at(0)->durations.max_ns, 4 * MS);
	assert_int_equal(lost_at(0)->durations.within[LENGTH_BOUNDS - 1], 1);
	assert_unknown(lost_at(0)->to_stop.total_ns);
}

TEST(test_maximum_that_covers_reported_pauses_is_unknown)
{
	attach();
	lose_pause(DUMP, 50, 30, 1);
	next_tick();
	rig.slot.lost_operations[DUMP].reported = 0; /* the probe looked just before the report */
	lose_pause(DUMP, 110, 4, 3);
	next_tick();
	assert_int_equal(lost_at(0)->durations.total_ns, 4 * MS);
	assert_unknown(lost_at(0)->durations.max_ns);
	assert_int_equal(lost_at(0)->to_stop.max_ns, 3 * MS);
}

TEST(test_lost_pauses_of_no_known_operation_or_length_claim_none)
{
	attach();
	lose_pause(OTHER_OPERATIONS, 50, 30, 1);
	rig.slot.losses[LOST_UNTIMED_PAUSE] += 4;
	assert_int_equal(next_tick()->lost_events, 5);
	assert_int_equal(lost_at(0)->durations.total_ns, 30 * MS);
	assert_unknown(lost_at(0)->gc);
	assert_int_equal(lost_at(1)->count, 4);
	assert_unknown(lost_at(1)->durations.total_ns);
	assert_unknown(lost_at(1)->gc);
}

TEST(test_tick_waits_for_a_pause_that_a_probe_holds_up)
{
	attach();
	write_pause(DUMP, 10, 11);
	rig.held_from = rig.written;
	write_pause(DUMP, 20, 21);
	assert_false(try_tick());
	rig.held_from = 0;
	lose_pause(DUMP, 150, 1, 1)->begun++;
	assert_false(try_tick());
	rig.slot.lost_operations[DUMP].begun--;
	next_tick();
	assert_int_equal(count_of(EVENT_PAUSE), 2);
	assert_int_equal(count_of(EVENT_LOST_PAUSES), 1);
}

TEST(test_tick_is_no_earlier_than_the_pauses_before_it)
{
	attach();
	write_pause(DUMP, 90, 103);
	assert_int_equal(next_tick()->time_ns, 103 * MS);
	lose_pause(DUMP, 207, 1, 1);
	assert_int_equal(next_tick()->time_ns, 207 * MS);
	assert_int_equal(lost_at(0)->end_ns, 207 * MS);
}

TEST(test_pause_in_progress_shows_until_it_ends)
{
	attach();
	begin_pause(GC_PAUSE, 40);
	assert_int_equal(next_tick()->pause_start_ns, 40 * MS);
	/* The pool takes many turns. */
	for (int i = 0; i < 1000; i++) {
		char text[16];

		snprintf(text, sizeof(text), "%d", i);
		pool_add_text(rig.pool, text);
		assert_text(next_tick()->pause_operation, "Collect");
	}
	write_pause(GC_PAUSE, 40, rig.now_ms + 5);
	rig.slot.pause.begin_ns = 0;
	assert_unknown(next_tick()->pause_start_ns);
}

static void assert_ended_in_pause(int64_t duration_ms, int64_t within_ms)
{
	const struct pause *pause = &nth(EVENT_PAUSE, 0)->pause;

	assert_true(pause->unfinished == 1 && pause->start_ns == 40 * MS);
	assert_int_equal(pause->duration_ns, duration_ms * MS);
	assert_text(pause->operation, "Collect");
	assert_int_equal(nth(EVENT_JVM_END, 0)->jvm_end.within_ns, within_ms * MS);
	assert_unknown(next_tick()->pause_start_ns);
	assert_int_equal(rig.event_count, 1);
}

TEST(test_pause_of_a_killed_jvm_ends_once_though_the_exit_takes_long)
{
	attach();
	begin_pause(GC_PAUSE, 40);
	next_tick();
	rig.pause_is_unreadable = rig.is_exiting = true;
	assert_unknown(next_tick()->pause_start_ns);
	assert_ended_in_pause(160, 0);
}

TEST(test_pause_of_a_jvm_that_died_while_we_were_held_up_lasts_until_it_was_last_seen)
{
	attach();
	begin_pause(GC_PAUSE, 40);
	next_tick();
	rig.pause_is_unreadable = rig.is_exiting = rig.trackers.jvm_has_exited = true;
	rig.now_ms += 5000;
	next_tick();
	assert_ended_in_pause(60, 5100);
}

TEST(test_pause_in_which_the_jvm_exits_is_not_shown)
{
	attach();
	begin_pause(EXIT, 40);
	assert_unknown(next_tick()->pause_start_ns);
}

TEST(test_pause_whose_end_passes_no_probe_is_no_frozen_jvm)
{
	attach();
	begin_pause(DUMP, 40);
	rig.jvm_pause.in_progress = false;
	for (int waited_ms = 0; waited_ms <= 300; waited_ms += 100)
		assert_false(try_tick());
	assert_unknown(next_tick()->pause_start_ns);
}

TEST(test_pause_from_before_attaching_has_the_start_that_the_jvm_noted)
{
	rig.jvm_pause = (struct pause_reading){ true, probe_ns(-500), DUMP };
	attach();
	assert_int_equal(next_tick()->pause_start_ns, -500 * MS);
	write_pause(0, 0, 150)->begin_ns = 0;
	assert_unknown(next_tick()->pause_start_ns);
	assert_int_equal(pause_at(0)->duration_ns, 650 * MS);
	assert_text(pause_at(0)->operation, "Dump");
}

TEST(test_pause_with_an_unknown_start_is_lost)
{
	rig.pause_is_unreadable = true;
	attach();
	write_pause(0, 0, 60)->begin_ns = 0;
	assert_int_equal(next_tick()->lost_events, 1);
	assert_int_equal(count_of(EVENT_PAUSE), 0);
	assert_int_equal(lost_at(0)->durations.total_ns, 60 * MS);
	assert_unknown(lost_at(0)->durations.max_ns);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RIG_TEST(test_pause_has_what_its_record_has),
		RIG_TEST(test_java_name_is_not_believed_before_one_has_agreed),
		RIG_TEST(test_blocking_runs_from_the_kernels_start_of_a_sleep_to_between_two_looks),
		RIG_TEST(test_late_thread_waits_for_a_cpu_only_by_the_kernels_count),
		RIG_TEST(test_thread_that_wakes_as_the_late_one_arrives_is_not_blamed),
		RIG_TEST(test_cpu_wait_of_unknown_workers_is_a_loss),
		RIG_TEST(test_lost_pauses_keep_their_totals_and_buckets),
		RIG_TEST(test_maximum_that_covers_reported_pauses_is_unknown),
		RIG_TEST(test_lost_pauses_of_no_known_operation_or_length_claim_none),
		RIG_TEST(test_tick_waits_for_a_pause_that_a_probe_holds_up),
		RIG_TEST(test_tick_is_no_earlier_than_the_pauses_before_it),
		RIG_TEST(test_pause_in_progress_shows_until_it_ends),
		RIG_TEST(test_pause_of_a_killed_jvm_ends_once_though_the_exit_takes_long),
		RIG_TEST(
			test_pause_of_a_jvm_that_died_while_we_were_held_up_lasts_until_it_was_last_seen),
		RIG_TEST(test_pause_in_which_the_jvm_exits_is_not_shown),
		RIG_TEST(test_pause_whose_end_passes_no_probe_is_no_frozen_jvm),
		RIG_TEST(test_pause_from_before_attaching_has_the_start_that_the_jvm_noted),
		RIG_TEST(test_pause_with_an_unknown_start_is_lost),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
