/* How capture pairs marks into collections, gives pauses their causes, and ends stalls. */
#include "capture_rig.h"

static const struct collection *collection(size_t index)
{
	return &nth(EVENT_COLLECTION, index)->collection;
}

static void assert_collection(size_t index, const char *name, int64_t start_ms, int64_t end_ms)
{
	assert_text(collection(index)->name, name);
	assert_int_equal(collection(index)->start_ns, start_ms * MS);
	assert_int_equal(collection(index)->duration_ns, (end_ms - start_ms) * MS);
}

static void assert_cause(size_t pause_index, const char *cause)
{
	assert_text(nth(EVENT_PAUSE, pause_index)->pause.cause, cause);
}

static void assert_stall(size_t index, int64_t start_ms, int64_t end_ms)
{
	assert_int_equal(nth(EVENT_STALL, index)->stall.start_ns, start_ms * MS);
	assert_int_equal(nth(EVENT_STALL, index)->stall.duration_ns, (end_ms - start_ms) * MS);
}

TEST(test_pause_gets_the_cause_of_the_collection_inside_it)
{
	attach();
	write_start(YOUNG, SYSTEM_GC, 11)->id = 7;
	write_mark(RECORD_HEAP_BEFORE, YOUNG, 11)->used_bytes = 800;
	write_mark(RECORD_HEAP_RETIRED, 0, 11)->used_bytes = 900;
	write_mark(RECORD_HEAP_RETIRED, 0, 13)->used_bytes = 100;
	rig.slot.work[PROBED_FINALIZABLE] += 5;
	write_mark(RECORD_HEAP_AFTER, YOUNG, 14)->used_bytes = 100;
	write_end(YOUNG, 14);
	write_pause(GC_PAUSE, 10, 15);
	write_pause(DUMP, 20, 21);
	next_tick();
	assert_collection(0, "Young", 11, 14);
	assert_int_equal(collection(0)->id, 7);
	assert_int_equal(collection(0)->heap_before_bytes, 900);
	assert_int_equal(collection(0)->heap_after_bytes, 100);
	assert_int_equal(collection(0)->work.items[WORK_FINALIZABLE], 5);
	assert_cause(0, "System.gc()");
	assert_true(nth(EVENT_PAUSE, 0)->pause.requested == 1);
	assert_cause(1, "");
	assert_int_equal(count_of(EVENT_LOSS) + count_of(EVENT_COVERAGE), 0);
}

TEST(test_cycle_has_the_cause_before_it_and_not_the_work_inside_it)
{
	attach();
	write_start(YOUNG, SYSTEM_GC, 1);
	write_start(MARK_CYCLE, ALLOCATION, 2);
	write_end(YOUNG, 3);
	write_start(YOUNG, ALLOCATION, 11);
	rig.slot.work[PROBED_CLASSES] += 3;
	write_end(YOUNG, 12);
	write_pause(GC_PAUSE, 10, 13);
	rig.slot.work[PROBED_CLASSES] += 40;
	write_pause(GC_PAUSE, 20, 22);
	write_end(MARK_CYCLE, 30);
	assert_int_equal(next_tick()->work.items[WORK_CLASSES], 43);
	assert_int_equal(collection(1)->work.items[WORK_CLASSES], 3);
	assert_collection(2, "Mark", 2, 30);
	assert_text(collection(2)->cause, "System.gc()");
	assert_int_equal(collection(2)->work.items[WORK_CLASSES], 40);
	assert_cause(0, "Allocation");
	assert_cause(1, "System.gc()");
}

