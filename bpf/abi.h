/*
 * abi.h: all that the BPF programs and user space share.
 *
 * The programs in hotspot/ and openj9/ know how one kind of JVM works, but not where a given build
 * keeps things. User space tells them that, by sites and a layout. Times are CLOCK_MONOTONIC in the
 * kernel's first time namespace, and an address of 0 means that the JVM has no such thing.
 */
#ifndef JVMLAG_ABI_H
#define JVMLAG_ABI_H

#include <linux/types.h>

#include "hotspot/layout.h"
#include "kernel_abi.h"
#include "openj9/layout.h"
#include "queues.h"
#include "sites.h"

#define UNKNOWN (~0ULL)

/* ---- Where one JVM keeps things. User space fills this in before it attaches. ---- */

struct pause_layout {
	/*
	 * The JVM's times of the latest pause. HotSpot has them in SafepointTracing, in JDK 17 and
	 * later. OpenJ9 has the first two in OMR_ExclusiveVMAccessStats.
	 */
	__u64 begin_time, stopped_time, end_time;
	__s64 clock_offset_ns; /* how far the JVM's clock is ahead */
	/* The rest is HotSpot's. */
	__u64 operation_index; /* SafepointTracing::_current_type; the token is 1 more */
	__u64 operation_object; /* VMThread::_cur_vm_operation; the token is its virtual table */
	__u64 collection_count; /* CollectedHeap::_total_collections, before JDK 17 */
	__u64 safepoint_state; /* SafepointSynchronize::_state */
};

struct layout {
	struct exclusive_layout exclusive;
	struct pause_layout pauses;
	struct name_layout names;
	struct java_thread_layout threads;
	struct stack_layout stacks;
	struct old_use_layout old_use;
	struct heap_use_layout heap_use;
	struct reference_phase_layout reference_phases;
	struct rom_layout rom;
	struct loader_layout loaders;
	struct jit_layout jit;
	struct card_layout cards;
	__u64 classes_unloaded; /* the JVM's count: HotSpot's java.cls.unloadedClasses */
	__u32 has_compressed_references;
	__s64 timer_origin_ns; /* when HotSpot's os::elapsed_counter() read 0 */
};

/* ---- What the probes count. User space maps this memory and reads it at each tick. ---- */

enum probed_work {
	PROBED_LOADERS,
	PROBED_CLASSES,
	PROBED_ANONYMOUS_CLASSES,
	PROBED_FINALIZABLE,
	PROBED_OVERFLOWS,
	PROBED_OBJECT_OVERFLOWS,
	PROBED_SWEEPS,
	PROBED_SWEEPS_CONSECUTIVE, /* a maximum in each pause: only one pause's rise is of use */
	PROBED_SWEEP_DELAY, /* such a maximum too */
	PROBED_FAILED_EVACUATIONS,
	PROBED_REFERENCE_NS,
	PROBED_WORK,
};

#define MAXIMUM_LANES 4

/* The largest value is the largest of any lane. See raise_maximum(). */
struct maximum {
	struct maximum_lane {
		__u64 value;
		__u32 inside;
	} lanes[MAXIMUM_LANES];
};

enum tally_kind {
	TALLY_EXITED_BYTES, /* allocated by threads that have exited, in all their lives */
	TALLY_NATIVE_WRAPPERS,
	TALLY_KINDS,
};

/* What one thread waits for, from one probe to another. */
enum wait_kind {
	WAIT_CRITICAL, /* for threads to leave their JNI critical regions */
	WAIT_PACING,
	WAIT_HANDSHAKE,
};

/* A shorter wait for a critical region is a mere check, and a shorter handshake gets no record. */
#define NOTABLE_WAIT_NS 1000000

/* User space takes each maximum, and leaves 0. */
struct wait_counts {
	__u64 critical_begun, critical_ended, critical_since_ns;
	/* Of the sleeps that have no record. paced_ns is wall-clock time. */
	__u64 paced_count, paced_ns, paced_until_ns;
	struct maximum longest_pacing_ns;
	__u32 inside_pacing;
	__u32 wants_pacing_record; /* user space sets this at each tick */
	__u64 handshakes, handshake_ns;
	__u64 handshakes_since_ns; /* by user space: their probes were off until then */
	__u64 own_handshake_ns, own_operation; /* of those that the application's threads ask for */
	struct maximum longest_handshake_ns;
};

