/*
 * source.h: a stream of events, from a running JVM or from a recording. A source owns its target
 * and its pool. It prints nothing, and writes no file.
 */
#ifndef JVMLAG_SOURCE_H
#define JVMLAG_SOURCE_H

#include <poll.h>
#include <sys/types.h>

#include "base/error.h"
#include "event/thread_dump.h"
#include "jvm/plan.h"
#include "source/shared_probes.h"

typedef void source_warner(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Takes the file's name, and the time of its last tick. */
#define CUT_FILE_WARNING "%s is truncated; it was read up to where it was cut, %s after attaching"

/* Either names or a command. The texts must outlive the source. */
struct source_options {
	const char *const *names; /* a pid, a JVM's name, or the files of recordings */
	size_t name_count;
	char **command; /* to be started, or NULL */
	bool stdout_is_taken; /* by our data, so the command's output goes to stderr */
	bool reads_only; /* the JVM's memory, for source_dump_threads(): it places no probe */
	struct plan_options plan;
	source_warner *warn; /* is told of each file of a set that is empty, cut or damaged */
};

/* What became of a command that the source started. Zeroed if it started none. */
struct command_outcome {
	int exit_code;
	pid_t running_pid; /* 0 unless the command runs on */
};

struct source;

/* NULL if out of memory. */
struct source *source_new(size_t pool_entries);
/* Takes NULL. */
void source_free(struct source *source);

bool source_is_name_of_recording(const char *name);
/* Whether this is neither a pid nor the file of a recording. */
bool source_is_name_of_jvm(const char *name);
/* Opens the oldest run of the recordings, or attaches to the JVM and begins to count. */
int source_open(struct source *source, const struct source_options *options, struct error *error);

/*
 * The steps that source_open() takes for a running JVM, for a caller that watches many: find, plan,
 * attach. The JVM can block each of them.
 */

/* By pid or name. A JVM that is still starting gets a few seconds. */
int source_find(struct source *source, const char *name, struct error *error);
/* Does not wait: -EAGAIN while the JVM is starting, and -ENOENT if the process is no JVM. */
int source_find_started(struct source *source, pid_t pid, struct error *error);
/* Of the JVM that was found. */
pid_t source_pid(const struct source *source);
int source_plan(struct source *source, const struct plan_options *options, struct error *error);
/* Loads probes for this JVM alone if `shared` is NULL, or cannot serve the JVM. */
int source_attach(struct source *source, struct shared_probes *shared, struct error *error);

/*
 * Needs only the plan. CPU times count from the dump `before`, which may be NULL. NULL on failure.
 */
struct thread_dump *source_dump_threads(struct source *source, const struct thread_dump *before,
					enum dump_depth depth, struct error *error);

/* Its coverage is that of the latest event. */
const struct target_info *source_target(const struct source *source);
struct pool *source_pool(const struct source *source);

/* The sink gets all events from here on. A live source gives it the first tick at once. */
void source_start(struct source *source, struct event_sink sink);
/*
 * Gives the sink the events up to the next tick. A live source waits until that tick is due, but
 * returns early, with no events, if `other` is ready; `other` may be NULL. Returns 1, 0 at the end
 * of the stream or after an interrupt, or a negative errno.
 */
int source_step(struct source *source, struct pollfd *other, struct error *error);
/* A step of a live source without the wait, for a caller that has a timer. False at the end. */
bool source_step_now(struct source *source);
/* The same, but cheaper, since it does not ask whether the JVM has exited. */
void source_tick(struct source *source);
/*
 * Ends the stream of a live source with a last tick, which takes in all that the probes have seen.
 */
void source_finish(struct source *source);

/* Tells a live source that samples now have this length. */
void source_set_interval(struct source *source, int64_t interval_ns);
/*
 * Up to this time, a live source may hold back ticks without news, which saves CPU time. A step
 * then gives no events. Such ticks come with the next news, or at the next whole second.
 */
void source_defer_idle_ticks(struct source *source, int64_t until_ns);

bool source_is_recording(const struct source *source);
/* Whether it reads regular files, so that it never waits and can go back. */
bool source_can_rewind(const struct source *source);
/* Also takes the target's coverage back to the start. After a failure, take no more steps. */
int source_rewind(struct source *source, struct error *error);
/* A set of files may be from several runs of jvmlag. Each run is a stream of its own. */
bool source_has_later_run(const struct source *source);
/* Also changes the target. After a failure, take no more steps. */
int source_next_run(struct source *source, struct error *error);
/* Whether the stream has ended where a file is cut or damaged. */
bool source_ends_early(const struct source *source);
/* The name of the only file if it was found to be cut short, or NULL. */
const char *source_cut_file(const struct source *source);

bool source_is_attached(const struct source *source);
/* Whether the last step found that the JVM had exited. */
bool source_jvm_exited(const struct source *source);
/* Asks the kernel, for a caller of source_tick(). */
bool source_check_exit(struct source *source);

/* Takes the probes off, and closes the JVM's files. The target and the pool stay. */
void source_detach(struct source *source);
/*
 * Takes the probes off so that our exit need not wait for the kernel. Call it only when about to
 * exit, with all output closed. The JVM cannot block this call, as it can the closing of its files.
 */
void source_prepare_exit(struct source *source);
/* Detaches, and with `await` waits until the command ends, or for a while after an interrupt. */
struct command_outcome source_end_command(struct source *source, bool await);

#endif
