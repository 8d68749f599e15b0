/* monitor.h: follows a stream of events, and yields observations and a sample for each interval. */
#ifndef JVMLAG_MONITOR_H
#define JVMLAG_MONITOR_H

#include "analysis/figures.h"
#include "analysis/settings.h"
#include "event/target_info.h"

/* Either function may be NULL. A tick is observed before the sample that it ends. */
struct observer {
	void (*observe)(void *context, const struct observation *observation);
	void (*sample)(void *context, const struct sample *sample);
	void *context;
};

struct monitor;

/* NULL if out of memory. The target and the pool of the events must outlive it. */
struct monitor *monitor_new(const struct target_info *target, const struct pool *pool,
			    const struct settings *settings, struct observer observer);
void monitor_free(struct monitor *monitor);

/* The first event must be a tick. */
void monitor_add(struct monitor *monitor, const struct event *event);
void monitor_set_interval(struct monitor *monitor, int64_t interval_ns);
/* Yields a last, shorter sample if any time has passed since the one before. */
void monitor_finish(struct monitor *monitor);

#endif
