/* capture.h: attaches to one JVM, and turns its maps and its records into events. */
#ifndef JVMLAG_CAPTURE_H
#define JVMLAG_CAPTURE_H

#include "capture/probes.h"
#include "event/thread_dump.h"
#include "jvm/jvm.h"

struct capture;

/*
 * Plans for a JVM that has started, and fills in the target. The texts of the events go
 * to the pool. All three must outlive the capture. NULL without memory.
 */
struct capture *capture_new(struct jvm *jvm, const struct plan_options *options,
			    struct target_info *target, struct pool *pool);
/* For struct probes_options. */
uint64_t capture_site_kinds(const struct capture *capture);
/* A subject that cannot be attached is missing in the target; only pauses are a must. */
int capture_attach(struct capture *capture, struct probes *probes, struct error *error);
/* Detaches, so the probes must still be there. */
void capture_free(struct capture *capture);

/* Starts counting: this moment is time 0, and completes the target. */
void capture_start(struct capture *capture);
/* Gives the sink the tick of time 0, and from then on all events. */
void capture_deliver(struct capture *capture, struct event_sink sink);
/* The moment of starting, on our CLOCK_MONOTONIC. */
int64_t capture_origin_ns(const struct capture *capture);
/*
 * Gives the sink all that has happened, and then a tick. False, with no tick, while a preempted
 * probe holds some of that back.
 */
bool capture_tick(struct capture *capture);
/* The same for the last tick. It waits longer for such a probe. */
void capture_last_tick(struct capture *capture, bool jvm_has_exited);

/* Up to this time, ticks without news may come up to a second late: see idle_ticks.h. */
void capture_defer_idle_ticks(struct capture *capture, int64_t until_ns);

/* Needs only the plan. See thread_dump_take(). */
struct thread_dump *capture_dump_threads(struct capture *capture, const struct thread_dump *before,
					 enum dump_depth depth, struct error *error);
/* Some figures are read only as often as samples need them. */
void capture_set_interval(struct capture *capture, int64_t interval_ns);
/* The part of capture_free() that the JVM cannot block. Takes NULL. */
void capture_remove_probes(struct capture *capture);

#endif