TEST(test_pause_in_overlapping_cycles_has_no_cause)
{
	attach();
	write_start(MAJOR, SYSTEM_GC, 1);
	write_start(MINOR, ALLOCATION, 5);
	write_pause(GC_PAUSE, 6, 7);
	rig.slot.work[PROBED_CLASSES] += 9;
	write_end(MINOR, 10);
	write_pause(GC_PAUSE, 11, 12);
	write_mark(RECORD_HEAP_AFTER, MINOR, 13)->used_bytes = 300;
	write_end(MAJOR, 20);
	next_tick();
	assert_cause(0, "");
	assert_cause(1, "System.gc()");
	assert_int_equal(count_of(EVENT_COLLECTION), 1);
	assert_collection(0, "Minor", 5, 10);
	assert_int_equal(collection(0)->work.items[WORK_CLASSES], 0);
	write_mark(RECORD_HEAP_AFTER, MAJOR, 101)->used_bytes = 200;
	next_tick();
	assert_collection(0, "Major", 1, 20);
	assert_int_equal(collection(0)->heap_after_bytes, 200);
	assert_int_equal(collection(0)->work.items[WORK_CLASSES], 9);
}

TEST(test_given_up_collection_ends_where_the_next_starts)
{
	attach();
	write_end(FULL, 1); /* it began before attaching */
	write_start(YOUNG, ALLOCATION, 10);
	write_start(FULL, ALLOCATION, 14);
	write_end(FULL, 50);
	next_tick();
	assert_int_equal(count_of(EVENT_COLLECTION), 2);
	assert_collection(0, "Young", 10, 14);
	assert_unknown(collection(0)->heap_after_bytes);
	assert_collection(1, "Full", 14, 50);
	assert_int_equal(count_of(EVENT_LOSS) + count_of(EVENT_COVERAGE), 0);
}

TEST(test_cycle_gets_the_id_that_a_pause_skipped)
{
	attach();
	write_start(YOUNG, ALLOCATION, 1)->id = 4;
	write_start(YOUNG, ALLOCATION, 5)->id = 6;
	write_start(CYCLE, ALLOCATION, 6)->id = 6;
	write_end(CYCLE, 9);
	next_tick();
	assert_collection(1, "Cycle", 6, 9);
	assert_int_equal(collection(1)->id, 5);
}

TEST(test_implausible_heap_is_unknown_and_has_a_reason)
{
	attach();
	write_start(YOUNG, ALLOCATION, 1);
	write_mark(RECORD_HEAP_AFTER, YOUNG, 2)->used_bytes = 5000;
	write_end(YOUNG, 2);
	next_tick();
	assert_unknown(collection(0)->heap_after_bytes);
	assert_reduced(SUBJECT_COLLECTIONS, COVERAGE_PARTIAL, "implausible");
}

static int64_t promoted_between(uint64_t regions_before, uint64_t regions_after)
{
	write_start(YOUNG, ALLOCATION, rig.now_ms + 1)->old_use = regions_before;
	write_mark(RECORD_COLLECTION_END, YOUNG, rig.now_ms + 2)->old_use = regions_after;
	next_tick();
	return collection(0)->promoted_bytes;
}

TEST(test_promotion_is_unknown_if_the_old_generation_could_not_be_read)
{
	rig.plan.old_use_bytes = 10;
	attach();
	assert_int_equal(promoted_between(7, 9), 20);
	assert_int_equal(promoted_between(UNKNOWN, 9), NOT_MEASURED);
	assert_reduced(SUBJECT_PROMOTION, COVERAGE_PARTIAL, "totals leave out");
	assert_int_equal(promoted_between(UNKNOWN, UNKNOWN), NOT_MEASURED);
}

TEST(test_one_mark_at_each_end_gives_the_heap_and_the_time_in_references)
{
	struct collection_record *mark;

	attach();
	mark = write_start(YOUNG, ALLOCATION, 10);
	mark->header.kind = RECORD_HEAP_AT_START;
	mark->used_bytes = 800;
	mark = write_mark(RECORD_HEAP_AT_END, YOUNG, 14);
	mark->used_bytes = 100;
	mark->reference_ns = 3 * MS;
	write_start(MARK_CYCLE, ALLOCATION, 20);
	write_mark(RECORD_HEAP_AT_END, MARK_CYCLE, 30)->reference_ns = NO_REFERENCE_PHASES;
	next_tick();
	assert_int_equal(collection(0)->heap_before_bytes, 800);
	assert_int_equal(collection(0)->heap_after_bytes, 100);
	assert_int_equal(collection(0)->reference_ns, 3 * MS);
	assert_int_equal(collection(1)->reference_ns, 0);
	assert_int_equal(count_of(EVENT_COVERAGE), 0);
}

