#include "capture/stacks.h"

#include "base/text.h"

/* How many copies the probes may make for each tick, and at once. */
static const struct {
	int32_t per_tick, most;
} budgets[STACK_PURPOSES] = {
	[STACK_OF_REQUESTER] = { 4, 32 },   [STACK_OF_GC_REQUEST] = { 4, 32 },
	[STACK_OF_LATE_THREAD] = { 4, 32 }, [STACK_OF_WAIT] = { 4, 32 },
	[STACK_OF_DEOPT] = { 50, 200 },
};

void stacks_grant(struct stack_tracker *tracker)
{
	struct intake *intake = tracker->intake;

	for (size_t purpose = 0; purpose < STACK_PURPOSES; purpose++) {
		int32_t *credit = &intake->slot->stack_credits[purpose],
			room = budgets[purpose].most - LOAD(*credit);

		if (room > 0)
			__atomic_fetch_add(credit,
					   intake->now_ns ? MIN(room, budgets[purpose].per_tick)
							  : room,
					   __ATOMIC_RELAXED);
	}
	pool_keep(tracker->gc_request.thread.name);
	pool_keep(tracker->gc_request.thread.stack);
}

bool stacks_have_full_budget(const struct stack_tracker *tracker)
{
	for (size_t purpose = 0; purpose < STACK_PURPOSES; purpose++) {
		if (LOAD(tracker->intake->slot->stack_credits[purpose]) < budgets[purpose].most)
			return false;
	}
	return true;
}

void stacks_on_record(struct stack_tracker *tracker, const struct stack_record *record)
{
	struct intake *intake = tracker->intake;
	struct waiting_stack *stack = record->purpose == STACK_OF_GC_REQUEST
					      ? &tracker->gc_request
					      : &tracker->waiting[tracker->next++ % WAITING_STACKS];

	*stack = (struct waiting_stack){ record->purpose,
					 record->header.time_ns,
					 record->thread,
					 record->allocation_words,
					 { NOT_MEASURED } };
	if (record->purpose == STACK_OF_REQUESTER || record->purpose == STACK_OF_GC_REQUEST)
		thread_names_look_up(tracker->names, record->inner_tid, &record->java_name,
				     &stack->thread);
	stack->thread.stack = intake->jvm->operations->unwind(intake->jvm, &record->head,
							      record + 1, intake->pool);
	/*
	 * A redefinition since the copy may have freed old methods, and given their memory to
	 * others.
	 */
	if (LOAD(intake->slot->redefinitions) != record->head.redefinitions)
		stack->thread.stack = (struct pool_id){ 0 };
}

static const struct waiting_stack *find(const struct stack_tracker *tracker,
					enum stack_purpose purpose, uint64_t time_ns,
					uint64_t jvm_thread)
{
	for (const struct waiting_stack *stack = tracker->waiting;
	     time_ns && stack < tracker->waiting + WAITING_STACKS; stack++) {
		if (stack->time_ns == time_ns && stack->purpose == purpose &&
		    (!jvm_thread || stack->jvm_thread == jvm_thread))
			return stack;
	}
	return NULL;
}

struct pool_id stacks_find(const struct stack_tracker *tracker, enum stack_purpose purpose,
			   uint64_t time_ns, uint64_t jvm_thread)
{
	const struct waiting_stack *stack = find(tracker, purpose, time_ns, jvm_thread);

	return stack ? stack->thread.stack : (struct pool_id){ 0 };
}

void stacks_explain_pause(const struct stack_tracker *tracker, const struct pause_record *record,
			  struct pause *pause)
{
	const struct waiting_stack *requester =
		find(tracker, STACK_OF_REQUESTER, record->header.time_ns, 0);

	if (measured(pause->last_thread.tid))
		pause->last_thread.stack =
			stacks_find(tracker, STACK_OF_LATE_THREAD, record->stack_ns, 0);
	/* With its budget spent, the probe may have missed a later call from elsewhere. */
	if (!requester && tracker->gc_request.time_ns &&
	    text_equal(pool_text(pause->cause), "System.gc()") &&
	    LOAD(tracker->intake->slot->stack_credits[STACK_OF_GC_REQUEST]) > 0)
		requester = &tracker->gc_request;
	if (!requester)
		return;
	pause->requester = requester->thread;
	if (requester->allocation_words &&
	    requester->allocation_words < DURATION_MAX_NS / sizeof(uint64_t))
		pause->allocation_bytes = (int64_t)(requester->allocation_words * sizeof(uint64_t));
}
