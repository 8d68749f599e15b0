/*
 * layout.h: where one OpenJ9 JVM keeps what the probes read, in releases 0.41 and later.
 * user/jvm/openj9/ fills this in from j9ddr.dat. A __u64 is an address, and a __u32 an offset.
 */
#ifndef JVMLAG_BPF_OPENJ9_LAYOUT_H
#define JVMLAG_BPF_OPENJ9_LAYOUT_H

#include <linux/types.h>

/* The length of the arrays in MM_HeapResizeStats. */
#define GC_HISTORY 3

/* MM_MetronomeStats, which the probe reads in one piece. */
struct metronome_statistics {
	__u64 loaders, classes, anonymous_classes;
	__u64 finalizable; /* the JVM never counts here */
	__u64 packet_overflows, object_overflows;
	__u64 sweeps, sweeps_consecutive, sweep_delay_us;
	__u64 to_stop_us;
};

struct exclusive_layout {
	__u64 quantum_statistics; /* MM_GlobalGCStats::metronomeStats */
	__u64 finalizable; /* MM_MarkJavaStats::_unfinalizedEnqueued */
	__u64 bytes_in_use; /* MM_MemoryPoolSegregated::_bytesInUse */
	/* In MM_UtilizationTracker: _currentUtilization, which is as of _lastUpdateTime. */
	__u64 utilization, utilization_time;
	__u32 depth; /* OMR_VMThread::exclusiveCount */
	__u32 cause, statistics; /* in MM_CycleState: _gcCode and _collectionStatistics */
	__u32 total_bytes, free_bytes; /* in MM_CollectionStatistics */
	__u32 ticks_in_gc, ticks_outside_gc, last_outside_gc; /* in MM_HeapResizeStats */
};

/* The way from a J9Method to its names, each of which is found at an offset from its own field. */
struct rom_layout {
	__u32 bytecodes, constant_pool; /* in a J9Method */
	__u32 pool_class, rom_class; /* J9ConstantPool::ramClass, J9Class::romClass */
	/* A J9ROMMethod lies just before the bytecodes, and begins with its name. */
	__u32 rom_method_size;
	__u32 class_name; /* in a J9ROMClass */
};

#endif