TEST(test_absent_or_impossible_time_in_references_is_unknown_and_has_a_reason)
{
	static const uint64_t readings[] = { NO_REFERENCE_PHASES, UNKNOWN, 5 * MS };

	attach();
	for (size_t i = 0; i < COUNT_OF(readings); i++) {
		write_start(YOUNG, ALLOCATION, 10 * (int64_t)i + 10);
		write_mark(RECORD_HEAP_AT_END, YOUNG, 10 * (int64_t)i + 14)->reference_ns =
			readings[i];
	}
	next_tick();
	for (size_t i = 0; i < COUNT_OF(readings); i++)
		assert_unknown(collection(i)->reference_ns);
	assert_non_null(strstr(target_reason(&rig.target, SUBJECT_REFERENCES), "phases"));
}

TEST(test_end_is_not_paired_across_lost_marks)
{
	attach();
	write_start(YOUNG, SYSTEM_GC, 10);
	rig.slot.losses[LOST_MARK] += 2; /* its end, and the start of the next */
	rig.slot.work[PROBED_CLASSES] += 6;
	write_end(YOUNG, 60);
	write_start(FULL, ALLOCATION, 70);
	write_end(FULL, 80);
	assert_int_equal(next_tick()->work.items[WORK_CLASSES], 6);
	assert_int_equal(count_of(EVENT_COLLECTION), 1);
	assert_collection(0, "Full", 70, 80);
	assert_loss(SUBJECT_COLLECTIONS, NOT_MEASURED, NOT_MEASURED);
	assert_int_equal(next_tick()->lost_events, 2);
	assert_null(loss_of(SUBJECT_COLLECTIONS));
}

TEST(test_pause_after_lost_marks_gets_no_stale_cause)
{
	attach();
	write_start(CYCLE, SYSTEM_GC, 10);
	rig.slot.losses[LOST_MARK] += 2;
	write_pause(GC_PAUSE, 50, 51);
	next_tick();
	assert_cause(0, "");
}

TEST(test_loss_shows_without_a_later_mark_and_spares_earlier_collections)
{
	attach();
	write_start(YOUNG, ALLOCATION, 10);
	write_end(YOUNG, 12);
	rig.slot.losses[LOST_MARK]++;
	next_tick();
	assert_collection(0, "Young", 10, 12);
	assert_loss(SUBJECT_COLLECTIONS, NOT_MEASURED, NOT_MEASURED);
}

TEST(test_mark_from_before_a_known_loss_is_ignored)
{
	attach();
	write_end(FULL, 1);
	rig.held_from = rig.written;
	write_start(YOUNG, ALLOCATION, 10);
	rig.slot.losses[LOST_MARK] += 2;
	next_tick();
	rig.held_from = 0;
	write_end(YOUNG, 150);
	next_tick();
	assert_int_equal(count_of(EVENT_COLLECTION), 0);
}

TEST(test_cycle_with_a_lost_pause_is_not_listed)
{
	attach();
	write_start(CYCLE, ALLOCATION, 10);
	rig.slot.losses[LOST_PAUSE]++; /* the pause may have been a degenerated collection */
	write_end(CYCLE, 60);
	next_tick();
	assert_int_equal(count_of(EVENT_COLLECTION), 0);
	assert_loss(SUBJECT_COLLECTIONS, NOT_MEASURED, NOT_MEASURED);
}

