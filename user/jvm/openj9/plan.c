/* Where OpenJ9 is probed, and where its values lie. The operands of each kind of site are listed in
 * abi.h. */
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "jvm/openj9/internal.h"

#define STANDARD (1 << OPTTHRUPUT | 1 << OPTAVGPAUSE | 1 << GENCON)
#define MAX_PERCENT 100
#define FIRST_MONOTONIC_RELEASE 41
#define MAX_LIBRARY_BYTES (32 << 20)
#define RELEASE_PREFIX "openj9-0."

enum late_value {
	LATE_NONE,
	LATE_OMR_THREAD,
	LATE_SAFE_POINT_DEPTH,
	LATE_CYCLE_STATE,
	LATE_SYNCHRONOUS,
	LATE_REASON,
	LATE_QUEUE_SIZE,
};

#define DEQUEUE \
	"_ZN2TR15CompilationInfo34updateCompQueueAccountingOnDequeueEP21TR_MethodToBeCompiled"

#define RESUME "_ZN2TR24CompilationInfoPerThread23resumeCompilationThreadEv"
#define ACTIVE_THREADS_BEFORE_SIZE 28

/* clang-format off */
#define CYCLE_STATE LATE_FIELD(1, LATE_CYCLE_STATE, 8)

static const struct site_row vm_rows[] = {
	{ SUBJECT_PAUSES, SITE_EXCLUSIVE_END, "releaseExclusiveVMAccess", { LATE_FIELD(0, LATE_OMR_THREAD, 8) } },
	{ SUBJECT_PAUSES, SITE_EXCLUSIVE_END, "releaseExclusiveVMAccessFromExternalThread", { CONSTANT(0) }, .also = true },
	{ SUBJECT_PAUSES, SITE_UNTIMED_BEGIN, "acquireSafePointVMAccess", { LATE_FIELD(0, LATE_SAFE_POINT_DEPTH, 8) } },
	{ SUBJECT_PAUSES, SITE_UNTIMED_END, "releaseSafePointVMAccess",
	  { LATE_FIELD(0, LATE_SAFE_POINT_DEPTH, 8), CONSTANT(TOKEN_SAFE_POINT) } },
};

static const struct site_row gc_rows[] = {
	{ SUBJECT_PAUSES, SITE_EXCLUSIVE_OPERATION, "_ZN18MM_EnvironmentBase28reportExclusiveAccessAcquireEv",
	  { CONSTANT(TOKEN_GC) }, .any_of = STANDARD | 1 << BALANCED },
	{ SUBJECT_PAUSES, SITE_QUANTUM_BEGIN, "_ZN12MM_Scheduler22reportStartGCIncrementEP22MM_EnvironmentRealtime",
	  { CONSTANT(TOKEN_QUANTUM), LATE_VARIABLE(LATE_SYNCHRONOUS, 1) }, .any_of = 1 << METRONOME },
	{ SUBJECT_PAUSES, SITE_QUANTUM_END, "_ZN12MM_Scheduler21reportStopGCIncrementEP22MM_EnvironmentRealtimeb",
	  { ARGUMENT(2, 1) }, .any_of = 1 << METRONOME },

	{ SUBJECT_COLLECTIONS, SITE_CYCLE_START, "_ZN13MM_RealtimeGC18reportGCCycleStartEP18MM_EnvironmentBase",
	  { CONSTANT(TOKEN_CYCLE), LATE_VARIABLE(LATE_REASON, 4) }, .any_of = 1 << METRONOME },
	{ SUBJECT_COLLECTIONS, SITE_INCREMENT_START, "_ZN12MM_Scavenger22reportGCIncrementStartEP22MM_EnvironmentStandard",
	  { POINTER(0), CYCLE_STATE, CONSTANT(TOKEN_SCAVENGE) }, .any_of = 1 << GENCON },
	{ SUBJECT_COLLECTIONS, SITE_INCREMENT_END, "_ZN12MM_Scavenger20reportGCIncrementEndEP22MM_EnvironmentStandard",
	  { POINTER(0), CYCLE_STATE }, .any_of = 1 << GENCON },
	{ SUBJECT_COLLECTIONS, SITE_INCREMENT_START, "_ZN19MM_ParallelGlobalGC22reportGCIncrementStartEP18MM_EnvironmentBase",
	  { POINTER(0), CYCLE_STATE, CONSTANT(TOKEN_GLOBAL) }, .any_of = STANDARD },
	/* With -verbose:gc, a resize in the middle of it fills its statistics in anew. */
	{ SUBJECT_COLLECTIONS, SITE_INCREMENT_BEGUN, "_ZN19MM_ParallelGlobalGC28reportGlobalGCIncrementStartEP18MM_EnvironmentBase",
	  { POINTER(0), CYCLE_STATE }, .any_of = STANDARD },
	{ SUBJECT_COLLECTIONS, SITE_INCREMENT_END, "_ZN19MM_ParallelGlobalGC20reportGCIncrementEndEP18MM_EnvironmentBase",
	  { POINTER(0), CYCLE_STATE }, .any_of = STANDARD },
	{ SUBJECT_COLLECTIONS, SITE_INCREMENT_START, "_ZN28MM_IncrementalGenerationalGC22reportGCIncrementStartEP18MM_EnvironmentBasePKcm",
	  { POINTER(0), CYCLE_STATE, POINTER(2) }, .any_of = 1 << BALANCED },
	{ SUBJECT_COLLECTIONS, SITE_INCREMENT_END, "_ZN28MM_IncrementalGenerationalGC20reportGCIncrementEndEP18MM_EnvironmentBase",
	  { POINTER(0), CYCLE_STATE }, .any_of = 1 << BALANCED },
	{ SUBJECT_COLLECTIONS, SITE_RESIZE_HISTORY, "_ZN18MM_HeapResizeStats21updateHeapResizeStatsEv",
	  { POINTER(0) }, .any_of = STANDARD },

	{ SUBJECT_LOADER_UNLOADING, SITE_UNLOADED_COUNTS, "_ZN19MM_ClassUnloadStats22updateUnloadedCountersEmmm",
	  { POINTER(3), POINTER(2), POINTER(1) }, .any_of = STANDARD | 1 << BALANCED },
};

