#include "event/subject.h"

#include "base/value.h"

/* clang-format off */
static const struct subject_info subjects[] = {
	[SUBJECT_PAUSES] = { "pauses", "pauses", "pauses, GC share, utilization, MMU", true,
		"some pauses were lost, so the figures that need each pause's time are left out" },
	[SUBJECT_COLLECTIONS] = { "collections", "collections", "collections, causes, heap sizes", true,
		"some collections were lost, so their list is incomplete, and the heap in use is unknown until the next" },
	[SUBJECT_JIT] = { "jit", "compile queues", "compile queues, compiles", true,
		"some compiles were lost, so their list is incomplete; the queues' counts are exact" },
	[SUBJECT_CARDS] = { "cards", "card scans", "card-scan statistics", true,
		"some cards are left out: their page was not in memory, or the probes were off for a while to keep within their budget" },
	[SUBJECT_TIME_TO_STOP] = { "time_to_stop", "time to stop", "time to stop the threads" },
	[SUBJECT_LAST_THREAD] = { "last_thread", "late threads", "the thread that stopped last" },
	[SUBJECT_CPU_WAIT] = { "cpu_wait", "CPU waits in pauses", "time in a pause without a CPU", false,
		"in some pauses no GC worker could be told by its name, or jvmlag did not get to see why a thread was late" },
	[SUBJECT_THROTTLING] = { "throttling", "throttling in pauses", "time in a pause over the CPU quota" },
	[SUBJECT_CLASS_UNLOADING] = { "class_unloading", "class unloading", "classes unloaded" },
	[SUBJECT_LOADER_UNLOADING] = { "loader_unloading", "loader unloading", "loaders and hidden classes unloaded" },
	[SUBJECT_FINALIZERS] = { "finalizers", "finalizers", "objects queued for finalization" },
	[SUBJECT_MARK_OVERFLOWS] = { "mark_overflows", "mark overflows", "mark stack overflows" },
	[SUBJECT_STALLS] = { "stalls", "allocation stalls", "stalls of single threads", false,
		"some stalls were lost, so their list is incomplete, and totals that they bear on are exact or left out" },
	[SUBJECT_DEOPTS] = { "deopts", "deoptimizations", "deoptimizations", false,
		"some deoptimizations were lost, so their reasons are incomplete; their count is exact" },
	[SUBJECT_CODE_CACHE] = { "code_cache", "the code cache", "code cache use" },
	[SUBJECT_SCANNED_OBJECTS] = { "scanned_objects", "scanned objects", "objects scanned in dirty cards" },
	[SUBJECT_QUEUE_WAIT] = { "queue_wait", "waits in compile queues", "time in a compile queue", false,
		"a task was compiled that had been queued before attaching, or whose time of queueing was not kept" },
	[SUBJECT_PROCESS] = { "process", "the process's CPU and memory", "CPU time, CPU waits, faults, memory", false,
		"CPU time, CPU waits and faults were counted less often than this; choose a longer interval" },
	[SUBJECT_STOPS] = { "stops", "stops of the process", "time stopped from outside", false,
		"jvmlag was held up itself, and did not see whether the process was stopped meanwhile" },
	[SUBJECT_QUOTA] = { "quota", "the CPU quota", "the CPU quota, and time over it" },
	[SUBJECT_BLOCKED] = { "blocked", "blocking in pauses", "time in a pause blocked in the kernel", false,
		"jvmlag was held up, and did not get to look into some long pauses" },
	[SUBJECT_MEMORY] = { "memory", "the heap's generations", "generations, metaspace, classes" },
	[SUBJECT_ALLOCATION] = { "allocation", "allocation", "bytes allocated", false,
		"allocation was counted less often than this; choose a longer interval" },
	[SUBJECT_PROMOTION] = { "promotion", "promotion", "bytes promoted" },
	[SUBJECT_EVACUATION] = { "evacuation", "failed evacuations", "failed evacuations" },
	[SUBJECT_REFERENCES] = { "references", "reference processing", "time processing references" },
	[SUBJECT_SINCE_START] = { "since_start", "the time before attaching", "totals since the JVM's start" },
	[SUBJECT_FLAGS] = { "flags", "the JVM's flags", "flags that are not at their default" },
	[SUBJECT_HANDSHAKES] = { "handshakes", "handshakes", "handshakes", false,
		"some handshakes were lost, or their probes were off in a storm, so their totals are left out" },
	[SUBJECT_COMPILING] = { "compiling", "compiles in progress", "compiles in progress" },
	[SUBJECT_EVICTIONS] = { "evictions", "evictions from the code cache", "compiled methods evicted" },
	[SUBJECT_STACKS] = { "stacks", "Java stacks", "Java stacks, requesters of pauses" },
};
/* clang-format on */

_Static_assert(COUNT_OF(subjects) == SUBJECT_COUNT, "each subject needs a row above");

const struct subject_info *subject_info(enum subject subject)
{
	return &subjects[subject];
}
