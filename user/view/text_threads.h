/* text_threads.h: a thread dump for people. */
#ifndef JVMLAG_VIEW_TEXT_THREADS_H
#define JVMLAG_VIEW_TEXT_THREADS_H

#include <stdio.h>

#include "event/target_info.h"
#include "event/thread_dump.h"

/* False if out of memory. */
bool text_print_threads(FILE *out, const struct target_info *target,
			const struct thread_dump *dump);

#endif
