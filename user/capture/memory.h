/* memory.h: the heap's generations, the metaspace, and how much the threads have allocated. */
#ifndef JVMLAG_CAPTURE_MEMORY_H
#define JVMLAG_CAPTURE_MEMORY_H

#include "capture/intake.h"

struct memory_tracker {
	struct intake *intake;
	struct thread_changes *thread_changes;
	bool has_first;
	int64_t first_bytes;
	size_t thread_count;
};

bool memory_is_read_at_each_tick(const struct memory_tracker *tracker);
void memory_read(struct memory_tracker *tracker, struct tick *tick);

#endif
