#include "event/fields.h"

#include "event/target_info.h"

#define LIMIT DURATION_MAX_NS
#define WALL_LIMIT (INT64_C(1) << 62)

#define MEMBER(member) offsetof(OWNER, member), sizeof(((OWNER *)0)->member)
/* clang-format off */
#define TEXT(member) { MEMBER(member), FIELD_TEXT, false, 0, 0 }
#define AMOUNT(member) { MEMBER(member), FIELD_NUMBER, false, 0, LIMIT }
#define WITHIN(member, lowest, highest) { MEMBER(member), FIELD_NUMBER, false, lowest, highest }
#define REQUIRED(member) { MEMBER(member), FIELD_NUMBER, true, 0, LIMIT }
#define BELOW(member, limit) { MEMBER(member), FIELD_NUMBER, true, 0, (limit) - 1 }
#define SERIES(member) { MEMBER(member), FIELD_SERIES, false, 0, LIMIT }
#define TIME(member) { MEMBER(member), FIELD_SERIES, true, -LIMIT, LIMIT }
#define WALL_TIME(member) { MEMBER(member), FIELD_SERIES, true, 0, WALL_LIMIT }
#define END { 0 }

#define WORK(KIND, owner) \
	KIND(owner.work.items[0]), KIND(owner.work.items[1]), KIND(owner.work.items[2]), \
	KIND(owner.work.items[3]), KIND(owner.work.items[4]), KIND(owner.work.items[5]), \
	KIND(owner.work.items[6]), KIND(owner.work.items[7]), KIND(owner.work.items[8])

#define QUEUE(n) \
	SERIES(tick.queues[n].added), SERIES(tick.queues[n].removed), \
	SERIES(tick.queues[n].busy_ns), SERIES(tick.queues[n].size), SERIES(tick.queues[n].peak), \
	SERIES(tick.queues[n].threads), SERIES(tick.queues[n].max_wait_ns)

#define COVERAGE(n) TEXT(coverage[n].probes), TEXT(coverage[n].missing)

#define OWNER struct event

static const struct field tick[] = {
	TIME(tick.time_ns), SERIES(tick.code_used_bytes), SERIES(tick.deopts),
	QUEUE(QUEUE_C1), QUEUE(QUEUE_C2), QUEUE(QUEUE_MAIN),
	WITHIN(tick.pause_start_ns, -LIMIT, LIMIT),
	TEXT(tick.pause_operation), AMOUNT(tick.pause_gc), WORK(SERIES, tick),
	SERIES(tick.code_capacity_bytes), SERIES(tick.code_full_count), SERIES(tick.lost_events),
	WALL_TIME(tick.wall_origin_ns), SERIES(tick.jvm_gc_percent), END,
};

static const struct field pause[] = {
	TIME(pause.start_ns), REQUIRED(pause.duration_ns), AMOUNT(pause.to_stop_ns),
	AMOUNT(pause.cpu_wait_ns), AMOUNT(pause.throttled_ns), TEXT(pause.operation),
	BELOW(pause.gc, 2), TEXT(pause.cause), AMOUNT(pause.requested), WORK(AMOUNT, pause), AMOUNT(pause.last_thread.tid),
	TEXT(pause.last_thread.name), AMOUNT(pause.quantum.delay_ns), AMOUNT(pause.quantum.duration_ns),
	AMOUNT(pause.quantum.to_stop_ns), WITHIN(pause.quantum.utilization_ppm, 0, PPM), END,
};

static const struct field lost_pauses[] = {
	TIME(lost_pauses.end_ns), REQUIRED(lost_pauses.count), REQUIRED(lost_pauses.total_ns),
	AMOUNT(lost_pauses.max_ns), TEXT(lost_pauses.operation), BELOW(lost_pauses.gc, 2), END,
};

static const struct field collection[] = {
	TIME(collection.start_ns), REQUIRED(collection.duration_ns),
	AMOUNT(collection.heap_before_bytes), AMOUNT(collection.heap_after_bytes),
	SERIES(collection.id), TEXT(collection.name), TEXT(collection.cause),
	AMOUNT(collection.concurrent), WORK(AMOUNT, collection), END,
};

