/*
 * internal.h: what the files on HotSpot share. Each subject has a file. sites.c lists the probes,
 * and says where HotSpot's source files lie and which releases are tested.
 */
#ifndef JVMLAG_HOTSPOT_INTERNAL_H
#define JVMLAG_HOTSPOT_INTERNAL_H

#include "jvm/hotspot/allocation.h"
#include "jvm/hotspot/counters.h"
#include "jvm/hotspot/unwinder.h"
#include "jvm/hotspot/vmstructs.h"
#include "jvm/jvm.h"
#include "jvm/planner.h"

/* What decides which probe sites apply. A JVM has one collector, and any of the other traits. */
enum trait {
	SERIAL = 1 << 0,
	PARALLEL = 1 << 1,
	CMS = 1 << 2,
	G1 = 1 << 3,
	Z_SINGLE = 1 << 4,
	Z_SINGLE_AS_X = 1 << 5, /* in JDK 21 to 23, its classes' names begin with X */
	Z_GENERATIONAL = 1 << 6,
	SHENANDOAH_SINGLE = 1 << 7,
	SHENANDOAH_GENERATIONAL = 1 << 8,
	EPSILON = 1 << 9,
	KEEPS_PAUSE_TIMES = 1 << 10, /* in SafepointTracing */
	KEEPS_NO_PAUSE_TIMES = 1 << 11,
	HIDES_OPERATION = 1 << 12, /* no symbol leads to the running VM operation */
	LOCKS_OUT_GC = 1 << 13, /* a JNI critical region puts collections off */
	PACES = 1 << 14, /* Shenandoah's pacer is on */
	/* A collection's figures are either read at its ends, or probed: see collection_ends.c. */
	READS_AT_ENDS = 1 << 15,
	G1_READS_AT_ENDS = 1 << 16,
	PROBES_SUMMARIES = 1 << 17,
	PROBES_REFERENCES = 1 << 18,
};

#define ZGC (Z_SINGLE | Z_SINGLE_AS_X | Z_GENERATIONAL)
#define SHENANDOAH (SHENANDOAH_SINGLE | SHENANDOAH_GENERATIONAL)
#define STOP_THE_WORLD (SERIAL | PARALLEL | CMS | G1)

/* Operands that are known only once the JVM has been read. */
enum late_value {
	LATE_NONE = 0,
	LATE_NEXT_GC_ID,
	LATE_OVERFLOW_FLAG,
	LATE_GC_WORKERS,
	LATE_FINAL_STRIDE,
	LATE_G1_USED,
	LATE_STALL_PHASE,
	LATE_OLD_BOTTOM,
	LATE_OLD_TOP,
	LATE_SPACE_BOTTOM,
	LATE_SPACE_SAVED_TOP,
	LATE_ALLOCATED_BYTES,
};

/* By the Itanium C++ ABI, an object's first word points this far into its virtual table. */
#define VTABLE_HEADER_BYTES 16
/* A larger number from VMStructs is no offset, but the address of a static field. */
#define MAX_INSTANCE_OFFSET 4096
/* CompLevel_full_optimization (compilerDefinitions.hpp). */
#define TIER_C2 4

/* Functions that are probed, and whose code also gives an offset. */
#define G1_RESET_MARKING "_ZN16G1ConcurrentMark25reset_marking_for_restartEv"
#define SHENANDOAH_REFERENCE_STATISTICS "_ZN28ShenandoahReferenceProcessor18collect_statisticsEv"
/* This function is probed, and the plan depends on whether it exists. */
#define SEND_PHASES "_ZNK8GCTracer17send_phase_eventsEP14TimePartitions"

/* A cache of the names for the probes' tokens. Tokens are few, and finding a name is slow. */
struct token_names {
	size_t count;
	struct {
		uint64_t token;
		char name[NAME_SIZE];
	} known[64];
};

/*
 * The addresses of a list of C strings. The strings are read from the library's file, since the
 * last events are named after the JVM has exited.
 */
struct name_list {
	size_t count;
	uint64_t strings[128];
};

/* How to find each JavaThread and its fields. What VMStructs lacks is NOT_MEASURED. */
struct thread_layout {
	int64_t array, array_length, array_threads; /* ThreadsSMRSupport::_java_thread_list */
	int64_t first, next; /* Threads::_thread_list, up to JDK 11 */
	int64_t state, os_thread, tid;
	int64_t in_critical; /* _jni_active_critical, from the code that counts it */
	uint64_t vm_thread; /* the VMThread itself, on which offsets are checked */
};

