/*
 * abi.h: all that the BPF programs and user space share. The programs know no JVM: user space
 * says what each probe site means and where its values lie. Times are CLOCK_MONOTONIC in the
 * kernel's first time namespace, and an address of 0 means that the JVM has no such thing.
 */
#ifndef JVMLAG_ABI_H
#define JVMLAG_ABI_H

#include <linux/types.h>

/* ---- Probe sites ---- */

/* Each kind's operands, in order, follow it. */
enum site_kind {
	SITE_PAUSE_BEGIN,
	SITE_PAUSE_OPERATION, /* a token for the operation */
	SITE_PAUSE_STOPPED,
	SITE_PAUSE_END,
	SITE_THREAD_STOPS, /* the JVM's thread object */
	SITE_COLLECTION_START, /* key, a token for its kind, cause, id */
	SITE_COLLECTION_HEAP, /* key, whether after, its summary, whether after also ends it */
	SITE_HEAP_RETIRED, /* used bytes, now that those of the open regions count too */
	SITE_COLLECTION_END, /* key */
	SITE_WORK, /* item, amount, and two values that must be equal */
	SITE_UNLOADED_LOADERS,
	SITE_FINAL_LIST, /* a list; where the weak, final and phantom lists start, and if that
			    matters */
	SITE_FINAL_TABLE, /* an array of each worker's counts, its length, its stride */
	SITE_STALL, /* start and end on the JVM's timer, and two values that must be equal */
	SITE_STALL_BEGIN, /* whether the thread will wait */
	SITE_COMPILE_ADD, /* id, tier */
	SITE_COMPILE_DROP, /* task */
	SITE_COMPILE_START, /* task */
	SITE_COMPILE_END, /* task */
	SITE_DEOPT, /* request */
	SITE_EXCLUSIVE_OPERATION, /* a token for the operation, and a number to add to it */
	SITE_EXCLUSIVE_END, /* the thread that holds it, if its calls can nest */
	SITE_UNTIMED_BEGIN, /* how deep in such calls the thread is */
	SITE_UNTIMED_END, /* the same, and a token for the operation */
	SITE_UNLOADED_COUNTS, /* loaders, classes, anonymous classes */
	SITE_INCREMENT_START, /* key, the cycle's state, a token for its kind */
	SITE_INCREMENT_BEGUN, /* key, the cycle's state */
	SITE_INCREMENT_END, /* the same */
	SITE_CYCLE_START, /* a token for its kind, cause */
	SITE_QUANTUM_BEGIN, /* as SITE_EXCLUSIVE_OPERATION */
	SITE_QUANTUM_END, /* whether it ends its cycle */
	SITE_RESIZE_HISTORY, /* the history */
	SITE_REQUEST_ADD, /* request, the queue's size */
	SITE_REQUEST_REMOVE, /* the same */
	SITE_REQUEST_START,
	SITE_REQUEST_END,
	SITE_CARD_SPACE, /* bottom, top, this worker, the number of workers */
	SITE_CARD_ARM, /* whether the next SITE_CARD_REGIONS counts */
	SITE_CARD_REGIONS, /* phase, dirty rule, whether it needs arming */
	SITE_CARD_CLUSTERS, /* first cluster, clusters, end address, phase, the scanner */
	SITE_CARD_SLICE, /* address, words, phase */
	SITE_KINDS,
};

/* Sets of kinds, with a bit for each. */
#define KINDS_FROM(first, next) ((1ULL << (next)) - (1ULL << (first)))
#define KINDS_ALL KINDS_FROM(0, SITE_KINDS)
#define KINDS_EXCLUSIVE KINDS_FROM(SITE_EXCLUSIVE_OPERATION, SITE_CARD_SPACE)
#define KINDS_PAUSED_CARDS KINDS_FROM(SITE_CARD_SPACE, SITE_CARD_CLUSTERS)
#define KINDS_CONCURRENT_CARDS KINDS_FROM(SITE_CARD_CLUSTERS, SITE_KINDS)
#define KINDS_PLAIN KINDS_FROM(0, SITE_CARD_SPACE)
#define KINDS_USUAL (KINDS_ALL & ~KINDS_EXCLUSIVE & ~KINDS_CONCURRENT_CARDS)