static const struct field stall[] = {
	TIME(stall.start_ns), REQUIRED(stall.duration_ns), TEXT(stall.reason),
	AMOUNT(stall.thread.tid), TEXT(stall.thread.name), END,
};

static const struct field compile[] = {
	TIME(compile.start_ns), REQUIRED(compile.duration_ns), AMOUNT(compile.wait_ns),
	SERIES(compile.id), BELOW(compile.queue, QUEUE_COUNT), AMOUNT(compile.tier),
	AMOUNT(compile.osr), TEXT(compile.method), END,
};

static const struct field deopt[] = {
	TIME(deopt.start_ns), TEXT(deopt.reason), TEXT(deopt.action), END,
};

static const struct field card_scan[] = {
	BELOW(card_scan.phase, CARD_PHASES), REQUIRED(card_scan.chunks),
	REQUIRED(card_scan.chunks_sampled), REQUIRED(card_scan.cards),
	REQUIRED(card_scan.dirty_cards), AMOUNT(card_scan.chunk_cards), END,
};

static const struct field card_value[] = {
	BELOW(card_value.phase, CARD_PHASES), BELOW(card_value.statistic, CARD_STATISTICS),
	{ MEMBER(card_value.value), FIELD_SERIES, true, 0, LIMIT }, REQUIRED(card_value.count), END,
};

#undef OWNER
#define OWNER struct target_info

static const struct field target[] = {
	WALL_TIME(wall_ns), REQUIRED(pid), TEXT(name), TEXT(vm), TEXT(version), TEXT(collector),
	TEXT(container), AMOUNT(inner_pid), AMOUNT(java_release), AMOUNT(generational), AMOUNT(heap_max_bytes),
	BELOW(totals_from_start, 2), REQUIRED(card_phases), BELOW(interpreted, 2),
	COVERAGE(0), COVERAGE(1), COVERAGE(2), COVERAGE(3), COVERAGE(4), COVERAGE(5), COVERAGE(6),
	COVERAGE(7), COVERAGE(8), COVERAGE(9), COVERAGE(10), COVERAGE(11), COVERAGE(12),
	COVERAGE(13), COVERAGE(14), COVERAGE(15),
	TEXT(advice[0]), TEXT(advice[1]), TEXT(advice[2]), TEXT(advice[3]), TEXT(advice[4]),
	TEXT(advice[5]), TEXT(advice[6]), TEXT(advice[7]), TEXT(advice[8]), TEXT(advice[9]),
	TEXT(advice[10]), TEXT(advice[11]), TEXT(advice[12]),
	WITHIN(jvm_window_ns, 1, NS_PER_HOUR), WITHIN(jvm_max_slice_ns, 1, NS_PER_HOUR),
	WITHIN(jvm_goal_percent, 0, 100), WITHIN(jvm_band_low_percent, 0, 100),
	WITHIN(jvm_band_high_percent, 0, 100), WITHIN(has_no_band, 0, 1), END,
};
/* clang-format on */

_Static_assert(SUBJECT_COUNT == 16 && FINDING_COUNT == 13 && WORK_ITEMS == 9 && QUEUE_COUNT == 3,
	       "append the new members to their lists of fields");

const struct field *event_fields(enum event_type type)
{
	static const struct field *const lists[EVENT_TYPE_LIMIT] = {
		[EVENT_TICK] = tick,
		[EVENT_PAUSE] = pause,
		[EVENT_LOST_PAUSES] = lost_pauses,
		[EVENT_COLLECTION] = collection,
		[EVENT_STALL] = stall,
		[EVENT_COMPILE] = compile,
		[EVENT_DEOPT] = deopt,
		[EVENT_CARD_SCAN] = card_scan,
		[EVENT_CARD_VALUE] = card_value,
	};

	return lists[type];
}

const struct field *target_fields(void)
{
	return target;
}