struct hotspot {
	struct jvm jvm;
	struct library *library;
	struct vmstructs *vmstructs;
	int release;
	unsigned int traits;
	bool has_symbols;

	struct pause_layout pauses;
	struct name_list operation_names, cause_names;
	uint64_t safepoint_timer, terminating;
	struct thread_layout threads;
	const struct layout *layout; /* the plan's */
	struct counters counters;
	struct allocation_count allocation;
	struct frame_layout frames;
	bool can_unwind;
	struct page_cache *cache; /* made when it is first needed */
	int64_t timer_origin_ns; /* of the JVM's own timers, on the kernel's clock */
	int64_t our_clock_offset_ns; /* how far jvmlag's clock is ahead of the kernel's */
	struct token_names operations, tracers, causes, reasons, actions;

	struct queue_layout queues[PROBED_QUEUES];
	uint64_t compilers, compiling_state;
	int64_t max_compiler_threads;
	bool keeps_queue_totals;
	struct name_list deopt_reasons, deopt_actions;
	uint64_t deopt_count;

	uint64_t code_heaps[CODE_HEAPS]; /* the address of each CodeHeap::_log2_segment_size */
	size_t code_heap_count;
	int64_t code_capacity_bytes, metaspace_limit_bytes;
	uint64_t code_full_count;
	uint64_t methods_reclaimed; /* the sweeper's count, up to JDK 19 */

	uint64_t compiler_threads[MAX_LISTED_COMPILES];
	size_t compiler_thread_count;
	uint64_t compiler_thread_table; /* the first word of a CompilerThread */
	uint32_t compile_environment, environment_task;
};

static inline struct hotspot *hotspot_of(struct jvm *jvm)
{
	return (struct hotspot *)jvm;
}

/* The text that a static field or a flag points to. Empty if there is none. */
void hotspot_static_string(const struct hotspot *hotspot, const char *name, char *out, size_t size);
/* A flag of 1, 4 or 8 bytes. 0 if this JVM has no such flag. */
int64_t hotspot_flag(const struct hotspot *hotspot, const char *name, size_t size);
/*
 * As vmstructs_get(), but if the JVM lacks the name, this returns 0 and marks the subject that is
 * being planned as missing.
 */
uint64_t hotspot_need(const struct hotspot *hotspot, struct planner *planner, const char *names);
uint32_t hotspot_offset(const struct hotspot *hotspot, struct planner *planner, const char *names);
/* As hotspot_offset(), but a JVM may lack the name. The result is then 0. */
uint32_t hotspot_optional(const struct hotspot *hotspot, const char *names);
/* Reads the pointer in a field of the object at `base`, or with a base of 0 in a static field. */
uint64_t hotspot_follow(const struct hotspot *hotspot, struct planner *planner, uint64_t base,
			const char *names);
/* The address of the JVM's CollectedHeap. */
uint64_t hotspot_heap(const struct hotspot *hotspot, struct planner *planner);
/* The word in the variable that has this symbol. 0 if there is none. */
uint64_t hotspot_variable(const struct hotspot *hotspot, const char *symbol);
/* Copies the array of C strings that has this symbol. False if there is none. */
bool hotspot_read_names(const struct hotspot *hotspot, const char *symbol, struct name_list *list);
bool hotspot_listed_name(const struct hotspot *hotspot, const struct name_list *list,
			 uint64_t index, char name[NAME_SIZE]);
/* The class whose virtual table an object's first word points into. */
bool hotspot_class_name(const struct hotspot *hotspot, uint64_t first_word, char name[NAME_SIZE]);
/* Whether there is an object at this address whose class's name matches the glob. */
bool hotspot_is_instance(const struct hotspot *hotspot, uint64_t object, const char *pattern);

/* An empty cache of the JVM's pages, good until the next call. NULL if out of memory. */
struct page_cache *hotspot_cache(struct hotspot *hotspot);

typedef bool name_finder(const struct hotspot *hotspot, uint64_t token, char name[NAME_SIZE]);
/* The token's name, from the cache or else from `find`. Empty if the token has no name. */
const char *hotspot_token_name(struct hotspot *hotspot, struct token_names *names, uint64_t token,
			       name_finder *find);

void hotspot_plan_sites(struct planner *planner);

void hotspot_plan_pauses(struct hotspot *hotspot, struct planner *planner);
void hotspot_name_pause(struct jvm *jvm, uint64_t operation, bool collected,
			struct pause_kind *kind);
bool hotspot_read_pause(struct jvm *jvm, struct pause_reading *reading);

