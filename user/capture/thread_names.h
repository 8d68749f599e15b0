/* thread_names.h: a thread's Java name where that can be believed, and else its kernel name. */
#ifndef JVMLAG_CAPTURE_THREAD_NAMES_H
#define JVMLAG_CAPTURE_THREAD_NAMES_H

#include "capture/intake.h"

struct name_tracker {
	struct intake *intake;
	bool java_names_hold; /* some thread's Java name has agreed with its kernel name */
	bool has_tried_first_threads;
	/*
	 * Finds a thread by its id in the JVM's pid namespace. Returns the id that users see, or 0.
	 */
	uint32_t (*find_thread)(void *context, uint32_t inner_tid,
				char kernel_name[KERNEL_NAME_SIZE]);
	void *context;
};

/* `java_name` is NULL where the probe reads none. */
void thread_names_describe(struct name_tracker *tracker, uint32_t tid,
			   const char kernel_name[KERNEL_NAME_SIZE],
			   const struct java_name *java_name, struct thread *thread);
/* The same for a thread that no probe ran on. It stays without a tid if it cannot be found. */
void thread_names_look_up(struct name_tracker *tracker, uint32_t inner_tid,
			  const struct java_name *java_name, struct thread *thread);

#endif
