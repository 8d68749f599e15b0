/* Findings on what other than garbage made pauses long. */
#include "base/text.h"
#include "diagnosis/rule.h"

static void say_others(struct draft *draft, const struct account *account)
{
	if (account->count > 1)
		SAY("; %s%s such pauses in all", at_least(draft->report), COUNT(account->count));
}

static enum severity slow_to_stop(struct draft *draft)
{
	const struct account *account = ACCOUNT(CAUSE_SLOW_TO_STOP);
	const struct pause *pause = &account->worst.event.pause;
	const struct stack *stack = pool_stack(pause->last_thread.stack);
	const char *innermost = stack && stack->depth ? pool_text(stack->frames[0].method) : "";

	if (!account->count)
		return SEVERITY_NONE;
	if (measured(pause->last_thread.tid))
		SAY("Thread %s (tid %s)", pool_text(pause->last_thread.name),
		    units_plain(pause->last_thread.tid).text);
	else
		SAY("One thread");
	if (stack)
		SAY(", in %s,", frame_words(application_frame(pause->last_thread.stack)).text);
	SAY(" kept all others waiting for %s of the %s pause at %s", DURATION(pause->to_stop_ns),
	    DURATION(pause->duration_ns), units_clock(account->worst.wall_ns).text);
	say_others(draft, account);
	/* These run in the JVM or in its stubs, where no flag adds a safepoint. */
	if (strstr(innermost, ".arraycopy") || strstr(innermost, "Arrays.copyOf") ||
	    strstr(innermost, "Unsafe.") || text_ends(innermost, ".clone")) {
		ADVISE("It cannot stop within %s: do that in smaller pieces.", innermost);
	} else {
		ADVISE("Look there for a long loop or a huge array, and split it.");
		advise_remedy(draft, REMEDY_LOOP_SAFEPOINTS, "");
	}
	return severity_of_cause(draft, CAUSE_SLOW_TO_STOP);
}

static void advise_on_blocking(struct draft *draft, const char *blocked_in)
{
	if (strstr(blocked_in, "/hsperfdata_")) {
		ADVISE("That file holds the JVM's counters, which each pause writes.");
		advise_remedy(draft, REMEDY_NO_COUNTER_FILE, "");
	} else if (text_starts(blocked_in, "page fault")) {
		ADVISE("A thread cannot stop during a fault on a mapped file. Move the file to a "
		       "faster disk, or use reads and writes.");
	} else if (strstr(blocked_in, "write")) {
		ADVISE("Send that output to a file on a tmpfs or an idle disk, or to a reader that "
		       "keeps up.");
		advise_remedy(draft, REMEDY_ASYNC_LOG, "");
	}
}

static enum severity blocked_in_pause(struct draft *draft)
{
	const struct account *account = ACCOUNT(CAUSE_BLOCKED);
	const struct pause *pause = &account->worst.event.pause;
	int64_t open_ns = draft->ledger->open_pause.of[CAUSE_BLOCKED].own_ns;
	const char *blocked_in =
		pool_text(open_ns > account->longest_ns ? draft->evidence->accounts.open.blocked_in
							: pause->blocked_in);

	if (open_ns > account->longest_ns) {
		SAY("The pause in progress has been blocked for %s in %s", DURATION(open_ns),
		    blocked_in);
	} else {
		SAY("For %s of the %s pause at %s, %s was blocked in %s",
		    DURATION(pause->blocked_ns), DURATION(pause->duration_ns),
		    units_clock(account->worst.wall_ns).text,
		    pool_holds(pause->blocked_thread.name) ? pool_text(pause->blocked_thread.name)
							   : "a thread",
		    blocked_in);
		say_others(draft, account);
	}
	advise_on_blocking(draft, blocked_in);
	return severity_of_cause(draft, CAUSE_BLOCKED);
}

/*
 * The names are those of VM_OPS_DO in vmOperation.hpp. An operation that is not here gets no
 * advice.
 */
static void advise_on_operation(struct draft *draft, const char *operation)
{
	static const char *const dumps = "Each thread dump stops all threads: have the code or "
					 "agent that takes them do so less often.";
	static const char *const heap = "Heap dumps and class histograms stop all threads: take "
					"them from an instance without traffic.";
	static const char *const rows[][2] = {
		{ "ThreadDump", dumps },
		{ "PrintThreads", dumps },
		{ "FindDeadlocks", dumps },
		{ "StackTrace", dumps },
		{ "HeapDumper", heap },
		{ "HeapInspection", heap },
		{ "HeapWalk", heap },
		{ "HeapIterate", heap },
		{ "RedefineClasses",
		  "An agent is redefining classes: have it do that at the start, or all at once." },
	};

	if (strstr(operation, "Bias"))
		advise_remedy(draft, REMEDY_NO_BIAS, "");
	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		if (strstr(operation, rows[i][0]))
			ADVISE("%s", rows[i][1]);
	}
}

static enum severity non_gc_pauses(struct draft *draft)
{
	const struct account *account = ACCOUNT(CAUSE_NON_GC);
	const struct pause *pause = &account->worst.event.pause;
	const struct tally *operations = &draft->report->details.operations;
	const struct tally_entry *most = operations->entries, *end = most + operations->count;
	const char *operation = pool_text(pause->operation);

	while (most < end && most->gc_count)
		most++;
	if (most < end &&
	    account->longest_ns < draft->evidence->accounts.charges.of[CAUSE_NON_GC].own_ns / 2)
		operation = most->name;
	SAY("%s%s pause%s that no GC log shows took %s %s",
	    report_has_loss(draft->report, SUBJECT_PAUSES) ? "At least " : "",
	    COUNT(account->count), PLURAL(account->count), up_to(draft->report),
	    DURATION(account->longest_whole_ns));
	if (*operation)
		SAY(", mostly for %s", operation);
	say_requester(draft, operation,
		      text_equal(operation, pool_text(pause->operation))
			      ? &pause->requester
			      : &(struct thread){ NOT_MEASURED });
	advise_on_operation(draft, operation);
	return account->count ? severity_of_cause(draft, CAUSE_NON_GC) : SEVERITY_NONE;
}

/* clang-format off */
const struct rule pause_rules[] = {
	{ "blocked_in_pause", 15, blocked_in_pause, SUBJECT_BIT(SUBJECT_BLOCKED) },
	{ "slow_to_stop", 20, slow_to_stop, SUBJECT_BIT(SUBJECT_TIME_TO_STOP) },
	{ "non_gc_pauses", 50, non_gc_pauses, SUBJECT_BIT(SUBJECT_PAUSES) },
	{ 0 },
};
/* clang-format on */