enum operand_kind {
	OPERAND_CONSTANT, /* value */
	OPERAND_REGISTER, /* the register */
	OPERAND_INDIRECT, /* memory at the register + value */
	OPERAND_VARIABLE, /* memory at value */
};

struct operand {
	__s64 value;
	__u16 register_offset; /* in struct pt_regs */
	__u8 kind;
	__u8 size; /* 1, 2, 4 or 8 bytes, extended with zeros */
};

#define SITE_OPERANDS 5

struct site_key {
	__u64 address;
	__u64 tgid; /* as the kernel numbers it: from find_threads, never from the user */
};

#define MAX_SITES 48

struct site {
	__u64 address;
	__u32 kind;
	__u32 slot;
	struct operand operands[SITE_OPERANDS];
};

/* ---- Where one JVM keeps things. User space fills this in before it attaches. ---- */

struct pause_layout {
	__u64 begin_time, stopped_time, end_time; /* the JVM's own times of the latest pause */
	__s64 clock_offset_ns; /* how far its clock is ahead */
	__u64 operation_index; /* of an int; its token is one more */
	__u64 operation_object; /* of a pointer; its token is the object's first word */
	__u64 collection_count;
	__u64 safepoint_state; /* 1 while threads are being stopped */
};

enum reference_format {
	REFERENCE_NONE,
	REFERENCE_PLAIN,
	REFERENCE_COMPRESSED,
	REFERENCE_COLORED,
};

/* From the JVM's thread object to the characters of its Java name. */
struct name_layout {
	__u64 heap_base;
	__u32 format, shift;
	__u32 thread_object, has_handle, name, value, coder, array_length, array_data;
};

#define LOADER_WORDS 32

struct loader_layout {
	__u64 list,
		list_end; /* of pointers: to the first dead loader, and to the one after the last */
	__u32 list_is_indirect;
	__u32 link, is_unloading, is_anonymous;
};

struct queue_layout {
	__u64 address;
	__u32 first, last, size;
};

#define PROBED_QUEUES 3

struct jit_layout {
	struct queue_layout queues[PROBED_QUEUES];
	__u32 task_id, task_method, task_osr_bci, task_tier, task_queued;
	__u32 const_method, constants, name_index, pool_holder, pool_entries, class_name;
	__u32 symbol_length, symbol_body;
};

/* A dirty rule: a card is dirty if (card & mask) is, or is not, equal to value. */
#define CARD_RULE_EQUAL(mask, value) ((mask) << 8 | (value))
#define CARD_RULE_DIFFERS(mask, value) (1 << 16 | CARD_RULE_EQUAL(mask, value))

struct region_layout {
	__u64 table;
	__u32 count, bytes_shift;
	__u32 top, type, scans_per_pause;
	__u32 old_mask; /* 0 if regions have no type: then young ones begin with young_card */
	__u32 young_card;
};

/* For finding the size of an object. */
struct object_layout {
	__u64 class_base;
	__u32 class_shift, class_offset, class_size;
	__u32 header_shift; /* where the class lies within a compact header, else 0 */
	__u32 layout_helper, array_length, alignment;
	__u32 starts; /* the offset of the object-start table in its owner; 0 for no walk */
};

#define PROBED_PHASES 2

struct card_layout {
	/* The card of address 0 lies at this offset in the object that `owner` points to just now.
	 */
	__u64 owner;
	__u32 table;
	/* For scans beside the application, where each phase has a table: to the heap's first card.
	 */
	__u64 table_pointers[PROBED_PHASES];
	__u64 heap_start;
	__u32 shift, chunk_cards;
	__u32 read_all;
	struct region_layout regions;
	struct object_layout objects;
};

#define GC_HISTORY 3

struct exclusive_layout {
	__u64 quantum_statistics, finalizable, bytes_in_use;
	__u64 utilization, utilization_time; /* in its tracker, which is as of that time */
	__u32 depth; /* in a thread */
	__u32 cause, statistics; /* in a cycle's state */
	__u32 total_bytes, free_bytes; /* in those statistics */
	__u32 ticks_in_gc, ticks_outside_gc, last_outside_gc; /* in the history for resizing */
};