enum stack_purpose {
	STACK_OF_REQUESTER,
	STACK_OF_GC_REQUEST,
	STACK_OF_LATE_THREAD,
	STACK_OF_WAIT,
	STACK_OF_DEOPT,
	STACK_PURPOSES,
};

#define SMALL_STACK_BYTES 128
#define USUAL_STACK_BYTES 8192
#define STACK_BYTES 24576
/* A copy begins this far below the anchor's sp, where the innermost frame's pc and fp may lie. */
#define BELOW_ANCHOR_BYTES 16

/* As a class_id: the caller sees to it that the thread does not move, so no class of its can go. */
#define STACK_IS_STILL (~0ULL)

/* All that unwinding needs beside the stack's bytes. */
struct stack_head {
	struct frame_anchor anchor; /* its sp is 0 if the thread has no Java frame */
	__u64 saved_exception_pc;
	__u64 compile_id, class_id, classes_unloaded, redefinitions; /* the counts at the copy */
	__u64 bytes; /* 0 if it could not be copied, or was not within the budget */
};

/* The stack of the latest thread to stop, for a pause that has waited long. */
struct late_stack {
	__u32 inside, copies; /* in this pause */
	__u64 arrival_ns;
	struct stack_head head;
	__u8 bytes[STACK_BYTES];
};

/* What a probe found that would make a figure wrong. user/capture/faults.c gives each a reason. */
enum fault {
	FAULT_QUEUE_LAYOUT,
	FAULT_FINAL_LAYOUT,
	FAULT_LOADER_LAYOUT,
	FAULT_STARTS_LAYOUT,
	FAULT_TOO_MANY_COMPILES,
	FAULT_QUANTUM_STATISTICS,
	FAULTS,
};

#define MAX_FINAL_TABLE 128
#define GC_THREADS 16
#define KERNEL_NAME_SIZE 16

/* User space fills this in, but for `exited`. */
struct threads {
	__u32 kernel_tgid;
	__u32 pid_level; /* of jvmlag's pid namespace, in which the user sees ids */
	__u64 gc_tasks[GC_THREADS];
	struct thread_totals exited; /* since attaching */
};

#define NAMED_LATE_THREADS 8

/* What passes between the probes and the thread that looks into long pauses: see pause_watch.h. */
struct pause_watch_state {
	__u32 wants_wakeup; /* at the next pause's start */
	/* If this is the open pause's start, that pause waits for no JavaThread but these. */
	__u64 late_in_pause_ns;
	__u64 late_threads[NAMED_LATE_THREADS];
};

/* A thread that has come to stop for the pause that began at pause_begin_ns. */
struct arrival {
	__u64 pause_begin_ns, time_ns;
	__u64 off_cpu_ns, run_delay_ns; /* as in struct pause_waits */
	__u64 jvm_thread, task;
	__u32 inside; /* see try_enter() */
	__u32 tid;
	char kernel_name[KERNEL_NAME_SIZE];
};

#define ARRIVAL_LANES 32

/* The pause in progress. The counters are as of its start. */
struct open_pause {
	__u64 begin_ns; /* 0 between pauses */
	__u64 stopped_ns, operation;
	__u32 collection_count; /* see read_collection_count() */
	__u32 collected;
	__u64 causes; /* a bit for the cause of each collection in it */
	__u64 request, requester; /* the VM_Operation, and the thread that asked for it */
	__u64 references_since_ns;
	__u32 vm_thread;
	__u32 last_arrival; /* 1 more than an index into `arrivals`; 0 if no thread can be named */
	__u64 work[PROBED_WORK];
	__u64 throttled_ns, run_delay_ns, on_cpu_since;
	__u64 gc_run_delay_ns[GC_THREADS]; /* 1 more than the delay; 0 for a thread not yet known */
};

/* A quantum of Metronome, as MM_UtilizationTracker accounts for it. */
struct quantum_account {
	__u64 begin_ns, end_ns; /* 0 if the pause is no quantum */
	__u64 to_stop_ns; /* or UNKNOWN */
	__u64 utilization; /* the bits of a double */
};

/* What OpenJ9's probes pass on to each other. */
struct exclusive_state {
	__u64 last_end_ns;
	/* A collection that has ended, and whose heap is still to be read. */
	__u64 ended_key, ended_statistics;
	__u64 jvm_gc_percent; /* 1 more than the percentage; 0 if unknown */
	struct quantum_account quantum;
};