static const struct site_row jit_rows[] = {
	{ SUBJECT_JIT, SITE_REQUEST_ADD, "_ZN2TR15CompilationInfo10queueEntryEP21TR_MethodToBeCompiled",
	  { POINTER(1), LATE_VARIABLE(LATE_QUEUE_SIZE, 4) } },
	{ SUBJECT_JIT, SITE_REQUEST_REMOVE, DEQUEUE, { POINTER(1), LATE_VARIABLE(LATE_QUEUE_SIZE, 4) } },
	{ SUBJECT_JIT, SITE_REQUEST_START, "_ZN2TR28CompilationInfoPerThreadBase19preCompilationTasksE*", { CONSTANT(0) } },
	{ SUBJECT_JIT, SITE_REQUEST_END, "_ZN2TR28CompilationInfoPerThreadBase20postCompilationTasksE*", { CONSTANT(0) } },
};
/* clang-format on */

static uint32_t need(const struct openj9 *openj9, struct planner *planner, const char *path)
{
	int64_t value = ddr_get(&openj9->ddr, path);

	return planner_check(planner, value >= 0 && value <= UINT32_MAX, path) ? (uint32_t)value
									       : 0;
}

#define NEED(path) need(openj9, planner, path)

static uint64_t follow(const struct openj9 *openj9, struct planner *planner, uint64_t base,
		       const char *path)
{
	uint64_t pointer = openj9_field(openj9, base, path);

	planner_check(planner, pointer, path);
	return pointer;
}

/* Its release is nowhere but in a text in its library. A build between releases has none. */
static bool is_before_release(const struct openj9 *openj9, long release)
{
	char block[65536];
	ssize_t got;

	/* Blocks overlap, so that the text is whole in one of them. */
	for (off_t offset = 0;
	     offset < MAX_LIBRARY_BYTES &&
	     (got = pread(library_fd(openj9->vm_library), block, sizeof(block) - 1, offset)) > 0;
	     offset += (off_t)sizeof(block) - 64) {
		const char *found = memmem(block, (size_t)MAX(got - 8, 0), RELEASE_PREFIX,
					   strlen(RELEASE_PREFIX));

		block[got] = '\0';
		if (found)
			return strtol(found + strlen(RELEASE_PREFIX), NULL, 10) < release;
	}
	return false;
}

