/* java_names.h: the Java name of a HotSpot thread, read from the heap. */
#ifndef JVMLAG_BPF_HOTSPOT_JAVA_NAMES_H
#define JVMLAG_BPF_HOTSPOT_JAVA_NAMES_H

#include "hotspot/references.h"
#include "probe.h"

/* Objects are aligned, so the lowest bit of an address is free to say this. */
#define IS_VIRTUAL 1ULL

__noinline __u64 read_reference(__u32 slot_index, __u64 address)
{
	const struct slot *slot = slot_at(slot_index);

	return slot ? decode_field(&slot->layout.names, READ_USER(__u64, address)) : 0;
}

__noinline __u64 read_thread_object(__u32 slot_index, __u64 field)
{
	const struct slot *slot = slot_at(slot_index);
	__u64 object = READ_USER(__u64, field);

	if (!slot)
		return 0;
	if (slot->layout.names.has_handle)
		object = READ_USER(__u64, object);
	return decode_root(&slot->layout.names, object);
}

/*
 * Call only on the VM thread, or on a thread that is inside the JVM: no stop-the-world collector
 * can then move objects.
 */
__noinline __u64 find_name_string(__u32 slot_index, __u64 jvm_thread)
{
	const struct slot *slot = slot_at(slot_index);
	const struct name_layout *names;
	__u64 object, carried = 0, string;

	if (!slot || slot->layout.names.format == REFERENCE_NONE)
		return 0;
	names = &slot->layout.names;
	object = read_thread_object(slot_index, jvm_thread + names->thread_object);
	if (names->virtual_thread)
		carried = read_thread_object(slot_index, jvm_thread + names->virtual_thread);
	string =
		object ? read_reference(slot_index, (carried ? carried : object) + names->name) : 0;
	return string | (string && carried && carried != object ? IS_VIRTUAL : 0);
}

static __always_inline void read_java_name(__u32 slot_index, const struct name_layout *names,
					   __u64 jvm_thread, struct java_name *name)
{
	__u64 string = find_name_string(slot_index, jvm_thread), array, bytes;
	__u8 width = 2;

	name->length = 0;
	name->is_virtual = string & IS_VIRTUAL;
	string &= ~IS_VIRTUAL;
	array = read_reference(slot_index, string + names->value);
	if (!string || !array)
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
