/* warm_up.h: a JVM's first minute, in which it is expected to load, compile and keep much. */
#ifndef JVMLAG_WARM_UP_H
#define JVMLAG_WARM_UP_H

#include "analysis/summary.h"

#define WARM_UP_NS (60 * NS_PER_S)

/* A JVM whose age is not known counts as warm. */
static inline bool is_warming_up_at(const struct report *report, int64_t time_ns)
{
	int64_t age_ns = value_add(report->target->since_start.uptime_ns, time_ns);

	return measured(age_ns) && age_ns < WARM_UP_NS;
}

static inline bool begins_in_warm_up(const struct report *report)
{
	return is_warming_up_at(report, report->start_ns);
}

static inline bool ends_in_warm_up(const struct report *report)
{
	return is_warming_up_at(report, value_add(report->start_ns, report->duration_ns));
}

#endif
