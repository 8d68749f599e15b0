/*
 * collection_ends.h: what the probes at a collection's two ends read of the JVM's own records, in
 * JDK 17 and later, so that no probe has to lie between them.
 */
#ifndef JVMLAG_BPF_HOTSPOT_COLLECTION_ENDS_H
#define JVMLAG_BPF_HOTSPOT_COLLECTION_ENDS_H

#include "probe.h"

/* G1's mark cycle has the most phases after those of references: about 20. */
#define MAX_LATER_PHASES 32
/* JDK 17 has the most: four, and up to three inside each. */
#define MAX_REFERENCE_PHASES 16

/* A GrowableArray (growableArray.hpp), which the first field of a TimePartitions points to. */
struct phase_list {
	__u32 length, capacity;
	__u64 phases;
};

/* GCPhase (gcTimer.hpp). Each Ticks begins with the nanoseconds of os::elapsed_counter(). */
struct gc_phase {
	__u64 name, level, start[2], end[2], type;
};

/* As CollectedHeap::used(). G1's count leaves out the regions that are being filled. */
__noinline __u64 read_heap_use(__u32 slot_index)
{
	const struct slot *slot = slot_at(slot_index);
	const struct heap_use_layout *layout;
	__u64 used = 0;

	if (!slot)
		return UNKNOWN;
	layout = &slot->layout.heap_use;
	if (layout->g1_used)
		return COPY_USER(used, layout->g1_used) ? used : UNKNOWN;
	for (int i = 0; i < HEAP_SPACES; i++) {
		__u64 space =
			i == FROM_SPACE ? READ_USER(__u64, layout->spaces[i]) : layout->spaces[i];
		__u64 words[SPACE_WORDS], bottom, top = 0;

		/* A read costs about the same whatever its size, so one gets both ends. */
		bpf_probe_read_user(words, sizeof(words), (void *)(space + layout->bottom));
		bottom = words[0];
		/* Older kernels allow no variable index on the stack. */
		for (__u32 word = 1; word < SPACE_WORDS; word++)
			top |= words[word] & (is_nonzero(word ^ layout->words_to_top) - 1);
		if (!bottom || top < bottom)
			return UNKNOWN;
		used += top - bottom;
	}
	return used;
}

/* Steps `*address` back to a phase with this name, by at most `limit` and not beyond `first`. */
static __always_inline bool search_back(__u64 first, __u64 *address, int limit, __u64 name,
					struct gc_phase *phase)
{
#pragma GCC unroll 1
	for (int i = 0; i < limit && first < *address; i++) {
		*address -= sizeof(*phase);
		/* A list that is swapped out must not pass for one that was searched to its end. */
		if (!COPY_USER(*phase, *address)) {
			*address = 0;
			return false;
		}
		if (phase->name == name)
			return true;
	}
	return false;
}

/*
 * ReferenceProcessor::process_discovered_references() (referenceProcessor.cpp) notes each of its
 * phases in the collection's TimePartitions, even if there is nothing to do. Returns the time from
 * the first to the last, or else NO_REFERENCE_PHASES or UNKNOWN. No table describes these structs,
 * but only the right layout leads to both names.
 */
__noinline __u64 read_reference_ns(__u32 slot_index, __u64 partitions)
{
	const struct slot *slot = slot_at(slot_index);
	const struct reference_phase_layout *names;
	struct phase_list list;
	struct gc_phase phase;
	__u64 address, end;

	if (!slot || !COPY_USER(list, READ_USER(__u64, partitions)))
		return UNKNOWN;
	names = &slot->layout.reference_phases;
	address = list.phases + list.length * sizeof(phase);
	if (!search_back(list.phases, &address, MAX_LATER_PHASES, names->last_name, &phase))
		return address == list.phases ? NO_REFERENCE_PHASES : UNKNOWN;
	end = phase.end[0];
	if (!search_back(list.phases, &address, MAX_REFERENCE_PHASES, names->first_name, &phase))
		return UNKNOWN;
	return phase.start[0] && phase.start[0] <= end ? end - phase.start[0] : UNKNOWN;
}

#endif
