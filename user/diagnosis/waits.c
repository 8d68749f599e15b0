/* Findings on the waits of single threads, which no pause shows. */
#include "base/text.h"
#include "diagnosis/rule.h"

static enum severity allocation_stalls(struct draft *draft)
{
	const struct accounts *accounts = &draft->evidence->accounts;
	const struct report *report = draft->report;
	const struct place *place = places_first(&report->details.places, PLACE_STALL);

	if (accounts->failed_allocations > 0) {
		SAY("Threads ran out of memory and waited for the collector %s%s time%s",
		    measured(report->figures.gc.stalls) ? "" : "at least ",
		    COUNT(accounts->failed_allocations), PLURAL(accounts->failed_allocations));
		if (measured(report->figures.gc.max_stall_ns))
			SAY(", for up to %s", DURATION(accounts->longest_failed_ns));
	} else {
		SAY("The collector made threads sleep %s times to slow their allocation",
		    COUNT(report->figures.gc.stalls));
	}
	if (place)
		SAY(", mostly %s", thread_words(&place->thread).text);
	ADVISE("The collector does not keep up with allocation.");
	advise_larger_heap(draft, draft->ledger->heap.is_tight ? 2 : 4);
	if (report->target->generational == 0)
		advise_remedy(draft, REMEDY_KEEP_UP, "");
	return draft->ledger->stands[CAUSE_STALLS]
		       ? MAX(severity_of_cause(draft, CAUSE_STALLS),
			     severity_by_length(report, accounts->longest_failed_ns))
		       : SEVERITY_NONE;
}

static enum severity gc_locker(struct draft *draft)
{
	const struct account *account = ACCOUNT(CAUSE_GC_LOCKER);
	const struct stall *stall = &account->worst.event.stall;
	const struct place *place = places_first(&draft->report->details.places, PLACE_HOLDER);
	struct phrase holder = thread_words(place ? &place->thread : &stall->holder);

	if (account->count)
		SAY("%s waited up to %s for a collection",
		    pool_holds(stall->thread.name) ? pool_text(stall->thread.name) : "A thread",
		    DURATION(stall->duration_ns));
	else
		SAY("Threads are waiting for a collection");
	SAY(", which cannot run while %s is in a JNI critical region",
	    account->count && holder.text[0] ? holder.text : "another thread");
	ADVISE("Native code such as zlib holds an array for a whole call: pass it smaller pieces.");
	advise_remedy(draft, REMEDY_PINNING, "");
	return severity_of_cause(draft, CAUSE_GC_LOCKER);
}

static enum severity handshakes(struct draft *draft)
{
	const struct account *account = ACCOUNT(CAUSE_HANDSHAKES);
	const struct handshake_figures *figures = &draft->report->figures.handshakes;
	const char *operation = pool_text(account->longest_ns >= TICK_NS
						  ? account->worst.event.handshake.operation
						  : draft->evidence->accounts.handshake_operation);

	if (measured(figures->count))
		SAY("Threads waited for %s handshake%s of up to %s", COUNT(figures->count),
		    PLURAL(figures->count), DURATION(figures->max_ns));
	else
		SAY("Threads waited for too many handshakes to count them all, for %s of the time "
		    "that was sampled",
		    PERCENT(100 *
			    fmin(value_ratio(draft->evidence->accounts.charges.of[CAUSE_HANDSHAKES]
						     .own_ns,
					     draft->evidence->accounts.handshakes_seen_ns),
				 1)));
	SAY(", such as %s", operation_of(operation));
	say_requester(draft, operation, &(struct thread){ NOT_MEASURED });
	if (strstr(operation, "ScopedMemory"))
		ADVISE("Closing a shared Arena stops every thread in turn: use confined arenas, or "
		       "close fewer.");
	else if (strstr(operation, "StackTrace") || strstr(operation, "Snapshot"))
		ADVISE("Each asks for another thread's stack: have the code or agent do that less "
		       "often.");
	return severity_of_cause(draft, CAUSE_HANDSHAKES);
}

/* clang-format off */
const struct rule wait_rules[] = {
	{ "gc_locker", 55, gc_locker, SUBJECT_BIT(SUBJECT_STALLS) },
	{ "allocation_stalls", 60, allocation_stalls, SUBJECT_BIT(SUBJECT_STALLS), .topic = "stalls" },
	{ "handshakes", 65, handshakes, SUBJECT_BIT(SUBJECT_HANDSHAKES), RULE_SIDE_CAUSE, .topic = "handshakes" },
	{ 0 },
};
/* clang-format on */
