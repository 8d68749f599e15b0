#include "diagnosis/advice.h"

#include "base/text.h"
#include "event/flags.h"

struct flag_advice {
	enum remedy remedy;
	const char *vm;
	const char *collectors; /* their names, with spaces between; NULL for any */
	const char *text;
	int since, until; /* the first and the last Java release, or 0 */
	const char *unless_on,
		*only_if_off; /* boolean flags; the second must have been turned off */
};

/* The first row that applies wins. */
/* clang-format off */
static const struct flag_advice rows[] = {
	{ REMEDY_TAME_SYSTEM_GC, "hotspot", "g1 cms", "-XX:+ExplicitGCInvokesConcurrent makes System.gc() a concurrent cycle.", .unless_on = "ExplicitGCInvokesConcurrent" },
	{ REMEDY_TAME_SYSTEM_GC, "hotspot", NULL, "-XX:+DisableExplicitGC makes the JVM ignore System.gc().", .unless_on = "DisableExplicitGC" },
	{ REMEDY_TAME_SYSTEM_GC, "openj9", NULL, "-Xdisableexplicitgc makes the JVM ignore System.gc()." },
	{ REMEDY_MORE_DIRECT_MEMORY, "hotspot", NULL, "Reuse them, or raise -XX:MaxDirectMemorySize." },

	{ REMEDY_LARGER_HEAP, "hotspot", NULL, "Try -Xms%1$s -Xmx%1$s." },
	{ REMEDY_LARGER_HEAP, "openj9", NULL, "Try -Xms%1$s -Xmx%1$s." },
	{ REMEDY_LARGER_START, "hotspot", NULL, "Try -Xms%s." },
	{ REMEDY_LARGER_YOUNG, "hotspot", "serial parallel cms g1", "Try -Xmn%s." },
	{ REMEDY_FREE_YOUNG, "hotspot", "g1", "Remove -Xmn, so that G1 can size the young generation itself." },
	{ REMEDY_FREE_TENURING, "hotspot", NULL, "Remove -XX:MaxTenuringThreshold." },
	{ REMEDY_FREE_PAUSE_GOAL, "hotspot", "g1", "Remove -XX:MaxGCPauseMillis." },
	{ REMEDY_FREE_MARKING, "hotspot", "g1", "Remove -XX:InitiatingHeapOccupancyPercent, so that marking starts in time." },
	{ REMEDY_SHORTER_PAUSES, "hotspot", "serial parallel cms g1", "-XX:+UseZGC collects without long pauses, given CPUs and memory to spare.", .since = 15 },
	{ REMEDY_SHORTER_PAUSES, "hotspot", "serial parallel", "-XX:+UseG1GC collects the old generation in short steps." },
	{ REMEDY_SHORTER_PAUSES, "openj9", "gencon optthruput optavgpause balanced", "-Xgcpolicy:metronome collects in short steps." },
	{ REMEDY_KEEP_UP, "hotspot", "zgc", "Or switch to generational ZGC with -XX:+ZGenerational.", .since = 21, .until = 22, .unless_on = "ZGenerational" },
	{ REMEDY_LARGER_REGIONS, "hotspot", "g1", "With -XX:G1HeapRegionSize=%s they are ordinary objects." },
	{ REMEDY_LARGER_METASPACE, "hotspot", NULL, "Try -XX:MetaspaceSize=%s, the size at which these collections begin." },
	{ REMEDY_HIGHER_METASPACE_LIMIT, "hotspot", NULL, "If it needs them all, raise -XX:MaxMetaspaceSize." },
	{ REMEDY_PARALLEL_REFERENCES, "hotspot", "parallel cms g1", "-XX:+ParallelRefProcEnabled only spreads the work.", .until = 25, .only_if_off = "ParallelRefProcEnabled" },
	{ REMEDY_PARALLEL_REFERENCES, "hotspot", "parallel cms g1", "-XX:+ParallelRefProcEnabled only spreads the work.", .until = 8, .unless_on = "ParallelRefProcEnabled" },
	{ REMEDY_LARGER_MARK_STACK, "hotspot", NULL, "Raise -XX:MarkStackSize, and -XX:MarkStackSizeMax if it is set." },
	{ REMEDY_LARGER_MARK_STACK, "openj9", NULL, "Raise -Xgcworkpackets." },

	{ REMEDY_LOOP_SAFEPOINTS, "hotspot", "serial parallel cms epsilon", "-XX:+UseCountedLoopSafepoints -XX:LoopStripMiningIter=1000 lets int loops stop.", .since = 10, .unless_on = "UseCountedLoopSafepoints" },
	{ REMEDY_LOOP_SAFEPOINTS, "hotspot", NULL, "-XX:+UseCountedLoopSafepoints -XX:LoopStripMiningIter=1000 lets int loops stop.", .since = 10, .only_if_off = "UseCountedLoopSafepoints" },
	{ REMEDY_LOOP_SAFEPOINTS, "hotspot", NULL, "-XX:+UseCountedLoopSafepoints lets int loops stop.", .until = 9, .unless_on = "UseCountedLoopSafepoints" },
	{ REMEDY_NO_BIAS, "hotspot", NULL, "Set -XX:-UseBiasedLocking.", .until = 17 },
	{ REMEDY_NO_COUNTER_FILE, "hotspot", NULL, "-XX:+PerfDisableSharedMem keeps them off the disk, and hides the JVM from jps and jstat.", .unless_on = "PerfDisableSharedMem" },
	{ REMEDY_ASYNC_LOG, "hotspot", NULL, "If it is the JVM's own log, -Xlog:async writes it outside pauses.", .since = 17 },
	{ REMEDY_PINNING, "hotspot", "serial parallel", "-XX:+UseG1GC collects without waiting for them.", .since = 22 },
	{ REMEDY_FEWER_GC_THREADS, "hotspot", "parallel cms g1 zgc shenandoah", "It has more GC threads than CPUs: try -XX:ParallelGCThreads=%s." },

	{ REMEDY_LARGER_CODE_CACHE, "hotspot", NULL, "Try -XX:ReservedCodeCacheSize=%s." },
	{ REMEDY_FLUSH_CODE_CACHE, "hotspot", NULL, "Leave -XX:+UseCodeCacheFlushing on too.", .only_if_off = "UseCodeCacheFlushing" },
	{ REMEDY_MORE_COMPILERS, "hotspot", NULL, "It has CPUs to spare, so raise -XX:CICompilerCount." },
	{ REMEDY_MORE_COMPILERS, "openj9", NULL, "It has CPUs to spare, so raise -XcompilationThreads." },
	{ REMEDY_TIERED, "hotspot", NULL, "With -XX:+TieredCompilation, methods get quick code while they wait.", .only_if_off = "TieredCompilation" },
	{ REMEDY_RECOMPILE, "hotspot", NULL, "Remove -XX:PerMethodRecompilationCutoff, at which the JVM gives up recompiling." },
};
/* clang-format on */

static bool has_word(const char *words, const char *word)
{
	for (size_t length; *words; words += length + (words[length] == ' ')) {
		length = strcspn(words, " ");
		if (length == strlen(word) && text_starts(words, word))
			return true;
	}
	return false;
}

static bool applies(const struct flag_advice *row, const struct target_info *target)
{
	return text_equal(row->vm, target->vm) &&
	       (!row->collectors || has_word(row->collectors, target->collector)) &&
	       (!row->since || target->java_release >= row->since) &&
	       (!row->until || target->java_release <= row->until) &&
	       (!row->unless_on || !flags_number(target, row->unless_on, false)) &&
	       (!row->only_if_off || !flags_number(target, row->only_if_off, true));
}

const char *advice_choose(enum remedy remedy, const struct target_info *target)
{
	for (const struct flag_advice *row = rows; row < rows + COUNT_OF(rows); row++) {
		if (row->remedy == remedy && applies(row, target))
			return row->text;
	}
	return "";
}
