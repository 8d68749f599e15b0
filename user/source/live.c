#include "source/live.h"

#include <errno.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/descriptors.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/text.h"
#include "capture/heir.h"
#include "jvm/discover.h"

#define SEARCH_NS (10 * NS_PER_MS)
#define MAX_DESCENDANTS 256
/* Ctrl-C reaches the command too, which gets this long to end by itself. */
#define COMMAND_GRACE_NS (3 * NS_PER_S)

static int find_pid(const char *name, pid_t *pid, struct error *error)
{
	long long number = strtoll(name, NULL, 10);

	if (!discover_is_pid(name))
		return discover_by_name(&(struct name_search){ name }, pid, error);
	if (number < 1 || number > INT_MAX)
		return error_set(error, -ESRCH,
				 "there is no process %s; 'jvmlag list' shows the running JVMs",
				 name);
	*pid = (pid_t)number;
	return 0;
}

/* Reading an exiting process fails in many ways, and each would name a wrong cause. */
static int check_alive(const struct process *process, int result, struct error *error)
{
	if (!process_is_exiting(process))
		return result;
	return error_set(
		error, -ESRCH,
		"process %d exited while we attached; 'jvmlag list' shows the running JVMs",
		process_pid(process));
}

static int open_jvm(struct live *live, pid_t pid, bool waits, struct error *error)
{
	struct process *process = NULL;
	int result = process_open(pid, &process, error);

	if (result)
		return result;
	result =
		waits ? jvm_open_started(pid, &live->jvm, error) : jvm_open(pid, &live->jvm, error);
	result = check_alive(process, result, error);
	process_close(process);
	return result;
}

int live_find(struct live *live, const char *name, struct error *error)
{
	pid_t pid = 0;
	int result = descriptors_check_room(DESCRIPTORS_TO_READ_JVM, error);

	if (!result)
		result = find_pid(name, &pid, error);
	return result ? result : open_jvm(live, pid, true, error);
}

int live_find_started(struct live *live, pid_t pid, struct error *error)
{
	int result = descriptors_check_room(DESCRIPTORS_TO_READ_JVM, error);

	if (!result)
		result = open_jvm(live, pid, false, error);
	if (result || live->jvm->operations->started(live->jvm))
		return result;
	return error_set(error, -EAGAIN,
			 "the JVM in process %d has not finished starting; try again once it has",
			 pid);
}

int live_plan(struct live *live, const struct plan_options *options, struct error *error)
{
	jvm_describe(live->jvm, live->target);
	live->target->totals_from_start =
		live->launch && launch_holds(live->launch, process_pid(live->jvm->process));
	live->target->wall_ns = clock_now_ns(CLOCK_REALTIME);
	live->capture = capture_new(live->jvm, options, live->target, live->pool);
	return live->capture ? 0 : error_no_memory(error);
}

/* A uprobe_multi link finds a process's memory through its first thread, which may have exited. */
static bool needs_perf_uprobes(const struct live *live)
{
	return process_live_thread(live->jvm->process) != process_pid(live->jvm->process);
}

static void free_private_probes(struct live *live)
{
	probes_free(live->private_probes);
	live->private_probes = NULL;
}

/*
 * Lets the kernel verify while we read the JVM. If that cannot begin, prepare_private_probes() says
 * why, since a fault of the target should be named first.
 */
static void load_ahead(struct live *live)
{
	struct probes_options options = { .max_jvms = 1 };
	int descriptors = DESCRIPTORS_TO_LOAD + 2 * DESCRIPTORS_TO_READ_JVM;
	struct error ignored;

	if (descriptors_check_room(descriptors, &ignored) == 0)
		probes_begin(options, &live->private_probes, &ignored);
}

/* Once there is a plan, the programs need to handle only the kinds of site that it has. */
static int prepare_private_probes(struct live *live, struct error *error)
{
	struct probes_options options = { 1, needs_perf_uprobes(live) };
	int result;

	/* What was loaded ahead is for uprobe_multi links. */
	if (options.perf_only)
		free_private_probes(live);
	result = live->private_probes ? 0 : probes_begin(options, &live->private_probes, error);
	if (!result)
		result = probes_prepare(live->private_probes, capture_site_kinds(live->capture),
					error);
	if (result)
		free_private_probes(live);
	return result;
}

static void remove_probes(struct live *live)
{
	capture_free(live->capture);
	live->capture = NULL;
}

int live_attach(struct live *live, struct shared_probes *shared, struct error *error)
{
	bool can_share = shared && (probes_use_perf(shared->probes) || !needs_perf_uprobes(live));
	int result = can_share || probes_are_prepared(live->private_probes)
			     ? 0
			     : prepare_private_probes(live, error);

	if (!result)
		result = capture_attach(live->capture,
					can_share ? shared->probes : live->private_probes, error);
	if (!result && !can_share)
		result = probes_finish(live->private_probes, error);
	result = check_alive(live->jvm->process, result, error);
	if (result) {
		remove_probes(live);
		return result;
	}
	capture_start(live->capture);
	live->next_tick_ns = capture_origin_ns(live->capture) + TICK_NS;
	return 0;
}

