#include "event/fields.h"

#include "event/target_info.h"

#define LIMIT DURATION_MAX_NS
#define WALL_LIMIT (INT64_C(1) << 62)

#define MEMBER(member) offsetof(OWNER, member), sizeof(((OWNER *)0)->member)
/* clang-format off */
#define TEXT(member) { MEMBER(member), FIELD_TEXT, false, 0, 0 }
#define STACK(member) { MEMBER(member), FIELD_STACK, false, 0, 0 }
#define CHARACTERS(member) { MEMBER(member), FIELD_CHARACTERS, false, 0, 0 }
#define AMOUNT(member, ...) { MEMBER(member), FIELD_NUMBER, false, 0, LIMIT, __VA_ARGS__ }
#define WITHIN(member, lowest, highest) { MEMBER(member), FIELD_NUMBER, false, lowest, highest }
#define REQUIRED(member, ...) { MEMBER(member), FIELD_NUMBER, true, 0, LIMIT, __VA_ARGS__ }
#define BELOW(member, limit) { MEMBER(member), FIELD_NUMBER, true, 0, (limit) - 1 }
#define SERIES(member) { MEMBER(member), FIELD_SERIES, false, 0, LIMIT }
#define TOTAL(member) { MEMBER(member), FIELD_SERIES, false, 0, LIMIT, true }
#define TIME(member, ...) { MEMBER(member), FIELD_SERIES, true, -LIMIT, LIMIT, __VA_ARGS__ }
#define WALL_TIME(member) { MEMBER(member), FIELD_SERIES, true, 0, WALL_LIMIT }
#define END { 0 }

/* A later item cannot join these, since other fields follow them. It goes at each list's end. */
#define FIRST_WORK(KIND, owner) \
	KIND(owner.work.items[WORK_LOADERS]), KIND(owner.work.items[WORK_CLASSES]), \
	KIND(owner.work.items[WORK_ANONYMOUS_CLASSES]), KIND(owner.work.items[WORK_FINALIZABLE]), \
	KIND(owner.work.items[WORK_PACKET_OVERFLOWS]), KIND(owner.work.items[WORK_OBJECT_OVERFLOWS]), \
	KIND(owner.work.items[WORK_SWEEPS]), KIND(owner.work.items[WORK_SWEEPS_CONSECUTIVE]), \
	KIND(owner.work.items[WORK_SWEEP_DELAY_NS])

#define THREAD(thread) AMOUNT(thread.tid), TEXT(thread.name), STACK(thread.stack)

#define BUCKETS(lengths) \
	AMOUNT(lengths.within[0]), AMOUNT(lengths.within[1]), AMOUNT(lengths.within[2]), \
	AMOUNT(lengths.within[3]), AMOUNT(lengths.within[4]), AMOUNT(lengths.within[5]), \
	AMOUNT(lengths.within[6]), AMOUNT(lengths.within[7]), AMOUNT(lengths.within[8]), \
	AMOUNT(lengths.within[9]), AMOUNT(lengths.within[10]), AMOUNT(lengths.within[11]), \
	AMOUNT(lengths.within[12])

#define QUEUE(n) \
	TOTAL(tick.queues[n].added), TOTAL(tick.queues[n].removed), \
	TOTAL(tick.queues[n].busy_ns), SERIES(tick.queues[n].size), SERIES(tick.queues[n].peak), \
	SERIES(tick.queues[n].threads), SERIES(tick.queues[n].max_wait_ns)

#define COMPILING(n) TEXT(tick.queues[n].compiling), SERIES(tick.queues[n].compiling_since_ns)

#define OWNER struct event