void hotspot_plan_threads(struct hotspot *hotspot, struct planner *planner);
/* Returns whether to go on. */
typedef bool java_thread_visitor(void *context, uint64_t thread);
void hotspot_plan_thread_list(struct hotspot *hotspot, struct planner *planner);
bool hotspot_lists_newest_first(const struct hotspot *hotspot);
/* False if the list could not be read to its end. It may change meanwhile, so check each thread. */
bool hotspot_visit_threads(const struct hotspot *hotspot, java_thread_visitor *visit,
			   void *context);
/* In the JVM's own pid namespace. 0 if it cannot be read. */
uint32_t hotspot_thread_id(const struct hotspot *hotspot, uint64_t thread);
void hotspot_find_late_threads(const struct jvm *jvm, struct late_threads *late);
/*
 * The Java object that a field outside the heap refers to. The field is an OopHandle, or before JDK
 * 16 a plain reference.
 */
uint64_t hotspot_read_handle(const struct hotspot *hotspot, uint64_t field);
void hotspot_read_thread_name(const struct hotspot *hotspot, uint64_t thread,
			      struct java_name *name);
/* The offset of the length in a Java array: see arrayOopDesc (arrayOop.hpp). */
uint32_t hotspot_array_length_offset(const struct hotspot *hotspot);

void hotspot_plan_collections(struct hotspot *hotspot, struct planner *planner);
void hotspot_plan_collection_ends(const struct hotspot *hotspot, struct planner *planner);
void hotspot_name_collection(struct jvm *jvm, const struct collection_record *start,
			     struct collection_kind *kind);

/* Whether the application or an operator asked for a collection with this cause. */
bool hotspot_is_request(const char *cause);

void hotspot_plan_work(const struct hotspot *hotspot, struct planner *planner);
void hotspot_plan_stalls(struct hotspot *hotspot, struct planner *planner);
void hotspot_name_handshake(struct jvm *jvm, uint64_t token, char name[NAME_SIZE]);

void hotspot_plan_jit(struct hotspot *hotspot, struct planner *planner);
bool hotspot_has_queues(const struct hotspot *hotspot);
void hotspot_read_queue(struct jvm *jvm, enum queue queue, struct queue_gauges *gauges);
int64_t hotspot_count_deopts(struct jvm *jvm);
void hotspot_name_deopt(struct jvm *jvm, int32_t request, struct deopt_kind *kind);

void hotspot_plan_code_cache(struct hotspot *hotspot, struct planner *planner);
bool hotspot_read_code_cache(struct jvm *jvm, struct tick *tick);
int64_t hotspot_count_evictions(struct jvm *jvm, int64_t new_wrappers);
int64_t hotspot_count_compiles(struct jvm *jvm);

void hotspot_plan_compiling(struct hotspot *hotspot, struct planner *planner);
size_t hotspot_list_compiles(struct jvm *jvm, bool has_new_threads,
			     struct compile_in_progress list[MAX_LISTED_COMPILES]);
void hotspot_name_compile(struct jvm *jvm, const struct compile_in_progress *compile,
			  char name[POOL_TEXT_SIZE]);

void hotspot_plan_memory(struct hotspot *hotspot, struct planner *planner);
void hotspot_read_memory(struct jvm *jvm, struct memory_reading *memory);
void hotspot_read_since_start(struct jvm *jvm, struct since_start *totals);
void hotspot_plan_allocation(struct hotspot *hotspot, struct planner *planner);
int64_t hotspot_count_allocation(struct jvm *jvm, struct thread_changes *changes,
				 size_t *thread_count);
void hotspot_read_flags(const struct hotspot *hotspot, struct planner *planner);

void hotspot_plan_stacks(struct hotspot *hotspot, struct planner *planner);
struct pool_id hotspot_unwind(struct jvm *jvm, const struct stack_head *head, const void *bytes,
			      struct pool *pool);
bool hotspot_read_threads(struct jvm *jvm, enum thread_choice choice, struct pool *pool,
			  java_thread_reader *take, void *context);

/* Why a library without symbols gives less, and what to install. */
void hotspot_explain_stripped(const struct hotspot *hotspot, char reason[REASON_SIZE]);
/* If the plan has no probe for pauses, turns it into one that only reads memory. */
void hotspot_plan_totals(const struct hotspot *hotspot, struct planner *planner);
bool hotspot_read_totals(struct jvm *jvm, struct jvm_totals *totals);

/* The space of the old generation, under Serial or Parallel. */
uint64_t hotspot_old_space(const struct hotspot *hotspot, struct planner *planner);
void hotspot_plan_cards(struct hotspot *hotspot, struct planner *planner);

#endif
