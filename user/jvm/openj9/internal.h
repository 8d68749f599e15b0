/* internal.h: what the files on OpenJ9 share. */
#ifndef JVMLAG_OPENJ9_INTERNAL_H
#define JVMLAG_OPENJ9_INTERNAL_H

#include "jvm/jvm.h"
#include "jvm/openj9/ddr.h"
#include "jvm/planner.h"

/* The JVM's own numbers. As a trait, each is the bit of that number. */
enum policy {
	OPTTHRUPUT = 1,
	OPTAVGPAUSE,
	GENCON,
	BALANCED,
	METRONOME,
	NOGC,
	POLICIES,
};

/* Tokens for operations and collections. Any larger one is the address of balanced's own
 * description. */
enum token {
	TOKEN_NONE,
	TOKEN_SAFE_POINT,
	TOKEN_GC, /* this and all after it collect */
	TOKEN_SCAVENGE,
	TOKEN_GLOBAL,
	TOKEN_CYCLE,
	TOKEN_QUANTUM,
	TOKEN_SYNCHRONOUS,
	TOKENS,
};

/* Points to the object that holds the compile queue. */
#define COMPILATION_INFO "_ZN2TR15CompilationInfo19_compilationRuntimeE"

struct openj9 {
	struct jvm jvm;
	struct library *vm_library, *gc_library, *jit_library; /* the last is NULL under -Xint */
	void *ddr_bytes; /* freed once planned */
	struct ddr ddr;
	uint64_t vm, omr_vm, extensions;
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

#endif
