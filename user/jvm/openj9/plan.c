/* Where the values of OpenJ9 lie. Offsets come from j9ddr.dat, by the names of its structs. */
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "jvm/openj9/internal.h"

#define MAX_PERCENT 100
/* From release 0.41 on, omrtime_hires_clock() reads CLOCK_MONOTONIC, as the probes do. */
#define FIRST_MONOTONIC_RELEASE 41
#define MAX_LIBRARY_BYTES (32 << 20)
#define RELEASE_PREFIX "openj9-0."

#define RESUME "_ZN2TR24CompilationInfoPerThread23resumeCompilationThreadEv"
/* In TR::CompilationInfo of release 0.60: from _numCompThreadsActive to _numQueuedMethods. */
#define ACTIVE_THREADS_BEFORE_SIZE 28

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

/*
 * The release is found only as a text, such as openj9-0.60.0, in the VM library. A build between
 * releases has no such text, and counts as new.
 */
static bool is_before_release(const struct openj9 *openj9, long release)
{
	char block[65536];
	ssize_t got;

	/* The blocks overlap, so that some block holds the whole text. */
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
		target_lacks(planner->target, SUBJECT_PAUSES,
			     "this OpenJ9 times its pauses with a clock that the probes cannot "
			     "read; use release 0.41 or later");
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

/* The probe reads these fields in one piece, as a struct metronome_statistics. */
static void check_quantum_statistics(const struct openj9 *openj9, struct planner *planner)
{
	static const char *const fields[] = {
		"MM_MetronomeStats.classLoaderUnloadedCount",
		"MM_MetronomeStats.classesUnloadedCount",
		"MM_MetronomeStats.anonymousClassesUnloadedCount",
		"MM_MetronomeStats.finalizableCount",
		"MM_MetronomeStats._workPacketOverflowCount",
		"MM_MetronomeStats._objectOverflowCount",
		"MM_MetronomeStats.nonDeterministicSweepCount",
		"MM_MetronomeStats.nonDeterministicSweepConsecutive",
		"MM_MetronomeStats.nonDeterministicSweepDelay",
		"MM_MetronomeStats._microsToStopMutators",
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
		      "the layout of MM_Scheduler");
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
	/* j9ddr.dat gives no array's length, but _ticksOutsideGC follows _ticksInGC directly. */
	planner_check(planner,
		      layout->ticks_outside_gc - layout->ticks_in_gc ==
			      GC_HISTORY * sizeof(uint64_t),
		      "the length of the history in MM_HeapResizeStats");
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

static void plan_method_names(const struct openj9 *openj9, struct planner *planner)
{
	planner->plan->layout.rom = (struct rom_layout){
		NEED("J9Method.bytecodes"),
		NEED("J9Method.constantPool"),
		NEED("J9ConstantPool.ramClass"),
		NEED("J9Class.romClass"),
		/* tempCount, of 16 bits, is its last field. */
		NEED("J9ROMMethod.tempCount") + (uint32_t)sizeof(uint16_t),
		NEED("J9ROMClass.className"),
	};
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
		     "jvmlag does not read OpenJ9's card tables or remembered sets");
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
	openj9_plan_vm_sites(&planner);
	use_library(&planner, openj9->gc_library);
	planner_begin(&planner, SUBJECT_PAUSES);
	if (openj9->policy == METRONOME)
		plan_metronome(openj9, &planner);
	else
		plan_collections(openj9, &planner);
	openj9_plan_gc_sites(&planner);
	/* One site counts both classes and loaders. */
	planner_begin(&planner, SUBJECT_CLASS_UNLOADING);
	target_depends(target, SUBJECT_CLASS_UNLOADING, SUBJECT_LOADER_UNLOADING);
	if (openj9->jit_library) {
		use_library(&planner, openj9->jit_library);
		planner_begin(&planner, SUBJECT_JIT);
		planner.decoder = code_open_decoder(&planner.no_decoder);
		plan_queue(openj9, &planner);
		plan_method_names(openj9, &planner);
		planner_begin(&planner, SUBJECT_QUEUE_WAIT);
		openj9_plan_jit_sites(&planner);
		code_close_decoder(planner.decoder);
	}
	free(openj9->ddr_bytes);
	openj9->ddr_bytes = NULL;
	openj9->ddr = (struct ddr){ 0 };
}