static const struct field tick[] = {
	TIME(tick.time_ns), SERIES(tick.code_used_bytes), TOTAL(tick.deopts),
	QUEUE(QUEUE_C1), QUEUE(QUEUE_C2), QUEUE(QUEUE_MAIN),
	WITHIN(tick.pause_start_ns, -LIMIT, LIMIT),
	TEXT(tick.pause_operation), AMOUNT(tick.pause_gc), FIRST_WORK(TOTAL, tick),
	SERIES(tick.code_capacity_bytes), SERIES(tick.code_full_count), TOTAL(tick.lost_events),
	WALL_TIME(tick.wall_origin_ns), SERIES(tick.jvm_gc_percent),
	SERIES(tick.process.is_counted), TOTAL(tick.process.cpu_ns), TOTAL(tick.process.cpu_wait_ns),
	TOTAL(tick.process.major_faults), SERIES(tick.process.resident_bytes), TOTAL(tick.process.throttled_ns),
	TOTAL(tick.process.stopped_ns), SERIES(tick.process.stopped_since_ns), TEXT(tick.process.stopped_by),
	SERIES(tick.process.cpu_limit_ppm), SERIES(tick.process.swapped_bytes),
	SERIES(tick.process.memory_limit_bytes), TEXT(tick.pause_blocked_in),
	SERIES(tick.memory.is_counted), TOTAL(tick.memory.allocated_bytes), SERIES(tick.memory.young_used_bytes),
	SERIES(tick.memory.old_used_bytes), SERIES(tick.memory.old_capacity_bytes),
	SERIES(tick.memory.metaspace_used_bytes), SERIES(tick.memory.metaspace_max_bytes),
	SERIES(tick.memory.classes_loaded), TOTAL(tick.code_evicted),
	COMPILING(QUEUE_C1), COMPILING(QUEUE_C2), COMPILING(QUEUE_MAIN),
	TOTAL(tick.waits.handshakes), TOTAL(tick.waits.handshake_ns), TOTAL(tick.waits.own_handshake_ns),
	SERIES(tick.waits.longest_handshake_ns), TEXT(tick.waits.own_operation),
	TOTAL(tick.waits.paced_count), TOTAL(tick.waits.paced_ns), SERIES(tick.waits.longest_pacing_ns),
	SERIES(tick.waits.stalled_since_ns), SERIES(tick.process.cpus), SERIES(tick.process.others_cpu_ppm),
	SERIES(tick.memory.metaspace_committed_bytes), TOTAL(tick.code_compiled), END,
};

static const struct field pause[] = {
	TIME(pause.start_ns, .base = BASE_PAUSE_START), REQUIRED(pause.duration_ns, .base = BASE_PAUSE_DURATION),
	AMOUNT(pause.to_stop_ns, .base = BASE_TO_STOP),
	AMOUNT(pause.cpu_wait_ns), AMOUNT(pause.throttled_ns), TEXT(pause.operation),
	BELOW(pause.gc, 2), TEXT(pause.cause), AMOUNT(pause.requested),
	FIRST_WORK(AMOUNT, pause), AMOUNT(pause.last_thread.tid),
	TEXT(pause.last_thread.name), AMOUNT(pause.quantum.delay_ns), AMOUNT(pause.quantum.duration_ns),
	AMOUNT(pause.quantum.to_stop_ns), WITHIN(pause.quantum.utilization_ppm, 0, PPM),
	STACK(pause.last_thread.stack), SERIES(pause.unfinished), AMOUNT(pause.blocked_ns),
	TEXT(pause.blocked_in), THREAD(pause.blocked_thread), THREAD(pause.requester),
	AMOUNT(pause.allocation_bytes), END,
};

static const struct field lost_pauses[] = {
	TIME(lost_pauses.end_ns), AMOUNT(lost_pauses.count), AMOUNT(lost_pauses.durations.total_ns),
	AMOUNT(lost_pauses.durations.max_ns), TEXT(lost_pauses.operation), WITHIN(lost_pauses.gc, 0, 1),
	AMOUNT(lost_pauses.to_stop.total_ns), AMOUNT(lost_pauses.to_stop.max_ns),
	BUCKETS(lost_pauses.durations), BUCKETS(lost_pauses.to_stop), END,
};

static const struct field counted_pauses[] = {
	TIME(counted_pauses.end_ns), REQUIRED(counted_pauses.count), REQUIRED(counted_pauses.total_ns),
	REQUIRED(counted_pauses.longest_ns), AMOUNT(counted_pauses.to_stop_ns), WITHIN(counted_pauses.gc, 0, 1),
	TEXT(counted_pauses.collection), TEXT(counted_pauses.cause), WITHIN(counted_pauses.requested, 0, 1),
	REQUIRED(counted_pauses.earlier_collections), REQUIRED(counted_pauses.earlier_collection_ns), END,
};

static const struct field collection[] = {
	TIME(collection.start_ns, .base = BASE_COLLECTION_START), REQUIRED(collection.duration_ns),
	AMOUNT(collection.heap_before_bytes, .base = BASE_HEAP), AMOUNT(collection.heap_after_bytes, .base = BASE_HEAP),
	SERIES(collection.id), TEXT(collection.name), TEXT(collection.cause),
	AMOUNT(collection.concurrent), FIRST_WORK(AMOUNT, collection),
	AMOUNT(collection.evacuation_failed), AMOUNT(collection.promoted_bytes), AMOUNT(collection.reference_ns),
	AMOUNT(collection.stopped_ns), END,
};

static const struct field stall[] = {
	TIME(stall.start_ns), REQUIRED(stall.duration_ns), TEXT(stall.reason),
	THREAD(stall.thread), THREAD(stall.holder), END,
};

static const struct field handshake[] = {
	TIME(handshake.start_ns), REQUIRED(handshake.duration_ns), TEXT(handshake.operation),
	THREAD(handshake.thread), END,
};