static void plan_pauses(struct openj9 *openj9, struct planner *planner)
{
	struct pause_layout *pauses = &openj9->pauses;
	uint64_t statistics;

	planner_begin(planner, SUBJECT_TIME_TO_STOP);
	planner_begin(planner, SUBJECT_PAUSES);
	statistics = openj9->omr_vm + NEED("OMR_VM.exclusiveVMAccessStats");
	pauses->begin_time = statistics + NEED("OMR_ExclusiveVMAccessStats.startTime");
	pauses->stopped_time = statistics + NEED("OMR_ExclusiveVMAccessStats.endTime");
	pauses->clock_offset_ns = process_clock_offset_ns(openj9->jvm.process);
	if (is_before_release(openj9, FIRST_MONOTONIC_RELEASE))
		target_lacks(
			planner->target, SUBJECT_PAUSES,
			"this OpenJ9 times its pauses on another clock; use release 0.41 or later");
	planner->plan->layout.pauses = *pauses;
	planner->plan->layout.exclusive.depth = NEED("OMR_VMThread.exclusiveCount");
	planner->plan->pauses_begin_unseen = true;
	planner->late[LATE_OMR_THREAD] = NEED("J9VMThread.omrVMThread");
	planner->late[LATE_SAFE_POINT_DEPTH] = NEED("J9VMThread.safePointCount");
	openj9->exclusive_state = openj9->vm + NEED("J9JavaVM.exclusiveAccessState");
	openj9->runtime_flags = openj9->vm + NEED("J9JavaVM.runtimeFlags");
	openj9->exiting_flags = NEED("J9Consts.J9_RUNTIME_EXIT_STARTED") |
				NEED("J9Consts.J9_RUNTIME_SHUTDOWN_STARTED");
}

static int64_t setting(const struct openj9 *openj9, const char *path, int64_t scale,
		       int64_t highest)
{
	uint64_t value = openj9_field(openj9, openj9->extensions, path);

	return value > 0 && value <= (uint64_t)(highest / scale) ? (int64_t)value * scale
								 : NOT_MEASURED;
}

/* The probe reads them in one piece, in the order of enum probed_work. */
static void check_quantum_statistics(const struct openj9 *openj9, struct planner *planner)
{
	static const char *const fields[] = {
		[PROBED_LOADERS] = "MM_MetronomeStats.classLoaderUnloadedCount",
		[PROBED_CLASSES] = "MM_MetronomeStats.classesUnloadedCount",
		[PROBED_ANONYMOUS_CLASSES] = "MM_MetronomeStats.anonymousClassesUnloadedCount",
		[PROBED_FINALIZABLE] = "MM_MetronomeStats.finalizableCount",
		[PROBED_OVERFLOWS] = "MM_MetronomeStats._workPacketOverflowCount",
		[PROBED_OBJECT_OVERFLOWS] = "MM_MetronomeStats._objectOverflowCount",
		[PROBED_SWEEPS] = "MM_MetronomeStats.nonDeterministicSweepCount",
		[PROBED_SWEEPS_CONSECUTIVE] = "MM_MetronomeStats.nonDeterministicSweepConsecutive",
		[PROBED_SWEEP_DELAY] = "MM_MetronomeStats.nonDeterministicSweepDelay",
		[PROBED_WORK] = "MM_MetronomeStats._microsToStopMutators",
	};

	for (size_t i = 0; i < COUNT_OF(fields); i++)
		planner_check(planner, NEED(fields[i]) == i * sizeof(uint64_t), fields[i]);
}

