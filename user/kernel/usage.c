#include "kernel/usage.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/value.h"

#define COUNT_ATTEMPTS 3
/* A process counts as stopped when this many of its oldest threads are. */
#define WITNESS_THREADS 3

/* The exited threads are read first, so that a thread that exits meanwhile never counts twice. */
static void count_threads(struct usage_watch *watch, struct usage_reading *reading)
{
	const struct thread_totals *live = &watch->threads.totals;

	for (int attempt = 0; attempt < COUNT_ATTEMPTS && !reading->has_totals; attempt++) {
		reading->totals = *(const volatile struct thread_totals *)watch->exited;
		reading->has_totals = thread_counts_update(&watch->threads, watch->tasks,
							   &watch->quota, reading->quota.has_moved);
		reading->totals.runtime_ns += live->runtime_ns;
		reading->totals.run_delay_ns += live->run_delay_ns;
		reading->totals.major_faults += live->major_faults;
		if (!reading->has_totals && process_exited(watch->process)) {
			reading->totals = *watch->exited;
			reading->has_totals = true;
		}
	}
	limits_check_queues(watch->tasks->memory, &watch->quota);
	watch->oldest_task = watch->threads.count ? watch->threads.threads[0].task : 0;
}

/* A debugger or a tracer may hold a single thread, which stops nothing else. */
static bool other_witnesses_are_stopped(const struct usage_watch *watch)
{
	for (size_t i = 1; i < MIN(watch->threads.count, WITNESS_THREADS); i++) {
		struct task_state witness =
			tasks_state(watch->tasks, watch->threads.threads[i].task);

		if (witness.is_alive && !witness.stopper)
			return false;
	}
	return true;
}

static int64_t status_bytes(const char *status, const char *label)
{
	const char *line = strstr(status, label);

	return line ? strtoll(line + strlen(label), NULL, 10) * 1024 : NOT_MEASURED;
}

static void read_memory(struct usage_watch *watch, struct usage_reading *reading)
{
	char status[8192];
	ssize_t length;

	if (watch->status_fd <= 0)
		watch->status_fd = process_open_entry(watch->process, "status", 0);
	length = pread(watch->status_fd, status, sizeof(status) - 1, 0);
	status[MAX(length, 0)] = '\0';
	reading->resident_bytes = status_bytes(status, "\nVmRSS:");
	reading->swapped_bytes = status_bytes(status, "\nVmSwap:");
	reading->memory_limit_bytes = limits_read_memory(watch->tasks->memory, watch->oldest_task);
	reading->has_memory = measured(reading->resident_bytes);
}

bool usage_is_undisturbed(const struct usage_watch *watch)
{
	struct task_state oldest = tasks_state(watch->tasks, watch->oldest_task);

	return oldest.is_alive && !oldest.stopper &&
	       limits_are_undisturbed(watch->tasks->memory, oldest.group, &watch->quota);
}

void usage_read(struct usage_watch *watch, enum usage_depth depth, struct usage_reading *reading)
{
	struct task_state oldest = tasks_state(watch->tasks, watch->oldest_task);

	*reading = (struct usage_reading){ 0 };
	if (!oldest.is_alive) {
		count_threads(watch, reading);
		oldest = tasks_state(watch->tasks, watch->oldest_task);
	}
	reading->is_alive = oldest.is_alive;
	if (!reading->is_alive)
		return;
	if (oldest.stopper && other_witnesses_are_stopped(watch))
		reading->stopper = oldest.stopper;
	limits_read_quota(watch->tasks->memory, oldest.group, &watch->quota, &reading->quota);
	if (depth >= USAGE_COUNTS || reading->quota.has_moved) {
		reading->has_totals = false;
		count_threads(watch, reading);
	}
	if (depth < USAGE_MEMORY)
		return;
	read_memory(watch, reading);
	reading->others_cpu_ppm =
		reading->has_totals
			? neighbours_read(&watch->neighbours, process_live_thread(watch->process),
					  &reading->totals)
			: NOT_MEASURED;
	reading->cpus = watch->neighbours.cpus ? watch->neighbours.cpus : NOT_MEASURED;
}

void usage_release(struct usage_watch *watch)
{
	thread_counts_release(&watch->threads);
	if (watch->status_fd > 0)
		close(watch->status_fd);
}
