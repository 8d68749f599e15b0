#include "source/live.h"

#include <errno.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "jvm/discover.h"
#include "session/console.h"
#include "storage/output.h"

#define SEARCH_NS (10 * NS_PER_MS)
#define MAX_DESCENDANTS 256
/* Ctrl-C reaches the command too, and this is its time to end by itself. */
#define COMMAND_GRACE_NS (3 * NS_PER_S)

int live_find(const char *source, pid_t *pid, struct error *error)
{
	long long number = strtoll(source, NULL, 10);

	if (source[strspn(source, "0123456789")])
		return discover_by_name(source, pid, error);
	if (number < 1 || number > INT_MAX)
		return error_set(error, -ESRCH,
				 "there is no process %s; 'jvmlag list' shows the running JVMs",
				 source);
	*pid = (pid_t)number;
	return 0;
}

/* A JVM that is known already needs only the kinds of site in its plan. */
static int load_probes(struct live *live, struct error *error)
{
	struct probes_options options = { .max_jvms = 1, .site_kinds = KINDS_ALL };

	if (live->capture) {
		options.site_kinds = capture_site_kinds(live->capture);
		options.perf_only =
			process_live_thread(live->jvm->process) != process_pid(live->jvm->process);
	}
	return probes_load(options, &live->probes, error);
}

static int attach(struct live *live, const struct options *options, bool from_start,
		  struct target_info *target, struct error *error)
{
	int result;

	jvm_describe(live->jvm, target);
	target->totals_from_start = from_start;
	live->capture = capture_new(live->jvm, &options->plan, target, live->pool);
	if (!live->capture)
		return error_no_memory(error);
	result = live->probes ? 0 : load_probes(live, error);
	if (!result)
		result = capture_attach(live->capture, live->probes, error);
	if (result) {
		capture_free(live->capture);
		live->capture = NULL;
		return result;
	}
	capture_start(live->capture);
	return 0;
}

static int open_running(struct live *live, const struct options *options,
			struct target_info *target, struct error *error)
{
	pid_t pid = 0;
	int result = live_find(options->sources[0], &pid, error);

	if (!result)
		result = jvm_open_started(pid, &live->jvm, error);
	return result ? result : attach(live, options, false, target, error);
}

/* 0 while the command is no JVM yet, 1 once live->jvm is open, or a negative errno. */
static int find_launched_jvm(struct live *live, bool look_below, struct error *error)
{
	pid_t pids[1 + MAX_DESCENDANTS] = { launch_pid(live->launch) };
	size_t count =
		1 + (look_below ? launch_descendants(pids[0], pids + 1, MAX_DESCENDANTS) : 0);

	for (size_t i = 0; i < count && !live->jvm; i++) {
		int result = jvm_open(pids[i], &live->jvm, error);

		if (result == -ENOTSUP)
			return result;
	}
	return live->jvm != NULL;
}

static int open_launched(struct live *live, const struct options *options,
			 struct target_info *target, struct error *error)
{
	bool data_on_stdout =
		(options->format != FORMAT_TEXT && output_is_stdout(options->output)) ||
		(options->record && output_is_stdout(options->record));
	int result = load_probes(live, error);

	if (!result)
		result = launch_start(options->launch, data_on_stdout, &live->launch, error);
	while (result >= 0 && !live->capture) {
		enum launch_state state = launch_step(live->launch, SEARCH_NS);

		if (console_interrupted())
			return error_set(error, -EINTR, "interrupted before %s started a JVM",
					 options->launch[0]);
		if (state == LAUNCH_EXITED)
			return error_set(error, -ECHILD,
					 "%s ended before it had started a JVM; if it leaves one "
					 "running, give that one's pid",
					 options->launch[0]);
		result = find_launched_jvm(live, state == LAUNCH_RUNNING, error);
		if (result <= 0)
			continue;
		if (live->jvm->operations->started(live->jvm))
			result = attach(live, options,
					launch_holds(live->launch, process_pid(live->jvm->process)),
					target, error);
		/* A script may run one JVM only to ask its version. */
		if (!live->capture && process_exited(live->jvm->process)) {
			jvm_close(live->jvm);
			live->jvm = NULL;
			result = 0;
		}
	}
	return result;
}

int live_open(struct live *live, const struct options *options, struct target_info *target,
	      struct pool *pool, struct error *error)
{
	int result;

	live->pool = pool;
	memory_keep_freed();
	result = options->launch ? open_launched(live, options, target, error)
				 : open_running(live, options, target, error);
	memory_return_freed();
	if (live->launch)
		launch_release(live->launch);
	if (!result)
		live->next_tick_ns = capture_origin_ns(live->capture) + TICK_NS;
	return result;
}

bool live_wait(struct live *live, struct pollfd *other)
{
	struct pollfd ready[] = { { .fd = process_exit_fd(live->jvm->process), .events = POLLIN },
				  *other };
	struct timespec left =
		clock_timespec(MAX(live->next_tick_ns - clock_now_ns(CLOCK_MONOTONIC), 0));
	int64_t late_ns;

	ppoll(ready, COUNT_OF(ready), &left, NULL);
	*other = ready[1];
	live->exited = ready[0].revents;
	late_ns = clock_now_ns(CLOCK_MONOTONIC) - live->next_tick_ns;
	/* If we were stopped for a while, the ticks that we missed are not made up for. */
	if (late_ns >= 0)
		live->next_tick_ns += (late_ns / TICK_NS + 1) * TICK_NS;
	return late_ns >= 0 || live->exited || console_interrupted();
}

void live_detach(struct live *live)
{
	capture_free(live->capture);
	jvm_close(live->jvm);
	probes_free(live->probes);
	*live = (struct live){ .launch = live->launch, .exited = live->exited };
}

static int await_launched(struct launch *launch, bool await_command)
{
	int64_t patience_ns = await_command ? COMMAND_GRACE_NS : 0;

	while (launch_step(launch, patience_ns ? SEARCH_NS : 0) != LAUNCH_EXITED) {
		if (!patience_ns) {
			console_say("the command runs on, as process %d", launch_pid(launch));
			return 0;
		}
		if (console_interrupted())
			patience_ns -= SEARCH_NS;
	}
	return launch_exit_code(launch);
}

int live_close(struct live *live, bool await_command)
{
	int code;

	probes_prepare_exit(live->probes);
	live_detach(live);
	code = live->launch ? await_launched(live->launch, await_command) : 0;
	launch_free(live->launch);
	live->launch = NULL;
	return code;
}
