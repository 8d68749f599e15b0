/* What capture makes of the slot's counts: queues, deoptimizations, cards and faults. */
#include "capture_rig.h"

static const struct queue_reading *next_queue(void)
{
	return &next_tick()->queues[QUEUE_C1];
}

TEST(test_every_fault_gives_a_reason_once)
{
	for (enum fault fault = 0; fault < FAULTS; fault++) {
		tear_down(NULL);
		set_up(NULL);
		attach();
		rig.slot.faults[fault] = true;
		next_tick();
		assert_true(count_of(EVENT_COVERAGE) > 0);
		next_tick();
		assert_int_equal(count_of(EVENT_COVERAGE), 0);
	}
}

TEST(test_reason_comes_before_the_first_unknown_work)
{
	const struct tick *tick;

	attach();
	assert_int_equal(next_tick()->work.items[WORK_LOADERS], 0);
	rig.slot.faults[FAULT_LOADER_LAYOUT] = rig.slot.faults[FAULT_FINAL_LAYOUT] = true;
	write_pause(GC_PAUSE, 110, 120);
	tick = next_tick();
	assert_reduced(SUBJECT_LOADER_UNLOADING, COVERAGE_MISSING, "class loaders");
	assert_reduced(SUBJECT_FINALIZERS, COVERAGE_MISSING, "references");
	assert_int_equal(rig.events[2].type, EVENT_PAUSE);
	assert_unknown(rig.events[2].pause.work.items[WORK_LOADERS]);
	assert_unknown(tick->work.items[WORK_ANONYMOUS_CLASSES]);
	assert_unknown(tick->work.items[WORK_FINALIZABLE]);
	assert_int_equal(tick->work.items[WORK_CLASSES], 0);
}

TEST(test_fault_before_the_first_tick_is_stated_by_the_target)
{
	rig.slot.faults[FAULT_FINAL_LAYOUT] = true;
	attach();
	assert_int_equal(rig.event_count, 1);
	assert_false(target_measures(&rig.target, SUBJECT_FINALIZERS));
}

TEST(test_unreadable_quantum_makes_its_work_unknown)
{
	rig.plan.counts_quantum_work = true;
	attach();
	rig.slot.work[PROBED_SWEEPS] = 3;
	assert_int_equal(next_tick()->work.items[WORK_SWEEPS], 3);
	rig.slot.faults[FAULT_QUANTUM_STATISTICS] = true;
	next_tick();
	assert_reduced(SUBJECT_MARK_OVERFLOWS, COVERAGE_MISSING, "Metronome");
	for (enum work_item item = 0; item < WORK_ITEMS; item++)
		assert_int_equal(measured(nth(EVENT_TICK, 0)->tick.work.items[item]),
				 item == WORK_FINALIZABLE);
}

TEST(test_count_of_classes_never_goes_back)
{
	attach();
	rig.slot.work[PROBED_CLASSES] = 9;
	next_tick();
	rig.slot.work[PROBED_CLASSES] = 4;
	assert_int_equal(next_tick()->work.items[WORK_CLASSES], 9);
}

TEST(test_queue_follows_the_size_in_the_jvm)
{
	const struct queue_reading *queue;

	rig.gauges.size = 5;
	attach();
	rig.slot.queues[QUEUE_C1].added = 10;
	rig.gauges.size = 3;
	queue = next_queue();
	assert_int_equal(queue->added, 10);
	assert_int_equal(queue->removed, 12);
	assert_int_equal(queue->size, 3);
	assert_int_equal(queue->peak, 5);
	rig.slot.faults[FAULT_QUEUE_LAYOUT] = true;
	rig.slot.queues[QUEUE_C1].added = 11;
	queue = next_queue();
	assert_int_equal(queue->added, 11);
	assert_unknown(queue->size);
	assert_reduced(SUBJECT_JIT, COVERAGE_PARTIAL, "layout");
}

