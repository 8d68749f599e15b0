/* thread_dump.h: joins the JVM's view of its threads to the kernel's. It takes no probe. */
#ifndef JVMLAG_CAPTURE_THREAD_DUMP_H
#define JVMLAG_CAPTURE_THREAD_DUMP_H

#include "capture/intake.h"
#include "event/thread_dump.h"

/* CPU times count from the dump `before`, which may be NULL. NULL on failure. */
struct thread_dump *thread_dump_take(const struct intake *intake, const struct thread_dump *before,
				     enum dump_depth depth, struct error *error);

#endif
