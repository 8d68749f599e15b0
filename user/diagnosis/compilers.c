/* Findings on the JIT compilers and their code. */
#include "diagnosis/rule.h"
#include "diagnosis/warm_up.h"
#include "event/flags.h"

#define BACKLOG_WAIT_NS (2 * NS_PER_S)
/* A JVM that is warming up is expected to have a backlog, but not one this long. */
#define WARM_UP_WAIT_NS (30 * NS_PER_S)
#define BACKLOG_SECONDS 5
#define BACKLOG_TASKS 100
#define STORM_SECONDS 3
/* The traps of a warm-up are spread thinly, so no one place has this many. */
#define TRAPS_AT_ONE_PLACE 100
#define SLOW_COMPILE_NS (2 * NS_PER_S)
#define LEAST_EVICTIONS 100
#define USUAL_CODE_CACHE_BYTES (240 << 20)
#define USUAL_RECOMPILATIONS 400

static void advise_on_code_cache(struct draft *draft)
{
	double capacity_bytes = value_real(draft->report->figures.code_cache.capacity_bytes);

	ADVISE("The compilers need more room.");
	advise_remedy(
		draft, REMEDY_LARGER_CODE_CACHE,
		flag_size(fmin(fmax(2 * capacity_bytes, USUAL_CODE_CACHE_BYTES), 2047 << 20)).text);
	advise_remedy(draft, REMEDY_FLUSH_CODE_CACHE, "");
}

static enum severity code_cache_full(struct draft *draft)
{
	const struct code_cache_figures *code = &draft->report->figures.code_cache;

	SAY("The code cache of %s has filled up since the JVM started, so hot code may be left "
	    "interpreted",
	    BYTES(code->capacity_bytes));
	advise_on_code_cache(draft);
	return code->full_count > 0 ? SEVERITY_WARNING : SEVERITY_NONE;
}

/* A cache with room also frees methods: those that a better compile has replaced. */
static enum severity code_cache_churn(struct draft *draft)
{
	const struct figures *figures = &draft->report->figures;
	const struct jit_evidence *jit = &draft->evidence->jit;
	bool is_short = jit->code_cache_filled ||
			jit->most_code_bytes > figures->code_cache.capacity_bytes / 2;
	int64_t compiles = 0;

	for (size_t queue = 0; queue < QUEUE_COUNT; queue++)
		compiles += MAX(figures->queues[queue].added, 0);
	SAY("The code cache of %s evicted %s compiled methods, while %s were compiled",
	    BYTES(figures->code_cache.capacity_bytes), COUNT(figures->code_cache.evicted),
	    COUNT(compiles));
	if (is_short)
		advise_on_code_cache(draft);
	if (is_short && figures->code_cache.evicted >= MAX(LEAST_EVICTIONS, compiles / 4) &&
	    compiles >= figures->code_cache.evicted / 2 &&
	    figures->code_cache.evicted >= draft->report->watched_ns / NS_PER_S)
		return MAX(severity_of_cause(draft, CAUSE_CODE_CACHE), SEVERITY_WARNING);
	return severity_of_cause(draft, CAUSE_CODE_CACHE);
}

static enum severity deopt_storm(struct draft *draft)
{
	const struct report *report = draft->report;
	const struct streak *streak = &draft->evidence->jit.deopts_worst;
	const struct place *place = places_first(&report->details.places, PLACE_DEOPT);
	bool has_one_place = place && place->count >= TRAPS_AT_ONE_PLACE;

	SAY("Compiled code fell back to the interpreter %s times in %s s", COUNT(streak->rise),
	    COUNT(streak->seconds));
	if (report->details.deopt_reasons.count)
		SAY(", mostly for the reason %s", report->details.deopt_reasons.entries[0].name);
	if (has_one_place)
		SAY(", in %s", frame_words(&place->frame).text);
	if (flags_number(report->target, "PerMethodRecompilationCutoff", USUAL_RECOMPILATIONS) <
	    USUAL_RECOMPILATIONS)
		advise_remedy(draft, REMEDY_RECOMPILE, "");
	else
		ADVISE(has_one_place ? "That line keeps breaking the compiler's assumptions: move "
				       "its rare case to a method of its own."
				     : "Unless it is warming up, some code keeps breaking the "
				       "compiler's assumptions.");
	if (streak->seconds < STORM_SECONDS)
		return SEVERITY_NONE;
	return place && !has_one_place && begins_in_warm_up(report) ? SEVERITY_INFO
								    : SEVERITY_WARNING;
}

