/*
 * capture_rig.h: the trackers of capture, with a plain struct for a slot, a list for a ring, and a
 * JVM that answers from variables. The tests' times are milliseconds since attaching.
 */
#ifndef JVMLAG_CAPTURE_RIG_H
#define JVMLAG_CAPTURE_RIG_H

#include "testing.h"

#include "base/label.h"
#include "base/text.h"
#include "capture/trackers.h"

#define ORIGIN_NS (1000 * NS_PER_S)
#define MAX_RECORDS 300
#define MAX_EVENTS 1000

/* The tokens of pauses. */
enum {
	DUMP = 1,
	GC_PAUSE,
	DEGENERATED,
	EXIT
};
/* The tokens of collections, which serve as their keys too. */
enum {
	YOUNG = 1,
	FULL,
	MARK_CYCLE,
	CYCLE,
	MINOR,
	MAJOR
};
/* The tokens of causes. */
enum {
	ALLOCATION,
	SYSTEM_GC
};

union record {
	struct record_header header;
	struct pause_record pause;
	struct collection_record mark;
	struct stall_record stall;
	struct compile_record compile;
	struct deopt_record deopt;
};

static struct rig {
	struct trackers trackers;
	struct slot slot;
	struct plan plan;
	struct target_info target;
	struct jvm jvm;
	struct pool *pool;

	/* What the JVM's memory says. */
	struct pause_reading jvm_pause;
	struct queue_gauges gauges;
	struct jvm_totals totals;
	int64_t jvm_deopts, allocated_bytes, compiling_id;
	bool pause_is_unreadable, cache_is_unreadable, is_exiting;

	union record ring[MAX_RECORDS];
	size_t written, read;
	size_t held_from; /* if not 0, a preempted probe holds up the records from this index on */

	struct event events[MAX_EVENTS]; /* since the previous tick */
	size_t event_count;
	bool has_ticked;
	int64_t now_ms;
} rig;

static inline void fake_name_pause(struct jvm *jvm, uint64_t operation, bool collected,
				   struct pause_kind *kind)
{
	static const struct pause_kind kinds[] = {
		[DUMP] = { "Dump" },
		[GC_PAUSE] = { "Collect", .gc = true },
		[DEGENERATED] = { "Degenerate", .gc = true, .takes_over = "Degenerated" },
		[EXIT] = { "Exit", .ends_jvm = true },
	};

	(void)jvm;
	*kind = kinds[operation];
	kind->gc |= collected;
}

static inline void fake_name_collection(struct jvm *jvm, const struct collection_record *start,
					struct collection_kind *kind)
{
	static const struct collection_kind kinds[] = {
		[YOUNG] = { "Young", .is_young = true },
		[FULL] = { "Full" },
		[MARK_CYCLE] = { "Mark", .concurrent = true, .started_by_previous = true },
		[CYCLE] = { "Cycle", .concurrent = true },
		[MINOR] = { "Minor", .concurrent = true, .heap_follows_end = true,
			    .does_no_work = true },
		[MAJOR] = { "Major", .concurrent = true, .heap_follows_end = true },
	};

	(void)jvm;
	*kind = kinds[start->kind];
	kind->id = (int64_t)start->id;
	kind->requested = start->cause == SYSTEM_GC;
	TEXT_SET(kind->cause, kind->requested ? "System.gc()" : "Allocation");
}

static inline void fake_name_deopt(struct jvm *jvm, int32_t request, struct deopt_kind *kind)
{
	(void)jvm;
	TEXT_SET(kind->reason, request < 0 ? "null_check" : "unloaded");
	TEXT_SET(kind->action, "reinterpret");
}

static inline bool fake_read_pause(struct jvm *jvm, struct pause_reading *reading)
{
	(void)jvm;
	*reading = rig.jvm_pause;
	return !rig.pause_is_unreadable;
}

static inline void fake_read_queue(struct jvm *jvm, enum queue queue, struct queue_gauges *gauges)
{
	(void)jvm;
	(void)queue;
	*gauges = rig.gauges;
}

static inline int64_t fake_count_deopts(struct jvm *jvm)
{
	(void)jvm;
	return rig.jvm_deopts;
}

static inline bool fake_read_code_cache(struct jvm *jvm, struct tick *tick)
{
	(void)jvm;
	if (!rig.cache_is_unreadable)
		tick->code_used_bytes = 4096;
	return !rig.cache_is_unreadable;
}

