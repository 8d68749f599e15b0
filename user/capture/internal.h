/* internal.h: what the files of capture share. */
#ifndef JVMLAG_CAPTURE_INTERNAL_H
#define JVMLAG_CAPTURE_INTERNAL_H

#include "capture/capture.h"

#define OPEN_COLLECTIONS 8
#define WAITING_STALLS 256

/* The probes write to a slot while we read it. */
#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)
#define TAKE(field) __atomic_exchange_n(&(field), 0, __ATOMIC_ACQ_REL)

/* Sites that may cost too much in a storm have links of their own, to be taken off meanwhile. */
enum site_group {
	GROUP_STEADY,
	GROUP_DEOPTS,
	GROUP_CONCURRENT_CARDS,
	SITE_GROUPS,
};

struct link_set {
	struct link *links[MAX_SITES];
	size_t count;
};

struct open_collection {
	uint64_t key; /* 0 if the entry is free */
	struct collection_kind kind;
	bool heap_before_is_whole;
	const char *name; /* its kind's, unless another collection has taken it over */
	struct collection collection; /* it has a duration once it has ended */
	uint64_t work_before[PROBED_WORK]; /* with that of collections within it added */
};

struct collection_tracker {
	struct open_collection open[OPEN_COLLECTIONS];
	uint64_t lost_marks;
	int64_t last_id, skipped_id, last_start_ns;
	struct collection_kind last_started;
	struct stall stalls[WAITING_STALLS];
	size_t stall_count;
};

struct pause_tracker {
	struct pause_reading inherited; /* in progress when we attached */
	bool state_readable;
	int64_t last_end_ns, gc_pauses;
	uint64_t jvm_begin_ns; /* of the latest pause that was read from the JVM's memory */
	uint64_t ended_begin_ns; /* of a pause that the JVM has ended, and our probe not yet */
	int64_t ended_seen_ns;
	uint64_t received, lost_reported;
	struct lost_operation lost[LOST_OPERATIONS];
};

struct queue_tracker {
	int64_t added_before, queued_before; /* as of attaching */
	uint64_t removes_counted;
	bool sized; /* its size has been read once */
};

struct deopt_tracker {
	int64_t jvm_count, unseen, calm_ticks;
	bool jvm_count_is_wrong;
};

struct card_tracker {
	int64_t credit_ns;
	double chunks_per_tick, read_ns;
	uint64_t chunk_cards[PROBED_PHASES]; /* the largest chunk so far */
};

struct capture {
	struct probes *probes;
	struct slot *slot;
	struct jvm *jvm;
	struct target_info *target;
	struct pool *pool;
	struct plan plan;
	struct link_set groups[SITE_GROUPS];
	struct event_sink sink;
	int64_t clock_offset_ns; /* of our clock from the probes' */
	struct event last_tick;
	int64_t lost_events; /* beside those that the probes count */
	int64_t next_thread_search;
	bool java_names_hold; /* one has agreed with its kernel name */

	struct pause_tracker pauses;
	struct collection_tracker collections;
	struct queue_tracker queues[PROBED_QUEUES];
	uint64_t jit_hits, quiet_ticks;
	struct deopt_tracker deopts;
	struct card_tracker cards;
};

/* From the probes' clock to the events'. */
static inline int64_t capture_time(const struct capture *capture, uint64_t probe_ns)
{
	return value_clamp((int64_t)(probe_ns - capture->slot->origin_ns), -DURATION_MAX_NS,
			   DURATION_MAX_NS);
}

/* A figure that came from the JVM's memory: unknown if it is absurd. */
static inline int64_t capture_amount(uint64_t value)
{
	return value <= DURATION_MAX_NS ? (int64_t)value : NOT_MEASURED;
}

/* The largest value since the last call. */
static inline uint64_t capture_take_maximum(struct maximum *maximum)
{
	uint64_t largest = 0;

	for (size_t i = 0; i < MAXIMUM_LANES; i++) {
		uint64_t value = LOAD(maximum->lanes[i].value) ? TAKE(maximum->lanes[i].value) : 0;

		largest = MAX(largest, value);
	}
	return largest;
}

/* links.c */
void capture_attach_group(struct capture *capture, enum site_group group);
void capture_detach_group(struct capture *capture, enum site_group group);

/* pauses.c */
void capture_inherit_pause(struct capture *capture);
void capture_on_pause(struct capture *capture, const struct pause_record *record);
/*
 * Drains the ring, and gives the tick its time and the pause in progress. False, with the tick as
 * it was, while a preempted probe holds back a pause that has ended.
 */
bool capture_read_pauses(struct capture *capture, struct tick *tick);

/* collections.c */
void capture_on_mark(struct capture *capture, const struct collection_record *record);
void capture_on_stall(struct capture *capture, const struct stall_record *record);
/* Gives a GC pause the cause of the collection that it belongs to. */
void capture_place_pause(struct capture *capture, const struct pause_kind *kind,
			 struct pause *pause);
/* Leaves unknown what is not measured. */
void capture_convert_work(const struct capture *capture, const __u64 counts[PROBED_WORK],
			  struct work *work);

/* threads.c: `java_name` is NULL where the probe reads none. */
void capture_name_thread(struct capture *capture, uint32_t tid,
			 const char kernel_name[KERNEL_NAME_SIZE],
			 const struct java_name *java_name, struct thread *thread);

/* cards.c */
void capture_begin_cards(struct capture *capture);
void capture_read_cards(struct capture *capture);

/* jit.c */
void capture_on_compile(struct capture *capture, const struct compile_record *record);
void capture_on_deopt(struct capture *capture, const struct deopt_record *record);
void capture_read_jit(struct capture *capture, struct tick *tick);

#endif