TEST(test_collections_that_never_end_make_room)
{
	attach();
	for (int i = 0; i < OPEN_COLLECTIONS; i++)
		write_start(CYCLE, ALLOCATION, i)->key = 100 + i;
	write_start(YOUNG, ALLOCATION, 20);
	write_end(YOUNG, 21);
	assert_int_equal(next_tick()->lost_events, OPEN_COLLECTIONS);
	assert_collection(0, "Young", 20, 21);
	assert_loss(SUBJECT_COLLECTIONS, NOT_MEASURED, NOT_MEASURED);
}

TEST(test_zgc_stall_has_its_times_and_thread)
{
	struct stall_record *record = &write_record(RECORD_STALL, 50)->stall;

	attach();
	*record = (struct stall_record){ record->header, 30 * MS, .tid = 77,
					 .kernel_name = "worker" };
	next_tick();
	assert_stall(0, 20, 50);
	assert_int_equal(nth(EVENT_STALL, 0)->stall.thread.tid, 77);
	assert_text(nth(EVENT_STALL, 0)->stall.thread.name, "worker");
}

/* Does the same as count_lost_stall() in bpf/hotspot/stalls.h. */
static void lose_stall(int64_t ms)
{
	struct lost_stalls *lost = &rig.slot.lost_stalls;

	lost->begun++;
	if (measured(ms))
		lost->max_ns.lanes[lost->begun % MAXIMUM_LANES].value = ms * MS;
	else
		lost->unknown_lengths++;
	rig.slot.losses[LOST_STALL]++;
}

TEST(test_lost_stalls_keep_their_count_and_longest)
{
	attach();
	lose_stall(165);
	lose_stall(20);
	next_tick();
	assert_loss(SUBJECT_STALLS, 2, 165 * MS);
	lose_stall(3);
	next_tick();
	assert_loss(SUBJECT_STALLS, 1, 3 * MS);
	lose_stall(4);
	lose_stall(NOT_MEASURED);
	next_tick();
	assert_loss(SUBJECT_STALLS, 2, NOT_MEASURED);
	assert_int_equal(next_tick()->lost_events, 5);
	assert_null(loss_of(SUBJECT_STALLS));
}

TEST(test_longest_lost_stall_is_unknown_around_a_preempted_probe)
{
	attach();
	lose_stall(5);
	lose_stall(90);
	rig.slot.losses[LOST_STALL]--; /* the second probe has yet to count */
	next_tick();
	assert_loss(SUBJECT_STALLS, 1, NOT_MEASURED);
	rig.slot.losses[LOST_STALL]++;
	next_tick();
	assert_loss(SUBJECT_STALLS, 1, NOT_MEASURED);
	lose_stall(7);
	next_tick();
	assert_loss(SUBJECT_STALLS, 1, 7 * MS);
}

TEST(test_shenandoah_stall_ends_with_the_collection_that_it_caused)
{
	attach();
	write_start(CYCLE, ALLOCATION, 10);
	write_record(RECORD_STALL_BEGIN, 20);
	write_end(CYCLE, 21);
	write_start(CYCLE, ALLOCATION, 22);
	write_record(RECORD_STALL_BEGIN, 23);
	write_pause(DEGENERATED, 24, 60);
	write_end(CYCLE, 61);
	next_tick();
	assert_collection(0, "Cycle", 10, 21);
	assert_collection(1, "Degenerated", 22, 61);
	assert_int_equal(collection(1)->concurrent, false);
	assert_stall(0, 20, 61);
	assert_stall(1, 23, 61);
}

TEST(test_shenandoah_stall_whose_collection_is_lost_counts_as_lost)
{
	attach();
	write_record(RECORD_STALL_BEGIN, 5);
	rig.slot.losses[LOST_MARK]++;
	lose_stall(NOT_MEASURED);
	next_tick();
	assert_loss(SUBJECT_STALLS, 2, NOT_MEASURED);
	write_record(RECORD_STALL_BEGIN, 105);
	write_end(CYCLE, 110); /* its start was the lost mark */
	write_start(CYCLE, ALLOCATION, 150);
	write_end(CYCLE, 190);
	next_tick();
	assert_int_equal(count_of(EVENT_STALL), 0);
	assert_loss(SUBJECT_STALLS, 1, NOT_MEASURED);
}

