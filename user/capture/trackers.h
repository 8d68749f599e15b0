/* trackers.h: all trackers of one JVM. It hands each record to its tracker, and makes the ticks. */
#ifndef JVMLAG_CAPTURE_TRACKERS_H
#define JVMLAG_CAPTURE_TRACKERS_H

#include "capture/cards.h"
#include "capture/deopts.h"
#include "capture/handshakes.h"
#include "capture/idle_ticks.h"
#include "capture/jit.h"
#include "capture/jvm_totals.h"
#include "capture/memory.h"
#include "capture/pauses.h"
#include "capture/process_usage.h"

struct trackers {
	struct idle_ticks idle;
	struct intake intake;
	struct event last_tick; /* the caller keeps its wall_origin_ns up to date */
	bool jvm_has_exited; /* the caller sets this before the last tick */
	/* The caller sets this for short intervals, and before the last tick. */
	bool each_tick_ends_sample;
	bool has_reported_end;
	struct name_tracker names;
	struct pause_tracker pauses;
	struct open_pause_tracker open_pause;
	struct lost_pause_tracker lost_pauses;
	struct collection_tracker collections;
	struct stall_tracker stalls;
	struct jit_tracker jit;
	struct deopt_tracker deopts;
	struct card_tracker cards;
	struct usage_tracker usage;
	struct stack_tracker stacks;
	struct handshake_tracker handshakes;
	struct memory_tracker memory;
	struct totals_tracker totals;
};

/* Passes the records in the ring to trackers_on_record(). */
struct ring_drain {
	void (*run)(void *context);
	void *context;
};

/* For zeroed trackers whose intake has been filled in, all but its sink. */
void trackers_init(struct trackers *trackers);
/* Makes the tick of time 0. Call as soon as the slot has its origin. */
void trackers_start(struct trackers *trackers);
/* Gives the sink the tick of time 0, and from then on all events. */
void trackers_deliver(struct trackers *trackers, struct event_sink sink);

void trackers_on_record(struct trackers *trackers, const struct record_header *record);
/*
 * Emits all that has happened by `now_ns`, and then a tick. False, with no tick, while a preempted
 * probe holds back a pause that has ended.
 */
bool trackers_tick(struct trackers *trackers, int64_t now_ns, struct ring_drain drain);

#endif
