#include "analysis/charges.h"

#include "base/text.h"

/*
 * A thread that is late by less than this, or by less than this part of a pause, is merely the
 * last.
 */
#define LATE_NS NS_PER_MS
#define LATE_DIVISOR 10
#define REFERENCES_DIVISOR 3
/*
 * Finalizers form one list, which a single worker copies. The JVM does not count that as processing
 * references.
 */
#define NS_PER_FINALIZER 500
#define COSTLY_FAILURE_NS (10 * NS_PER_MS)

/* The names are those of GCCause::to_string() (gcCause.cpp). */
enum cause cause_of_collection(const char *cause)
{
	if (text_starts(cause, "Metadata GC") || text_starts(cause, "Last ditch"))
		return CAUSE_METASPACE;
	if (text_starts(cause, "CodeCache GC"))
		return CAUSE_CODE_CACHE;
	return text_starts(cause, "G1 Humongous") ? CAUSE_HUMONGOUS : CAUSE_GC;
}

enum cause cause_of_blocking(const char *blocked_in)
{
	return text_equal(blocked_in, "page fault") ? CAUSE_PAGING : CAUSE_BLOCKED;
}

/*
 * Shenandoah reports a collection only after its pause, so the operation must tell. A degenerated
 * one does the rest of a concurrent cycle with all threads stopped.
 */
static bool is_full(const char *operation, const struct pause_contents *contents)
{
	return contents->is_full || text_equal(operation, "ShenandoahFullGC") ||
	       text_equal(operation, "ShenandoahDegeneratedGC");
}

static enum cause cause_of_work(const struct pause *pause, const struct pause_contents *contents)
{
	int64_t work_ns = pause->duration_ns - MAX(pause->cpu_wait_ns, 0);
	const char *operation = pool_text(pause->operation);
	enum cause cause;

	/* The sweeper of the code cache asks for this: see do_stack_scanning() in sweeper.cpp. */
	if (!pause->gc)
		return text_equal(operation, "MarkActiveNMethods") ? CAUSE_CODE_CACHE
								   : CAUSE_NON_GC;
	if (pause->requested == 1)
		return CAUSE_EXPLICIT_GC;
	cause = cause_of_collection(pool_text(pause->cause));
	/*
	 * Large objects often take the last free region. That is their doing, unless the failure
	 * itself takes time.
	 */
	if (contents->evacuation_failed &&
	    (cause != CAUSE_HUMONGOUS || work_ns >= COSTLY_FAILURE_NS))
		return CAUSE_EVACUATION;
	if (contents->reference_ns > pause->duration_ns / REFERENCES_DIVISOR ||
	    pause->work.items[WORK_FINALIZABLE] >
		    MAX(work_ns, NS_PER_MS) / REFERENCES_DIVISOR / NS_PER_FINALIZER)
		return CAUSE_REFERENCES;
	return cause == CAUSE_GC && is_full(operation, contents) ? CAUSE_FULL_GC : cause;
}

/* Takes as much of the wanted time as is left. What is not measured takes nothing. */
static int64_t take(int64_t *left_ns, int64_t wanted_ns)
{
	int64_t taken_ns = value_clamp(wanted_ns, 0, *left_ns);

	*left_ns -= taken_ns;
	return taken_ns;
}

void split_pause(const struct pause *pause, const struct pause_contents *contents,
		 int64_t stopped_ns, struct split_pause *split)
{
	struct charge *work = &split->parts[0].charge, *late = &split->parts[1].charge;
	int64_t left_ns = pause->duration_ns,
		to_stop_ns = value_clamp(pause->to_stop_ns, 0, left_ns), late_ns, late_wait_ns;
	/* Whoever asks for a heap dump asks for its writing too. */
	int64_t blocked_ns =
		pause->blocked_ns > 0 && !text_equal(pool_text(pause->operation), "HeapDumper")
			? pause->blocked_ns
			: 0;

	*split = (struct split_pause){
		{ { cause_of_work(pause, contents) },
		  { CAUSE_SLOW_TO_STOP },
		  { blocked_ns ? cause_of_blocking(pool_text(pause->blocked_in)) : CAUSE_BLOCKED },
		  { CAUSE_STOPPED } }
	};
	split->parts[3].charge.own_ns = take(&left_ns, stopped_ns);
	split->parts[2].charge.own_ns = take(&left_ns, blocked_ns);
	work->waited_ns = take(&left_ns, pause->cpu_wait_ns);
	work->throttled_ns = take(&work->waited_ns, pause->throttled_ns);
	/* A thread is blamed only for as much of its lateness as nothing else could explain. */
	late_ns = to_stop_ns - (pause->duration_ns - left_ns);
	if (late_ns >= MAX(LATE_NS, pause->duration_ns / LATE_DIVISOR)) {
		late->own_ns = take(&left_ns, late_ns);
		late_wait_ns = to_stop_ns - late_ns;
		late->throttled_ns = take(&work->throttled_ns, late_wait_ns);
		late->waited_ns = take(&work->waited_ns, late_wait_ns - late->throttled_ns);
	}
	work->own_ns = left_ns;
}

/* A damaged recording could make a sum overflow, so each stops at the longest duration. */
static void add(int64_t *sum_ns, int64_t ns, double share)
{
	*sum_ns = MIN(*sum_ns + (int64_t)((double)ns * share), DURATION_MAX_NS / CAUSES);
}

void charges_add(struct charges *charges, const struct split_pause *split, double share)
{
	for (const struct pause_part *part = split->parts; part < split->parts + PAUSE_PARTS;
	     part++) {
		struct charge *sum = &charges->of[part->cause];

		if (!charge_total_ns(&part->charge))
			continue;
		add(&sum->own_ns, part->charge.own_ns, share);
		add(&sum->waited_ns, part->charge.waited_ns, share);
		add(&sum->throttled_ns, part->charge.throttled_ns, share);
	}
}

struct charge charges_sum(const struct charges *charges)
{
	struct charge sum = { 0 };

	for (const struct charge *charge = charges->of; charge < charges->of + CAUSES; charge++) {
		sum.own_ns += charge->own_ns;
		sum.waited_ns += charge->waited_ns;
		sum.throttled_ns += charge->throttled_ns;
	}
	return sum;
}
