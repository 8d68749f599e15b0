/* handshakes.h: their totals from the probes' counts, and an event for each long one. */
#ifndef JVMLAG_CAPTURE_HANDSHAKES_H
#define JVMLAG_CAPTURE_HANDSHAKES_H

#include "capture/stacks.h"

struct handshake_tracker {
	struct intake *intake;
	struct stack_tracker *stacks;
	struct probe_switch probes;
	int64_t off_ticks; /* since the probes were last on for a whole tick */
};

void handshakes_on_record(struct handshake_tracker *tracker, const struct stall_record *record);
void handshakes_read(struct handshake_tracker *tracker, struct tick *tick);
/* No handshake can pass without a hit. */
bool handshakes_are_at_rest(const struct handshake_tracker *tracker);

#endif