static int plan_and_attach(struct live *live, const struct plan_options *options,
			   struct error *error)
{
	int result = live_plan(live, options, error);

	return result ? result : live_attach(live, NULL, error);
}

static int open_running(struct live *live, const struct source_options *options,
			struct error *error)
{
	int result;

	if (!options->reads_only)
		load_ahead(live);
	result = live_find(live, options->names[0], error);
	if (result)
		return result;
	return options->reads_only ? live_plan(live, &options->plan, error)
				   : plan_and_attach(live, &options->plan, error);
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

/* The programs are loaded first, so that the command is held only while its probes are placed. */
static int open_launched(struct live *live, const struct source_options *options,
			 struct error *error)
{
	int result = probes_load(1, &live->private_probes, error);

	if (!result)
		result = descriptors_check_room(DESCRIPTORS_TO_READ_JVM, error);
	if (!result)
		result = launch_start(options->command, options->stdout_is_taken, &live->launch,
				      error);
	while (result >= 0 && !live->capture) {
		enum launch_state state = launch_step(live->launch, SEARCH_NS);

		if (interrupt_received())
			return error_set(error, -EINTR, "interrupted before %s started a JVM",
					 options->command[0]);
		if (state == LAUNCH_EXITED)
			return error_set(error, -ECHILD,
					 "%s ended before it had started a JVM; if it leaves one "
					 "running, give that one's pid",
					 options->command[0]);
		result = find_launched_jvm(live, state == LAUNCH_RUNNING, error);
		if (result <= 0)
			continue;
		if (live->jvm->operations->started(live->jvm))
			result = plan_and_attach(live, &options->plan, error);
		/* A script may run one JVM only to ask its version, and then the real JVM. */
		if (!live->capture && process_is_exiting(live->jvm->process)) {
			jvm_close(live->jvm);
			live->jvm = NULL;
			result = 0;
		}
	}
	return result;
}

int live_open(struct live *live, const struct source_options *options, struct error *error)
{
	int result;

	result = options->command ? open_launched(live, options, error)
				  : open_running(live, options, error);
	memory_return_freed();
	if (live->launch)
		launch_release(live->launch);
	return result;
}

/*
 * Sleeps until the next tick is due, the JVM exits, a signal comes, or `other` is ready. Returns
 * whether a tick is due.
 */
static bool await_tick(struct live *live, struct pollfd *other)
{
	struct pollfd ready[] = { { .fd = process_exit_fd(live->jvm->process), .events = POLLIN },
				  other ? *other : (struct pollfd){ .fd = -1 } };
	struct timespec left =
		clock_timespec(MAX(live->next_tick_ns - clock_now_ns(CLOCK_MONOTONIC), 0));
	int64_t late_ns;

	ppoll(ready, COUNT_OF(ready), &left, NULL);
	if (other)
		*other = ready[1];
	live->exited = ready[0].revents;
	late_ns = clock_now_ns(CLOCK_MONOTONIC) - live->next_tick_ns;
	/* If we were stopped for a while, the ticks that we missed are not made up for. */
	if (late_ns >= 0)
		live->next_tick_ns += (late_ns / TICK_NS + 1) * TICK_NS;
	return late_ns >= 0;
}

void live_finish(struct live *live)
{
	live->exited |= process_exited(live->jvm->process);
	capture_last_tick(live->capture, live->exited);
}

bool live_step(struct live *live, struct pollfd *other)
{
	bool is_due = await_tick(live, other);

	if (live->exited || interrupt_received()) {
		live_finish(live);
		return false;
	}
	if (is_due)
		capture_tick(live->capture);
	return true;
}

void live_detach(struct live *live)
{
	remove_probes(live);
	jvm_close(live->jvm);
	live->jvm = NULL;
	free_private_probes(live);
}

void live_prepare_exit(struct live *live)
{
	if (probes_are_prepared(live->private_probes))
		heir_start();
	capture_remove_probes(live->capture);
}

struct command_outcome live_end_command(struct live *live, bool await)
{
	int64_t patience_ns = await ? COMMAND_GRACE_NS : 0;

	live_detach(live);
	if (!live->launch)
		return (struct command_outcome){ 0 };
	while (launch_step(live->launch, patience_ns ? SEARCH_NS : 0) != LAUNCH_EXITED) {
		if (!patience_ns)
			return (struct command_outcome){ .running_pid = launch_pid(live->launch) };
		if (interrupt_received())
			patience_ns -= SEARCH_NS;
	}
	return (struct command_outcome){ .exit_code = launch_exit_code(live->launch) };
}

void live_close(struct live *live)
{
	live_detach(live);
	launch_free(live->launch);
	live->launch = NULL;
}