/* What did not reach user space. Together, these counts are the figure lost_events. */
enum loss_kind {
	LOST_PAUSE, /* its lengths are in a struct lost_operation */
	LOST_UNTIMED_PAUSE, /* its start or its end passed no probe */
	LOST_MARK,
	LOST_STALL, /* its length is in struct lost_stalls */
	LOST_COMPILE,
	LOST_DEOPT,
	LOST_HANDSHAKE,
	LOSS_KINDS,
};

#define PROBED_BOUNDS 13

struct probed_lengths {
	__u64 total_ns, max_ns;
	__u32 within[PROBED_BOUNDS]; /* how many were no longer than each bound; these may wrap */
};

/*
 * The pauses of one operation that found the ring full. All counts run from the start, but for the
 * two maxima: the probe starts those anew once user space has reported every pause before.
 */
struct lost_operation {
	__u64 operation, collected;
	__u64 count;
	__u64 begun; /* 1 more than `count` while a pause is being added */
	__u64 reported; /* user space writes here the count that it has reported */
	__u64 maxima_since; /* the count at which the maxima started anew */
	__u64 last_end_ns;
	__u64 unknown_to_stop; /* how many of the pauses have no time to stop */
	struct probed_lengths durations, to_stop;
};

#define LOST_OPERATIONS 48
/* This entry takes the pauses of all operations that found the other entries in use. */
#define OTHER_OPERATIONS (LOST_OPERATIONS - 1)

struct lost_stalls {
	__u64 begun; /* ahead of the count of LOST_STALL while a stall is being added */
	__u64 unknown_lengths;
	struct maximum max_ns; /* user space takes the maximum, and leaves 0 */
};

/*
 * `busy` packs two numbers into one word, so that one atomic add keeps both in step: BUSY_ACTIVE
 * for each running compile, plus the sum of all ends less the sum of all starts, in microseconds.
 */
#define BUSY_ACTIVE (1LL << 52)

#define MAX_RUNNING_COMPILES 128

struct queue_counts {
	__u64 added, removed, peak;
	__s64 busy;
	/* User space takes the next two members, and leaves 0. */
	struct maximum max_wait_ns;
	__u64 unknown_waits;
};

enum probed_statistic {
	PROBED_DIRTY_RUN,
	PROBED_CLEAN_RUN,
	PROBED_DIRTY_SHARE,
	PROBED_CLEAN_SHARE,
	PROBED_MAX_DIRTY_RUN,
	PROBED_MAX_CLEAN_RUN,
	PROBED_OBJECTS,
	PROBED_ALTERNATIONS,
	PROBED_STATISTICS,
};

#define CARD_BUCKETS 1024
#define CARD_SHARE_BITS 20

/*
 * User space takes the counts one by one and leaves 0, perhaps in the middle of a scan. So there
 * are no totals here: a part that is taken later than its total could exceed that total.
 */
struct card_counts {
	__u64 chunks_sampled, chunks_skipped, dirty_cards, clean_cards;
	/*
	 * A probe cannot wait for a page, so it fails on one that the kernel has swapped out, is
	 * moving, or has protected to see which NUMA node uses it: copy_from_user_nofault().
	 */
	__u64 chunks_unreadable;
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
	__u64 draw_ns; /* a moving average of what sampling one chunk costs */
	__u64 spent_ns; /* on reading cards outside pauses, since user space last took it */
	__u32 scanned; /* cards were scanned in the pause in progress */
	__u32 armed; /* see on_heap_retired() */
	__u32 one_in; /* outside pauses, one chunk in this many is read; user space sets it */
};

/*
 * All that the probes keep about one JVM. What hits inside a pause use comes first, so that they
 * touch few pages.
 */
struct slot {
	__u64 origin_ns; /* 0 until all probes are in place; nothing counts before */
	__u32 index; /* in the map of slots */
	struct threads threads;
	__u32 was_hit; /* each hit sets it last of all, and user space clears it before a tick */
	struct open_pause pause;
	struct pause_watch_state watch;
	struct card_budget card_budget;
	__u64 submitted_pauses;
	__u64 losses[LOSS_KINDS];
	__u64 work[PROBED_WORK], classes_unloaded_before;
	struct layout layout;
	struct site sites[MAX_SITES];
	struct exclusive_state exclusive;
	struct arrival arrivals[ARRIVAL_LANES];
	__u64 deopts;
	struct lost_operation lost_operations[LOST_OPERATIONS];
	struct lost_stalls lost_stalls;
	__u64 loader[LOADER_WORDS]; /* a copy: older kernels allow no variable index on the stack */
	__u32 faults[FAULTS];
	__u32 queued_time_holds; /* see task_wait_ns() */
	__u32 running_compiles; /* this JVM's entries in the map of that name */
	struct queue_counts queues[PROBED_QUEUES];
	__u64 tallies[TALLY_KINDS];
	struct wait_counts waits;
	__u64 redefinitions;
	/* Each copy takes one, and user space adds some at each tick. */
	__s32 stack_credits[STACK_PURPOSES];
	struct late_stack late_stack;
	struct card_counts cards[PROBED_PHASES];
};

