/*
 * Every place where HotSpot is probed. A symbol can exist and never run, its body having been
 * inlined, so each row has an end-to-end test. The operands of each kind are listed in abi.h.
 */
#include "jvm/hotspot/internal.h"

#define TICKS "RK11TimeInstantI30CompositeCounterRepresentation29CompositeElapsedCounterSourceE"

/* clang-format off */
#define NO_OPERANDS { CONSTANT(0) }
#define USDT_NO_ARGUMENT { { { 0 }, 0 } }
#define USDT_FIRST_ARGUMENT { POINTER(0) }
#define ONE_WORKER CONSTANT(0), CONSTANT(1)
#define HEAP_SUMMARY "_ZNK8GCTracer22report_gc_heap_summaryEN6GCWhen4TypeERK13GCHeapSummary"
#define G1_USED { LATE_VARIABLE(LATE_G1_USED, 8) }
#define HEAP_OPERANDS POINTER(0), ARGUMENT(1, 4), POINTER(2)
#define CLUSTERS(closure) "_ZN24ShenandoahScanRemembered16process_clustersI" closure "EEvmmPP12HeapWordImplPT_bj"
#define CLUSTER_OPERANDS { POINTER(1), POINTER(2), POINTER(3), ARGUMENT(5, 1), POINTER(0) }