struct layout {
	struct exclusive_layout exclusive;
	struct pause_layout pauses;
	struct name_layout names;
	struct loader_layout loaders;
	struct jit_layout jit;
	struct card_layout cards;
	__u64 classes_unloaded;
	__u32 has_compressed_references;
	__s64 timer_origin_ns; /* when the JVM's own timers read 0 */
};

/* ---- What the probes count. User space maps this memory and reads it at each tick. ---- */

/* As enum work_item. The last two are maxima of each pause, whose sums mean nothing. */
enum probed_work {
	PROBED_LOADERS,
	PROBED_CLASSES,
	PROBED_ANONYMOUS_CLASSES,
	PROBED_FINALIZABLE,
	PROBED_OVERFLOWS,
	PROBED_OBJECT_OVERFLOWS,
	PROBED_SWEEPS,
	PROBED_SWEEPS_CONSECUTIVE,
	PROBED_SWEEP_DELAY,
	PROBED_WORK,
};

/* An assumed offset that a probe found to be wrong. */
enum fault {
	FAULT_QUEUE_LAYOUT,
	FAULT_FINAL_LAYOUT,
	FAULT_LOADER_LAYOUT,
	FAULT_STARTS_LAYOUT,
	FAULTS,
};

#define MAX_FINAL_TABLE 128
#define GC_THREADS 16
#define KERNEL_NAME_SIZE 16

struct threads {
	__u32 pid; /* this and gc_tids are numbered as the user sees them */
	__u32 gc_tids[GC_THREADS];
	__u32 kernel_tgid, pid_level;
	__u32 has_run_delay, has_throttling;
	__u64 gc_tasks[GC_THREADS];
};

/* A thread that has come to stop for the pause that began at pause_begin_ns. */
struct arrival {
	__u64 pause_begin_ns, time_ns, waited_ns;
	__u64 jvm_thread, task;
	__u32 inside; /* see try_enter() */
	__u32 tid;
	char kernel_name[KERNEL_NAME_SIZE];
};

#define ARRIVAL_LANES 32

#define MAXIMUM_LANES 4

/* The largest value is the largest of any lane. See raise_maximum(). */
struct maximum {
	struct maximum_lane {
		__u64 value;
		__u32 inside;
	} lanes[MAXIMUM_LANES];
};

struct open_pause {
	__u64 begin_ns; /* 0 between pauses */
	__u64 stopped_ns, operation;
	__u32 collection_count, collected;
	__u32 vm_thread, last_arrival; /* 1 more than an index into arrivals */
	__u64 work[PROBED_WORK];
	__u64 throttled_ns, run_delay_ns, on_cpu_since;
	__u64 gc_run_delay_ns[GC_THREADS]; /* 1 more than the delay; 0 for a thread not yet known */
};

/* A quantum as the JVM's own tracker has it. */
struct quantum_account {
	__u64 begin_ns, end_ns; /* 0 if it is none */
	__u64 to_stop_ns;
	__u64 utilization; /* the bits of a double */
};

struct exclusive_state {
	__u64 last_end_ns;
	__u64 ended_key,
		ended_statistics; /* of a collection whose heap after is still to be read */
	__u64 jvm_gc_percent; /* 1 more than it; 0 if unknown */
	struct quantum_account quantum;
};

/* Pauses that found the ring buffer full, by operation. */
struct lost_operation {
	__u64 operation, collected;
	__u64 count, total_ns, max_ns;
	__u64 begun; /* ahead of the count while a pause is being added */
};

#define LOST_OPERATIONS 48

/* `busy` holds BUSY_ACTIVE for each running compile, plus ends less starts in microseconds. */
#define BUSY_ACTIVE (1LL << 52)

#define MAX_RUNNING_COMPILES 128

struct queue_counts {
	__u64 added, removed, peak;
	__s64 busy;
	/* User space takes these two, and leaves 0. */
	struct maximum max_wait_ns;
	__u64 unknown_waits;
};