static enum severity slow_compile(struct draft *draft)
{
	const struct long_compile *compile = &draft->evidence->jit.compile_worst;

	SAY("One compile, of %s, held a %s compiler for at least %s, with %s tasks behind it",
	    pool_text(compile->method), compile->queue == QUEUE_C1 ? "C1" : "C2",
	    DURATION(compile->length_ns), COUNT(compile->tasks_behind));
	ADVISE("Split that method, or leave it interpreted with -XX:CompileCommand=exclude,%s.",
	       pool_text(compile->method));
	if (compile->running_ns < SLOW_COMPILE_NS - TICK_NS)
		return SEVERITY_NONE;
	return compile->tasks_behind > 0 || compile->running_ns >= 2 * SLOW_COMPILE_NS
		       ? SEVERITY_WARNING
		       : SEVERITY_INFO;
}

static enum severity judge_backlog(struct draft *draft, int64_t wait_ns)
{
	const struct process_figures *process = &draft->report->figures.process;
	const struct pressure *pressure = &draft->evidence->pressure;

	if (draft->ledger->lost_ns[CAUSE_STOPPED] > MAX(wait_ns - BACKLOG_WAIT_NS, 0))
		draft->finding.explained_by = cause_id(CAUSE_STOPPED);
	ADVISE("Hot code runs slowly until it is compiled: warm the JVM up before it gets full "
	       "load.");
	if (!advise_remedy(draft, REMEDY_TIERED, "") &&
	    process_cpus(process, process->cpu_ns + MAX(process->cpu_wait_ns, 0)) <=
		    fmin((double)pressure->cpus, process->cpu_limit) - 1)
		advise_remedy(draft, REMEDY_MORE_COMPILERS, "");
	/* Without tiers, a method that waits has no quick code meanwhile. */
	return begins_in_warm_up(draft->report) && wait_ns < WARM_UP_WAIT_NS &&
			       flags_number(draft->report->target, "TieredCompilation", true)
		       ? SEVERITY_INFO
		       : SEVERITY_WARNING;
}

static enum severity compile_backlog(struct draft *draft)
{
	const struct ranking *waits = &draft->report->details.longest_waits;

	for (size_t queue = QUEUE_COUNT; queue-- > 0;) {
		const struct queue_figures *figures = &draft->report->figures.queues[queue];
		const struct streak *growth = &draft->evidence->jit.growth_worst[queue];
		/* The longest is not known if a task was queued before attaching. */
		int64_t wait_ns =
			MAX(figures->max_wait_ns,
			    waits->count && waits->entries[0].event.compile.queue == (int64_t)queue
				    ? waits->scores[0]
				    : 0);

		if (wait_ns >= BACKLOG_WAIT_NS)
			SAY("Methods waited up to %s to be compiled, in a queue that has held %s",
			    DURATION(wait_ns), COUNT(figures->peak));
		else if (growth->seconds >= BACKLOG_SECONDS && growth->rise >= BACKLOG_TASKS)
			SAY("A compile queue grew for %s s in a row, by %s methods",
			    COUNT(growth->seconds), COUNT(growth->rise));
		else
			continue;
		return judge_backlog(draft, wait_ns);
	}
	return SEVERITY_NONE;
}

/* clang-format off */
const struct rule compiler_rules[] = {
	{ "code_cache_churn", 85, code_cache_churn, SUBJECT_BIT(SUBJECT_EVICTIONS) },
	{ "code_cache_full", 90, code_cache_full, SUBJECT_BIT(SUBJECT_CODE_CACHE), .topic = "a full code cache" },
	{ "slow_compile", 95, slow_compile, SUBJECT_BIT(SUBJECT_COMPILING) },
	{ "deopt_storm", 100, deopt_storm, SUBJECT_BIT(SUBJECT_DEOPTS), .topic = "deoptimization storms", .least_ns = STORM_SECONDS * NS_PER_S },
	{ "compile_backlog", 120, compile_backlog, SUBJECT_BIT(SUBJECT_JIT) | SUBJECT_BIT(SUBJECT_QUEUE_WAIT), RULE_SYMPTOM,
	  .topic = "a compile backlog", .least_ns = BACKLOG_SECONDS * NS_PER_S },
	{ 0 },
};
/* clang-format on */
