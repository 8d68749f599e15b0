#include "kernel/neighbours.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/value.h"

/* A process counts as waiting if its threads together wait for this part of the time. */
#define WAITING_DIVISOR 10
/* The kernel gives idle time in hundredths of a second, which is too coarse for a shorter span. */
#define LEAST_SPAN_NS (NS_PER_S / 2)
#define IDLE_COLUMN 3
#define IO_WAIT_COLUMN 4

/* The lines of the CPUs come first in /proc/stat: see proc_stat(5). */
static int64_t read_idle_ns(const cpu_set_t *cpus)
{
	FILE *file = fopen("/proc/stat", "re");
	char line[256], *next;
	int64_t ticks = 0;

	if (!file)
		return NOT_MEASURED;
	while (fgets(line, sizeof(line), file) && text_starts(line, "cpu")) {
		bool is_usable = !text_starts(line, "cpu ") &&
				 CPU_ISSET(strtoul(line + strlen("cpu"), &next, 10), cpus);

		for (int column = 0; is_usable && column <= IO_WAIT_COLUMN; column++)
			ticks += strtoll(next, &next, 10) * (column >= IDLE_COLUMN);
	}
	fclose(file);
	return ticks * (NS_PER_S / sysconf(_SC_CLK_TCK));
}

int64_t neighbours_read(struct neighbour_watch *watch, pid_t pid,
			const struct thread_totals *totals)
{
	struct neighbour_watch before = *watch;
	int64_t now_ns = clock_now_ns(CLOCK_MONOTONIC), span_ns = now_ns - before.read_ns, used_ns;
	bool is_waiting = (int64_t)(totals->run_delay_ns - before.totals.run_delay_ns) >=
			  span_ns / WAITING_DIVISOR;
	cpu_set_t cpus;

	if (span_ns < LEAST_SPAN_NS || sched_getaffinity(pid, sizeof(cpus), &cpus))
		return NOT_MEASURED;
	*watch = (struct neighbour_watch){ now_ns, CPU_COUNT(&cpus),
					   is_waiting || !before.read_ns ? read_idle_ns(&cpus)
									 : NOT_MEASURED,
					   *totals };
	used_ns = value_add(value_rise(before.idle_ns, watch->idle_ns),
			    (int64_t)(totals->runtime_ns - before.totals.runtime_ns));
	if (watch->cpus != before.cpus || !measured(used_ns))
		return NOT_MEASURED;
	return llround(1e6 * fmax((double)watch->cpus - value_ratio(used_ns, span_ns), 0));
}
