#include "source/source.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/interrupt.h"
#include "base/text.h"
#include "jvm/discover.h"
#include "recording/reader.h"
#include "source/live.h"
#include "source/replay.h"

struct source {
	struct target_info target;
	struct pool *pool;
	struct live live;
	struct replay *replay; /* NULL unless the source is a recording */
	struct event_sink sink;
};

struct source *source_new(size_t pool_entries)
{
	struct source *source = calloc(1, sizeof(*source));

	if (!source)
		return NULL;
	source->pool = pool_new(pool_entries);
	if (!source->pool) {
		free(source);
		return NULL;
	}
	source->live = (struct live){ .target = &source->target, .pool = source->pool };
	return source;
}

void source_free(struct source *source)
{
	if (!source)
		return;
	replay_close(source->replay);
	live_close(&source->live);
	pool_free(source->pool);
	free(source);
}

/*
 * A number is a pid, and containerd://0123 a container. app.jar is a JVM's name even if a file of
 * that name lies here.
 */
bool source_is_name_of_recording(const char *name)
{
	struct stat status;

	if (discover_is_pid(name) || (strstr(name, "://") && stat(name, &status) != 0))
		return false;
	return text_equal(name, "-") || strchr(name, '/') || strstr(name, ".jlag") ||
	       (stat(name, &status) == 0 && !S_ISDIR(status.st_mode) &&
		(!text_ends(name, ".jar") || reader_recognises(name)));
}

bool source_is_name_of_jvm(const char *name)
{
	return !discover_is_pid(name) && !source_is_name_of_recording(name);
}

int source_open(struct source *source, const struct source_options *options, struct error *error)
{
	if (options->reads_only &&
	    (options->command || source_is_name_of_recording(options->names[0])))
		return error_set(error, -EINVAL,
				 "threads are read from a JVM that is running already; give its "
				 "pid or name");
	if (options->name_count > 1 ||
	    (options->name_count && source_is_name_of_recording(options->names[0])))
		return replay_open(options, &source->target, source->pool, &source->replay, error);
	return live_open(&source->live, options, error);
}

int source_find(struct source *source, const char *name, struct error *error)
{
	return live_find(&source->live, name, error);
}

int source_find_started(struct source *source, pid_t pid, struct error *error)
{
	return live_find_started(&source->live, pid, error);
}

pid_t source_pid(const struct source *source)
{
	return process_pid(source->live.jvm->process);
}

int source_plan(struct source *source, const struct plan_options *options, struct error *error)
{
	return live_plan(&source->live, options, error);
}

int source_attach(struct source *source, struct shared_probes *shared, struct error *error)
{
	return live_attach(&source->live, shared, error);
}

struct thread_dump *source_dump_threads(struct source *source, const struct thread_dump *before,
					enum dump_depth depth, struct error *error)
{
	if (source->live.capture)
		return capture_dump_threads(source->live.capture, before, depth, error);
	error_describe(error,
		       "threads are read from a running JVM; a recording does not hold them");
	return NULL;
}

const struct target_info *source_target(const struct source *source)
{
	return &source->target;
}

struct pool *source_pool(const struct source *source)
{
	return source->pool;
}

void source_start(struct source *source, struct event_sink sink)
{
	source->sink = sink;
	if (source->live.capture)
		capture_deliver(source->live.capture, sink);
}

int source_step(struct source *source, struct pollfd *other, struct error *error)
{
	int result;

	if (!source->replay)
		return live_step(&source->live, other);
	result = replay_advance(source->replay, &source->sink, error);
	return result > 0 && interrupt_received() ? 0 : result;
}

bool source_step_now(struct source *source)
{
	source->live.next_tick_ns = 0;
	return live_step(&source->live, NULL);
}

void source_tick(struct source *source)
{
	capture_tick(source->live.capture);
}

void source_finish(struct source *source)
{
	if (source->live.capture)
		live_finish(&source->live);
}

void source_set_interval(struct source *source, int64_t interval_ns)
{
	if (source->live.capture)
		capture_set_interval(source->live.capture, interval_ns);
}

void source_defer_idle_ticks(struct source *source, int64_t until_ns)
{
	if (source->live.capture)
		capture_defer_idle_ticks(source->live.capture, until_ns);
}

bool source_is_recording(const struct source *source)
{
	return source->replay;
}

bool source_can_rewind(const struct source *source)
{
	return source->replay && replay_is_repeatable(source->replay);
}

int source_rewind(struct source *source, struct error *error)
{
	return replay_rewind(source->replay, error);
}

bool source_has_later_run(const struct source *source)
{
	return source->replay && replay_has_later_run(source->replay);
}

int source_next_run(struct source *source, struct error *error)
{
	return replay_next_run(source->replay, error);
}

bool source_ends_early(const struct source *source)
{
	return source->replay && replay_ends_early(source->replay);
}

const char *source_cut_file(const struct source *source)
{
	return source->replay ? replay_cut_file(source->replay) : NULL;
}

bool source_is_attached(const struct source *source)
{
	return source->live.capture;
}

bool source_jvm_exited(const struct source *source)
{
	return source->live.exited;
}

bool source_check_exit(struct source *source)
{
	source->live.exited = process_exited(source->live.jvm->process);
	return source->live.exited;
}

void source_detach(struct source *source)
{
	live_detach(&source->live);
}

void source_prepare_exit(struct source *source)
{
	live_prepare_exit(&source->live);
}

struct command_outcome source_end_command(struct source *source, bool await)
{
	return live_end_command(&source->live, await);
}
