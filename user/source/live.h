/* live.h: one running JVM as a stream of events, found by pid or name, or started by us. */
#ifndef JVMLAG_LIVE_H
#define JVMLAG_LIVE_H

#include <poll.h>

#include "capture/capture.h"
#include "cmd/options.h"
#include "process/launch.h"

/* Closed when zeroed. */
struct live {
	struct pool *pool;
	struct probes *probes;
	struct launch *launch;
	struct jvm *jvm;
	struct capture *capture;
	int64_t next_tick_ns;
	bool exited;
};

/* A pid, or a name that matches one JVM. */
int live_find(const char *source, pid_t *pid, struct error *error);
/* Attaches and starts counting. Close it even after a failure. */
int live_open(struct live *live, const struct options *options, struct target_info *target,
	      struct pool *pool, struct error *error);

/*
 * Sleeps until the next tick is due, the JVM exits, a signal comes, or `other` is ready. Returns
 * whether to tick now.
 */
bool live_wait(struct live *live, struct pollfd *other);

void live_detach(struct live *live);
/*
 * Returns the exit code of a command that we started, or 0. Unless `await_command`, one that is
 * still running is left to run on.
 */
int live_close(struct live *live, bool await_command);

#endif
