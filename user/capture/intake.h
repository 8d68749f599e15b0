/*
 * intake.h: what all trackers of one JVM share. A tracker turns one subject's records and counts
 * into events. No tracker knows the kernel or a clock, so unit tests can feed them with plain
 * structs.
 */
#ifndef JVMLAG_CAPTURE_INTAKE_H
#define JVMLAG_CAPTURE_INTAKE_H

#include "jvm/jvm.h"

/* The probes write to a slot while we read it. */
#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)
#define TAKE(field) __atomic_exchange_n(&(field), 0, __ATOMIC_ACQ_REL)

/* A single read of the JVM's memory may be torn. After this many in a row, the failure is real. */
#define MAX_UNREADABLE_TICKS 20

struct intake {
	struct jvm *jvm;
	const struct plan *plan;
	struct slot *slot; /* its origin_ns is time 0 of the events */
	struct target_info *target;
	struct pool *pool;
	struct event_sink sink; /* zeroed until the tick of time 0 is delivered */
	/*
	 * An exiting process loses its memory, and every read then fails through no fault of ours.
	 */
	bool (*jvm_is_exiting)(const struct intake *intake);

	bool memory_is_locked; /* so every read of it fails, for now */
	/*
	 * Costly figures are read at the ends of samples, and at each tick only while that is
	 * cheap.
	 */
	bool ends_sample, wants_each_tick;
	int64_t now_ns; /* when the tick that is being made began */
	int64_t dropped_events; /* by the trackers; the probes count their losses in the slot */
	uint64_t losses_seen[LOSS_KINDS];
	uint64_t subjects_with_loss; /* a SUBJECT_BIT() for each entry of `losses` that is in use */
	struct loss losses[SUBJECT_COUNT]; /* since the last tick */
};

/*
 * A tracker's probes that may cost too much. The tracker wishes, and capture.c acts after the tick.
 */
struct probe_switch {
	bool is_wanted, is_on;
};

/* From the probes' clock to the events'. */
static inline int64_t intake_time(const struct intake *intake, uint64_t probe_ns)
{
	return value_clamp((int64_t)(probe_ns - intake->slot->origin_ns), -DURATION_MAX_NS,
			   DURATION_MAX_NS);
}

/* Whole milliseconds make ticks repeat, and so compress. */
static inline int64_t intake_tick_time(int64_t now_ns, int64_t last_tick_ns)
{
	return MAX(now_ns - now_ns % NS_PER_MS, last_tick_ns);
}

/* A figure that came from the JVM's memory: unknown if it is absurd. */
static inline int64_t intake_amount(uint64_t value)
{
	return value <= DURATION_MAX_NS ? (int64_t)value : NOT_MEASURED;
}

/* A probe takes a microsecond or more, so finer digits are noise, and costly to record. */
static inline int64_t intake_whole_us(int64_t ns)
{
	return measured(ns) ? ns - ns % NS_PER_US : ns;
}

/* The largest value since the last call. */
uint64_t intake_take_maximum(struct maximum *maximum);

/* How many losses of this kind the probes have counted since the last call. */
int64_t intake_new_losses(struct intake *intake, enum loss_kind kind);
/* Adds to the subject's loss in this tick. The count and the maximum may be NOT_MEASURED. */
void intake_lose(struct intake *intake, enum subject subject, int64_t count, int64_t max_ns);
/* Emits one event for each subject that has had a loss since the last call. */
void intake_emit_losses(struct intake *intake, int64_t end_ns);
/* The running total, of the probes and the trackers. */
int64_t intake_lost_events(const struct intake *intake);

/* Reduces the coverage of a subject and of the subjects that rest on it, and emits each change. */
void intake_reduce(struct intake *intake, enum subject subject, enum coverage_state state,
		   const char *reason);
/* A subject that rests on a missing subject becomes missing for the same reason. */
void intake_note_dependents(struct intake *intake);

#endif
