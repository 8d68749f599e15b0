#include "process/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/descriptors.h"
#include "base/invoker.h"

#define MAX_TRACED 16
#define EXIT_NOT_FOUND 127
#define EXIT_CANNOT_RUN 126

struct launch {
	pid_t pid;
	/* The first thread and the threads that it creates, one of which initializes the JVM. */
	pid_t traced[MAX_TRACED];
	size_t traced_count;
	pid_t held;
	bool exited;
	int status;
};

static void run_command(char *const *command, bool quiet_stdout, int gate)
{
	char byte;

	/* Waits until the parent closes the gate: once it traces this child, or by dying. */
	while (read(gate, &byte, 1) < 0 && errno == EINTR)
		;
	if (quiet_stdout)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	if (invoker_become() == 0)
		execvp(command[0], command);
	dprintf(STDERR_FILENO, "jvmlag: cannot run %s: %s; check the command after --\n",
		command[0], strerror(errno));
	_exit(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

int launch_start(char *const *command, bool quiet_stdout, struct launch **out, struct error *error)
{
	struct launch *launch = calloc(1, sizeof(*launch));
	int gate[2];

	if (!launch)
		return error_no_memory(error);
	if (pipe2(gate, O_CLOEXEC)) {
		free(launch);
		return descriptors_explain_limit(error);
	}
	launch->pid = fork();
	if (launch->pid == 0) {
		close(gate[1]);
		run_command(command, quiet_stdout, gate[0]);
	}
	/* Where ptrace is forbidden, the command runs freely until its JVM is seen and attached. */
	if (launch->pid > 0 && ptrace(PTRACE_SEIZE, launch->pid, 0, PTRACE_O_TRACECLONE) == 0)
		launch->traced[launch->traced_count++] = launch->pid;
	close(gate[0]);
	close(gate[1]);
	if (launch->pid < 0) {
		free(launch);
		return error_set(error, -EAGAIN, "cannot start another process; raise 'ulimit -u'");
	}
	*out = launch;
	return 0;
}

pid_t launch_pid(const struct launch *launch)
{
	return launch->pid;
}

bool launch_holds(const struct launch *launch, pid_t pid)
{
	return pid == launch->pid && launch->traced_count;
}

static pid_t wait_for(struct launch *launch, pid_t tid, int flags, int *status)
{
	pid_t result = (pid_t)TEMP_FAILURE_RETRY(waitpid(tid, status, __WALL | flags));

	if (result == launch->pid && !WIFSTOPPED(*status)) {
		launch->exited = true;
		launch->status = *status;
	}
	return result;
}

static int ptrace_event(int status)
{
	return status >> 16;
}

/* A signal that was on its way to the thread must still arrive: JVMs use SIGSEGV themselves. */
static long pending_signal(int status)
{
	return ptrace_event(status) ? 0 : WSTOPSIG(status);
}

static void adopt_new_thread(struct launch *launch, pid_t creator, bool keep)
{
	unsigned long tid = 0;
	int status;

	if (ptrace(PTRACE_GETEVENTMSG, creator, 0, &tid) ||
	    wait_for(launch, (pid_t)tid, 0, &status) < 0)
		return;
	keep = keep && launch->traced_count < MAX_TRACED;
	if (keep)
		launch->traced[launch->traced_count++] = (pid_t)tid;
	ptrace(keep ? PTRACE_CONT : PTRACE_DETACH, tid, 0, 0);
}

static void handle_stop(struct launch *launch, pid_t tid, int status)
{
	if (ptrace_event(status) == PTRACE_EVENT_CLONE) {
		adopt_new_thread(launch, tid, tid == launch->pid);
		launch->held = tid;
	} else if (ptrace_event(status) == PTRACE_EVENT_STOP && WSTOPSIG(status) != SIGTRAP) {
		ptrace(PTRACE_LISTEN, tid, 0, 0); /* stopped by job control, and stays so */
	} else {
		ptrace(PTRACE_CONT, tid, 0, pending_signal(status));
	}
}

static bool handle_one_event(struct launch *launch)
{
	int status;

	for (size_t i = 0; i < launch->traced_count; i++) {
		pid_t result = wait_for(launch, launch->traced[i], WNOHANG, &status);

		if (result > 0 && WIFSTOPPED(status))
			handle_stop(launch, result, status);
		else if (result)
			launch->traced[i] = launch->traced[--launch->traced_count];
		if (result)
			return true;
	}
	if (!launch->traced_count && !launch->exited)
		wait_for(launch, launch->pid, WNOHANG, &status);
	return false;
}

enum launch_state launch_step(struct launch *launch, int64_t patience_ns)
{
	struct timespec patience = clock_timespec(patience_ns);
	sigset_t child, before;

	if (launch->held)
		ptrace(PTRACE_CONT, launch->held, 0, 0);
	launch->held = 0;
	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	sigprocmask(SIG_BLOCK, &child, &before);
	while (!launch->held && !launch->exited) {
		if (!handle_one_event(launch) && sigtimedwait(&child, NULL, &patience) < 0)
			break;
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	return launch->held ? LAUNCH_HELD : launch->exited ? LAUNCH_EXITED : LAUNCH_RUNNING;
}

/* Only a stopped thread can be detached. */
static void release_thread(struct launch *launch, pid_t tid)
{
	int status = 0;

	if (tid != launch->held) {
		ptrace(PTRACE_INTERRUPT, tid, 0, 0);
		/* The wait is bounded, since a first thread that has exited early never reports. */
		for (int tries = 0; tries < 1000 && wait_for(launch, tid, WNOHANG, &status) == 0;
		     tries++)
			clock_sleep(200 * NS_PER_US);
		if (ptrace_event(status) == PTRACE_EVENT_CLONE)
			adopt_new_thread(launch, tid, false);
	}
	ptrace(PTRACE_DETACH, tid, 0, pending_signal(status));
}

void launch_release(struct launch *launch)
{
	while (launch->traced_count)
		release_thread(launch, launch->traced[--launch->traced_count]);
	launch->held = 0;
}

int launch_exit_code(const struct launch *launch)
{
	return WIFSIGNALED(launch->status) ? 128 + WTERMSIG(launch->status)
					   : WEXITSTATUS(launch->status);
}

void launch_free(struct launch *launch)
{
	if (launch)
		launch_release(launch);
	free(launch);
}

static pid_t parent_of(const char *stat_path)
{
	FILE *file = fopen(stat_path, "re");
	char line[256] = "";
	const char *name_end;

	if (!file)
		return 0;
	line[fread(line, 1, sizeof(line) - 1, file)] = '\0';
	fclose(file);
	/* pid (name) state parent */
	name_end = strrchr(line, ')');
	return name_end && strlen(name_end) > 4 ? (pid_t)strtol(name_end + 4, NULL, 10) : 0;
}

size_t launch_descendants(pid_t pid, pid_t *found, size_t limit)
{
	glob_t paths = { 0 };
	pid_t *parents;
	size_t count = 0;

	glob("/proc/[0-9]*/stat", GLOB_NOSORT, NULL, &paths);
	parents = calloc(paths.gl_pathc + 1, sizeof(*parents));
	for (size_t i = 0; parents && i < paths.gl_pathc; i++)
		parents[i] = parent_of(paths.gl_pathv[i]);
	for (size_t visited = 0; parents; pid = found[visited++]) {
		for (size_t i = 0; i < paths.gl_pathc && count < limit; i++) {
			if (parents[i] == pid)
				found[count++] = (pid_t)strtol(paths.gl_pathv[i] + strlen("/proc/"),
							       NULL, 10);
		}
		if (visited == count)
			break;
	}
	free(parents);
	globfree(&paths);
	return count;
}
