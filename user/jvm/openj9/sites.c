/*
 * Every place where OpenJ9 is probed. The operands of each kind of site are listed with enum
 * site_kind. The rows were tested on release 0.60, under each policy that collects. Source files
 * are named as in the repositories of OpenJ9 (runtime/) and of OMR (omr/).
 */
#include "jvm/openj9/internal.h"

#define STANDARD (1 << OPTTHRUPUT | 1 << OPTAVGPAUSE | 1 << GENCON)

/* clang-format off */
#define CYCLE_STATE LATE_FIELD(1, LATE_CYCLE_STATE, 8)

/* All in runtime/vm/VMAccess.cpp. */
static const struct site_row vm_rows[] = {
	/*
	 * A pause needs only one probe, at its end, since OMR_VM.exclusiveVMAccessStats then still
	 * holds the times of its start. Metronome's pauses end in the second function.
	 */
	{ SUBJECT_PAUSES, SITE_EXCLUSIVE_END, "releaseExclusiveVMAccess", { LATE_FIELD(0, LATE_OMR_THREAD, 8) } },
	{ SUBJECT_PAUSES, SITE_EXCLUSIVE_END, "releaseExclusiveVMAccessFromExternalThread", { CONSTANT(0) }, .also = true },
	/* Class redefinition stops threads with this pair, for which the JVM records no times. */
	{ SUBJECT_PAUSES, SITE_UNTIMED_BEGIN, "acquireSafePointVMAccess", { LATE_FIELD(0, LATE_SAFE_POINT_DEPTH, 8) } },
	{ SUBJECT_PAUSES, SITE_UNTIMED_END, "releaseSafePointVMAccess",
	  { LATE_FIELD(0, LATE_SAFE_POINT_DEPTH, 8), CONSTANT(TOKEN_SAFE_POINT) } },
};

