/*
 * live.h: one running JVM, found by pid or name, or started by us. For source/ alone. Each function
 * does what source.h says of its namesake.
 */
#ifndef JVMLAG_LIVE_H
#define JVMLAG_LIVE_H

#include "capture/capture.h"
#include "process/launch.h"
#include "source/source.h"

/* Ready to be opened when zeroed but for the target and the pool. */
struct live {
	struct target_info *target;
	struct pool *pool;
	struct probes *private_probes; /* NULL while it uses shared probes */
	struct launch *launch;
	struct jvm *jvm;
	struct capture *capture;
	int64_t next_tick_ns;
	bool exited;
};

int live_open(struct live *live, const struct source_options *options, struct error *error);
void live_close(struct live *live);

int live_find(struct live *live, const char *name, struct error *error);
int live_find_started(struct live *live, pid_t pid, struct error *error);
int live_plan(struct live *live, const struct plan_options *options, struct error *error);
int live_attach(struct live *live, struct shared_probes *shared, struct error *error);

/* False at the end of the stream. */
bool live_step(struct live *live, struct pollfd *other);
void live_finish(struct live *live);

void live_detach(struct live *live);
void live_prepare_exit(struct live *live);
struct command_outcome live_end_command(struct live *live, bool await);

#endif
