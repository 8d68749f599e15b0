/* jit.h: the compile queues, single compiles, and the code cache. */
#ifndef JVMLAG_CAPTURE_JIT_H
#define JVMLAG_CAPTURE_JIT_H

#include "capture/compiling.h"

struct queue_tracker {
	int64_t added_before, queued_before; /* as of attaching */
	uint64_t removes_counted;
	int64_t packed_busy; /* see BUSY_ACTIVE in abi.h */
	bool sized; /* its size has been read once */
	int64_t most_removes_without_add;
	int64_t unreadable_ticks;
	/* The process's total, and how much of that the compilers had tasks for. */
	int64_t stopped_ns, stopped_busy_ns;
};

struct jit_tracker {
	struct intake *intake;
	struct queue_tracker queues[QUEUE_COUNT];
	uint64_t hits, quiet_ticks;
	int64_t second; /* of the last tick */
	int64_t unreadable_cache_ticks, first_evictions, first_compiles;
	struct compiling_tracker compiling;
};

void jit_on_compile(struct jit_tracker *tracker, const struct compile_record *record);
/*
 * Whether this tick should read the JVM's memory. Such reads are most of what a tick costs, and
 * while no probe of the JIT is hit, little changes there, so they are made once a second. Call once
 * for each tick.
 */
bool jit_is_due(struct jit_tracker *tracker);
/* No compile is running, and no reading is due before the next hit or second. */
bool jit_is_at_rest(const struct jit_tracker *tracker);
/* Updates the last tick's queues and code cache. */
void jit_read(struct jit_tracker *tracker, bool is_due, struct tick *tick);

#endif
