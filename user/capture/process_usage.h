/* process_usage.h: from the kernel's readings of a process to a tick's running totals. */
#ifndef JVMLAG_CAPTURE_PROCESS_USAGE_H
#define JVMLAG_CAPTURE_PROCESS_USAGE_H

#include "base/spans.h"
#include "capture/intake.h"
#include "kernel/usage.h"

struct usage_tracker {
	struct intake *intake;
	bool has_run_delay; /* the kernel times waits for a CPU */
	/* Takes a reading. Without this function, the process is not measured. */
	void (*read)(void *context, struct usage_reading *reading);
	void *context;

	int64_t last_ns;
	bool has_first;
	struct thread_totals first;
	int64_t throttled_to_come_ns;
	struct spans holds; /* when a quota held the process, as far as the reports tell */
};

/* Updates the tick's process, for the tick's time. */
void process_usage_read(struct usage_tracker *tracker, struct tick *tick);
/* The process is not stopped, and no throttled time is left for later ticks. */
bool process_usage_is_at_rest(const struct usage_tracker *tracker, const struct tick *tick);

#endif
