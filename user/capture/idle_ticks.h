/*
 * idle_ticks.h: most ticks of a calm JVM only repeat the tick before. Making one still costs tens
 * of microseconds, since the JVM has pushed our code and data out of the caches meanwhile. So only
 * the time of such a tick is noted, and it is emitted with the next tick that has news, or that
 * begins a second. The stream of events stays the same, except that a change of the wall clock or
 * of a CPU quota shows up to a second late.
 */
#ifndef JVMLAG_CAPTURE_IDLE_TICKS_H
#define JVMLAG_CAPTURE_IDLE_TICKS_H

#include "capture/intake.h"

#define MAX_IDLE_TICKS (NS_PER_S / TICK_NS)

/* Defers nothing when zeroed. */
struct idle_ticks {
	int64_t until_ns; /* no tick from this time on is deferred; the caller sets it */
	const struct slot *slot; /* NULL unless the last tick that was made may be repeated */
	int64_t last_ns; /* the time of the last tick, whether it was made or deferred */
	size_t count;
	int64_t times_ns[MAX_IDLE_TICKS];
};

/* The tick that has just been made will hold until a probe is hit, or the kernel holds the JVM. */
void idle_ticks_begin(struct idle_ticks *idle, const struct slot *slot, const struct tick *tick);
/* Whether the tick of this time may be deferred, unless the kernel has held the JVM. */
bool idle_ticks_may_defer(const struct idle_ticks *idle, int64_t now_ns);
void idle_ticks_defer(struct idle_ticks *idle, int64_t now_ns);
/* Emits the deferred ticks. `last` is the last tick that was made, and becomes each in turn. */
void idle_ticks_end(struct idle_ticks *idle, struct event *last, const struct event_sink *sink);

#endif