TEST(test_collection_is_rounded_inwards_and_its_stalls_end_with_it)
{
	attach();
	write_record(RECORD_STALL_BEGIN, 5);
	write_start(FULL, ALLOCATION, 6)->header.time_ns -= 999;
	write_mark(RECORD_COLLECTION_END, FULL, 9)->header.time_ns += 999;
	next_tick();
	assert_int_equal(collection(0)->start_ns, 6 * MS);
	assert_int_equal(collection(0)->duration_ns, 3 * MS);
	assert_stall(0, 5, 9);
}

TEST(test_shenandoah_stalls_beyond_the_table_count_as_lost)
{
	attach();
	for (int i = 0; i < WAITING_STALLS + 3; i++)
		write_record(RECORD_STALL_BEGIN, 5);
	write_start(FULL, ALLOCATION, 6);
	write_end(FULL, 9);
	assert_int_equal(next_tick()->lost_events, 3);
	assert_int_equal(count_of(EVENT_STALL), WAITING_STALLS);
	assert_loss(SUBJECT_STALLS, 3, NOT_MEASURED);
}

TEST(test_shenandoah_stalls_are_missing_without_collections)
{
	rig.plan.sites[rig.plan.site_count++].site.kind = SITE_STALL_BEGIN;
	target_lacks(&rig.target, SUBJECT_COLLECTIONS, "no symbol");
	intake_note_dependents(&rig.trackers.intake);
	assert_false(target_measures(&rig.target, SUBJECT_STALLS));
	assert_string_equal(target_reason(&rig.target, SUBJECT_STALLS), "no symbol");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RIG_TEST(test_pause_gets_the_cause_of_the_collection_inside_it),
		RIG_TEST(test_cycle_has_the_cause_before_it_and_not_the_work_inside_it),
		RIG_TEST(test_pause_in_overlapping_cycles_has_no_cause),
		RIG_TEST(test_given_up_collection_ends_where_the_next_starts),
		RIG_TEST(test_cycle_gets_the_id_that_a_pause_skipped),
		RIG_TEST(test_implausible_heap_is_unknown_and_has_a_reason),
		RIG_TEST(test_promotion_is_unknown_if_the_old_generation_could_not_be_read),
		RIG_TEST(test_one_mark_at_each_end_gives_the_heap_and_the_time_in_references),
		RIG_TEST(test_absent_or_impossible_time_in_references_is_unknown_and_has_a_reason),
		RIG_TEST(test_end_is_not_paired_across_lost_marks),
		RIG_TEST(test_pause_after_lost_marks_gets_no_stale_cause),
		RIG_TEST(test_loss_shows_without_a_later_mark_and_spares_earlier_collections),
		RIG_TEST(test_mark_from_before_a_known_loss_is_ignored),
		RIG_TEST(test_cycle_with_a_lost_pause_is_not_listed),
		RIG_TEST(test_collections_that_never_end_make_room),
		RIG_TEST(test_zgc_stall_has_its_times_and_thread),
		RIG_TEST(test_lost_stalls_keep_their_count_and_longest),
		RIG_TEST(test_longest_lost_stall_is_unknown_around_a_preempted_probe),
		RIG_TEST(test_shenandoah_stall_ends_with_the_collection_that_it_caused),
		RIG_TEST(test_shenandoah_stall_whose_collection_is_lost_counts_as_lost),
		RIG_TEST(test_collection_is_rounded_inwards_and_its_stalls_end_with_it),
		RIG_TEST(test_shenandoah_stalls_beyond_the_table_count_as_lost),
		RIG_TEST(test_shenandoah_stalls_are_missing_without_collections),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
