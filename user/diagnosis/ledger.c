#include "diagnosis/ledger.h"

#include "base/text.h"

#define THROTTLED_PERCENT 5
#define PACED_PERCENT 5
/*
 * The metaspace grows by two thirds after each such collection, so even a large application starts
 * with four.
 */
#define MANY_METADATA_COLLECTIONS 5
#define MANY_HUMONGOUS_PAUSES 10
#define NS_PER_FINALIZABLE 1000

enum length {
	NO_LENGTH,
	LONG_PAUSE, /* see long_pause_ns() */
	MAX_SLICE,
};

/* A cause stands by one event of this length, or by this share of the time. */
/* clang-format off */
static const struct {
	const char *id, *title;
	enum subject subject;
	bool is_of_gc;
	enum length length;
	int percent;
} causes[] = {
	[CAUSE_GC] = { "gc", "collections", SUBJECT_PAUSES, true, MAX_SLICE },
	[CAUSE_FULL_GC] = { "gc", "collections", SUBJECT_PAUSES, true, MAX_SLICE },
	[CAUSE_EXPLICIT_GC] = { "explicit_gc", "requested collections", SUBJECT_COLLECTIONS, true, LONG_PAUSE, 1 },
	[CAUSE_METASPACE] = { "metaspace_pressure", "class metadata", SUBJECT_COLLECTIONS, true, MAX_SLICE, 5 },
	[CAUSE_HUMONGOUS] = { "humongous_allocation", "large objects", SUBJECT_COLLECTIONS, true, MAX_SLICE, 5 },
	[CAUSE_CODE_CACHE] = { "code_cache_churn", "code cache", SUBJECT_COLLECTIONS, true, MAX_SLICE, 5 },
	[CAUSE_EVACUATION] = { "evacuation_failure", "failed evacuations", SUBJECT_EVACUATION, true, LONG_PAUSE, 1 },
	[CAUSE_REFERENCES] = { "reference_processing", "references", SUBJECT_REFERENCES, true, LONG_PAUSE, 5 },
	[CAUSE_NON_GC] = { "non_gc_pauses", "other pauses", SUBJECT_PAUSES, false, LONG_PAUSE, 1 },
	[CAUSE_SLOW_TO_STOP] = { "slow_to_stop", "a late thread", SUBJECT_TIME_TO_STOP, false, LONG_PAUSE, 5 },
	[CAUSE_BLOCKED] = { "blocked_in_pause", "blocked in pauses", SUBJECT_BLOCKED, false, LONG_PAUSE, 5 },
	[CAUSE_PAGING] = { "paging", "paging", SUBJECT_BLOCKED, false, LONG_PAUSE, 5 },
	[CAUSE_STOPPED] = { "process_stopped", "stopped", SUBJECT_STOPS, false, LONG_PAUSE },
	[CAUSE_GC_LOCKER] = { "gc_locker", "JNI critical regions", SUBJECT_STALLS, false, LONG_PAUSE, 1 },
	[CAUSE_STALLS] = { "allocation_stalls", "allocation stalls", SUBJECT_STALLS, false, NO_LENGTH, PACED_PERCENT },
	[CAUSE_HANDSHAKES] = { "handshakes", "handshakes", SUBJECT_HANDSHAKES, false, MAX_SLICE, 5 },
	[CAUSE_THROTTLED] = { "cpu_throttled", "CPU quota", SUBJECT_QUOTA },
	[CAUSE_CONTENDED] = { "cpu_contended", "other processes", SUBJECT_PROCESS },
	[CAUSE_STARVED] = { "cpu_starved", "no CPU in pauses", SUBJECT_CPU_WAIT },
	[CAUSE_HEAP_GROWTH] = { "heap_growth", "a filling heap", SUBJECT_COLLECTIONS },
	[CAUSE_PROMOTION] = { "premature_promotion", "early promotion", SUBJECT_PROMOTION },
	[CAUSE_DIRTY_CARDS] = { "dirty_cards", "dirty cards", SUBJECT_CARDS },
};
/* clang-format on */

_Static_assert(COUNT_OF(causes) == CAUSES, "each cause needs a row above");

const char *cause_id(enum cause cause)
{
	return causes[cause].id;
}

bool cause_is_measured(enum cause cause, const struct target_info *target)
{
	return target_measures(target, causes[cause].subject);
}

bool cause_has_loss(enum cause cause, const struct report *report)
{
	return report_has_loss(report, causes[cause].subject) ||
	       (causes[cause].is_of_gc && report_has_loss(report, SUBJECT_PAUSES));
}