static void plan_metronome(const struct openj9 *openj9, struct planner *planner)
{
	struct exclusive_layout *layout = &planner->plan->layout.exclusive;
	struct target_info *target = planner->target;
	uint64_t collector =
		follow(openj9, planner, openj9->extensions, "MM_GCExtensionsBase._globalCollector");
	uint64_t scheduler = follow(openj9, planner, collector, "MM_RealtimeGC._sched");
	uint64_t tracker = follow(openj9, planner, scheduler, "MM_Scheduler._utilTracker");

	planner_check(planner,
		      openj9_field(openj9, scheduler, "MM_Scheduler._extensions") ==
			      openj9->extensions,
		      "Metronome's layout");
	check_quantum_statistics(openj9, planner);
	layout->quantum_statistics = openj9->extensions +
				     NEED("MM_GCExtensionsBase.globalGCStats") +
				     NEED("MM_GlobalGCStats.metronomeStats");
	layout->finalizable = openj9->extensions + NEED("MM_GCExtensions.markJavaStats") +
			      NEED("MM_MarkJavaStats._unfinalizedEnqueued");
	layout->utilization = tracker + NEED("MM_UtilizationTracker._currentUtilization");
	layout->utilization_time = tracker + NEED("MM_UtilizationTracker._lastUpdateTime");
	layout->bytes_in_use = follow(openj9, planner, collector, "MM_RealtimeGC._memoryPool") +
			       NEED("MM_MemoryPoolSegregated._bytesInUse");
	planner->late[LATE_SYNCHRONOUS] =
		scheduler + NEED("MM_Scheduler._completeCurrentGCSynchronously");
	planner->late[LATE_REASON] =
		scheduler + NEED("MM_Scheduler._completeCurrentGCSynchronouslyReason");
	planner->plan->counts_quantum_work = true;
	target->jvm_window_ns =
		setting(openj9, "MM_GCExtensionsBase.timeWindowMicro", NS_PER_US, NS_PER_HOUR);
	target->jvm_max_slice_ns =
		setting(openj9, "MM_GCExtensionsBase.beatMicro", NS_PER_US, NS_PER_HOUR);
	target->jvm_goal_percent =
		setting(openj9, "MM_GCExtensionsBase.targetUtilizationPercentage", 1, MAX_PERCENT);
	target->has_no_band = true;
	planner_begin(planner, SUBJECT_FINALIZERS);
	planner_begin(planner, SUBJECT_MARK_OVERFLOWS);
}

static int64_t threshold_percent(const struct openj9 *openj9, struct planner *planner,
				 const char *path)
{
	uint64_t percent = openj9_field(openj9, openj9->extensions + NEED(path),
					"MM_UserSpecifiedParameterUDATA._valueSpecified");

	return (int64_t)MIN(percent, MAX_PERCENT);
}

static void plan_collections(struct openj9 *openj9, struct planner *planner)
{
	static const enum subject quantum_work[] = { SUBJECT_FINALIZERS, SUBJECT_MARK_OVERFLOWS };
	struct exclusive_layout *layout = &planner->plan->layout.exclusive;

	for (size_t i = 0; i < COUNT_OF(quantum_work); i++)
		target_lacks(planner->target, quantum_work[i],
			     "on OpenJ9 it is measured only under Metronome");
	planner_begin(planner, SUBJECT_COLLECTIONS);
	if (openj9->policy == NOGC)
		target_has_no(planner->target, SUBJECT_COLLECTIONS,
			      "the nogc policy never collects");
	planner->late[LATE_CYCLE_STATE] = NEED("MM_EnvironmentBase._cycleState");
	layout->cause = NEED("MM_CycleState._gcCode") + NEED("MM_GCCode._gcCode");
	layout->statistics = NEED("MM_CycleState._collectionStatistics");
	layout->total_bytes = NEED("MM_CollectionStatistics._totalHeapSize");
	layout->free_bytes = NEED("MM_CollectionStatistics._totalFreeHeapSize");
	layout->ticks_in_gc = NEED("MM_HeapResizeStats._ticksInGC");
	layout->ticks_outside_gc = NEED("MM_HeapResizeStats._ticksOutsideGC");
	/* j9ddr.dat gives no array's length, but these two follow each other. */
	planner_check(planner,
		      layout->ticks_outside_gc - layout->ticks_in_gc ==
			      GC_HISTORY * sizeof(uint64_t),
		      "the length of MM_HeapResizeStats's history");
	layout->last_outside_gc = NEED("MM_HeapResizeStats._lastTimeOutsideGC");
	openj9->oldest_resize_gap =
		follow(openj9, planner, openj9->extensions, "MM_GCExtensionsBase.heap") +
		NEED("MM_Heap._heapResizeStats") + layout->ticks_outside_gc;
	planner->target->jvm_band_low_percent = threshold_percent(
		openj9, planner, "MM_GCExtensionsBase.heapContractionGCRatioThreshold");
	planner->target->jvm_band_high_percent = threshold_percent(
		openj9, planner, "MM_GCExtensionsBase.heapExpansionGCRatioThreshold");
}