static const struct field compile[] = {
	TIME(compile.start_ns), REQUIRED(compile.duration_ns), AMOUNT(compile.wait_ns),
	SERIES(compile.id), BELOW(compile.queue, QUEUE_COUNT), AMOUNT(compile.tier),
	AMOUNT(compile.osr), TEXT(compile.method), END,
};

static const struct field deopt[] = {
	TIME(deopt.start_ns), TEXT(deopt.reason), TEXT(deopt.action),
	TEXT(deopt.method), TEXT(deopt.file), AMOUNT(deopt.line), END,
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

/* A subject may be a later release's, so the reader checks that it knows it. */
static const struct field coverage[] = {
	TIME(coverage.time_ns), REQUIRED(coverage.subject), BELOW(coverage.state, COVERAGE_STATES),
	TEXT(coverage.probes), TEXT(coverage.reason), END,
};

static const struct field loss[] = {
	TIME(loss.end_ns), REQUIRED(loss.subject), AMOUNT(loss.count), AMOUNT(loss.max_ns), END,
};

static const struct field jvm_end[] = {
	TIME(jvm_end.time_ns), REQUIRED(jvm_end.within_ns), END,
};

static const struct field gap[] = {
	TIME(gap.end_ns), TEXT(gap.reason), END,
};

#undef OWNER
#define OWNER struct target_info

static const struct field target[] = {
	WALL_TIME(wall_ns), REQUIRED(pid), CHARACTERS(name), CHARACTERS(vm), CHARACTERS(version),
	CHARACTERS(collector), CHARACTERS(container), AMOUNT(inner_pid), AMOUNT(java_release),
	AMOUNT(generational), AMOUNT(heap_max_bytes), BELOW(totals_from_start, 2), REQUIRED(card_phases),
	BELOW(interpreted, 2), WITHIN(jvm_window_ns, 1, NS_PER_HOUR), WITHIN(jvm_max_slice_ns, 1, NS_PER_HOUR),
	WITHIN(jvm_goal_percent, 0, 100), WITHIN(jvm_band_low_percent, 0, 100),
	WITHIN(jvm_band_high_percent, 0, 100), WITHIN(has_no_band, 0, 1),
	AMOUNT(since_start.uptime_ns), AMOUNT(since_start.pauses), AMOUNT(since_start.stopped_ns),
	AMOUNT(since_start.young_collections), AMOUNT(since_start.full_collections), AMOUNT(since_start.gc_ns),
	CHARACTERS(since_start.last_gc_cause), CHARACTERS(flags), CHARACTERS(container_id), CHARACTERS(pod_uid),
	WITHIN(has_only_totals, 0, 1), END,
};

#define FIELDS_OF(member) \
	((struct fields){ member, offsetof(struct event, member), sizeof(((struct event *)0)->member) })
/* clang-format on */

struct fields event_fields(enum event_type type)
{
	switch (type) {
	case EVENT_TICK:
		return FIELDS_OF(tick);
	case EVENT_PAUSE:
		return FIELDS_OF(pause);
	case EVENT_LOST_PAUSES:
		return FIELDS_OF(lost_pauses);
	case EVENT_COUNTED_PAUSES:
		return FIELDS_OF(counted_pauses);
	case EVENT_COLLECTION:
		return FIELDS_OF(collection);
	case EVENT_STALL:
		return FIELDS_OF(stall);
	case EVENT_COMPILE:
		return FIELDS_OF(compile);
	case EVENT_DEOPT:
		return FIELDS_OF(deopt);
	case EVENT_CARD_SCAN:
		return FIELDS_OF(card_scan);
	case EVENT_CARD_VALUE:
		return FIELDS_OF(card_value);
	case EVENT_COVERAGE:
		return FIELDS_OF(coverage);
	case EVENT_LOSS:
		return FIELDS_OF(loss);
	case EVENT_JVM_END:
		return FIELDS_OF(jvm_end);
	case EVENT_HANDSHAKE:
		return FIELDS_OF(handshake);
	case EVENT_GAP:
		return FIELDS_OF(gap);
	}
	return (struct fields){ NULL };
}

struct fields target_fields(void)
{
	return (struct fields){ target, 0, offsetof(struct target_info, coverage) };
}

void field_clear(const struct field *field, void *object)
{
	switch (field->kind) {
	case FIELD_NUMBER:
	case FIELD_SERIES:
		*field_number(field, object) = NOT_MEASURED;
		break;
	case FIELD_TEXT:
	case FIELD_STACK:
		*field_id(field, object) = (struct pool_id){ 0 };
		break;
	case FIELD_CHARACTERS:
		*field_characters(field, object) = '\0';
		break;
	}
}
