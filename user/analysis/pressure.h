/* pressure.h: what the machine did to the process, second by second. */
#ifndef JVMLAG_PRESSURE_H
#define JVMLAG_PRESSURE_H

#include "event/event.h"

/* Seconds in a row in which other processes had CPUs that the JVM's threads were waiting for. */
struct contention {
	int64_t length_ns, cpu_ns, denied_ns, others_ns;
};

/* Ready when zeroed. */
struct pressure {
	struct contention contention_now, contention_worst;
	int64_t contended_ns; /* by how much that slowed the application between pauses */
	double worst_throttled_share; /* of any one second */
	double held_share; /* of the latest second, by contention */
	int64_t faulting_ns, faults; /* of the seconds that had many major faults */
	int64_t memory_limit_bytes; /* in the last of those seconds, or 0 */
	int64_t cpus, most_swapped_bytes;

	/* Where the present second began. */
	bool has_start;
	int64_t start_ns, compiling_ns, paused_ns;
	struct process_reading start;
};

/* `paused_ns` is a running total. */
void pressure_add_tick(struct pressure *pressure, const struct tick *tick, int64_t paused_ns);

#endif