TEST(test_busy_time_is_unknown_once_the_map_was_full)
{
	attach();
	rig.slot.queues[QUEUE_C1].busy = BUSY_ACTIVE - 30000; /* one compile, since 30 ms */
	assert_int_equal(next_queue()->busy_ns, 70 * MS);
	rig.slot.faults[FAULT_TOO_MANY_COMPILES] = true;
	assert_unknown(next_queue()->busy_ns);
	assert_reduced(SUBJECT_JIT, COVERAGE_PARTIAL, "busy");
}

TEST(test_add_site_that_never_runs_makes_the_queues_missing)
{
	/* Tasks that leave before the size is first read are no sign of that. */
	rig.slot.queues[QUEUE_C1].removed = 50;
	rig.gauges.size = 20;
	attach();
	rig.slot.queues[QUEUE_C1].removed += 20;
	rig.gauges.size = 0;
	assert_int_equal(next_queue()->added, 0);
	rig.slot.queues[QUEUE_C1].removed += 20;
	assert_unknown(next_queue()->added);
	assert_reduced(SUBJECT_JIT, COVERAGE_MISSING, "inlined");
	assert_reduced(SUBJECT_QUEUE_WAIT, COVERAGE_MISSING, "inlined");
}

TEST(test_queue_that_cannot_be_read_gets_a_reason)
{
	rig.gauges.size = NOT_MEASURED;
	attach();
	for (int i = 1; i < MAX_UNREADABLE_TICKS; i++)
		assert_unknown(next_queue()->size);
	assert_reduced(SUBJECT_JIT, COVERAGE_PARTIAL, "size");
}

TEST(test_lost_compiles_deopts_and_waits_are_losses)
{
	attach();
	rig.slot.losses[LOST_COMPILE] = 12;
	rig.slot.losses[LOST_DEOPT] = rig.slot.deopts = 3;
	rig.slot.queues[QUEUE_C1].unknown_waits = 1;
	assert_unknown(next_queue()->max_wait_ns);
	assert_loss(SUBJECT_JIT, 12, NOT_MEASURED);
	assert_loss(SUBJECT_DEOPTS, 3, NOT_MEASURED);
	assert_loss(SUBJECT_QUEUE_WAIT, NOT_MEASURED, NOT_MEASURED);
	assert_int_equal(next_tick()->lost_events, 15);
	assert_int_equal(count_of(EVENT_LOSS), 0);
}

static void fail_code_cache(int ticks)
{
	rig.cache_is_unreadable = true;
	rig.slot.deopts++; /* a hit makes the next tick read the JVM's memory */
	for (int i = 0; i < ticks; i++)
		assert_int_equal(next_tick()->code_used_bytes, 4096);
}

TEST(test_code_cache_is_missing_after_twenty_failures_in_a_row)
{
	attach();
	fail_code_cache(19);
	rig.cache_is_unreadable = false;
	next_tick();
	fail_code_cache(19);
	assert_unknown(next_tick()->code_used_bytes);
	assert_reduced(SUBJECT_CODE_CACHE, COVERAGE_MISSING, "code cache");
}

TEST(test_exiting_jvm_keeps_its_coverage)
{
	attach();
	rig.is_exiting = true;
	fail_code_cache(40);
	assert_null(target_reason(&rig.target, SUBJECT_CODE_CACHE));
}

TEST(test_jvm_counts_the_deopts_of_a_storm)
{
	struct probe_switch *probe = &rig.trackers.deopts.probe;

	rig.jvm_deopts = 70;
	attach();
	rig.slot.deopts += 500;
	rig.jvm_deopts += 500;
	assert_int_equal(next_tick()->deopts, 500);
	assert_false(probe->is_wanted);
	probe->is_on = false;
	rig.jvm_deopts += 900;
	assert_int_equal(next_tick()->deopts, 1400);
	assert_loss(SUBJECT_DEOPTS, 900, NOT_MEASURED);
	for (int calm = 0; calm < 20; calm++) {
		assert_false(probe->is_wanted);
		next_tick();
	}
	assert_true(probe->is_wanted);
	rig.jvm_deopts += 2; /* just before the probe is back */
	probe->is_on = true;
	assert_int_equal(next_tick()->deopts, 1402);
	rig.jvm_deopts += 5; /* from another thread, which the probe rightly does not count */
	rig.slot.queues[QUEUE_C1].added++;
	assert_int_equal(next_tick()->deopts, 1402);
}

