/*
 * Every place where HotSpot is probed. The operands of each kind of site are listed with enum
 * site_kind. A symbol can exist and never run, because its body was inlined, so each row has an
 * end-to-end test.
 *
 * Each comment names the function, its file, and the releases for which the row holds. A comment
 * without a release holds for all tested releases: JDK 8, 11, 17, 21, and 25 to 27. Files lie under
 * src/hotspot/share/, or in JDK 8 under hotspot/src/share/vm/. Argument 0 of a method is `this`,
 * unless the method is static.
 */
#include "jvm/hotspot/internal.h"

#define TICKS "RK11TimeInstantI30CompositeCounterRepresentation29CompositeElapsedCounterSourceE"

/* clang-format off */
#define NO_OPERANDS { CONSTANT(0) }
#define USDT_NO_ARGUMENT { { { 0 }, 0 } }
#define USDT_FIRST_ARGUMENT { POINTER(0) }
#define ONE_WORKER CONSTANT(0), CONSTANT(1)
#define GC_START(reads_heap) "_ZN8GCTracer15report_gc_startEN7GCCause5CauseE" TICKS, \
	{ POINTER(0), FIELD(0, 0, 8), ARGUMENT(1, 4), LATE_VARIABLE(LATE_NEXT_GC_ID, 4), CONSTANT(reads_heap) }, .seek_cheap_place = true
#define G1_YOUNG_BEGINS "_ZN11G1Allocator21init_gc_alloc_regionsE*"
#define G1_ROOTS(arguments) "_ZN15G1RootProcessorC1EP15G1CollectedHeap" arguments
#define G1_USED LATE_VARIABLE(LATE_G1_USED, 8)
#define G1_CARDS(rule) { CONSTANT(0), CONSTANT(rule), CONSTANT(true), G1_USED }
#define CLUSTERS(closure) "_ZN24ShenandoahScanRemembered16process_clustersI" closure "EEvmmPP12HeapWordImplPT_bj"
#define CLUSTER_OPERANDS { POINTER(1), POINTER(2), POINTER(3), ARGUMENT(5, 1), POINTER(0) }
/* A wait that lasts for a whole call of a function, or for each call that a function makes of another. */
#define WHOLE_CALL(subject, function, kind, token, ...) \
	{ subject, SITE_WAIT_BEGIN, function, { CONSTANT(kind), token }, .also = true, __VA_ARGS__ }, \
	{ subject, SITE_WAIT_END, function, { CONSTANT(kind) }, .place = PLACE_EXITS, __VA_ARGS__ }
#define CRITICAL_WAIT(function, ...) \
	WHOLE_CALL(SUBJECT_STALLS, function, WAIT_CRITICAL, CONSTANT(STALL_CRITICAL), .any_of = LOCKS_OUT_GC, __VA_ARGS__)
#define HANDSHAKE(arguments, ...) \
	WHOLE_CALL(SUBJECT_HANDSHAKES, "_ZN9Handshake7executeEP16HandshakeClosure" arguments, WAIT_HANDSHAKE, FIELD(0, 8, 8), __VA_ARGS__)
#define PACING(kind, sleeper, where) \
	{ SUBJECT_STALLS, kind, "_ZN15ShenandoahPacer14pace_for_allocEm", { CONSTANT(WAIT_PACING), CONSTANT(STALL_PACING) }, \
	  .any_of = PACES, .place = (where), .callee = (sleeper) }