static bool takes_real_time(const struct report *report, enum cause cause)
{
	const struct accounts *accounts = &report->details.evidence.accounts;
	int64_t own_ns = accounts->charges.of[cause].own_ns,
		long_ns = long_pause_ns(&report->settings);
	int64_t seen_ns =
		cause == CAUSE_HANDSHAKES ? accounts->handshakes_seen_ns : report->watched_ns;

	if (causes[cause].length != NO_LENGTH &&
	    accounts->of[cause].longest_ns >=
		    (causes[cause].length == LONG_PAUSE ? long_ns : report->settings.max_slice_ns))
		return true;
	return causes[cause].percent && own_ns >= long_ns &&
	       100 * value_ratio(own_ns, seen_ns) >= causes[cause].percent;
}

/* The share that the work of collections would have had, if nothing had held it up. */
static double own_gc_percent(const struct charges *charges, int64_t length_ns)
{
	struct charge sum = charges_sum(charges);
	int64_t own_ns = 0;

	for (enum cause cause = 0; cause < CAUSES; cause++)
		own_ns += causes[cause].is_of_gc ? charges->of[cause].own_ns : 0;
	return 100 * value_ratio(own_ns, MAX(length_ns - (charge_total_ns(&sum) - own_ns), own_ns));
}

static bool gc_is_too_much(const struct report *report)
{
	const struct evidence *evidence = &report->details.evidence;
	int64_t own_ns = 0;

	for (enum cause cause = 0; cause < CAUSES; cause++)
		own_ns += causes[cause].is_of_gc ? evidence->second_worst.of[cause].own_ns : 0;
	return own_gc_percent(&evidence->gc_worst.charges, evidence->gc_worst.length_ns) >
		       report->settings.band_high_percent ||
	       100 * value_ratio(own_ns, NS_PER_S) > 100 - report->settings.goal_percent;
}

static bool has_symptom(const struct report *report)
{
	const struct evidence *evidence = &report->details.evidence;

	return evidence->gc_worst.length_ns ||
	       evidence->longest_pause_ns > report->settings.max_slice_ns ||
	       100 * report->min_utilization < report->settings.goal_percent;
}

static void judge_machine(const struct report *report, struct ledger *ledger)
{
	const struct pressure *pressure = &report->details.evidence.pressure;
	const struct process_figures *process = &report->figures.process;
	bool is_alone = true;

	/*
	 * Any program faults while it reads its files for the first time, so faults alone need to
	 * last.
	 */
	ledger->stands[CAUSE_PAGING] |=
		pressure->faults >= LEAST_FAULTS &&
		(pressure->most_swapped_bytes > 0 ||
		 pressure->faulting_ns >=
			 (pressure->memory_limit_bytes ? 2 : 5) * NS_PER_S - TICK_NS);
	ledger->stands[CAUSE_THROTTLED] =
		process->throttled_ns >= 2 * long_pause_ns(&report->settings) &&
		(100 * value_ratio(process->throttled_ns, report->watched_ns) >=
			 THROTTLED_PERCENT ||
		 100 * pressure->worst_throttled_share > 100 - report->settings.goal_percent);
	for (enum cause cause = 0; cause < CAUSES; cause++)
		is_alone &= !ledger->stands[cause];
	ledger->stands[CAUSE_CONTENDED] =
		is_alone && pressure->contention_worst.length_ns >= LEAST_CONTENTION_NS;
	ledger->heir_of_waits =
		pressure->contention_worst.length_ns ? CAUSE_CONTENDED : CAUSE_STARVED;
}

