/* capture.h: attaches to one JVM, and turns its maps and its records into events. */
#ifndef JVMLAG_CAPTURE_H
#define JVMLAG_CAPTURE_H

#include "capture/probes.h"
#include "jvm/jvm.h"

struct capture;

/*
 * The JVM must have started, and it and the probes must outlive the capture. Fills in the target,
 * which must too. A subject that cannot be attached is missing there; only pauses are a must.
 */
int capture_attach(struct probes *probes, struct jvm *jvm, const struct plan_options *options,
		   struct target_info *target, struct capture **out, struct error *error);
void capture_detach(struct capture *capture);

/* Starts counting: this moment is time 0, and completes the target. */
void capture_start(struct capture *capture);
/* Gives the sink the tick of time 0, and from then on all events. */
void capture_deliver(struct capture *capture, struct event_sink sink);
/* The moment of starting, on our CLOCK_MONOTONIC. */
int64_t capture_origin_ns(const struct capture *capture);
/* Gives the sink all that has happened, and then a tick. Call it once more after the JVM exits. */
void capture_tick(struct capture *capture);

#endif
