/*
 * thread_dump.h: what each Java thread of a live JVM is doing. It is no part of a stream of events.
 */
#ifndef JVMLAG_THREAD_DUMP_H
#define JVMLAG_THREAD_DUMP_H

#include "event/event.h"

/* Unwinding takes most of the time of a dump. */
enum dump_depth {
	DUMP_WITHOUT_STACKS,
	DUMP_WITH_STACKS,
};

struct dumped_thread {
	struct thread thread;
	const char *state; /* "running", "native", "blocked" or "waiting" */
	int64_t cpu_ns, cpu_wait_ns; /* since the dump before; NOT_MEASURED in the first */
	struct thread blocked_by; /* without a stack */
	int64_t life_cpu_ns, life_cpu_wait_ns;
};

struct thread_dump {
	struct pool *pool;
	int64_t taken_ns, interval_ns; /* on CLOCK_MONOTONIC, and since the dump before */
	size_t count;
	struct dumped_thread *threads;
};

/* Takes NULL. */
void thread_dump_free(struct thread_dump *dump);

#endif
