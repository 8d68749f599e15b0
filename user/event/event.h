/*
 * event.h: the contract between the two halves of the program. Live capture and a recording
 * yield the same stream of these, and everything after that point is pure.
 *
 * Times count from the moment of attaching, so what began earlier starts below 0. Every number
 * is an int64_t that may be NOT_MEASURED. Texts and stacks lie in the stream's pool.
 *
 * Each member of an event must also stand in its list in fields.c. A unit test holds them to that.
 */
#ifndef JVMLAG_EVENT_H
#define JVMLAG_EVENT_H

#include "base/duration.h"
#include "base/value.h"
#include "event/pool.h"

#define TICK_NS (100 * NS_PER_MS)
#define NAME_SIZE 48

/* Recordings hold the numbers of all the enums here, so a new member takes the next number. */
enum event_type {
	EVENT_TICK = 2,
	EVENT_PAUSE = 3,
	EVENT_LOST_PAUSES = 4,
	EVENT_COLLECTION = 5,
	EVENT_STALL = 6,
	EVENT_COMPILE = 7,
	EVENT_DEOPT = 8,
	EVENT_CARD_SCAN = 9,
	EVENT_CARD_VALUE = 10,
	EVENT_COVERAGE = 11,
	EVENT_LOSS = 12,
	EVENT_JVM_END = 13,
	EVENT_GAP = 14,
	EVENT_HANDSHAKE = 15,
	EVENT_COUNTED_PAUSES = 16,
};

/* Every type's number is below this. */
#define EVENT_TYPE_LIMIT 32

enum work_item {
	WORK_LOADERS = 0,
	WORK_CLASSES = 1,
	WORK_ANONYMOUS_CLASSES = 2,
	WORK_FINALIZABLE = 3,
	WORK_PACKET_OVERFLOWS = 4,
	WORK_OBJECT_OVERFLOWS = 5,
	WORK_SWEEPS = 6,
	WORK_SWEEPS_CONSECUTIVE = 7,
	WORK_SWEEP_DELAY_NS = 8,
	WORK_ITEMS,
};

/* These items are the most in one pause, and so do not add up as the others do. */
static inline bool work_is_maximum(enum work_item item)
{
	return item == WORK_SWEEPS_CONSECUTIVE || item == WORK_SWEEP_DELAY_NS;
}

enum queue {
	QUEUE_C1 = 0,
	QUEUE_C2 = 1,
	QUEUE_MAIN = 2,
	QUEUE_COUNT,
};

enum card_phase {
	CARDS_SCAN = 0,
	CARDS_UPDATE_REFS = 1,
	CARDS_UPDATE_RS = 2,
	CARD_PHASES,
};

enum card_statistic {
	CARD_DIRTY_RUN = 0,
	CARD_CLEAN_RUN = 1,
	CARD_DIRTY_SHARE = 2,
	CARD_CLEAN_SHARE = 3,
	CARD_MAX_DIRTY_RUN = 4,
	CARD_MAX_CLEAN_RUN = 5,
	CARD_OBJECTS = 6,
	CARD_ALTERNATIONS = 7,
	CARD_STATISTICS,
};

/* A share is of a chunk, where CARD_WHOLE_CHUNK is all of it. The other statistics are counts. */
static inline bool card_statistic_is_share(enum card_statistic statistic)
{
	return statistic != CARD_OBJECTS && statistic != CARD_ALTERNATIONS;
}

#define CARD_WHOLE_CHUNK (1 << 20)

struct work {
	int64_t items[WORK_ITEMS];
};

struct thread {
	int64_t tid;
	struct pool_id name, stack;
};

#define PPM 1000000

/* A quantum as Metronome itself accounts for it: only a part of the pause. */
struct quantum {
	int64_t delay_ns; /* after the pause's start */
	int64_t duration_ns, to_stop_ns, utilization_ppm;
};

