/* What to try for each finding, in the flags of this release and collector. */
#include "base/text.h"
#include "jvm/hotspot/internal.h"

#define ANY 0
#define CONCURRENT (ZGC | SHENANDOAH)

/* For each finding, the first row that applies. */
static const struct {
	enum finding_id finding;
	unsigned int collectors;
	int since;
	const char *advice;
} rows[] = {
	/* clang-format off */
	{ FINDING_GC_OVERHEAD, SERIAL | PARALLEL | CMS, 0,
	  "Raise -Xmx, and the young generation with -Xmn, or allocate less." },
	{ FINDING_GC_OVERHEAD, G1, 0,
	  "Raise -Xmx, allow larger young collections with a higher -XX:MaxGCPauseMillis, or allocate less." },
	{ FINDING_GC_OVERHEAD, ANY, 0, "Raise -Xmx, or allocate less." },

	{ FINDING_CPU_STARVED, SERIAL | EPSILON, 0, "" },
	{ FINDING_CPU_STARVED, ANY, 0, "Or keep -XX:ParallelGCThreads within the CPUs that it gets." },

	{ FINDING_SLOW_TO_STOP, SERIAL | PARALLEL | CMS | EPSILON, 10,
	  "-XX:+UseCountedLoopSafepoints -XX:LoopStripMiningIter=1000 lets long int loops stop." },
	{ FINDING_SLOW_TO_STOP, ANY, 10,
	  "Make sure that -XX:+UseCountedLoopSafepoints has not been turned off." },
	{ FINDING_SLOW_TO_STOP, ANY, 0, "-XX:+UseCountedLoopSafepoints lets long int loops stop." },

	{ FINDING_EXPLICIT_GC, G1 | CMS | SHENANDOAH, 0,
	  "-XX:+ExplicitGCInvokesConcurrent makes System.gc() a concurrent cycle." },
	{ FINDING_EXPLICIT_GC, ANY, 0, "-XX:+DisableExplicitGC makes the JVM ignore System.gc()." },

	{ FINDING_NON_GC_PAUSES, ANY, 15, "-Xlog:safepoint logs each one." },
	{ FINDING_NON_GC_PAUSES, ANY, 0, "If they revoke biased locks, set -XX:-UseBiasedLocking." },

	{ FINDING_ALLOCATION_STALLS, Z_SINGLE_AS_X, 0,
	  "Raise -Xmx or -XX:ConcGCThreads, or switch to generational ZGC with -XX:+ZGenerational." },
	{ FINDING_ALLOCATION_STALLS, ANY, 0, "Raise -Xmx or -XX:ConcGCThreads, or allocate less." },

	{ FINDING_LONG_PAUSE, SERIAL | PARALLEL, 0,
	  "If they are collections, -XX:+UseG1GC keeps them shorter on a large heap." },
	{ FINDING_LONG_PAUSE, G1, 15,
	  "If they are full collections, raise -Xmx; else lower -XX:MaxGCPauseMillis, or try -XX:+UseZGC." },
	{ FINDING_LONG_PAUSE, G1, 0,
	  "If they are full collections, raise -Xmx; else lower -XX:MaxGCPauseMillis." },
	{ FINDING_LONG_PAUSE, CMS, 0,
	  "If they are full collections, raise -Xmx or lower -XX:CMSInitiatingOccupancyFraction." },
	{ FINDING_LONG_PAUSE, CONCURRENT, 0, "If they are collections, raise -Xmx." },

	{ FINDING_CODE_CACHE_FULL, ANY, 0, "Raise -XX:ReservedCodeCacheSize, and keep -XX:+UseCodeCacheFlushing on." },

	{ FINDING_DEOPT_STORM, ANY, 14, "-XX:StartFlightRecording names the methods, in jdk.Deoptimization events." },
	{ FINDING_DEOPT_STORM, ANY, 0, "-XX:+UnlockDiagnosticVMOptions -XX:+LogCompilation names the methods." },

	{ FINDING_DIRTY_CARDS, SERIAL | PARALLEL | CMS, 0, "A larger young generation (-Xmn) makes the scans rarer." },
	{ FINDING_DIRTY_CARDS, G1, 0, "A higher -XX:MaxGCPauseMillis makes the scans rarer." },

	{ FINDING_MARK_OVERFLOW, ANY, 0, "Raise -XX:MarkStackSize, and -XX:MarkStackSizeMax if it is set." },

	{ FINDING_COMPILE_BACKLOG, ANY, 0, "With CPUs to spare, raise -XX:CICompilerCount." },
	/* clang-format on */
};

void hotspot_advise(const struct hotspot *hotspot, struct target_info *target)
{
	for (size_t i = COUNT_OF(rows); i-- > 0;) {
		if ((rows[i].collectors == ANY || rows[i].collectors & hotspot->traits) &&
		    hotspot->release >= rows[i].since)
			TEXT_SET(target->advice[rows[i].finding], rows[i].advice);
	}
}
