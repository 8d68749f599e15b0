/*
 * stacks.h: a stack's record comes just before the record of its event. It is unwound at once,
 * while its code is most likely still there, and waits here for that event.
 */
#ifndef JVMLAG_CAPTURE_STACKS_H
#define JVMLAG_CAPTURE_STACKS_H

#include "capture/thread_names.h"

#define WAITING_STACKS 32

struct waiting_stack {
	enum stack_purpose purpose;
	uint64_t time_ns, jvm_thread, allocation_words;
	struct thread thread; /* only a requester has more than its stack */
};

struct stack_tracker {
	struct intake *intake;
	struct name_tracker *names;
	struct waiting_stack waiting[WAITING_STACKS];
	size_t next;
	struct waiting_stack gc_request; /* the latest call of System.gc() */
};

void stacks_on_record(struct stack_tracker *tracker, const struct stack_record *record);
/* The id of nothing if no such stack came. A `jvm_thread` of 0 matches any thread. */
struct pool_id stacks_find(const struct stack_tracker *tracker, enum stack_purpose purpose,
			   uint64_t time_ns, uint64_t jvm_thread);
/* Gives a pause, which has its cause by now, its requester and the stack of its last thread. */
void stacks_explain_pause(const struct stack_tracker *tracker, const struct pause_record *record,
			  struct pause *pause);
/* Renews the probes' budget. Call it for each tick. */
void stacks_grant(struct stack_tracker *tracker);
bool stacks_have_full_budget(const struct stack_tracker *tracker);

#endif