static const struct site_row gc_rows[] = {
	/*
	 * MM_EnvironmentBase::reportExclusiveAccessAcquire() (omr/gc/base/EnvironmentBase.cpp) runs
	 * in the collector's pauses, and in no others.
	 */
	{ SUBJECT_PAUSES, SITE_EXCLUSIVE_OPERATION, "_ZN18MM_EnvironmentBase28reportExclusiveAccessAcquireEv",
	  { CONSTANT(TOKEN_GC) }, .any_of = STANDARD | 1 << BALANCED },
	/*
	 * MM_Scheduler::reportStartGCIncrement() and reportStopGCIncrement(env, isCycleEnd)
	 * (runtime/gc_realtime/Scheduler.cpp) enclose a quantum. The second clears part of
	 * MM_MetronomeStats, so the probe on its entry is the last chance to read them.
	 */
	{ SUBJECT_PAUSES, SITE_QUANTUM_BEGIN, "_ZN12MM_Scheduler22reportStartGCIncrementEP22MM_EnvironmentRealtime",
	  { CONSTANT(TOKEN_QUANTUM), LATE_VARIABLE(LATE_SYNCHRONOUS, 1) }, .any_of = 1 << METRONOME },
	{ SUBJECT_PAUSES, SITE_QUANTUM_END, "_ZN12MM_Scheduler21reportStopGCIncrementEP22MM_EnvironmentRealtimeb",
	  { ARGUMENT(2, 1) }, .any_of = 1 << METRONOME },

	/* MM_RealtimeGC::reportGCCycleStart(), in runtime/gc_realtime/RealtimeGC.cpp. */
	{ SUBJECT_COLLECTIONS, SITE_CYCLE_START, "_ZN13MM_RealtimeGC18reportGCCycleStartEP18MM_EnvironmentBase",
	  { CONSTANT(TOKEN_CYCLE), LATE_VARIABLE(LATE_REASON, 4) }, .any_of = 1 << METRONOME },
	/*
	 * MM_Scavenger::reportGCIncrementStart() and reportGCIncrementEnd(), in
	 * omr/gc/base/standard/Scavenger.cpp.
	 */
	{ SUBJECT_COLLECTIONS, SITE_INCREMENT_START, "_ZN12MM_Scavenger22reportGCIncrementStartEP22MM_EnvironmentStandard",
	  { POINTER(0), CYCLE_STATE, CONSTANT(TOKEN_SCAVENGE) }, .any_of = 1 << GENCON },
	{ SUBJECT_COLLECTIONS, SITE_INCREMENT_END, "_ZN12MM_Scavenger20reportGCIncrementEndEP22MM_EnvironmentStandard",
	  { POINTER(0), CYCLE_STATE }, .any_of = 1 << GENCON },
	/* The same pair of MM_ParallelGlobalGC, in omr/gc/base/standard/ParallelGlobalGC.cpp. */
	{ SUBJECT_COLLECTIONS, SITE_INCREMENT_START, "_ZN19MM_ParallelGlobalGC22reportGCIncrementStartEP18MM_EnvironmentBase",
	  { POINTER(0), CYCLE_STATE, CONSTANT(TOKEN_GLOBAL) }, .any_of = STANDARD },
	/*
	 * The heap before the collection is read at reportGlobalGCIncrementStart(). The
	 * collection's end would be too late: with -verbose:gc, a resize overwrites its statistics.
	 */
	{ SUBJECT_COLLECTIONS, SITE_INCREMENT_BEGUN, "_ZN19MM_ParallelGlobalGC28reportGlobalGCIncrementStartEP18MM_EnvironmentBase",
	  { POINTER(0), CYCLE_STATE }, .any_of = STANDARD },
	{ SUBJECT_COLLECTIONS, SITE_INCREMENT_END, "_ZN19MM_ParallelGlobalGC20reportGCIncrementEndEP18MM_EnvironmentBase",
	  { POINTER(0), CYCLE_STATE }, .any_of = STANDARD },
	/*
	 * The same pair of MM_IncrementalGenerationalGC, in
	 * runtime/gc_vlhgc/IncrementalGenerationalGC.cpp. The first is given a description, such as
	 * "partial collect".
	 */
	{ SUBJECT_COLLECTIONS, SITE_INCREMENT_START, "_ZN28MM_IncrementalGenerationalGC22reportGCIncrementStartEP18MM_EnvironmentBasePKcm",
	  { POINTER(0), CYCLE_STATE, POINTER(2) }, .any_of = 1 << BALANCED },
	{ SUBJECT_COLLECTIONS, SITE_INCREMENT_END, "_ZN28MM_IncrementalGenerationalGC20reportGCIncrementEndEP18MM_EnvironmentBase",
	  { POINTER(0), CYCLE_STATE }, .any_of = 1 << BALANCED },
	/*
	 * MM_HeapResizeStats::updateHeapResizeStats() (omr/gc/stats/HeapResizeStats.cpp) runs once
	 * for each global collection, except for System.gc().
	 */
	{ SUBJECT_COLLECTIONS, SITE_RESIZE_HISTORY, "_ZN18MM_HeapResizeStats21updateHeapResizeStatsEv",
	  { POINTER(0) }, .any_of = STANDARD },

	/*
	 * MM_ClassUnloadStats::updateUnloadedCounters(anonymous, classes, classloaders), in
	 * omr/gc/stats/ClassUnloadStats.cpp.
	 */
	{ SUBJECT_LOADER_UNLOADING, SITE_UNLOADED_COUNTS, "_ZN19MM_ClassUnloadStats22updateUnloadedCountersEmmm",
	  { POINTER(3), POINTER(2), POINTER(1) }, .any_of = STANDARD | 1 << BALANCED },
};

/* All in runtime/compiler/control/CompilationThread.cpp. */
static const struct site_row jit_rows[] = {
	/*
	 * TR::CompilationInfo::queueEntry() and updateCompQueueAccountingOnDequeue(). Unlike
	 * addMethodToBeCompiled(), queueEntry() also runs for requests that are tried again.
	 */
	{ SUBJECT_JIT, SITE_REQUEST_ADD, "_ZN2TR15CompilationInfo10queueEntryEP21TR_MethodToBeCompiled",
	  { POINTER(1), LATE_VARIABLE(LATE_QUEUE_SIZE, 4) } },
	{ SUBJECT_JIT, SITE_REQUEST_REMOVE, DEQUEUE, { POINTER(1), LATE_VARIABLE(LATE_QUEUE_SIZE, 4) } },
	/* TR::CompilationInfoPerThreadBase::preCompilationTasks() and postCompilationTasks(). */
	{ SUBJECT_JIT, SITE_REQUEST_START, "_ZN2TR28CompilationInfoPerThreadBase19preCompilationTasksE*", { CONSTANT(0) } },
	{ SUBJECT_JIT, SITE_REQUEST_END, "_ZN2TR28CompilationInfoPerThreadBase20postCompilationTasksE*", { POINTER(3) } },
};
/* clang-format on */

void openj9_plan_vm_sites(struct planner *planner)
{
	planner_add_sites(planner, vm_rows, COUNT_OF(vm_rows));
}

void openj9_plan_gc_sites(struct planner *planner)
{
	planner_add_sites(planner, gc_rows, COUNT_OF(gc_rows));
}

void openj9_plan_jit_sites(struct planner *planner)
{
	planner_add_sites(planner, jit_rows, COUNT_OF(jit_rows));
}
