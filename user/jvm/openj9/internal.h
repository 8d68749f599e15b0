/* internal.h: what the files on OpenJ9 share. */
#ifndef JVMLAG_OPENJ9_INTERNAL_H
#define JVMLAG_OPENJ9_INTERNAL_H

#include "jvm/jvm.h"
#include "jvm/openj9/ddr.h"
#include "jvm/planner.h"

/* OMR_GC_POLICY_* (omrgcconsts.h). A policy's trait is the bit with its number. */
enum policy {
	OPTTHRUPUT = 1,
	OPTAVGPAUSE = 2,
	GENCON = 3,
	BALANCED = 4,
	METRONOME = 5,
	NOGC = 6,
	POLICIES,
};

/*
 * What the probes report as an operation, or as a collection's kind. Under the balanced policy they
 * report the address of the JVM's own description instead, which is never below TOKENS.
 */
enum token {
	TOKEN_NONE = 0,
	TOKEN_SAFE_POINT,
	TOKEN_GC,
	TOKEN_SCAVENGE,
	TOKEN_GLOBAL,
	TOKEN_CYCLE,
	TOKEN_QUANTUM,
	/* The probe adds MM_Scheduler::_completeCurrentGCSynchronously to TOKEN_QUANTUM. */
	TOKEN_SYNCHRONOUS = TOKEN_QUANTUM + 1,
	TOKENS,
};

/* Operands that are known only once the JVM has been read. */
enum late_value {
	LATE_NONE = 0,
	LATE_OMR_THREAD,
	LATE_SAFE_POINT_DEPTH,
	LATE_CYCLE_STATE,
	LATE_SYNCHRONOUS,
	LATE_REASON,
	LATE_QUEUE_SIZE,
};

/* TR::CompilationInfo::_compilationRuntime points to the object that holds the compile queue. */
#define COMPILATION_INFO "_ZN2TR15CompilationInfo19_compilationRuntimeE"
/* This function is probed, and its code also gives an offset. */
#define DEQUEUE \
	"_ZN2TR15CompilationInfo34updateCompQueueAccountingOnDequeueEP21TR_MethodToBeCompiled"

struct openj9 {
	struct jvm jvm;
	struct library *vm_library, *gc_library, *jit_library; /* no JIT under -Xint */
	void *ddr_bytes; /* freed once planned */
	struct ddr ddr;
	uint64_t vm, omr_vm, extensions; /* its J9JavaVM, OMR_VM and MM_GCExtensions */
	enum policy policy;

	struct pause_layout pauses;
	uint64_t exclusive_state, runtime_flags, oldest_resize_gap;
	int64_t exiting_flags;
	uint64_t queue_size, active_threads;
};

static inline struct openj9 *openj9_of(struct jvm *jvm)
{
	return (struct openj9 *)jvm;
}

/* The word in the field "Struct.name" of the object at `base`. 0 if anything is missing. */
uint64_t openj9_field(const struct openj9 *openj9, uint64_t base, const char *path);

void openj9_plan(struct jvm *jvm, const struct plan_options *options, struct plan *plan,
		 struct target_info *target);
/* Each of these takes a planner for that library. */
void openj9_plan_vm_sites(struct planner *planner);
void openj9_plan_gc_sites(struct planner *planner);
void openj9_plan_jit_sites(struct planner *planner);

void openj9_name_pause(struct jvm *jvm, uint64_t operation, bool collected,
		       struct pause_kind *kind);
void openj9_name_collection(struct jvm *jvm, const struct collection_record *start,
			    struct collection_kind *kind);

#endif