static inline void fake_read_memory(struct jvm *jvm, struct memory_reading *memory)
{
	(void)jvm;
	memory->classes_loaded = 500;
}

static inline int64_t fake_count_allocation(struct jvm *jvm, struct thread_changes *changes,
					    size_t *thread_count)
{
	(void)jvm;
	(void)changes;
	*thread_count = 1;
	return rig.allocated_bytes;
}

static inline int64_t fake_count_compiles(struct jvm *jvm)
{
	(void)jvm;
	return 0;
}

static inline bool fake_read_totals(struct jvm *jvm, struct jvm_totals *totals)
{
	(void)jvm;
	*totals = rig.totals;
	return true;
}

static inline int64_t fake_count_evictions(struct jvm *jvm, int64_t new_wrappers)
{
	(void)jvm;
	return new_wrappers;
}

static inline size_t fake_list_compiles(struct jvm *jvm, bool has_new_threads,
					struct compile_in_progress list[MAX_LISTED_COMPILES])
{
	(void)jvm;
	(void)has_new_threads;
	list[0] = (struct compile_in_progress){ 1, rig.compiling_id, QUEUE_C1 };
	return rig.compiling_id > 0;
}

static inline void fake_name_compile(struct jvm *jvm, const struct compile_in_progress *compile,
				     char name[POOL_TEXT_SIZE])
{
	(void)jvm;
	text_copy(name, POOL_TEXT_SIZE, label_printf("App::m%d", (int)compile->id).text);
}

static inline bool fake_read_threads(struct jvm *jvm, enum thread_choice choice, struct pool *pool,
				     java_thread_reader *take, void *context)
{
	(void)jvm, (void)choice, (void)pool, (void)take, (void)context;
	return true;
}

static inline bool fake_is_exiting(const struct intake *intake)
{
	(void)intake;
	return rig.is_exiting;
}

static inline void collect_event(void *context, const struct event *event)
{
	(void)context;
	if (rig.has_ticked)
		rig.event_count = 0;
	assert_true(rig.event_count < MAX_EVENTS);
	rig.events[rig.event_count++] = *event;
	rig.has_ticked = event->type == EVENT_TICK;
}

static inline void drain_records(void *context)
{
	(void)context;
	while (rig.read < (rig.held_from ? rig.held_from : rig.written))
		trackers_on_record(&rig.trackers, &rig.ring[rig.read++].header);
}

/* A JVM with one compile queue, in which every subject is measured. */
static inline int set_up(void **state)
{
	static const struct jvm_operations operations = {
		.name_pause = fake_name_pause,
		.name_collection = fake_name_collection,
		.name_deopt = fake_name_deopt,
		.read_pause = fake_read_pause,
		.read_queue = fake_read_queue,
		.count_deopts = fake_count_deopts,
		.read_code_cache = fake_read_code_cache,
		.read_memory = fake_read_memory,
		.count_allocation = fake_count_allocation,
		.count_evictions = fake_count_evictions,
		.count_compiles = fake_count_compiles,
		.read_totals = fake_read_totals,
		.list_compiles = fake_list_compiles,
		.name_compile = fake_name_compile,
		.read_threads = fake_read_threads,
	};

	(void)state;
	memset(&rig, 0, sizeof(rig));
	rig.jvm.operations = &operations;
	rig.pool = pool_new(256);
	rig.gauges = (struct queue_gauges){ 0, 2, NOT_MEASURED, NOT_MEASURED };
	rig.plan.layout.jit.queues[QUEUE_C1].address = 1;
	target_info_init(&rig.target, 1);
	rig.target.heap_max_bytes = 1000;
	for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++)
		coverage_claim(&rig.target.coverage[subject]);
	rig.trackers.intake =
		(struct intake){ &rig.jvm,    &rig.plan, &rig.slot,
				 &rig.target, rig.pool,	 .jvm_is_exiting = fake_is_exiting };
	trackers_init(&rig.trackers);
	rig.trackers.deopts.probe = rig.trackers.handshakes.probes = rig.trackers.cards.probes =
		(struct probe_switch){ true, true };
	return !rig.pool;
}

static inline int tear_down(void **state)
{
	(void)state;
	pool_free(rig.pool);
	return 0;
}

#define RIG_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

static inline void attach(void)
{
	rig.slot.origin_ns = ORIGIN_NS;
	trackers_start(&rig.trackers);
	trackers_deliver(&rig.trackers, (struct event_sink){ collect_event, NULL });
}