struct pause {
	int64_t start_ns, duration_ns, to_stop_ns;
	struct pool_id operation;
	int64_t gc;
	struct pool_id cause; /* of the collection that it belongs to */
	int64_t requested; /* that cause is the application's, or an operator's, own request */
	struct thread last_thread;
	int64_t cpu_wait_ns, throttled_ns;
	struct quantum quantum;
	struct work work;
	int64_t blocked_ns;
	struct pool_id blocked_in; /* where most of that time went */
	struct thread blocked_thread;
	struct thread requester;
	int64_t allocation_bytes; /* if a large allocation caused it */
	int64_t unfinished; /* the JVM ended in it, so it lasts until the JVM was last seen alive */
};

#define LENGTH_BOUNDS 13

/* The upper bounds by which lengths are sorted for a histogram. */
extern const int64_t length_bounds_ns[LENGTH_BOUNDS];

/* The lengths of some pauses, or of their times to stop. */
struct lengths {
	int64_t total_ns, max_ns;
	int64_t within[LENGTH_BOUNDS]; /* how many were no longer than each bound */
};

/* Pauses of one operation that were counted in a map, but whose single times are lost. */
struct lost_pauses {
	int64_t end_ns; /* they ended after the previous tick, and by this time */
	int64_t count;
	struct pool_id operation;
	int64_t gc;
	struct lengths durations, to_stop;
};

/* Pauses of one kind, in a JVM that has no probes. All of it comes from the JVM's own totals. */
struct counted_pauses {
	int64_t end_ns; /* they ended after the previous tick, and by this time */
	int64_t count, total_ns;
	int64_t longest_ns; /* at least; the totals do not tell exactly */
	int64_t to_stop_ns; /* if there was only one pause */
	int64_t gc;
	struct pool_id collection, cause; /* the cause is that of the last of them */
	int64_t requested;
	/* These have no event, since the JVM describes only its latest collection of a kind. */
	int64_t earlier_collections, earlier_collection_ns;
};

/* Single events of another subject that were lost after the previous tick, and by end_ns. */
struct loss {
	int64_t end_ns, subject;
	int64_t count, max_ns; /* from a map, where there is one for them */
};

/* The JVM ended by time_ns. It follows the unfinished pause, if there is one. */
struct jvm_end {
	int64_t time_ns;
	int64_t within_ns; /* how much earlier it may have ended, if jvmlag was held up; else 0 */
};

/* Nothing is known from the last tick to end_ns, where the next tick follows. */
struct gap {
	int64_t end_ns;
	struct pool_id reason;
};

/* From time_ns on, a subject's coverage is this. See struct coverage. */
struct coverage_change {
	int64_t time_ns, subject, state;
	struct pool_id probes, reason;
};

struct collection {
	int64_t start_ns, duration_ns, id;
	struct pool_id name, cause;
	int64_t concurrent, heap_before_bytes, heap_after_bytes;
	struct work work;
	int64_t evacuation_failed, promoted_bytes, reference_ns;
	int64_t stopped_ns; /* in the pauses of a concurrent cycle */
};

#define STALL_FOR_CRITICAL_REGION "JNI Critical Region"
#define STALL_FOR_PACING "Pacing"

struct stall {
	int64_t start_ns, duration_ns;
	struct pool_id reason;
	struct thread thread;
	struct thread holder; /* of the JNI critical region that was waited for */
};

/* Only a long handshake has an event. */
struct handshake {
	int64_t start_ns, duration_ns;
	struct pool_id operation;
	struct thread thread; /* that asked for it */
};

struct compile {
	int64_t start_ns, duration_ns, id, queue, tier, osr, wait_ns;
	struct pool_id method;
};

struct deopt {
	int64_t start_ns;
	struct pool_id reason, action;
	struct pool_id method, file;
	int64_t line;
};

/* What one phase scanned since the last tick. */
struct card_scan {
	int64_t phase, chunks, chunks_sampled, cards, dirty_cards;
	int64_t chunk_cards; /* the size of a whole chunk */
};

/* One bar of a statistic's histogram, since the last tick. */
struct card_value {
	int64_t phase, statistic, value, count;
};

/* A queue that the JVM does not have has no `added`. */
struct queue_reading {
	int64_t added, removed, busy_ns; /* running totals */
	int64_t size, peak, threads;
	int64_t max_wait_ns; /* since the last tick */
	/* The oldest compile in progress, and the first tick that showed it. */
	struct pool_id compiling;
	int64_t compiling_since_ns;
};

