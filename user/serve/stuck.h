/* stuck.h: a worker's job that a process has kept waiting for too long. */
#ifndef JVMLAG_STUCK_H
#define JVMLAG_STUCK_H

#include <inttypes.h>

#include "base/duration.h"
#include "base/workers.h"
#include "session/console.h"

#define STUCK_NS (2 * NS_PER_S)

static inline bool job_is_stuck(const struct job *job)
{
	return job_running_ns(job) > STUCK_NS;
}

static inline void say_once_if_stuck(const struct job *job, int64_t pid, bool *said)
{
	if (*said || !job_is_stuck(job))
		return;
	*said = true;
	console_say("process %" PRId64 " is left out while reading its files or memory blocks; "
		    "check the file systems that it uses",
		    pid);
}

#endif
