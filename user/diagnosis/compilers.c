/* Findings on the JIT compilers and their code. */
#include <inttypes.h>

#include "diagnosis/rule.h"

#define BACKLOG_WAIT_NS (2 * NS_PER_S)
#define BACKLOG_SECONDS 5
#define BACKLOG_TASKS 100
#define STORM_SECONDS 3

static enum severity code_cache_full(const struct report *report, struct finding *finding)
{
	const struct code_cache_figures *code = &report->figures.code_cache;

	SAY("The code cache of %s has filled up since the JVM started, so hot code may be left "
	    "interpreted",
	    units_bytes(code->capacity_bytes).text);
	ADVISE("The compilers need more room.");
	return code->full_count > 0 ? SEVERITY_WARNING : SEVERITY_NONE;
}

static enum severity deopt_storm(const struct report *report, struct finding *finding)
{
	const struct streak *streak = &report->details.evidence.deopts_worst;

	SAY("Compiled code fell back to the interpreter %s times in %" PRId64 " s",
	    COUNT(streak->rise), streak->seconds);
	if (report->details.deopt_reasons.count)
		SAY(", mostly for the reason %s", report->details.deopt_reasons.entries[0].name);
	ADVISE("Unless it is warming up, some code keeps breaking the compiler's assumptions.");
	return streak->seconds >= STORM_SECONDS ? SEVERITY_WARNING : SEVERITY_NONE;
}

static enum severity compile_backlog(const struct report *report, struct finding *finding)
{
	ADVISE("Hot code runs slowly until it is compiled: warm the JVM up before it gets full "
	       "load.");
	for (size_t queue = QUEUE_COUNT; queue-- > 0;) {
		const struct queue_figures *figures = &report->figures.queues[queue];
		const struct streak *growth = &report->details.evidence.growth_worst[queue];
		const struct ranking *waits = &report->details.longest_waits;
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
			SAY("A compile queue grew for %" PRId64 " s in a row, by %s methods",
			    growth->seconds, COUNT(growth->rise));
		else
			continue;
		return SEVERITY_WARNING;
	}
	return SEVERITY_NONE;
}

/* clang-format off */
static const struct flag_advice code_cache_flags[] = {
	{ "hotspot", NULL, 0, "Raise -XX:ReservedCodeCacheSize, and keep -XX:+UseCodeCacheFlushing on." },
	{ 0 },
};

static const struct flag_advice deopt_storm_flags[] = {
	{ "hotspot", NULL, 14, "-XX:StartFlightRecording names the methods, in jdk.Deoptimization events." },
	{ "hotspot", NULL, 0, "-XX:+UnlockDiagnosticVMOptions -XX:+LogCompilation names the methods." },
	{ 0 },
};

static const struct flag_advice backlog_flags[] = {
	{ "hotspot", NULL, 0, "With CPUs to spare, raise -XX:CICompilerCount." },
	{ "openj9", NULL, 0, "With CPUs to spare, raise -XcompilationThreads; -Xshareclasses keeps code between runs." },
	{ 0 },
};

const struct rule compiler_rules[] = {
	{ "code_cache_full", 90, code_cache_full, SUBJECT_BIT(SUBJECT_CODE_CACHE), code_cache_flags,
	  .topic = "a full code cache" },
	{ "deopt_storm", 100, deopt_storm, SUBJECT_BIT(SUBJECT_DEOPTS), deopt_storm_flags,
	  .topic = "deoptimization storms", .least_ns = STORM_SECONDS * NS_PER_S },
	{ "compile_backlog", 120, compile_backlog, SUBJECT_BIT(SUBJECT_JIT) | SUBJECT_BIT(SUBJECT_QUEUE_WAIT),
	  backlog_flags, .topic = "a compile backlog", .least_ns = BACKLOG_SECONDS * NS_PER_S },
	{ 0 },
};
/* clang-format on */