/*
 * j9ddr.dat lacks TR::CompilationInfo (CompilationRuntime.hpp), so its offsets come from code.
 * _numQueuedMethods is the first field that DEQUEUE decrements, and the probes check it against
 * their counts. RESUME increments _numCompThreadsActive, through its _compInfo.
 */
static void plan_queue(struct openj9 *openj9, struct planner *planner)
{
	uint64_t owner =
		process_word(openj9->jvm.process, planner_symbol(planner, COMPILATION_INFO));
	uint32_t size = planner_find_field(
		planner, DEQUEUE,
		(struct field_use){ FIELD_DECREMENT, 0, sizeof(int32_t), FIELD_ANY_OFFSET });
	uint32_t threads = size - ACTIVE_THREADS_BEFORE_SIZE;

	if (!planner_check_code(planner, size >= ACTIVE_THREADS_BEFORE_SIZE,
				"the size of the compile queue"))
		return;
	openj9->queue_size = owner + size;
	planner->late[LATE_QUEUE_SIZE] = planner->plan->layout.jit.queues[QUEUE_MAIN].address =
		openj9->queue_size;
	if (planner_find_field(planner, RESUME,
			       (struct field_use){ FIELD_INCREMENT, 1, sizeof(int32_t), threads }))
		openj9->active_threads = owner + threads;
}

static void note_unmeasured(const struct openj9 *openj9, struct target_info *target)
{
	static const enum subject subjects[] = {
		SUBJECT_LAST_THREAD, SUBJECT_CPU_WAIT, SUBJECT_THROTTLING,
		SUBJECT_STALLS,	     SUBJECT_DEOPTS,   SUBJECT_CODE_CACHE,
	};

	for (size_t i = 0; i < COUNT_OF(subjects); i++)
		target_lacks(target, subjects[i], "it is measured only on HotSpot");
	target_lacks(target, SUBJECT_CARDS,
		     "OpenJ9 finds old-to-young references by remembered sets, and its card tables "
		     "are not read");
	target->interpreted = !openj9->jit_library;
	if (target->interpreted)
		target_has_no(target, SUBJECT_JIT,
			      "this JVM runs without a compiler, as with -Xint");
}

static void use_library(struct planner *planner, struct library *library)
{
	planner->library = library;
	planner->stripped = library_load_symbols(library)
				    ? NULL
				    : "OpenJ9's libraries are stripped; install this JVM's debug "
				      "image beside them";
}

void openj9_plan(struct jvm *jvm, const struct plan_options *options, struct plan *plan,
		 struct target_info *target)
{
	struct openj9 *openj9 = openj9_of(jvm);
	struct planner planner = { options, plan, target, .traits = 1U << openj9->policy };

	note_unmeasured(openj9, target);
	use_library(&planner, openj9->vm_library);
	plan_pauses(openj9, &planner);
	planner_add_sites(&planner, vm_rows, COUNT_OF(vm_rows));
	use_library(&planner, openj9->gc_library);
	planner_begin(&planner, SUBJECT_PAUSES);
	if (openj9->policy == METRONOME)
		plan_metronome(openj9, &planner);
	else
		plan_collections(openj9, &planner);
	planner_add_sites(&planner, gc_rows, COUNT_OF(gc_rows));
	/* One site counts both. */
	planner_begin(&planner, SUBJECT_CLASS_UNLOADING);
	target_depends(target, SUBJECT_CLASS_UNLOADING, SUBJECT_LOADER_UNLOADING);
	if (openj9->jit_library) {
		use_library(&planner, openj9->jit_library);
		planner_begin(&planner, SUBJECT_JIT);
		planner.decoder = code_open_decoder(&planner.no_decoder);
		plan_queue(openj9, &planner);
		planner_begin(&planner, SUBJECT_QUEUE_WAIT);
		planner_add_sites(&planner, jit_rows, COUNT_OF(jit_rows));
		code_close_decoder(planner.decoder);
	}
	free(openj9->ddr_bytes);
	openj9->ddr_bytes = NULL;
	openj9->ddr = (struct ddr){ 0 };
}