static inline int64_t probe_ns(int64_t ms)
{
	return ORIGIN_NS + ms * MS;
}

/* A tick of 100 ms passes. */
static inline bool try_tick(void)
{
	rig.now_ms += 100;
	return trackers_tick(&rig.trackers, rig.now_ms * MS,
			     (struct ring_drain){ drain_records, NULL });
}

static inline const struct tick *next_tick(void)
{
	assert_true(try_tick());
	assert_int_equal(rig.events[rig.event_count - 1].type, EVENT_TICK);
	return &rig.events[rig.event_count - 1].tick;
}

/* ---- What the probes would write ---- */

static inline union record *write_record(enum record_kind kind, int64_t ms)
{
	assert_true(rig.written < MAX_RECORDS);
	rig.ring[rig.written].header = (struct record_header){ kind, probe_ns(ms) };
	return &rig.ring[rig.written++];
}

static inline struct lost_before lost_so_far(void)
{
	return (struct lost_before){ rig.slot.losses[LOST_PAUSE], rig.slot.losses[LOST_MARK] };
}

static inline struct pause_record *write_pause(uint64_t operation, int64_t begin_ms, int64_t end_ms)
{
	struct pause_record *record = &write_record(RECORD_PAUSE, end_ms)->pause;

	record->begin_ns = record->waits.probed_begin_ns = probe_ns(begin_ms);
	record->operation = operation;
	record->lost_before = lost_so_far();
	rig.slot.submitted_pauses++;
	return record;
}

static inline struct collection_record *write_mark(enum record_kind kind, uint64_t key, int64_t ms)
{
	struct collection_record *record = &write_record(kind, ms)->mark;

	record->key = key;
	record->lost_before = lost_so_far();
	memcpy(record->work, rig.slot.work, sizeof(record->work));
	return record;
}

static inline struct collection_record *write_start(uint64_t kind, uint64_t cause, int64_t ms)
{
	struct collection_record *record = write_mark(RECORD_COLLECTION_START, kind, ms);

	record->kind = kind;
	record->cause = cause;
	return record;
}

static inline void write_end(uint64_t kind, int64_t ms)
{
	write_mark(RECORD_COLLECTION_END, kind, ms);
}

/* ---- What came out, in the latest tick ---- */

static inline size_t count_of(enum event_type type)
{
	size_t count = 0;

	for (size_t i = 0; i < rig.event_count; i++)
		count += rig.events[i].type == type;
	return count;
}

static inline const struct event *nth(enum event_type type, size_t index)
{
	size_t place = 0;

	assert_true(index < count_of(type));
	while (rig.events[place].type != type || index-- > 0)
		place++;
	return &rig.events[place];
}

/* NULL if the subject had no loss. It may not have two. */
static inline const struct loss *loss_of(enum subject subject)
{
	const struct loss *found = NULL;

	for (size_t i = 0; i < count_of(EVENT_LOSS); i++) {
		if (nth(EVENT_LOSS, i)->loss.subject != subject)
			continue;
		assert_null(found);
		found = &nth(EVENT_LOSS, i)->loss;
	}
	return found;
}

static inline void assert_loss(enum subject subject, int64_t count, int64_t max_ns)
{
	const struct loss *loss = loss_of(subject);

	assert_true(loss && loss->end_ns == rig.trackers.last_tick.tick.time_ns);
	assert_int_equal(loss ? loss->count : 0, count);
	assert_int_equal(loss ? loss->max_ns : 0, max_ns);
}

/* Both the target and an event of the latest tick say so. */
static inline void assert_reduced(enum subject subject, enum coverage_state state,
				  const char *words)
{
	size_t events = 0;

	for (size_t i = 0; i < count_of(EVENT_COVERAGE); i++) {
		const struct coverage_change *change = &nth(EVENT_COVERAGE, i)->coverage;

		events += change->subject == subject && change->state == state &&
			  change->time_ns == rig.now_ms * MS &&
			  strstr(pool_text(change->reason), words);
	}
	assert_int_equal(events, 1);
	assert_int_equal(rig.target.coverage[subject].state, state);
	assert_int_equal(rig.target.coverage[subject].since_ns, rig.now_ms * MS);
}

#define assert_text(id, expected) assert_string_equal(pool_text(id), expected)
#define assert_unknown(value) assert_false(measured(value))

#endif
