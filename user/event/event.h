/*
 * event.h: the contract between the two halves of the program. Live capture and a recording
 * yield the same stream of these, and everything after that point is pure.
 *
 * Times count from the moment of attaching, so what began earlier starts below 0. Every number
 * is an int64_t that may be NOT_MEASURED, and all text is clean (see base/text.h).
 */
#ifndef JVMLAG_EVENT_H
#define JVMLAG_EVENT_H

#include "base/duration.h"
#include "base/value.h"

#define TICK_NS (100 * NS_PER_MS)
#define NAME_SIZE 48

/* Recordings hold the numbers of all the enums here: only append. */
enum event_type {
	EVENT_TICK = 2,
	EVENT_PAUSE,
	EVENT_LOST_PAUSES,
	EVENT_COLLECTION,
	EVENT_STALL,
	EVENT_COMPILE,
	EVENT_DEOPT,
	EVENT_CARD_SCAN,
	EVENT_CARD_VALUE,
	EVENT_TYPE_LIMIT,
};

enum work_item {
	WORK_LOADERS,
	WORK_CLASSES,
	WORK_ANONYMOUS_CLASSES,
	WORK_FINALIZABLE,
	WORK_PACKET_OVERFLOWS,
	WORK_OBJECT_OVERFLOWS,
	WORK_SWEEPS,
	WORK_SWEEPS_CONSECUTIVE,
	WORK_SWEEP_DELAY_NS,
	WORK_ITEMS,
};

enum queue {
	QUEUE_C1,
	QUEUE_C2,
	QUEUE_MAIN,
	QUEUE_COUNT,
};

enum card_phase {
	CARDS_SCAN,
	CARDS_UPDATE_REFS,
	CARDS_UPDATE_RS,
	CARD_PHASES,
};

/* Those before CARD_OBJECTS are shares of a chunk, where CARD_WHOLE_CHUNK is all of it. */
enum card_statistic {
	CARD_DIRTY_RUN,
	CARD_CLEAN_RUN,
	CARD_DIRTY_SHARE,
	CARD_CLEAN_SHARE,
	CARD_MAX_DIRTY_RUN,
	CARD_MAX_CLEAN_RUN,
	CARD_OBJECTS,
	CARD_ALTERNATIONS,
	CARD_STATISTICS,
};

#define CARD_WHOLE_CHUNK (1 << 20)

struct work {
	int64_t items[WORK_ITEMS];
};

struct thread {
	int64_t tid;
	char name[128];
};

#define PPM 1000000

/* A quantum as Metronome itself accounts for it: only a part of the pause. */
struct quantum {
	int64_t delay_ns; /* after the pause's start */
	int64_t duration_ns, to_stop_ns, utilization_ppm;
};

struct pause {
	int64_t start_ns, duration_ns, to_stop_ns;
	char operation[NAME_SIZE];
	int64_t gc;
	char cause[NAME_SIZE]; /* of the collection that it belongs to */
	int64_t requested; /* that cause is the application's, or an operator's, own request */
	struct thread last_thread;
	int64_t cpu_wait_ns, throttled_ns;
	struct quantum quantum;
	struct work work;
};

/* Pauses of one operation that were counted, but whose times are lost. They ended by end_ns. */
struct lost_pauses {
	int64_t end_ns, count, total_ns, max_ns;
	char operation[NAME_SIZE];
	int64_t gc;
};

struct collection {
	int64_t start_ns, duration_ns, id;
	char name[NAME_SIZE], cause[NAME_SIZE];
	int64_t concurrent, heap_before_bytes, heap_after_bytes;
	struct work work;
};

struct stall {
	int64_t start_ns, duration_ns;
	char reason[NAME_SIZE];
	struct thread thread;
};

struct compile {
	int64_t start_ns, duration_ns, id, queue, tier, osr, wait_ns;
	char method[256];
};

struct deopt {
	int64_t start_ns;
	char reason[NAME_SIZE], action[NAME_SIZE];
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
	char pause_operation[NAME_SIZE];
	int64_t pause_gc;
	struct work work; /* running totals */
	struct queue_reading queues[QUEUE_COUNT];
	int64_t code_used_bytes, code_capacity_bytes, code_full_count, deopts;
	int64_t jvm_gc_percent; /* by which the JVM resizes its heap */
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

/* An event of the type with nothing measured. */
void event_blank(struct event *event, enum event_type type);

/* Card events have no time of their own. */
int64_t event_start_ns(const struct event *event, int64_t otherwise_ns);
/* 0 for what has no length. */
int64_t event_duration_ns(const struct event *event);

const char *queue_name(enum queue queue);
const char *card_phase_name(enum card_phase phase);

#endif
