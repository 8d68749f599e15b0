/*
 * deopts.h: deoptimizations. In a storm their probe is taken off, and the JVM's count stands in.
 * That count is not used otherwise, since it also has the few frames that another thread
 * deoptimizes.
 */
#ifndef JVMLAG_CAPTURE_DEOPTS_H
#define JVMLAG_CAPTURE_DEOPTS_H

#include "capture/stacks.h"

struct deopt_tracker {
	struct intake *intake;
	struct stack_tracker *stacks;
	struct probe_switch probe;
	bool probe_was_off; /* at the last reading */
	int64_t jvm_count, calm_ticks;
	int64_t unseen; /* what the JVM has counted while the probe was off */
	bool has_given_up;
};

void deopts_on_record(struct deopt_tracker *tracker, const struct deopt_record *record);
/* Whether the JVM's count stands in, and must therefore be read at each tick. */
bool deopts_rely_on_jvm(const struct deopt_tracker *tracker);
/* The count cannot change without a hit. */
bool deopts_are_at_rest(const struct deopt_tracker *tracker);
/* Updates the last tick's count. `is_due` is as in jit.h. */
void deopts_read(struct deopt_tracker *tracker, bool is_due, struct tick *tick);

#endif