/* ---- Single events, through the ring buffer ---- */

enum record_kind {
	RECORD_PAUSE,
	RECORD_COLLECTION_START,
	RECORD_HEAP_BEFORE,
	RECORD_HEAP_AT_START, /* the two above in one */
	RECORD_HEAP_RETIRED,
	RECORD_HEAP_AFTER,
	RECORD_COLLECTION_END,
	RECORD_HEAP_AT_END, /* the two above in one */
	RECORD_STALL,
	RECORD_STALL_BEGIN,
	RECORD_COMPILE,
	RECORD_DEOPT,
	RECORD_HANDSHAKE,
	RECORD_STACK,
};

struct record_header {
	__u32 kind;
	__u64 time_ns; /* of the event's end */
};

/* How many pauses and marks had been lost when a record was written. */
struct lost_before {
	__u64 pauses, marks;
};

#define JAVA_NAME_BYTES 96

struct java_name {
	__u8 width, length; /* the bytes in a character, and the characters; 0 if not read */
	__u8 is_virtual; /* it is that of the virtual thread that the thread carries */
	char characters[JAVA_NAME_BYTES];
};

/* How long the threads of a pause were runnable without a CPU, by the kernel's counts. */
struct pause_waits {
	__u64 probed_begin_ns; /* that of struct open_pause; 0 if the rest is not known */
	__u64 vm_thread_ns, gc_worker_ns, throttled_ns;
	/*
	 * If the last thread stopped as soon as it got a CPU: for how long it had none, asleep or
	 * not.
	 */
	__u64 last_off_cpu_ns;
	__u64 last_run_delay_ns; /* in all its life */
};

struct pause_record {
	struct record_header header;
	__u64 begin_ns, stopped_ns; /* 0 if not seen */
	__u64 operation;
	__u64 stack_ns; /* the time of its stack records, if it has any */
	struct lost_before lost_before;
	struct pause_waits waits;
	__u64 work[PROBED_WORK]; /* or UNKNOWN */
	struct quantum_account quantum;
	__u8 collected;
	__u8 knew_gc_threads; /* at least one, when the pause began */
	/* The thread that stopped last, if `tid` is not 0. */
	__u32 tid;
	char kernel_name[KERNEL_NAME_SIZE];
	struct java_name java_name;
};

/* As a reference_ns: the collection's whole list of phases has none of references. */
#define NO_REFERENCE_PHASES (UNKNOWN - 1)

/* A mark: the start, the heap or the end of a collection. Its marks all have the same key. */
struct collection_record {
	struct record_header header;
	struct lost_before lost_before;
	__u64 key, kind, cause, id, used_bytes, old_use;
	__u64 work[PROBED_WORK];
	__u64 reference_ns; /* of an end, where no probe adds that time to `work`; else 0 */
};

/*
 * Also of a handshake. A stack record of the same thread with the time `stack_ns` may come before
 * it.
 */
struct stall_record {
	struct record_header header;
	__u64 duration_ns, stack_ns, thread;
	__u64 token; /* an enum stall_reason, or the address of a handshake's name */
	__u32 tid;
	char kernel_name[KERNEL_NAME_SIZE];
	struct java_name java_name;
};

enum stall_reason {
	STALL_ALLOCATION,
	STALL_CRITICAL,
	STALL_PACING,
};

/* `head.bytes` of the stack follow it. It comes before the record that it belongs to. */
struct stack_record {
	struct record_header header;
	__u32 purpose;
	__u32 inner_tid; /* in the JVM's pid namespace */
	__u64 thread; /* the JavaThread */
	__u64 allocation_words; /* of a requester's large allocation, or 0 */
	struct java_name java_name; /* of a requester */
	struct stack_head head;
};

#define LARGEST_RECORD_BYTES (sizeof(struct stack_record) + STACK_BYTES)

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
	__u64 stack_ns, thread;
};

#endif
