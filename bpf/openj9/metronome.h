/*
 * metronome.h: the cycles of OpenJ9's Metronome collector, in 0.41 and later. A cycle does its work
 * in many short pauses, called quanta.
 */
#ifndef JVMLAG_BPF_OPENJ9_METRONOME_H
#define JVMLAG_BPF_OPENJ9_METRONOME_H

#include "openj9/exclusive.h"

/* Only one cycle runs at a time, so all cycles can have the same key. */
#define CYCLE_KEY 1

/* At MM_RealtimeGC::reportGCCycleStart(). */
static __always_inline void on_cycle_start(const struct hit *hit)
{
	submit_start(hit, CYCLE_KEY, operand(hit, 0), operand(hit, 1), UNKNOWN);
	submit_heap(hit, RECORD_HEAP_BEFORE, CYCLE_KEY,
		    READ_USER(__u64, hit->slot->layout.exclusive.bytes_in_use));
}

/*
 * At MM_Scheduler::reportStartGCIncrement(). MM_UtilizationTracker has just credited the
 * application with the time up to this quantum, so the tracker's last update is the start of the
 * quantum.
 */
static __always_inline void on_quantum_begin(const struct hit *hit)
{
	on_exclusive_operation(hit);
	hit->slot->exclusive.quantum.begin_ns =
		read_jvm_time(hit->slot, hit->slot->layout.exclusive.utilization_time);
}

static __always_inline void count_quantum_work(struct slot *slot)
{
	struct metronome_statistics statistics;

	if (bpf_probe_read_user(&statistics, sizeof(statistics),
				(void *)slot->layout.exclusive.quantum_statistics)) {
		slot->faults[FAULT_QUANTUM_STATISTICS] = true;
		slot->exclusive.quantum.to_stop_ns = UNKNOWN;
		return;
	}
	slot->work[PROBED_LOADERS] += statistics.loaders;
	slot->work[PROBED_CLASSES] += statistics.classes;
	slot->work[PROBED_ANONYMOUS_CLASSES] += statistics.anonymous_classes;
	slot->work[PROBED_OVERFLOWS] += statistics.packet_overflows;
	slot->work[PROBED_OBJECT_OVERFLOWS] += statistics.object_overflows;
	slot->work[PROBED_SWEEPS] += statistics.sweeps;
	slot->work[PROBED_SWEEPS_CONSECUTIVE] += statistics.sweeps_consecutive;
	slot->work[PROBED_SWEEP_DELAY] += statistics.sweep_delay_us * 1000;
	slot->exclusive.quantum.to_stop_ns = statistics.to_stop_us * 1000;
}

/* At MM_Scheduler::reportStopGCIncrement(), which zeroes the statistics before it returns. */
static __always_inline void on_quantum_end(const struct hit *hit)
{
	const struct exclusive_layout *layout = &hit->slot->layout.exclusive;
	bool ends_cycle = operand(hit, 0);

	count_quantum_work(hit->slot);
	if (!ends_cycle)
		return;
	/* The JVM's count of finalizable objects runs through the whole cycle. */
	hit->slot->work[PROBED_FINALIZABLE] += READ_USER(__u64, layout->finalizable);
	submit_heap(hit, RECORD_HEAP_AFTER, CYCLE_KEY, READ_USER(__u64, layout->bytes_in_use));
	submit_end(hit, CYCLE_KEY);
}

#endif