TEST(test_wrong_count_of_deopts_does_not_stand_in)
{
	attach();
	rig.slot.deopts += 500;
	assert_unknown(next_tick()->deopts);
	assert_reduced(SUBJECT_DEOPTS, COVERAGE_PARTIAL, "storm");
	rig.trackers.deopts.probe.is_on = false;
	for (int i = 0; i < 30; i++)
		assert_unknown(next_tick()->deopts);
	assert_false(rig.trackers.deopts.probe.is_wanted);
}

static void scan_cards(void)
{
	struct card_counts *counts = &rig.slot.cards[0];

	counts->chunks_sampled = 1;
	counts->chunks_skipped = 3;
	counts->dirty_cards = 28;
	counts->clean_cards = 100;
	counts->buckets[PROBED_OBJECTS][40] = counts->buckets[PROBED_ALTERNATIONS][6] = 1;
}

TEST(test_cards_are_taken_from_the_slot)
{
	attach();
	scan_cards();
	next_tick();
	assert_int_equal(nth(EVENT_CARD_SCAN, 0)->card_scan.chunks, 4);
	assert_int_equal(nth(EVENT_CARD_SCAN, 0)->card_scan.cards, 128);
	assert_int_equal(nth(EVENT_CARD_VALUE, 0)->card_value.statistic, CARD_OBJECTS);
	assert_int_equal(nth(EVENT_CARD_VALUE, 0)->card_value.value, 40);
	next_tick();
	assert_int_equal(rig.event_count, 1);
	scan_cards();
	rig.slot.faults[FAULT_STARTS_LAYOUT] = true;
	next_tick();
	assert_reduced(SUBJECT_SCANNED_OBJECTS, COVERAGE_MISSING, "object starts");
	assert_int_equal(count_of(EVENT_CARD_VALUE), 1);
	assert_int_equal(nth(EVENT_CARD_VALUE, 0)->card_value.statistic, CARD_ALTERNATIONS);
}

TEST(test_unreadable_cards_are_a_loss_of_cards_and_no_lost_event)
{
	attach();
	rig.slot.cards[0].chunks_unreadable = 64;
	next_tick();
	assert_loss(SUBJECT_CARDS, 64, NOT_MEASURED);
	assert_int_equal(nth(EVENT_TICK, 0)->tick.lost_events, 0);
	next_tick();
	assert_null(loss_of(SUBJECT_CARDS));
}

TEST(test_card_probes_come_off_until_their_debt_is_repaid)
{
	struct probe_switch *probes = &rig.trackers.cards.probes;
	int ticks_off = 0;

	rig.plan.cards_outside_pauses = true;
	attach();
	scan_cards();
	/* The probes start with 10 ms of credit. This and four hits leave a debt of 2 ms. */
	rig.slot.card_budget.spent_ns = 12 * MS - 4 * INT64_C(2500);
	next_tick();
	assert_true(probes->is_wanted); /* the scan may still be under way */
	next_tick();
	assert_false(probes->is_wanted);
	assert_null(loss_of(SUBJECT_CARDS));
	for (probes->is_on = false; !probes->is_wanted; ticks_off++) {
		next_tick();
		assert_loss(SUBJECT_CARDS, NOT_MEASURED, NOT_MEASURED);
	}
	/* Each tick adds 0.1 ms to the credit of -1.9 ms, and the probes return at 5 ms. */
	assert_int_equal(ticks_off, 69);
	probes->is_on = true;
	next_tick();
	assert_null(loss_of(SUBJECT_CARDS));
}

TEST(test_card_probes_stay_on_if_all_cards_are_wanted)
{
	rig.plan.cards_outside_pauses = true;
	rig.plan.layout.cards.read_all = true;
	attach();
	rig.slot.card_budget.spent_ns = NS_PER_S;
	next_tick();
	assert_true(rig.trackers.cards.probes.is_wanted);
}