static void choose_heirs(const struct report *report, struct ledger *ledger)
{
	const struct heap_state *heap = &ledger->heap;
	enum cause *heirs = ledger->heirs;
	bool is_filling = heap->grows_fast && (heap->is_tight || heap->growth_is_live);

	for (enum cause cause = 0; cause < CAUSES; cause++)
		heirs[cause] = cause;
	heirs[CAUSE_FULL_GC] = is_filling	      ? CAUSE_HEAP_GROWTH
			       : heap->promotes_early ? CAUSE_PROMOTION
						      : CAUSE_GC;
	/* What a leak keeps is copied by each young collection too. */
	heirs[CAUSE_GC] = heap->grows_fast ? CAUSE_HEAP_GROWTH
			  : heap->cards_take_the_time && !heap->promotes_early
				  ? CAUSE_DIRTY_CARDS
				  : heirs[CAUSE_FULL_GC];
	/* An object that waits for its finalizer is copied by the collections that follow too. */
	if (ledger->stands[CAUSE_REFERENCES] && heirs[CAUSE_GC] != CAUSE_PROMOTION &&
	    report->figures.work.items[WORK_FINALIZABLE] >=
		    report->details.evidence.accounts.charges.of[CAUSE_GC].own_ns /
			    NS_PER_FINALIZABLE)
		heirs[CAUSE_GC] = CAUSE_REFERENCES;
	/*
	 * In a heap without room, evacuations must fail. But large objects may be why it has none,
	 * since each wastes part of a region.
	 */
	if (heap->is_tight && (is_filling || report->details.evidence.gc_worst.length_ns))
		heirs[CAUSE_EVACUATION] = heirs[CAUSE_FULL_GC];
	if (heap->is_tight && is_filling)
		heirs[CAUSE_HUMONGOUS] = CAUSE_HEAP_GROWTH;
	if (is_filling &&
	    (heap->is_tight || heap->growth.to_bytes > report->target->heap_max_bytes / 2))
		heirs[CAUSE_STALLS] = heirs[CAUSE_EVACUATION] = CAUSE_HEAP_GROWTH;
	if (heap->promotes_early &&
	    report->details.evidence.accounts.charges.of[CAUSE_EVACUATION].own_ns <
		    report->details.evidence.accounts.charges.of[CAUSE_GC].own_ns)
		heirs[CAUSE_EVACUATION] = CAUSE_PROMOTION;
	/*
	 * Shenandoah stops all threads for a whole collection when an allocation fails, because its
	 * cycle came too late: see handle_alloc_failure() in shenandoahController.cpp.
	 */
	if (heirs[CAUSE_FULL_GC] == CAUSE_GC &&
	    text_equal(report->target->collector, "shenandoah") &&
	    report->details.evidence.accounts.failed_allocations > 0)
		heirs[CAUSE_FULL_GC] = heirs[CAUSE_STALLS];
	if (ledger->stands[CAUSE_PAGING] &&
	    report->details.evidence.pressure.faults >= LEAST_FAULTS &&
	    text_starts(pool_text(report->details.evidence.accounts.of[CAUSE_BLOCKED]
					  .worst.event.pause.blocked_in),
			"page fault"))
		heirs[CAUSE_BLOCKED] = CAUSE_PAGING;
}

static void judge_causes(const struct report *report, struct ledger *ledger)
{
	const struct evidence *evidence = &report->details.evidence;
	bool is_gc_heavy = gc_is_too_much(report), waits_matter;

	for (enum cause cause = 0; cause < CAUSES; cause++)
		ledger->stands[cause] = takes_real_time(report, cause);
	ledger->stands[CAUSE_GC] |= is_gc_heavy;
	ledger->stands[CAUSE_METASPACE] |=
		evidence->old_collections[CAUSE_METASPACE] >= MANY_METADATA_COLLECTIONS &&
		evidence->accounts.of[CAUSE_METASPACE].count > report->figures.pauses.gc_count / 4;
	ledger->stands[CAUSE_HUMONGOUS] |=
		evidence->accounts.of[CAUSE_HUMONGOUS].count >=
			MAX(MANY_HUMONGOUS_PAUSES, report->figures.pauses.gc_count / 2) &&
		evidence->accounts.charges.of[CAUSE_HUMONGOUS].own_ns >= report->watched_ns / 200;
	ledger->stands[CAUSE_STALLS] |= evidence->accounts.failed_allocations > 0;
	ledger->stands[CAUSE_BLOCKED] |= ledger->open_pause.of[CAUSE_BLOCKED].own_ns >= TICK_NS;
	ledger->stands[CAUSE_HEAP_GROWTH] = ledger->heap.grows_fast;
	judge_machine(report, ledger);
	waits_matter = has_symptom(report) || evidence->starved.count ||
		       ledger->stands[CAUSE_THROTTLED] || ledger->stands[CAUSE_CONTENDED];
	for (enum cause cause = 0; cause < CAUSES; cause++)
		ledger->keeps_waits[cause] = !waits_matter || ledger->stands[cause] ||
					     (causes[cause].is_of_gc && is_gc_heavy);
}

/* Returns how much of the time over the quota has gone to other causes. */
static int64_t settle(const struct ledger *ledger, const struct charges *charges,
		      int64_t lost_ns[CAUSES])
{
	int64_t kept_throttled_ns = 0;

	for (enum cause cause = 0; cause < CAUSES; cause++) {
		const struct charge *charge = &charges->of[cause];
		bool keeps = ledger->keeps_waits[cause];

		lost_ns[ledger->heirs[cause]] += keeps ? charge_total_ns(charge) : charge->own_ns;
		lost_ns[ledger->heir_of_waits] += keeps ? 0 : charge->waited_ns;
		lost_ns[CAUSE_THROTTLED] += keeps ? 0 : charge->throttled_ns;
		kept_throttled_ns += keeps ? charge->throttled_ns : 0;
	}
	return kept_throttled_ns;
}

