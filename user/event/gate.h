/*
 * gate.h: holds a stream of events to the ranges in fields.c, and its ticks to their order. A
 * reader calls a recording damaged at the first event that breaks those rules, so no such event may
 * pass.
 *
 * A number that is out of range becomes unknown. If the event cannot do without that number, the
 * event is dropped, and the next tick reports it as lost.
 */
#ifndef JVMLAG_GATE_H
#define JVMLAG_GATE_H

#include "event/fields.h"
#include "event/subject.h"

/* Ready for use when zeroed but for `out`. */
struct gate {
	struct event_sink out;
	int64_t tick_ns;
	int64_t dropped; /* since the start */
	uint64_t subjects_with_drops; /* since the last tick */
	int64_t drops[SUBJECT_COUNT];
};

/* What is given to this sink goes through the gate. */
struct event_sink gate_entrance(struct gate *gate);
/* Counts an event as lost. False, with nothing done, for a kind of event that must not be lost. */
bool gate_drop(struct gate *gate, const struct event *event);

/* Makes each number that is out of range unknown, or if it is required, the nearest allowed. */
void gate_mend(const struct field *fields, void *object);

#endif
