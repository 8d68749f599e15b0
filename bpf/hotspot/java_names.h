/* java_names.h: the Java name of a HotSpot thread, read from the heap. */
#ifndef JVMLAG_BPF_HOTSPOT_JAVA_NAMES_H
#define JVMLAG_BPF_HOTSPOT_JAVA_NAMES_H

#include "probe.h"

/* As ZPointer::uncolor() of generational ZGC does on x86-64, in JDK 21 and later. */
static __always_inline __u64 uncolor(__u64 reference)
{
	/* One of the four "remapped" bits is set, and its place says how far to shift. */
	__u64 remap = reference >> 12;

	return reference >> (remap & 1 ? 13 : remap & 2 ? 14 : remap & 4 ? 15 : 16);
}

static __always_inline __u64 read_reference(const struct name_layout *names, __u64 address)
{
	__u64 narrow;

	if (names->format == REFERENCE_COLORED)
		return uncolor(READ_USER(__u64, address));
	if (names->format == REFERENCE_PLAIN)
		return READ_USER(__u64, address);
	narrow = READ_USER(__u32, address);
	return narrow ? names->heap_base + (narrow << names->shift) : 0;
}

/* Call only on the VM thread: while it is here, no stop-the-world collector can move objects. */
static __always_inline void read_java_name(const struct name_layout *names, __u64 jvm_thread,
					   struct java_name *name)
{
	__u64 object, string, array, bytes;
	__u8 width = 2;

	if (names->format == REFERENCE_NONE)
		return;
	object = READ_USER(__u64, jvm_thread + names->thread_object);
	if (names->has_handle)
		object = READ_USER(__u64, object);
	if (names->format == REFERENCE_COLORED)
		object = uncolor(object);
	string = read_reference(names, object + names->name);
	array = read_reference(names, string + names->value);
	if (!object || !string || !array)
		return;
	bytes = READ_USER(__u32, array + names->array_length);
	if (!names->coder)
		bytes *= 2;
	else if (READ_USER(__u8, string + names->coder) == 0)
		width = 1;
	if (bytes > JAVA_NAME_BYTES)
		bytes = JAVA_NAME_BYTES;
	if (bpf_probe_read_user(name->characters, (__u32)bytes,
				(void *)(array + names->array_data)))
		return;
	name->width = width;
	name->length = (__u8)(width == 2 ? bytes / 2 : bytes);
}

#endif