static void split_open_pause(const struct report *report, struct charges *charges)
{
	const struct accounts *accounts = &report->details.evidence.accounts;
	int64_t left_ns =
		value_clamp(MIN(report->figures.pauses.in_progress_ns, report->watched_ns), 0,
			    DURATION_MAX_NS / CAUSES);

	left_ns -= charges->of[CAUSE_STOPPED].own_ns = MIN(accounts->open.stopped_ns, left_ns);
	left_ns -= charges->of[cause_of_blocking(pool_text(accounts->open.blocked_in))].own_ns =
		MIN(accounts->open.blocked_ns, left_ns);
	charges->of[report->figures.pauses.in_progress_is_gc ? CAUSE_GC : CAUSE_NON_GC].own_ns =
		left_ns;
}

/*
 * The kernel does not say when a quota held the process. It is taken to have held waiting threads
 * like any other.
 */
static void charge_machine(const struct report *report, struct ledger *ledger,
			   int64_t kept_throttled_ns)
{
	static const enum cause waits[] = { CAUSE_GC_LOCKER, CAUSE_STALLS, CAUSE_HANDSHAKES };
	const struct charges *charges = &report->details.evidence.accounts.charges;
	int64_t *lost_ns = ledger->settled_ns,
		throttled_ns = MAX(report->figures.process.throttled_ns, 0);
	double share = fmin(value_ratio(throttled_ns, report->watched_ns), 1);

	lost_ns[CAUSE_THROTTLED] = MAX(lost_ns[CAUSE_THROTTLED], throttled_ns - kept_throttled_ns);
	for (size_t i = 0; throttled_ns && i < COUNT_OF(waits); i++)
		lost_ns[ledger->heirs[waits[i]]] -=
			(int64_t)(share * (double)charges->of[waits[i]].own_ns);
	if (ledger->stands[CAUSE_CONTENDED])
		lost_ns[CAUSE_CONTENDED] += report->details.evidence.pressure.contended_ns;
}

/* Stops and quotas are known only to a tick, so the sum may come out a little too large. */
static int64_t fit(int64_t lost_ns[CAUSES], int64_t watched_ns)
{
	double sum_ns = 0;
	int64_t total_ns = 0;

	for (enum cause cause = 0; cause < CAUSES; cause++)
		sum_ns += (double)lost_ns[cause];
	for (enum cause cause = 0; cause < CAUSES; cause++) {
		if (sum_ns > (double)watched_ns)
			lost_ns[cause] =
				(int64_t)((double)lost_ns[cause] / sum_ns * (double)watched_ns);
		lost_ns[cause] = MIN(lost_ns[cause], watched_ns - total_ns);
		total_ns += lost_ns[cause];
	}
	return total_ns;
}

void ledger_draw_up(const struct report *report, struct ledger *ledger)
{
	struct charges open;

	*ledger = (struct ledger){ 0 };
	heap_state_judge(report, &ledger->heap);
	split_open_pause(report, &ledger->open_pause);
	judge_causes(report, ledger);
	choose_heirs(report, ledger);
	charge_machine(
		report, ledger,
		settle(ledger, &report->details.evidence.accounts.charges, ledger->settled_ns));
	fit(ledger->settled_ns, report->watched_ns);
	memcpy(ledger->lost_ns, ledger->settled_ns, sizeof(ledger->lost_ns));
	/* The ticks have charged a stop already. */
	open = ledger->open_pause;
	open.of[CAUSE_STOPPED].own_ns = 0;
	settle(ledger, &open, ledger->lost_ns);
	ledger->total_ns = fit(ledger->lost_ns, report->watched_ns);
}

enum cause ledger_main_cause(const struct ledger *ledger, const struct charges *charges)
{
	int64_t lost_ns[CAUSES] = { 0 };
	enum cause most = CAUSE_GC;

	settle(ledger, charges, lost_ns);
	for (enum cause cause = 0; cause < CAUSES; cause++)
		most = lost_ns[cause] > lost_ns[most] ? cause : most;
	return lost_ns[most] ? most : CAUSES;
}

size_t ledger_list(const struct ledger *ledger, struct lost_time list[CAUSES])
{
	size_t count = 0;

	for (enum cause cause = 0; cause < CAUSES; cause++) {
		size_t place = count;

		if (!ledger->lost_ns[cause])
			continue;
		for (count++; place > 0 && list[place - 1].lost_ns < ledger->lost_ns[cause];
		     place--)
			list[place] = list[place - 1];
		list[place] = (struct lost_time){ causes[cause].id, causes[cause].title,
						  ledger->lost_ns[cause] };
	}
	return count;
}
