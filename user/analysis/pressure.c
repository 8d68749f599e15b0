#include "analysis/pressure.h"

/*
 * The share by which contention must slow a JVM. Compilers want CPUs too, but nobody waits for
 * them.
 */
#define CONTENDED_SHARE 0.4
#define CONTENDED_SHARE_WHILE_COMPILING 0.6
#define LEAST_DENIED_CPUS 0.25
/*
 * Time over a quota counts as a wait for a CPU too, so a second with this much tells nothing of
 * neighbours.
 */
#define THROTTLED_SHARE 0.05
#define MANY_FAULTS_PER_S 50

static int64_t sum_compiling_ns(const struct tick *tick)
{
	int64_t sum_ns = 0;

	for (size_t queue = 0; queue < QUEUE_COUNT; queue++)
		sum_ns += MAX(tick->queues[queue].busy_ns, 0);
	return sum_ns;
}

/* Without its neighbours, the JVM would have had as much of their time as it waited for. */
static void follow_contention(struct pressure *pressure, const struct tick *tick, int64_t length_ns,
			      int64_t paused_ns, bool is_throttled)
{
	const struct process_reading *before = &pressure->start, *now = &tick->process;
	struct contention *run = &pressure->contention_now;
	double cpus = value_ratio(value_rise(before->cpu_ns, now->cpu_ns), length_ns),
	       others = value_ratio(MAX(now->others_cpu_ppm, 0), PPM);
	double denied = fmin(value_ratio(MAX(value_rise(before->cpu_wait_ns, now->cpu_wait_ns), 0),
					 length_ns),
			     others),
	       share = denied / (cpus + denied);
	bool is_compiling = sum_compiling_ns(tick) - pressure->compiling_ns >= length_ns / 2;

	pressure->held_share = share > 0 ? share : 0;
	if (is_throttled || length_ns > NS_PER_HOUR || others > UINT16_MAX || cpus > UINT16_MAX ||
	    !(denied >= LEAST_DENIED_CPUS &&
	      share >= (is_compiling ? CONTENDED_SHARE_WHILE_COMPILING : CONTENDED_SHARE))) {
		*run = (struct contention){ 0 };
		return;
	}
	pressure->contended_ns +=
		(int64_t)(fmin(share, denied) * (double)MAX(length_ns - paused_ns, 0));
	*run = (struct contention){
		run->length_ns + length_ns,
		value_add(run->cpu_ns, (int64_t)(cpus * (double)length_ns)),
		value_add(run->denied_ns, (int64_t)(denied * (double)length_ns)),
		value_add(run->others_ns, (int64_t)(others * (double)length_ns))
	};
	if (run->length_ns > pressure->contention_worst.length_ns)
		pressure->contention_worst = *run;
}

static void end_second(struct pressure *pressure, const struct tick *tick, int64_t paused_ns)
{
	int64_t length_ns = tick->time_ns - pressure->start_ns,
		faults = value_rise(pressure->start.major_faults, tick->process.major_faults);
	double throttled = value_ratio(
		value_rise(pressure->start.throttled_ns, tick->process.throttled_ns), length_ns);

	pressure->worst_throttled_share = fmax(pressure->worst_throttled_share, throttled);
	if (value_ratio(faults, length_ns) * NS_PER_S >= MANY_FAULTS_PER_S) {
		pressure->faulting_ns += length_ns;
		pressure->memory_limit_bytes = MAX(
			MAX(tick->process.memory_limit_bytes, pressure->start.memory_limit_bytes),
			0);
		pressure->faults = value_add(pressure->faults, faults);
	}
	follow_contention(pressure, tick, length_ns, paused_ns - pressure->paused_ns,
			  throttled >= THROTTLED_SHARE);
}

/* The neighbours are read with the first tick of each second, so these seconds end there too. */
void pressure_add_tick(struct pressure *pressure, const struct tick *tick, int64_t paused_ns)
{
	if (tick->process.is_counted != 1 ||
	    (pressure->has_start && tick->time_ns / NS_PER_S == pressure->start_ns / NS_PER_S))
		return;
	if (pressure->has_start && tick->time_ns - pressure->start_ns >= NS_PER_S / 2)
		end_second(pressure, tick, paused_ns);
	pressure->cpus = MAX(tick->process.cpus, 0);
	pressure->most_swapped_bytes =
		MAX(pressure->most_swapped_bytes, tick->process.swapped_bytes);
	pressure->has_start = true;
	pressure->start_ns = tick->time_ns;
	pressure->start = tick->process;
	pressure->compiling_ns = sum_compiling_ns(tick);
	pressure->paused_ns = paused_ns;
}