static const struct site_row rows[] = {
	/*
	 * RuntimeService::record_safepoint_end() (runtimeService.cpp), which also holds the USDT
	 * probe. From JDK 17 on it runs after the pause, and so adds nothing to it.
	 */
	{ SUBJECT_PAUSES, SITE_PAUSE_END, "hs_private:safepoint__end", USDT_NO_ARGUMENT },
	{ SUBJECT_PAUSES, SITE_PAUSE_END, "_ZN14RuntimeService20record_safepoint_endE*", NO_OPERANDS },
	/*
	 * SafepointSynchronize::begin() (safepoint.cpp) is entered just before the pause, and so
	 * adds nothing to it. It serves from JDK 17 on, where SafepointTracing keeps the exact
	 * times.
	 */
	{ SUBJECT_PAUSES, SITE_PAUSE_BEGIN, "_ZN20SafepointSynchronize5beginEv", NO_OPERANDS, .any_of = KEEPS_PAUSE_TIMES },
	/* Otherwise the probe takes the time, in RuntimeService::record_safepoint_begin(). */
	{ SUBJECT_PAUSES, SITE_PAUSE_BEGIN, "hs_private:safepoint__begin", USDT_NO_ARGUMENT },
	{ SUBJECT_PAUSES, SITE_PAUSE_BEGIN, "_ZN14RuntimeService22record_safepoint_beginE*", NO_OPERANDS },
	/* VMThread::evaluate_operation() (vmThread.cpp) gives this probe the operation's name. */
	{ SUBJECT_PAUSES, SITE_PAUSE_OPERATION, "hotspot:vmops__begin", USDT_FIRST_ARGUMENT,
	  .any_of = HIDES_OPERATION },

	/* RuntimeService::record_safepoint_synchronized(), for JDK 8 and 11. */
	{ SUBJECT_TIME_TO_STOP, SITE_PAUSE_STOPPED, "_ZN14RuntimeService29record_safepoint_synchronizedE*",
	  NO_OPERANDS, .any_of = KEEPS_NO_PAUSE_TIMES },

	/*
	 * SafepointSynchronize::block(thread) (safepoint.cpp) runs on each thread that stops. Where
	 * the C++ compiler has split off its body, as in Zulu 8, compiled Java code calls only that
	 * part.
	 */
	{ SUBJECT_LAST_THREAD, SITE_THREAD_STOPS, "_ZN20SafepointSynchronize5blockEP10JavaThread.part.*", { POINTER(0) } },
	{ SUBJECT_LAST_THREAD, SITE_THREAD_STOPS, "_ZN20SafepointSynchronize5blockEP10JavaThread", { POINTER(0) } },

	/*
	 * GCTracer::report_gc_start(cause, time) (gcTrace.cpp). The tracer's class gives the kind
	 * of collection. From JDK 17 on, the function begins with moves, and a cheap branch
	 * follows.
	 */
	{ SUBJECT_COLLECTIONS, SITE_COLLECTION_START, GC_START(true), .any_of = READS_AT_ENDS },
	{ SUBJECT_COLLECTIONS, SITE_COLLECTION_START, GC_START(false), .any_of = PROBES_SUMMARIES },
	/* GCTracer::report_gc_heap_summary(when, summary). */
	{ SUBJECT_COLLECTIONS, SITE_COLLECTION_HEAP, "_ZNK8GCTracer22report_gc_heap_summaryEN6GCWhen4TypeERK13GCHeapSummary",
	  { POINTER(0), ARGUMENT(1, 4), POINTER(2) }, .any_of = PROBES_SUMMARIES },
	/*
	 * G1Allocator::init_gc_alloc_regions() in a young collection, and
	 * abandon_gc_alloc_regions() in a full collection (g1Allocator.cpp; of G1DefaultAllocator
	 * in JDK 8). Both directly follow release_mutator_alloc_regions(), which adds the open
	 * regions to G1's used bytes. Those bytes are still the same where the cards are read, so
	 * a young collection that is read at its ends has one hit for both.
	 */
	{ SUBJECT_COLLECTIONS, SITE_HEAP_RETIRED, G1_ROOTS("j"), { G1_USED, CONSTANT(false), CONSTANT(true) },
	  .any_of = G1_READS_AT_ENDS, .until = 25 },
	{ SUBJECT_COLLECTIONS, SITE_HEAP_RETIRED, G1_ROOTS("b"), { G1_USED, CONSTANT(false), CONSTANT(true) },
	  .any_of = G1_READS_AT_ENDS, .since = 26 },
	{ SUBJECT_COLLECTIONS, SITE_HEAP_RETIRED, G1_YOUNG_BEGINS, { G1_USED, CONSTANT(true) }, .any_of = G1 },
	{ SUBJECT_COLLECTIONS, SITE_HEAP_RETIRED, "_ZN18G1DefaultAllocator21init_gc_alloc_regionsE*", { G1_USED, CONSTANT(true) },
	  .any_of = G1, .until = 10 },
	{ SUBJECT_COLLECTIONS, SITE_HEAP_RETIRED, "_ZN11G1Allocator24abandon_gc_alloc_regionsEv", { G1_USED },
	  .any_of = G1, .also = true },
	{ SUBJECT_COLLECTIONS, SITE_HEAP_RETIRED, "_ZN18G1DefaultAllocator24abandon_gc_alloc_regionsEv", { G1_USED },
	  .any_of = G1, .until = 10 },
	/*
	 * GCTracer::report_gc_end() (gcTrace.cpp) has to be single-stepped. It always calls
	 * send_phase_events(partitions) (gcTraceSend.cpp), which does not.
	 */
	{ SUBJECT_COLLECTIONS, SITE_COLLECTION_END, SEND_PHASES, { POINTER(0), POINTER(1) }, .any_of = READS_AT_ENDS },
	{ SUBJECT_COLLECTIONS, SITE_COLLECTION_END, SEND_PHASES, { POINTER(0) }, .any_of = PROBES_REFERENCES, .since = 17 },
	{ SUBJECT_COLLECTIONS, SITE_COLLECTION_END, "_ZN8GCTracer13report_gc_endE" TICKS "P14TimePartitions", { POINTER(0) },
	  .any_of = PROBES_SUMMARIES },

	/*
	 * SystemDictionary::do_unloading() calls LoaderConstraintTable::purge_loader_constraints()
	 * (loaderConstraints.cpp) once the list of dead loaders is complete, and only if it has
	 * any.
	 */
	{ SUBJECT_LOADER_UNLOADING, SITE_UNLOADED_LOADERS, "_ZN21LoaderConstraintTable24purge_loader_constraintsEv", NO_OPERANDS },

	/*
	 * ReferenceProcessor::process_phase3(list, ...) (referenceProcessor.cpp), in JDK 8, is
	 * given lists of every kind. The fields _discoveredWeakRefs, _discoveredFinalRefs and
	 * _discoveredPhantomRefs tell the probe which lists hold final references.
	 */
	{ SUBJECT_FINALIZERS, SITE_FINAL_LIST, "_ZN18ReferenceProcessor14process_phase3*",
	  { POINTER(1), FIELD(0, 0x48, 8), FIELD(0, 0x50, 8), FIELD(0, 0x58, 8), CONSTANT(true) },
	  .any_of = STOP_THE_WORLD, .until = 8 },
	/* From JDK 11 on, process_final_keep_alive_work(list, ...) is given only final references. */
	{ SUBJECT_FINALIZERS, SITE_FINAL_LIST, "_ZN18ReferenceProcessor29process_final_keep_alive_work*",
	  { POINTER(1) }, .any_of = STOP_THE_WORLD, .since = 9 },
	/*
	 * The static ZStatReferences::set_final(encountered, discovered, enqueued) (zStat.cpp),
	 * from JDK 11 on. In JDK 21, the ZGC without generations has it in xStat.cpp.
	 */
	{ SUBJECT_FINALIZERS, SITE_WORK, "_ZN15ZStatReferences9set_finalEmmm",
	  { CONSTANT(PROBED_FINALIZABLE), POINTER(2) }, .any_of = Z_SINGLE | Z_GENERATIONAL },
	{ SUBJECT_FINALIZERS, SITE_WORK, "_ZN15XStatReferences9set_finalEmmm",
	  { CONSTANT(PROBED_FINALIZABLE), POINTER(2) }, .any_of = Z_SINGLE_AS_X },
	/*
	 * ShenandoahReferenceProcessor::collect_statistics() (shenandoahReferenceProcessor.cpp),
	 * from JDK 17 on. The field is _ref_proc_thread_locals, with an entry for each worker.
	 */
	{ SUBJECT_FINALIZERS, SITE_FINAL_TABLE, SHENANDOAH_REFERENCE_STATISTICS,
	  { FIELD(0, 16, 8), LATE_CONSTANT(LATE_GC_WORKERS), LATE_CONSTANT(LATE_FINAL_STRIDE) }, .any_of = SHENANDOAH },

	/*
	 * G1ConcurrentMark::enter_first_sync_barrier(worker) (g1ConcurrentMark.cpp; ConcurrentMark
	 * in JDK 8), up to JDK 21. Every worker enters it after an overflow, so only worker 0
	 * counts.
	 */
	{ SUBJECT_MARK_OVERFLOWS, SITE_WORK, "_ZN14ConcurrentMark24enter_first_sync_barrierEj",
	  { CONSTANT(PROBED_OVERFLOWS), CONSTANT(1), ARGUMENT(1, 4), CONSTANT(0) }, .any_of = G1, .until = 8 },
	{ SUBJECT_MARK_OVERFLOWS, SITE_WORK, "_ZN16G1ConcurrentMark24enter_first_sync_barrierEj",
	  { CONSTANT(PROBED_OVERFLOWS), CONSTANT(1), ARGUMENT(1, 4), CONSTANT(0) }, .any_of = G1, .until = 21 },
	/*
	 * Some later builds inline that function. G1ConcurrentMark::reset_marking_for_restart()
	 * also runs without an overflow, so it counts only if _has_overflown is set.
	 */
	{ SUBJECT_MARK_OVERFLOWS, SITE_WORK, G1_RESET_MARKING,
	  { CONSTANT(PROBED_OVERFLOWS), CONSTANT(1), LATE_FIELD(0, LATE_OVERFLOW_FLAG, 1), CONSTANT(1) },
	  .any_of = G1, .since = 22 },
	/* CMSMarkStack::expand() (concurrentMarkSweepGeneration.cpp), in JDK 8 and 11. */
	{ SUBJECT_MARK_OVERFLOWS, SITE_WORK, "_ZN12CMSMarkStack6expandEv",
	  { CONSTANT(PROBED_OVERFLOWS), CONSTANT(1) }, .any_of = CMS },

	/*
	 * ZStatCriticalPhase::register_end(start, end) (zStat.cpp), from JDK 11 on; with
	 * generations, a timer comes first. Other kinds of stall end there too, so the probe counts
	 * only the phase ZCriticalPhaseAllocationStall.
	 */
	{ SUBJECT_STALLS, SITE_STALL, "_ZNK18ZStatCriticalPhase12register_endE" TICKS "S5_",
	  { FIELD(1, 0, 8), FIELD(2, 0, 8), POINTER(0), LATE_CONSTANT(LATE_STALL_PHASE) }, .any_of = Z_SINGLE },
	{ SUBJECT_STALLS, SITE_STALL, "_ZNK18XStatCriticalPhase12register_endE" TICKS "S5_",
	  { FIELD(1, 0, 8), FIELD(2, 0, 8), POINTER(0), LATE_CONSTANT(LATE_STALL_PHASE) }, .any_of = Z_SINGLE_AS_X },
	{ SUBJECT_STALLS, SITE_STALL, "_ZNK18ZStatCriticalPhase12register_endEP17ConcurrentGCTimer" TICKS "S7_",
	  { FIELD(2, 0, 8), FIELD(3, 0, 8), POINTER(0), LATE_CONSTANT(LATE_STALL_PHASE) }, .any_of = Z_GENERATIONAL },
	/*
	 * ShenandoahController::handle_alloc_failure(request, block) (shenandoahController.cpp),
	 * from JDK 25 on. In JDK 17 and 21 it belongs to ShenandoahControlThread, and always
	 * blocks.
	 */
	{ SUBJECT_STALLS, SITE_STALL_BEGIN, "_ZN20ShenandoahController20handle_alloc_failureERK22ShenandoahAllocRequestb",
	  { ARGUMENT(2, 1) }, .any_of = SHENANDOAH },
	{ SUBJECT_STALLS, SITE_STALL_BEGIN, "_ZN23ShenandoahControlThread20handle_alloc_failureER22ShenandoahAllocRequest",
	  { CONSTANT(true) }, .any_of = SHENANDOAH },

	/*
	 * ShenandoahPacer::pace_for_alloc() (shenandoahPacer.cpp), in JDK 17 to 25. It runs for
	 * each new buffer, so only the call that sleeps is probed. That is the call of
	 * ShenandoahPacer::wait(), or of Monitor::wait() where a build has inlined the former.
	 */
	PACING(SITE_WAIT_BEGIN, "_ZN7Monitor4waitEm", PLACE_CALLS),
	PACING(SITE_WAIT_BEGIN, "_ZN7Monitor4waitEl", PLACE_CALLS),
	PACING(SITE_WAIT_BEGIN, "_ZN15ShenandoahPacer4waitEm", PLACE_CALLS),
	PACING(SITE_WAIT_END, "_ZN7Monitor4waitEm", PLACE_AFTER_CALLS),
	PACING(SITE_WAIT_END, "_ZN7Monitor4waitEl", PLACE_AFTER_CALLS),
	PACING(SITE_WAIT_END, "_ZN15ShenandoahPacer4waitEm", PLACE_AFTER_CALLS),
	/*
	 * In gcLocker.cpp, a thread that needs a collection waits in stall_until_clear(). A thread
	 * that wants to enter a critical region meanwhile waits in jni_lock(). From JDK 25 on,
	 * these two are block(), which runs before every collection, and enter_slow().
	 */
	CRITICAL_WAIT("_ZN9GC_locker17stall_until_clearEv", .until = 8),
	CRITICAL_WAIT("_ZN9GC_locker8jni_lockEP10JavaThread", .until = 8),
	CRITICAL_WAIT("_ZN8GCLocker17stall_until_clearEv", .since = 9, .until = 24),
	CRITICAL_WAIT("_ZN8GCLocker8jni_lockEP10JavaThread", .since = 9, .until = 24),
	CRITICAL_WAIT("_ZN8GCLocker5blockEv", .since = 25),
	CRITICAL_WAIT("_ZN8GCLocker10enter_slowEP10JavaThread", .since = 25),

	/*
	 * Handshake::execute() (handshake.cpp), with all threads or with one. The closure's name follows
	 * its virtual table. From JDK 18 on, the form with two arguments only passes them on.
	 */
	HANDSHAKE("", .since = 10),
	HANDSHAKE("P10JavaThread", .since = 10, .until = 17),
	HANDSHAKE("P17ThreadsListHandleP10JavaThread", .since = 18),

	/* Only a collection that has found no room calls these (g1Trace.cpp, gcTrace.cpp). */
	{ SUBJECT_EVACUATION, SITE_WORK, "_ZN11G1NewTracer24report_evacuation_failedER20EvacuationFailedInfo",
	  { CONSTANT(PROBED_FAILED_EVACUATIONS), CONSTANT(1) }, .any_of = G1 },
	{ SUBJECT_EVACUATION, SITE_WORK, "_ZN13YoungGCTracer23report_promotion_failedERK19PromotionFailedInfo",
	  { CONSTANT(PROBED_FAILED_EVACUATIONS), CONSTANT(1) }, .any_of = SERIAL | PARALLEL | CMS, .until = 8 },
	{ SUBJECT_EVACUATION, SITE_WORK, "_ZNK13YoungGCTracer23report_promotion_failedERK19PromotionFailedInfo",
	  { CONSTANT(PROBED_FAILED_EVACUATIONS), CONSTANT(1) }, .any_of = SERIAL | PARALLEL | CMS, .since = 9 },
	/* In referenceProcessor.cpp and gcTrace.cpp. */
	{ SUBJECT_REFERENCES, SITE_REFERENCES_BEGIN, "_ZN18ReferenceProcessor29process_discovered_referencesE*", NO_OPERANDS,
	  .any_of = PROBES_REFERENCES },
	{ SUBJECT_REFERENCES, SITE_REFERENCES_END, "_ZNK8GCTracer25report_gc_reference_statsERK23ReferenceProcessorStats",
	  NO_OPERANDS, .any_of = PROBES_REFERENCES },

	/*
	 * ThreadService::remove_thread(thread) (threadService.cpp). By then the thread has given up
	 * its buffer, and has left the list of threads.
	 */
	{ SUBJECT_ALLOCATION, SITE_TALLY, "_ZN13ThreadService13remove_threadEP10JavaThreadb",
	  { CONSTANT(TALLY_EXITED_BYTES), LATE_FIELD(0, LATE_ALLOCATED_BYTES, 8) } },
	/* nmethod::new_native_nmethod() (nmethod.cpp) makes the methods that no compile accounts for. */
	{ SUBJECT_EVICTIONS, SITE_TALLY, "_ZN7nmethod18new_native_nmethodE*", { CONSTANT(TALLY_NATIVE_WRAPPERS), CONSTANT(1) },
	  .since = 20 },

	/* JVM_GC() (jvm.cpp) is System.gc(). */
	{ SUBJECT_STACKS, SITE_GC_REQUEST, "JVM_GC", NO_OPERANDS, .any_of = ZGC | SHENANDOAH, .is_optional = true },
	/* G1CollectedHeap::attempt_allocation_humongous(words) (g1CollectedHeap.cpp). */
	{ SUBJECT_STACKS, SITE_HUMONGOUS, "_ZN15G1CollectedHeap28attempt_allocation_humongousEm*", { POINTER(1) },
	  .any_of = G1, .is_optional = true },

	/*
	 * A task is made just before it is queued: by the static
	 * CompileBroker::create_compile_task() (compileBroker.cpp) in JDK 8, by
	 * CompileTask::initialize() (compileTask.cpp) in JDK 11 to 25, and later by the constructor
	 * of CompileTask. The operands are compile_id and comp_level.
	 */
	{ SUBJECT_JIT, SITE_COMPILE_ADD, "_ZN13CompileBroker19create_compile_taskEP12CompileQueuei12methodHandleii*",
	  { ARGUMENT(1, 4), ARGUMENT(4, 4) }, .until = 8 },
	{ SUBJECT_JIT, SITE_COMPILE_ADD, "_ZN11CompileTask10initializeEiRK12methodHandleii*",
	  { ARGUMENT(1, 4), ARGUMENT(4, 4) }, .since = 9 },
	{ SUBJECT_JIT, SITE_COMPILE_ADD, "_ZN11CompileTaskC1EiRK12methodHandleii*",
	  { ARGUMENT(1, 4), ARGUMENT(4, 4) }, .since = 25 },
	/*
	 * In compileBroker.cpp: CompileQueue::remove_and_mark_stale(task), and the static
	 * CompileBroker::invoke_compiler_on_method(task) and collect_statistics(thread, time,
	 * task).
	 */
	{ SUBJECT_JIT, SITE_COMPILE_DROP, "_ZN12CompileQueue21remove_and_mark_staleEP11CompileTask", { POINTER(1) } },
	{ SUBJECT_JIT, SITE_COMPILE_START, "_ZN13CompileBroker25invoke_compiler_on_methodEP11CompileTask", { POINTER(0) } },
	{ SUBJECT_JIT, SITE_COMPILE_END, "_ZN13CompileBroker18collect_statisticsEP14CompilerThread12elapsedTimerP11CompileTask",
	  { POINTER(AFTER_STRUCT) } },

	/* The static Deoptimization::uncommon_trap_inner(thread, request) (deoptimization.cpp). */
	{ SUBJECT_DEOPTS, SITE_DEOPT, "_ZN14Deoptimization19uncommon_trap_innerEP10JavaThreadi", { ARGUMENT(1, 4), POINTER(0) } },

	/*
	 * CardTableRS::younger_refs_in_space_iterate(space, ...) (cardTableRS.cpp) up to JDK 21,
	 * and later CardTableRS::scan_old_to_young_refs(generation, top).
	 */
	{ SUBJECT_CARDS, SITE_CARD_SPACE, "_ZN11CardTableRS29younger_refs_in_space_iterate*",
	  { LATE_FIELD(1, LATE_SPACE_BOTTOM, 8), LATE_FIELD(1, LATE_SPACE_SAVED_TOP, 8), ONE_WORKER },
	  .any_of = SERIAL, .until = 21 },
	{ SUBJECT_CARDS, SITE_CARD_SPACE, "_ZN11CardTableRS22scan_old_to_young_refsEP17TenuredGenerationPP12HeapWordImpl",
	  { LATE_VARIABLE(LATE_OLD_BOTTOM, 8), POINTER(2), ONE_WORKER }, .any_of = SERIAL, .since = 22 },
	/*
	 * PSCardTable::scavenge_contents_parallel(starts, bottom, top, manager, worker, workers)
	 * (psCardTable.cpp), from JDK 17 on. Each worker's probe reads that worker's stripes.
	 */
	{ SUBJECT_CARDS, SITE_CARD_SPACE,
	  "_ZN11PSCardTable26scavenge_contents_parallelEP16ObjectStartArrayPP12HeapWordImplS4_P18PSPromotionManagerjj",
	  { POINTER(2), POINTER(3), ARGUMENT(5, 4), { SEVENTH_ARGUMENT(4), 0 } }, .any_of = PARALLEL },
	/*
	 * In JDK 8 and 11, a worker may clean the cards of another worker that has not begun. So
	 * all cards are read beforehand, in PSScavenge::invoke_no_policy() (psScavenge.cpp).
	 */
	{ SUBJECT_CARDS, SITE_CARD_SPACE, "_ZN10PSScavenge16invoke_no_policyEv",
	  { LATE_VARIABLE(LATE_OLD_BOTTOM, 8), LATE_VARIABLE(LATE_OLD_TOP, 8), ONE_WORKER }, .any_of = PARALLEL },

	/*
	 * From JDK 17 on, the cards are read in the constructor of G1RootProcessor
	 * (g1RootProcessor.cpp), which runs after G1 has merged its dirty cards and before the
	 * workers scan them. Full collections make a G1RootProcessor too, so the probe must first
	 * be armed. Where collections are measured, one of their probes does that.
	 */
	{ SUBJECT_CARDS, SITE_HEAP_RETIRED, G1_YOUNG_BEGINS, { CONSTANT(0), CONSTANT(true) }, .any_of = G1, .since = 14,
	  .unless = SUBJECT_COLLECTIONS },
	{ SUBJECT_CARDS, SITE_CARD_REGIONS, G1_ROOTS("j"), G1_CARDS(CARD_RULE_EQUAL(0xff, 0)), .any_of = G1, .since = 14, .until = 25 },
	/*
	 * From JDK 26 on, a card's value also says why the card is dirty. Its lowest bit is 0 if
	 * the card is still to be scanned: see G1CardTable::G1CardValues (g1CardTable.hpp).
	 */
	{ SUBJECT_CARDS, SITE_CARD_REGIONS, G1_ROOTS("b"), G1_CARDS(CARD_RULE_EQUAL(1, 0)), .any_of = G1, .since = 26 },
	/*
	 * JDK 8 and 11 scan in two phases (g1RemSet.cpp). Cards that came from remembered sets bear
	 * the mark "claimed" when G1RemSet::cleanup_after_oops_into_collection_set_do() begins. The
	 * plain dirty cards are read earlier, in prepare_for_oops_into_collection_set_do().
	 */
	{ SUBJECT_CARDS, SITE_CARD_REGIONS, "_ZN8G1RemSet41cleanup_after_oops_into_collection_set_doEv",
	  { CONSTANT(0), CONSTANT(CARD_RULE_EQUAL(0x83, 2)) }, .any_of = G1, .until = 13 },
	{ SUBJECT_CARDS, SITE_CARD_REGIONS, "_ZN8G1RemSet39prepare_for_oops_into_collection_set_doEv",
	  { CONSTANT(1), CONSTANT(CARD_RULE_EQUAL(0xff, 0)) }, .any_of = G1, .until = 13, .also = true },

	/*
	 * ShenandoahScanRemembered::process_clusters(first, count, end, closure, use_write_table,
	 * ...) (shenandoahScanRemembered.inline.hpp), from JDK 25 on. The template has an instance
	 * for marking, for updating references, and for updating them in a degenerated cycle.
	 */
	{ SUBJECT_CARDS, SITE_CARD_CLUSTERS, CLUSTERS("25ShenandoahMarkRefsClosureIL24ShenandoahGenerationType2EE"),
	  CLUSTER_OPERANDS, .any_of = SHENANDOAH_GENERATIONAL },
	{ SUBJECT_CARDS, SITE_CARD_CLUSTERS, CLUSTERS("31ShenandoahConcUpdateRefsClosure"),
	  CLUSTER_OPERANDS, .any_of = SHENANDOAH_GENERATIONAL, .also = true },
	{ SUBJECT_CARDS, SITE_CARD_CLUSTERS, CLUSTERS("34ShenandoahNonConcUpdateRefsClosure"),
	  CLUSTER_OPERANDS, .any_of = SHENANDOAH_GENERATIONAL, .also = true },
	/*
	 * ShenandoahHeapRegion::oop_iterate_humongous_slice_dirty(closure, start, words,
	 * write_table) (shenandoahHeapRegion.cpp) does the same for humongous objects.
	 */
	{ SUBJECT_CARDS, SITE_CARD_SLICE,
	  "_ZNK20ShenandoahHeapRegion33oop_iterate_humongous_slice_dirtyEP17OopIterateClosurePP12HeapWordImplmb",
	  { POINTER(2), POINTER(3), ARGUMENT(4, 1) }, .any_of = SHENANDOAH_GENERATIONAL },
};
/* clang-format on */

void hotspot_plan_sites(struct planner *planner)
{
	planner_add_sites(planner, rows, COUNT_OF(rows));
}
