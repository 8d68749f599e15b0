/*
 * references.h: how HotSpot encodes a reference to a Java object, for the probes and for user
 * space.
 */
#ifndef JVMLAG_BPF_HOTSPOT_REFERENCES_H
#define JVMLAG_BPF_HOTSPOT_REFERENCES_H

#include "hotspot/layout.h"

/* As ZPointer::uncolor() of generational ZGC does on x86-64, in JDK 21 and later. */
static inline __u64 uncolor(__u64 reference)
{
	/* One of the four "remapped" bits is set, and its place says how far to shift. */
	__u64 remap = reference >> 12;

	return reference >> (remap & 1 ? 13 : remap & 2 ? 14 : remap & 4 ? 15 : 16);
}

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