static void read_throttled(void *throttled_ns, struct usage_reading *reading)
{
	*reading = (struct usage_reading){ .is_alive = true,
					   .quota.throttled_ns = *(int64_t *)throttled_ns };
}

/* Returns the total after so many ticks, at each of which the kernel reports that time. */
static int64_t throttle(int ticks, int64_t throttled_ns)
{
	int64_t total_ns = 0;

	rig.trackers.usage.read = read_throttled;
	rig.trackers.usage.context = &throttled_ns;
	while (ticks--)
		total_ns = next_tick()->process.throttled_ns;
	rig.trackers.usage.read = NULL;
	return total_ns;
}

TEST(test_hold_of_many_periods_counts_whole_and_holds_reported_twice_soon_end)
{
	attach();
	assert_int_equal(throttle(30, 0), 0);
	assert_int_equal(throttle(1, 2500 * MS), 100 * MS);
	assert_int_equal(throttle(40, 0), 2500 * MS);
	assert_int_equal(throttle(100, 180 * MS), 12500 * MS);
	assert_int_equal(throttle(100, 0), 12680 * MS);
}

TEST(test_long_hold_counts_whole_whatever_was_reported_during_it)
{
	attach();
	throttle(30, 0);
	throttle(1, 2000 * MS);
	/* This hold began while the first was still being given out. */
	throttle(29, 0);
	throttle(1, 2900 * MS);
	assert_int_equal(throttle(50, 0), 4900 * MS);
	/* One CPU is held briefly, at the end of another's long hold. */
	throttle(1, 10 * MS);
	throttle(1, 4000 * MS);
	assert_int_equal(throttle(50, 0), 8910 * MS);
}

TEST(test_steady_throttling_counts_whole_however_ticks_and_periods_interleave)
{
	uint64_t seed = 1;

	attach();
	throttle(5, 0);
	for (int pair = 0; pair < 500; pair++) {
		int64_t first_ns = random_below(&seed, 2) * 90 * MS + 90 * MS;

		throttle(1, first_ns);
		throttle(1, 180 * MS - first_ns);
	}
	assert_int_equal(throttle(5, 0), 90000 * MS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RIG_TEST(test_every_fault_gives_a_reason_once),
		RIG_TEST(test_reason_comes_before_the_first_unknown_work),
		RIG_TEST(test_fault_before_the_first_tick_is_stated_by_the_target),
		RIG_TEST(test_unreadable_quantum_makes_its_work_unknown),
		RIG_TEST(test_count_of_classes_never_goes_back),
		RIG_TEST(test_queue_follows_the_size_in_the_jvm),
		RIG_TEST(test_busy_time_is_unknown_once_the_map_was_full),
		RIG_TEST(test_add_site_that_never_runs_makes_the_queues_missing),
		RIG_TEST(test_queue_that_cannot_be_read_gets_a_reason),
		RIG_TEST(test_lost_compiles_deopts_and_waits_are_losses),
		RIG_TEST(test_code_cache_is_missing_after_twenty_failures_in_a_row),
		RIG_TEST(test_exiting_jvm_keeps_its_coverage),
		RIG_TEST(test_jvm_counts_the_deopts_of_a_storm),
		RIG_TEST(test_wrong_count_of_deopts_does_not_stand_in),
		RIG_TEST(test_cards_are_taken_from_the_slot),
		RIG_TEST(test_unreadable_cards_are_a_loss_of_cards_and_no_lost_event),
		RIG_TEST(test_card_probes_come_off_until_their_debt_is_repaid),
		RIG_TEST(test_card_probes_stay_on_if_all_cards_are_wanted),
		RIG_TEST(test_hold_of_many_periods_counts_whole_and_holds_reported_twice_soon_end),
		RIG_TEST(test_long_hold_counts_whole_whatever_was_reported_during_it),
		RIG_TEST(test_steady_throttling_counts_whole_however_ticks_and_periods_interleave),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
