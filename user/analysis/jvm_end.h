/* jvm_end.h: when the JVM ended, and in what pause, from the events that say so. */
#ifndef JVMLAG_ANALYSIS_JVM_END_H
#define JVMLAG_ANALYSIS_JVM_END_H

#include "analysis/figures.h"
#include "base/text.h"

static const struct end_figures no_end = { NOT_MEASURED, .pause_ns = NOT_MEASURED };

static inline void end_figures_add(struct end_figures *end, const struct event *event,
				   int64_t wall_origin_ns)
{
	if (event->type == EVENT_PAUSE && event->pause.unfinished == 1) {
		end->pause_ns = event->pause.duration_ns;
		TEXT_SET(end->operation, pool_text(event->pause.operation));
	} else if (event->type == EVENT_JVM_END) {
		end->end_ns = event->jvm_end.time_ns;
		end->wall_ns = wall_origin_ns + event->jvm_end.time_ns;
		end->within_ns = event->jvm_end.within_ns;
	}
}

#endif
