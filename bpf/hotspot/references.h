/*
 * references.h: how HotSpot encodes a reference to a Java object, for the probes and for user
 * space.
 */
#ifndef JVMLAG_BPF_HOTSPOT_REFERENCES_H
#define JVMLAG_BPF_HOTSPOT_REFERENCES_H

#include "hotspot/layout.h"
#include "processor.h"

/* Of a reference outside the heap, which is never compressed. */
static inline __u64 decode_root(const struct name_layout *names, __u64 word)
{
	return names->format == REFERENCE_COLORED ? uncolor(word) : word;
}

/* Of a field of an object, given the 8 bytes that begin there. */
static inline __u64 decode_field(const struct name_layout *names, __u64 word)
{
	if (names->format != REFERENCE_COMPRESSED)
		return decode_root(names, word);
	return (__u32)word ? names->heap_base + ((__u64)(__u32)word << names->shift) : 0;
}

#endif