struct memory_reading {
	int64_t is_counted,
		allocated_bytes; /* a running total, as of this tick or an earlier one */
	int64_t young_used_bytes, old_used_bytes, old_capacity_bytes;
	int64_t metaspace_used_bytes, metaspace_max_bytes, classes_loaded;
	int64_t metaspace_committed_bytes; /* which is what the limit bounds */
};

/* Waits that are too many for an event each. */
struct wait_reading {
	int64_t paced_count, paced_ns; /* running totals of the pacer's sleeps that have no event */
	int64_t longest_pacing_ns; /* among them, since the last tick */
	int64_t stalled_since_ns; /* if a stall is known to be going on */
	int64_t handshakes, handshake_ns,
		own_handshake_ns; /* running totals; "own" if Java code asked */
	int64_t longest_handshake_ns; /* since the last tick */
	struct pool_id own_operation; /* of the latest own handshake since the last tick */
};

/* The JVM's process, as the kernel sees it. */
struct process_reading {
	int64_t is_counted; /* the next three are as of this tick; else as of an earlier one */
	int64_t cpu_ns, cpu_wait_ns, major_faults; /* running totals, over all threads */
	int64_t throttled_ns, stopped_ns; /* running totals of wall-clock time */
	int64_t stopped_since_ns; /* if it is stopped now */
	struct pool_id stopped_by;
	int64_t cpu_limit_ppm, resident_bytes, swapped_bytes, memory_limit_bytes;
	int64_t cpus; /* that it may run on */
	/* What other processes used of those in the last second, if it waited for them. */
	int64_t others_cpu_ppm;
};

/*
 * The JVM's counters and gauges, about every TICK_NS. A stream begins with a tick at time 0, and
 * each pause that ended by a tick's time comes before that tick.
 */
struct tick {
	int64_t time_ns;
	int64_t wall_origin_ns; /* what the wall clock makes of time 0; it moves if that is set */
	int64_t lost_events;
	int64_t pause_start_ns; /* of the pause in progress, if there is one */
	struct pool_id pause_operation;
	int64_t pause_gc;
	struct work work; /* running totals */
	struct queue_reading queues[QUEUE_COUNT];
	int64_t code_used_bytes, code_capacity_bytes, code_full_count, deopts;
	int64_t jvm_gc_percent; /* by which the JVM resizes its heap */
	struct process_reading process;
	struct memory_reading memory;
	struct wait_reading waits;
	int64_t code_evicted; /* a running total */
	struct pool_id pause_blocked_in; /* if the pause in progress is blocked now */
	int64_t code_compiled; /* a running total */
};

struct event {
	enum event_type type;
	union {
		struct tick tick;
		struct pause pause;
		struct lost_pauses lost_pauses;
		struct collection collection;
		struct stall stall;
		struct compile compile;
		struct deopt deopt;
		struct card_scan card_scan;
		struct card_value card_value;
		struct coverage_change coverage;
		struct loss loss;
		struct jvm_end jvm_end;
		struct gap gap;
		struct handshake handshake;
		struct counted_pauses counted_pauses;
	};
};

struct event_sink {
	void (*accept)(void *context, const struct event *event);
	void *context;
};

static inline void event_emit(const struct event_sink *sink, const struct event *event)
{
	sink->accept(sink->context, event);
}

/* Whether it collected the whole heap with the application stopped. */
bool collection_is_full(const struct collection *collection);

/* An event of the type with nothing measured. */
void event_blank(struct event *event, enum event_type type);

/* Whoever holds on to an event calls this after each turn of the pool: see pool.h. */
void event_keep(const struct event *event);

void tick_keep(const struct tick *tick);

/* `otherwise_ns` stands in for card events, which have no time of their own. */
int64_t event_start_ns(const struct event *event, int64_t otherwise_ns);
/* 0 for what has no length. */
int64_t event_duration_ns(const struct event *event);

/* Adds to each running total of `tick` what that total rose by from `before` to `after`. */
void tick_shift_totals(struct tick *tick, const struct tick *before, const struct tick *after);

const char *queue_name(enum queue queue);

#endif