#define PROBED_STATISTICS 8
#define CARD_BUCKETS 1024
#define CARD_SHARE_BITS 20

/*
 * User space takes the counts and leaves 0, perhaps in the middle of a scan. So no count is a part
 * of another, which it could then exceed.
 */
struct card_counts {
	__u64 chunks_sampled, chunks_skipped, dirty_cards, clean_cards;
	struct maximum chunk_cards;
	__u32 buckets[PROBED_STATISTICS][CARD_BUCKETS];
};

/* Values below 128 have a bucket each; above, each power of two has 64. */
static inline __u64 card_bucket_value(__u32 bucket)
{
	return bucket < 64 ? bucket : (__u64)(64 + bucket % 64) << (bucket / 64 - 1);
}

struct card_budget {
	__u64 pause_ns[2]; /* the last two pauses with a scan */
	__u64 draw_ns; /* what sampling one chunk has cost of late */
	__u64 spent_ns; /* on reading, in all */
	__u32 scanned, armed;
	__u32 one_in; /* set by user space, for scans outside pauses */
};

struct slot {
	struct layout layout;
	struct site sites[MAX_SITES];
	__u64 origin_ns; /* 0 until all probes are in place; nothing counts before */
	struct threads threads;
	struct open_pause pause;
	struct exclusive_state exclusive;
	struct arrival arrivals[ARRIVAL_LANES];
	__u64 submitted_pauses;
	__u64 lost_events, lost_pauses, lost_marks;
	__u64 deopts;
	struct lost_operation lost[LOST_OPERATIONS];
	__u64 work[PROBED_WORK], classes_unloaded_before;
	__u64 loader[LOADER_WORDS]; /* a copy: older kernels allow no variable index on the stack */
	__u32 faults[FAULTS];
	__u32 queued_time_holds;
	__u32 running_compiles; /* its entries in that map */
	struct queue_counts queues[PROBED_QUEUES];
	struct card_budget card_budget;
	struct card_counts cards[PROBED_PHASES];
};

/* ---- Single events, through the ring buffer ---- */

#define UNKNOWN (~0ULL)

enum record_kind {
	RECORD_PAUSE,
	RECORD_COLLECTION_START,
	RECORD_HEAP_BEFORE,
	RECORD_HEAP_RETIRED,
	RECORD_HEAP_AFTER,
	RECORD_COLLECTION_END,
	RECORD_STALL,
	RECORD_STALL_BEGIN,
	RECORD_COMPILE,
	RECORD_DEOPT,
};

struct record_header {
	__u32 kind;
	__u64 time_ns; /* of the event's end */
};

#define JAVA_NAME_BYTES 96

struct java_name {
	__u8 width, length; /* the bytes in a character, and the characters; 0 if not read */
	char characters[JAVA_NAME_BYTES];
};

struct pause_record {
	struct record_header header;
	__u64 begin_ns, stopped_ns; /* 0 if not seen */
	__u64 operation, lost_before;
	__u64 cpu_wait_ns, throttled_ns, work[PROBED_WORK]; /* or UNKNOWN */
	struct quantum_account quantum;
	__u32 tid;
	__u8 collected;
	char kernel_name[KERNEL_NAME_SIZE];
	struct java_name java_name;
};

struct collection_record {
	struct record_header header;
	__u64 lost_before;
	__u64 key, kind, cause, id, used_bytes;
	__u64 work[PROBED_WORK];
};

struct stall_record {
	struct record_header header;
	__u64 duration_ns;
	__u32 tid;
	char kernel_name[KERNEL_NAME_SIZE];
};

#define CLASS_NAME_BYTES 168
#define METHOD_NAME_BYTES 80

struct compile_record {
	struct record_header header;
	__u64 start_ns, wait_ns;
	__u32 id;
	__u8 queue, tier, osr, class_length, method_length;
	char class_name[CLASS_NAME_BYTES], method_name[METHOD_NAME_BYTES];
};

struct deopt_record {
	struct record_header header;
	__s32 request;
};

#endif