static const struct site_row rows[] = {
	{ SUBJECT_PAUSES, SITE_PAUSE_END, "hs_private:safepoint__end", USDT_NO_ARGUMENT },
	{ SUBJECT_PAUSES, SITE_PAUSE_END, "_ZN14RuntimeService20record_safepoint_endE*", NO_OPERANDS },
	/* This one is just before the pause, and so adds nothing to it. It takes the JVM's own times. */
	{ SUBJECT_PAUSES, SITE_PAUSE_BEGIN, "_ZN20SafepointSynchronize5beginEv", NO_OPERANDS, .any_of = KEEPS_PAUSE_TIMES },
	{ SUBJECT_PAUSES, SITE_PAUSE_BEGIN, "hs_private:safepoint__begin", USDT_NO_ARGUMENT },
	{ SUBJECT_PAUSES, SITE_PAUSE_BEGIN, "_ZN14RuntimeService22record_safepoint_beginE*", NO_OPERANDS },
	{ SUBJECT_PAUSES, SITE_PAUSE_OPERATION, "hotspot:vmops__begin", USDT_FIRST_ARGUMENT,
	  .any_of = HIDES_OPERATION },

	{ SUBJECT_TIME_TO_STOP, SITE_PAUSE_STOPPED, "_ZN14RuntimeService29record_safepoint_synchronizedE*",
	  NO_OPERANDS, .any_of = KEEPS_NO_PAUSE_TIMES },

	/* Where the compiler has split off this function's body, compiled code calls only that. */
	{ SUBJECT_LAST_THREAD, SITE_THREAD_STOPS, "_ZN20SafepointSynchronize5blockEP10JavaThread.part.*", { POINTER(0) } },
	{ SUBJECT_LAST_THREAD, SITE_THREAD_STOPS, "_ZN20SafepointSynchronize5blockEP10JavaThread", { POINTER(0) } },

	{ SUBJECT_COLLECTIONS, SITE_COLLECTION_START, "_ZN8GCTracer15report_gc_startEN7GCCause5CauseE" TICKS,
	  { POINTER(0), FIELD(0, 0, 8), ARGUMENT(1, 4), LATE_VARIABLE(LATE_NEXT_GC_ID, 4) }, .seek_cheap_place = true },
	/* This saves a hit, and the dearest one, inside each pause. */
	{ SUBJECT_COLLECTIONS, SITE_COLLECTION_HEAP, HEAP_SUMMARY, { HEAP_OPERANDS, CONSTANT(true) }, .any_of = ENDS_WITH_HEAP },
	{ SUBJECT_COLLECTIONS, SITE_COLLECTION_HEAP, HEAP_SUMMARY, { HEAP_OPERANDS, CONSTANT(false) }, .any_of = ENDS_APART },
	/* G1 calls these just after G1Allocator::release_mutator_alloc_regions(): one if young, the other if full. */
	{ SUBJECT_COLLECTIONS, SITE_HEAP_RETIRED, "_ZN11G1Allocator21init_gc_alloc_regionsE*", G1_USED, .any_of = G1 },
	{ SUBJECT_COLLECTIONS, SITE_HEAP_RETIRED, "_ZN18G1DefaultAllocator21init_gc_alloc_regionsE*", G1_USED,
	  .any_of = G1, .until = 10 },
	{ SUBJECT_COLLECTIONS, SITE_HEAP_RETIRED, "_ZN11G1Allocator24abandon_gc_alloc_regionsEv", G1_USED,
	  .any_of = G1, .also = true },
	{ SUBJECT_COLLECTIONS, SITE_HEAP_RETIRED, "_ZN18G1DefaultAllocator24abandon_gc_alloc_regionsEv", G1_USED,
	  .any_of = G1, .until = 10 },
	{ SUBJECT_COLLECTIONS, SITE_COLLECTION_END, "_ZN8GCTracer13report_gc_endE" TICKS "P14TimePartitions", { POINTER(0) },
	  .any_of = ENDS_APART },

	/* Called once the list of dead loaders is complete, and only if there are any. */
	{ SUBJECT_LOADER_UNLOADING, SITE_UNLOADED_LOADERS, "_ZN21LoaderConstraintTable24purge_loader_constraintsEv", NO_OPERANDS },

	{ SUBJECT_FINALIZERS, SITE_FINAL_LIST, "_ZN18ReferenceProcessor14process_phase3*",
	  { POINTER(1), FIELD(0, 0x48, 8), FIELD(0, 0x50, 8), FIELD(0, 0x58, 8), CONSTANT(true) },
	  .any_of = STOP_THE_WORLD, .until = 8 },
	{ SUBJECT_FINALIZERS, SITE_FINAL_LIST, "_ZN18ReferenceProcessor29process_final_keep_alive_work*",
	  { POINTER(1) }, .any_of = STOP_THE_WORLD, .since = 9 },
	{ SUBJECT_FINALIZERS, SITE_WORK, "_ZN15ZStatReferences9set_finalEmmm",
	  { CONSTANT(PROBED_FINALIZABLE), POINTER(2) }, .any_of = Z_SINGLE | Z_GENERATIONAL },
	{ SUBJECT_FINALIZERS, SITE_WORK, "_ZN15XStatReferences9set_finalEmmm",
	  { CONSTANT(PROBED_FINALIZABLE), POINTER(2) }, .any_of = Z_SINGLE_AS_X },
	{ SUBJECT_FINALIZERS, SITE_FINAL_TABLE, SHENANDOAH_REFERENCE_STATISTICS,
	  { FIELD(0, 16, 8), LATE_CONSTANT(LATE_GC_WORKERS), LATE_CONSTANT(LATE_FINAL_STRIDE) }, .any_of = SHENANDOAH },

	/* Each worker enters the barrier; only the first counts. */
	{ SUBJECT_MARK_OVERFLOWS, SITE_WORK, "_ZN14ConcurrentMark24enter_first_sync_barrierEj",
	  { CONSTANT(PROBED_OVERFLOWS), CONSTANT(1), ARGUMENT(1, 4), CONSTANT(0) }, .any_of = G1, .until = 8 },
	{ SUBJECT_MARK_OVERFLOWS, SITE_WORK, "_ZN16G1ConcurrentMark24enter_first_sync_barrierEj",
	  { CONSTANT(PROBED_OVERFLOWS), CONSTANT(1), ARGUMENT(1, 4), CONSTANT(0) }, .any_of = G1, .until = 21 },
	{ SUBJECT_MARK_OVERFLOWS, SITE_WORK, G1_RESET_MARKING,
	  { CONSTANT(PROBED_OVERFLOWS), CONSTANT(1), LATE_FIELD(0, LATE_OVERFLOW_FLAG, 1), CONSTANT(1) },
	  .any_of = G1, .since = 22 },
	{ SUBJECT_MARK_OVERFLOWS, SITE_WORK, "_ZN12CMSMarkStack6expandEv",
	  { CONSTANT(PROBED_OVERFLOWS), CONSTANT(1) }, .any_of = CMS },

	/* Other kinds of stall end in the same function. */
	{ SUBJECT_STALLS, SITE_STALL, "_ZNK18ZStatCriticalPhase12register_endE" TICKS "S5_",
	  { FIELD(1, 0, 8), FIELD(2, 0, 8), POINTER(0), LATE_CONSTANT(LATE_STALL_PHASE) }, .any_of = Z_SINGLE },
	{ SUBJECT_STALLS, SITE_STALL, "_ZNK18XStatCriticalPhase12register_endE" TICKS "S5_",
	  { FIELD(1, 0, 8), FIELD(2, 0, 8), POINTER(0), LATE_CONSTANT(LATE_STALL_PHASE) }, .any_of = Z_SINGLE_AS_X },
	{ SUBJECT_STALLS, SITE_STALL, "_ZNK18ZStatCriticalPhase12register_endEP17ConcurrentGCTimer" TICKS "S7_",
	  { FIELD(2, 0, 8), FIELD(3, 0, 8), POINTER(0), LATE_CONSTANT(LATE_STALL_PHASE) }, .any_of = Z_GENERATIONAL },
	{ SUBJECT_STALLS, SITE_STALL_BEGIN, "_ZN20ShenandoahController20handle_alloc_failureERK22ShenandoahAllocRequestb",
	  { ARGUMENT(2, 1) }, .any_of = SHENANDOAH },
	{ SUBJECT_STALLS, SITE_STALL_BEGIN, "_ZN23ShenandoahControlThread20handle_alloc_failureER22ShenandoahAllocRequest",
	  { CONSTANT(true) }, .any_of = SHENANDOAH },

	{ SUBJECT_JIT, SITE_COMPILE_ADD, "_ZN13CompileBroker19create_compile_taskEP12CompileQueuei12methodHandleii*",
	  { ARGUMENT(1, 4), ARGUMENT(4, 4) }, .until = 8 },
	{ SUBJECT_JIT, SITE_COMPILE_ADD, "_ZN11CompileTask10initializeEiRK12methodHandleii*",
	  { ARGUMENT(1, 4), ARGUMENT(4, 4) }, .since = 9 },
	{ SUBJECT_JIT, SITE_COMPILE_ADD, "_ZN11CompileTaskC1EiRK12methodHandleii*",
	  { ARGUMENT(1, 4), ARGUMENT(4, 4) }, .since = 25 },
	{ SUBJECT_JIT, SITE_COMPILE_DROP, "_ZN12CompileQueue21remove_and_mark_staleEP11CompileTask", { POINTER(1) } },
	{ SUBJECT_JIT, SITE_COMPILE_START, "_ZN13CompileBroker25invoke_compiler_on_methodEP11CompileTask", { POINTER(0) } },
	{ SUBJECT_JIT, SITE_COMPILE_END, "_ZN13CompileBroker18collect_statisticsEP14CompilerThread12elapsedTimerP11CompileTask",
	  { POINTER(1) } },

	{ SUBJECT_DEOPTS, SITE_DEOPT, "_ZN14Deoptimization19uncommon_trap_innerEP10JavaThreadi", { ARGUMENT(1, 4) } },

	{ SUBJECT_CARDS, SITE_CARD_SPACE, "_ZN11CardTableRS29younger_refs_in_space_iterate*",
	  { LATE_FIELD(1, LATE_SPACE_BOTTOM, 8), LATE_FIELD(1, LATE_SPACE_SAVED_TOP, 8), ONE_WORKER },
	  .any_of = SERIAL, .until = 21 },
	{ SUBJECT_CARDS, SITE_CARD_SPACE, "_ZN11CardTableRS22scan_old_to_young_refsEP17TenuredGenerationPP12HeapWordImpl",
	  { LATE_VARIABLE(LATE_OLD_BOTTOM, 8), POINTER(2), ONE_WORKER }, .any_of = SERIAL, .since = 22 },
	{ SUBJECT_CARDS, SITE_CARD_SPACE,
	  "_ZN11PSCardTable26scavenge_contents_parallelEP16ObjectStartArrayPP12HeapWordImplS4_P18PSPromotionManagerjj",
	  { POINTER(2), POINTER(3), ARGUMENT(5, 4), { SEVENTH_ARGUMENT(4), 0 } }, .any_of = PARALLEL },
	/* In older forms of that function, one worker may clean the cards of another that has not begun. */
	{ SUBJECT_CARDS, SITE_CARD_SPACE, "_ZN10PSScavenge16invoke_no_policyEv",
	  { LATE_VARIABLE(LATE_OLD_BOTTOM, 8), LATE_VARIABLE(LATE_OLD_TOP, 8), ONE_WORKER }, .any_of = PARALLEL },

	/* Between G1's merging of dirty cards and its workers' scan. Full collections pass the second site too. */
	{ SUBJECT_CARDS, SITE_CARD_ARM, "_ZN8G1RemSet16merge_heap_rootsEb", { ARGUMENT(1, 1) }, .any_of = G1, .since = 14 },
	{ SUBJECT_CARDS, SITE_CARD_REGIONS, "_ZN15G1RootProcessorC1EP15G1CollectedHeapj",
	  { CONSTANT(0), CONSTANT(CARD_RULE_EQUAL(0xff, 0)), CONSTANT(true) }, .any_of = G1, .since = 14, .until = 25 },
	/* Here a card also says why it is dirty, and only its lowest bit says whether: see G1CardTable::G1CardValues. */
	{ SUBJECT_CARDS, SITE_CARD_REGIONS, "_ZN15G1RootProcessorC1EP15G1CollectedHeapb",
	  { CONSTANT(0), CONSTANT(CARD_RULE_EQUAL(1, 0)), CONSTANT(true) }, .any_of = G1, .since = 26 },
	/* Before that, G1 marks the cards that it has scanned as claimed. */
	{ SUBJECT_CARDS, SITE_CARD_REGIONS, "_ZN8G1RemSet41cleanup_after_oops_into_collection_set_doEv",
	  { CONSTANT(0), CONSTANT(CARD_RULE_EQUAL(0x83, 2)) }, .any_of = G1, .until = 13 },
	{ SUBJECT_CARDS, SITE_CARD_REGIONS, "_ZN8G1RemSet39prepare_for_oops_into_collection_set_doEv",
	  { CONSTANT(1), CONSTANT(CARD_RULE_EQUAL(0xff, 0)) }, .any_of = G1, .until = 13, .also = true },

	{ SUBJECT_CARDS, SITE_CARD_CLUSTERS, CLUSTERS("25ShenandoahMarkRefsClosureIL24ShenandoahGenerationType2EE"),
	  CLUSTER_OPERANDS, .any_of = SHENANDOAH_GENERATIONAL },
	{ SUBJECT_CARDS, SITE_CARD_CLUSTERS, CLUSTERS("31ShenandoahConcUpdateRefsClosure"),
	  CLUSTER_OPERANDS, .any_of = SHENANDOAH_GENERATIONAL, .also = true },
	{ SUBJECT_CARDS, SITE_CARD_CLUSTERS, CLUSTERS("34ShenandoahNonConcUpdateRefsClosure"),
	  CLUSTER_OPERANDS, .any_of = SHENANDOAH_GENERATIONAL, .also = true },
	{ SUBJECT_CARDS, SITE_CARD_SLICE,
	  "_ZNK20ShenandoahHeapRegion33oop_iterate_humongous_slice_dirtyEP17OopIterateClosurePP12HeapWordImplmb",
	  { POINTER(2), POINTER(3), ARGUMENT(4, 1) }, .any_of = SHENANDOAH_GENERATIONAL },
};
/* clang-format on */

void hotspot_plan_sites(struct planner *planner)
{
	planner_add_sites(planner, rows, COUNT_OF(rows));
}
