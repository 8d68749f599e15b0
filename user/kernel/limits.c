#include "kernel/limits.h"

#include <sys/sysinfo.h>
#include <unistd.h>

#include "base/duration.h"
#include "base/value.h"

#define MILLION 1000000

enum {
	GROUP_QUOTA,
	GROUP_PERIOD,
	GROUP_THROTTLED,
	GROUP_WORDS
};

static void enter_group(struct kernel_memory *memory, uint64_t group, struct quota_watch *watch)
{
	watch->depth = watch->queue_count = watch->checked_count = 0;
	while (group && watch->depth < MAX_CGROUP_DEPTH) {
		watch->groups[watch->depth++] = group;
		group = kernel_word(memory, group, memory->layout.probes.group_parent);
	}
}

/*
 * A quota holds all CPUs until its period ends, but each CPU's time begins only when a thread wants
 * that CPU. So the CPU that was held longest gives the wall-clock time. That CPU may be one on
 * which no thread has been seen, but the time is at least the mean over all CPUs.
 */
static int64_t wall_clock_ns(struct kernel_memory *memory, struct quota_watch *watch,
			     int64_t summed_ns)
{
	uint64_t times[MAX_RUN_QUEUES];
	int64_t longest_ns = summed_ns / get_nprocs();

	for (size_t i = 0; i < watch->checked_count; i++)
		times[i] = kernel_field(watch->queues[i], memory->layout.queue_throttled_time);
	kernel_gather(memory, times, watch->checked_count);
	for (size_t i = 0; i < watch->checked_count; i++) {
		longest_ns = MAX(longest_ns, (int64_t)(times[i] - watch->queue_ns[i]));
		watch->queue_ns[i] = times[i];
	}
	return MIN(longest_ns, summed_ns);
}

/* The root can have no quota. */
static size_t limited_groups(const struct quota_watch *watch)
{
	return watch->depth ? watch->depth - 1 : 0;
}

bool limits_are_undisturbed(struct kernel_memory *memory, uint64_t group,
			    const struct quota_watch *watch)
{
	uint64_t times[MAX_CGROUP_DEPTH], summed_ns = 0;
	size_t limited = limited_groups(watch);

	for (size_t i = 0; i < limited; i++)
		times[i] = kernel_field(watch->groups[i], memory->layout.probes.throttled_time);
	kernel_gather(memory, times, limited);
	for (size_t i = 0; i < limited; i++)
		summed_ns += times[i];
	return group == watch->groups[0] && summed_ns == watch->summed_ns;
}

void limits_read_quota(struct kernel_memory *memory, uint64_t group, struct quota_watch *watch,
		       struct quota_reading *reading)
{
	const struct kernel_layout *layout = &memory->layout;
	uint64_t words[MAX_CGROUP_DEPTH][GROUP_WORDS], summed_ns = 0;
	size_t limited;

	*reading = (struct quota_reading){ NOT_MEASURED, 0, group && group != watch->groups[0] };
	if (reading->has_moved)
		enter_group(memory, group, watch);
	limited = limited_groups(watch);
	for (size_t i = 0; i < limited; i++) {
		words[i][GROUP_QUOTA] = kernel_field(watch->groups[i], layout->quota);
		words[i][GROUP_PERIOD] = kernel_field(watch->groups[i], layout->period);
		words[i][GROUP_THROTTLED] =
			kernel_field(watch->groups[i], layout->probes.throttled_time);
	}
	kernel_gather(memory, (uint64_t *)words, limited * GROUP_WORDS);
	for (size_t i = 0; i < limited; i++) {
		/* No quota is RUNTIME_INF, which is -1 as a signed number. */
		double cpus = value_ratio((int64_t)words[i][GROUP_QUOTA],
					  (int64_t)words[i][GROUP_PERIOD]);

		if (cpus > 0 && cpus < MILLION &&
		    !(value_real(reading->limit_ppm) <= cpus * MILLION))
			reading->limit_ppm = llround(cpus * MILLION);
		summed_ns += words[i][GROUP_THROTTLED];
	}
	if (!reading->has_moved && summed_ns - watch->summed_ns - 1 < DURATION_MAX_NS)
		reading->throttled_ns =
			wall_clock_ns(memory, watch, (int64_t)(summed_ns - watch->summed_ns));
	watch->summed_ns = summed_ns;
}

void limits_note_queue(struct quota_watch *watch, uint64_t queue)
{
	size_t i = 0;

	while (i < watch->queue_count && watch->queues[i] != queue)
		i++;
	if (i == watch->queue_count && i < MAX_RUN_QUEUES && watch->depth > 1)
		watch->queues[watch->queue_count++] = queue;
}

/* A single thread may be in another cgroup, and so on a queue of that cgroup. */
void limits_check_queues(struct kernel_memory *memory, struct quota_watch *watch)
{
	for (size_t i = watch->checked_count; i < watch->queue_count; i++) {
		uint64_t queue = watch->queues[i];

		if (kernel_word(memory, queue, memory->layout.queue_group) != watch->groups[0])
			continue;
		watch->queues[watch->checked_count] = queue;
		watch->queue_ns[watch->checked_count++] =
			kernel_word(memory, queue, memory->layout.queue_throttled_time);
	}
	watch->queue_count = watch->checked_count;
}

/*
 * A mem_cgroup begins with the cgroup_subsys_state that the css_set points to. Its counter counts
 * pages.
 */
int64_t limits_read_memory(struct kernel_memory *memory, uint64_t task)
{
	const struct kernel_layout *layout = &memory->layout;
	uint64_t group = kernel_word(memory, kernel_word(memory, task, layout->task.cgroups),
				     layout->memory_group);
	uint64_t counter = kernel_field(group, layout->memory_counter),
		 page_bytes = (uint64_t)getpagesize();
	uint64_t least_pages = UINT64_MAX;

	for (int depth = 0; counter && depth < MAX_CGROUP_DEPTH; depth++) {
		uint64_t words[] = { kernel_field(counter, layout->counter_limit),
				     kernel_field(counter, layout->counter_parent) };

		kernel_gather(memory, words, COUNT_OF(words));
		least_pages = words[0] ? MIN(least_pages, words[0]) : least_pages;
		counter = words[1];
	}
	return least_pages < DURATION_MAX_NS / page_bytes ? (int64_t)(least_pages * page_bytes)
							  : NOT_MEASURED;
}
