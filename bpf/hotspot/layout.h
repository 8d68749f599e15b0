/*
 * layout.h: where one HotSpot JVM keeps what the probes read. user/jvm/hotspot/ fills these structs
 * in. A __u64 is an address in the JVM, and a __u32 that names a field is the offset of that field.
 */
#ifndef JVMLAG_BPF_HOTSPOT_LAYOUT_H
#define JVMLAG_BPF_HOTSPOT_LAYOUT_H

#include <linux/types.h>

#include "queues.h"

enum reference_format {
	REFERENCE_NONE, /* Java names are not read */
	REFERENCE_PLAIN,
	REFERENCE_COMPRESSED, /* -XX:+UseCompressedOops */
	REFERENCE_COLORED, /* a zpointer of generational ZGC, JDK 21 and later */
};

/* The way from a JavaThread to the characters of its Java name. */
struct name_layout {
	__u64 heap_base; /* with `shift`, what CompressedOops::decode() uses */
	__u32 format, shift;
	__u32 thread_object; /* JavaThread::_threadObj */
	__u32 virtual_thread; /* JavaThread::_vthread, or 0 */
	__u32 has_handle; /* that field is an OopHandle, as in JDK 17 and later */
	__u32 name; /* java.lang.Thread.name */
	__u32 value, coder; /* in java.lang.String; `coder` is 0 for JDK 8, which lacks it */
	__u32 array_length, array_data; /* in an arrayOopDesc */
};

/* A JavaThread. */
struct java_thread_layout {
	__s32 own_slot; /* where a thread keeps its Thread, from its thread pointer; 0 if unknown */
	__u32 terminated, not_terminated; /* _terminated, and its value until the thread exits */
	__u32 anchor, stack_base, stack_size, saved_exception_pc, os_thread;
	__u32 os_thread_id; /* in an OSThread */
	__u32 gc_id; /* NamedThread::_gc_id, of the threads that collect; 0 if unknown */
};

/* More collections than any collector runs at once. */
#define RECENT_GC_IDS 8

/* A thread's collection is among the last few that have taken an id from GCId::_next_id. */
static inline int is_recent_gc_id(__u32 id, __u32 next_id)
{
	return id < next_id && next_id - id <= RECENT_GC_IDS;
}

/*
 * JavaFrameAnchor (javaFrameAnchor.hpp): the innermost Java frame of a thread that has left Java
 * code.
 */
struct frame_anchor {
	__u64 sp, pc, fp;
};

struct stack_layout {
	__u32 is_wanted;
	__u64 compile_id, class_id; /* of the JVM's counters, which tell what was there at a copy */
	__u64 operation; /* of VMThread::_cur_vm_operation */
	__u64 redefinition; /* the first word of a VM_RedefineClasses */
	/* Sets of GCCause::Cause, with a bit for each. */
	__u64 requested_causes, humongous_causes, allocation_causes;
	__u32 allocation_words; /* VM_CollectForAllocation::_word_size, or 0 */
	__u64 large_words; /* a smaller allocation may be only a thread's new buffer */
};

/*
 * A number that rises with the old generation's use: a space's top, or G1's count of old regions.
 */
struct old_use_layout {
	__u64 address;
	__u32 size;
};

#define HEAP_SPACES 3
#define FROM_SPACE 2
#define SPACE_WORDS 8

/* How to read the bytes in use without a probe on the JVM's summary. All 0 if that is not known. */
struct heap_use_layout {
	__u64 g1_used; /* of G1CollectedHeap::_summary_bytes_used */
	__u64 g1_young_tracer; /* the first word of a G1NewTracer */
	/*
	 * Under Serial and Parallel: eden, the old space, and the pointer to the from space, which
	 * changes with each young collection.
	 */
	__u64 spaces[HEAP_SPACES];
	__u32 bottom; /* in a space */
	__u32 words_to_top; /* from there; fewer than SPACE_WORDS */
};

/* The names of the first and the last phase of processing references. */
struct reference_phase_layout {
	__u64 first_name, last_name;
};

#define LOADER_WORDS 32

/*
 * The list of dead ClassLoaderData. It starts at ClassLoaderDataGraph::_unloading, which JDK 21
 * renamed to _unloading_head and later releases moved into ClassUnloadingContext.
 */
struct loader_layout {
	__u64 list; /* of the pointer to the first dead loader */
	__u64 list_end; /* of ClassLoaderDataGraph::_saved_unloading, where the JVM has it */
	__u32 list_is_indirect; /* `list` is ClassUnloadingContext::_context, one step before */
	__u32 link; /* ClassLoaderData::_next; from JDK 21 on, _unloading_next */
	__u32 is_unloading; /* ClassLoaderData::_unloading */
	__u32 is_anonymous; /* _has_class_mirror_holder; in JDK 8 and 11, _is_anonymous */
};

/* A CompileQueue, with its fields _first, _last and _size. */
struct queue_layout {
	__u64 address; /* 0 if the JVM has no such queue; OpenJ9's plan sets only this member */
	__u32 first, last, size;
};

struct jit_layout {
	struct queue_layout queues[PROBED_QUEUES];
	/* In a CompileTask: _compile_id, _method, _osr_bci, _comp_level and _time_queued. */
	__u32 task_id, task_method, task_osr_bci, task_tier, task_queued;
	__u32 const_method; /* Method::_constMethod */
	__u32 constants, name_index; /* in a ConstMethod */
	__u32 pool_holder, pool_entries; /* in a ConstantPool, whose entries follow its fields */
	__u32 class_name; /* Klass::_name */
	__u32 symbol_length, symbol_body; /* in a Symbol */
};

/* A dirty rule: a card is dirty if (card & mask) is, or is not, equal to value. */
#define CARD_RULE_EQUAL(mask, value) ((mask) << 8 | (value))
#define CARD_RULE_DIFFERS(mask, value) (1 << 16 | CARD_RULE_EQUAL(mask, value))

/* G1's regions. Their class is HeapRegion, which JDK 25 knows as G1HeapRegion. */
struct region_layout {
	__u64 table; /* G1HeapRegionTable::_base */
	__u32 count, bytes_shift;
	__u32 top, type; /* in a region */
	__u32 scans_per_pause; /* two before JDK 14, and then one */
	__u32 old_mask; /* the bits of `type` that mark an old or humongous region; 0 for JDK 8 */
	__u32 young_card; /* in JDK 8, a young region is known by this value of its first card */
};

/* What oopDesc::size() reads. Only generational Shenandoah, JDK 25 and later, needs it. */
struct object_layout {
	__u64 class_base; /* with `class_shift`, what CompressedKlassPointers::decode() uses */
	__u32 class_shift, class_offset, class_size;
	__u32 header_shift; /* where the class lies within a compact header, else 0 */
	__u32 layout_helper; /* Klass::_layout_helper */
	__u32 array_length, alignment;
	__u32 starts; /* ShenandoahCardCluster::_object_starts; 0 if objects are not counted */
};

/* A collector scans cards in at most this many phases. The plan says what each phase is. */
#define PROBED_PHASES 2

struct card_layout {
	__u64 owner; /* of the pointer to the CardTable; in JDK 8, to the CardTableModRefBS */
	__u32 table; /* CardTable::_byte_map_base, which points to the card of address 0 */
	/* Of ShenandoahCardTable's pointers to the first card of its read and its write table. */
	__u64 table_pointers[PROBED_PHASES];
	__u64 heap_start;
	__u32 shift, chunk_cards;
	__u32 read_all; /* there is no budget */
	struct region_layout regions;
	struct object_layout objects;
};

#endif
