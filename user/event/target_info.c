#include "event/target_info.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"
#include "base/value.h"

void target_info_init(struct target_info *target, int64_t pid)
{
	*target = (struct target_info){
		.pid = pid,
		.inner_pid = NOT_MEASURED,
		.java_release = NOT_MEASURED,
		.generational = NOT_MEASURED,
		.heap_max_bytes = NOT_MEASURED,
		.jvm_window_ns = NOT_MEASURED,
		.jvm_max_slice_ns = NOT_MEASURED,
		.jvm_goal_percent = NOT_MEASURED,
		.jvm_band_low_percent = NOT_MEASURED,
		.jvm_band_high_percent = NOT_MEASURED,
		.since_start = { NOT_MEASURED, NOT_MEASURED, NOT_MEASURED, NOT_MEASURED,
				 NOT_MEASURED, NOT_MEASURED },
	};
}

void target_lacks(struct target_info *target, enum subject subject, const char *reason, ...)
{
	char line[REASON_SIZE];
	va_list arguments;

	va_start(arguments, reason);
	vsnprintf(line, sizeof(line), reason, arguments);
	va_end(arguments);
	coverage_reduce(&target->coverage[subject], COVERAGE_MISSING, line);
}

void target_has_no(struct target_info *target, enum subject subject, const char *reason)
{
	coverage_reduce(&target->coverage[subject], COVERAGE_NO_SUCH_THING, reason);
}

void target_depends(struct target_info *target, enum subject subject, enum subject base)
{
	if (!target_measures(target, base))
		coverage_reduce(&target->coverage[subject], target->coverage[base].state,
				target->coverage[base].reason);
}

void target_coverage_event(const struct target_info *target, enum subject subject,
			   struct pool *pool, struct event *event)
{
	const struct coverage *coverage = &target->coverage[subject];

	event->type = EVENT_COVERAGE;
	event->coverage = (struct coverage_change){
		.time_ns = coverage->since_ns,
		.subject = subject,
		.state = coverage->state,
		.probes = pool_add_text(pool, coverage->probes),
		.reason = pool_add_text(pool, coverage->reason),
	};
}

void target_apply_coverage(struct target_info *target, const struct coverage_change *change)
{
	struct coverage *coverage = &target->coverage[change->subject];

	coverage->state = (enum coverage_state)change->state;
	coverage->since_ns = change->time_ns;
	TEXT_SET(coverage->probes, pool_text(change->probes));
	TEXT_SET(coverage->reason, pool_text(change->reason));
}
