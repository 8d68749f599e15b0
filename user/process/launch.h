/*
 * launch.h: a command that we start, and the only process that we ever stop. It is held with
 * ptrace whenever it creates a thread, until its probes are in place. If we die, the kernel lets
 * it go.
 */
#ifndef JVMLAG_LAUNCH_H
#define JVMLAG_LAUNCH_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

struct launch;

enum launch_state {
	LAUNCH_HELD, /* the command has just created a thread, and waits for the next step */
	LAUNCH_RUNNING, /* nothing happened in time, or a signal came */
	LAUNCH_EXITED,
};

/* With `quiet_stdout`, the command's output goes to stderr and leaves stdout to our data. */
int launch_start(char *const *command, bool quiet_stdout, struct launch **out, struct error *error);
pid_t launch_pid(const struct launch *launch);
enum launch_state launch_step(struct launch *launch, int64_t patience_ns);
/* Whether this process is the command, and has been traced from its start. */
bool launch_holds(const struct launch *launch, pid_t pid);
/* From here on, the command runs untraced. */
void launch_release(struct launch *launch);
/* The command's exit code as a shell gives it. Valid once the command has exited. */
int launch_exit_code(const struct launch *launch);
/* The command runs on. Takes NULL. */
void launch_free(struct launch *launch);

/* Lists up to `limit` of the processes below `pid`. */
size_t launch_descendants(pid_t pid, pid_t *found, size_t limit);

#endif
