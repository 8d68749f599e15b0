/*
 * loaders.h: the class loaders that a HotSpot collection has just found dead, in JDK 8 to 27. One
 * probe walks the JVM's list of them, which costs a tenth of what a hit for each loader would. The
 * JVM unloads in one thread at a time, so no other hit uses slot->loader or the counts of loaders.
 */
#ifndef JVMLAG_BPF_HOTSPOT_LOADERS_H
#define JVMLAG_BPF_HOTSPOT_LOADERS_H

#include "probe.h"

#define WALK_STEPS 24

/* Counts one ClassLoaderData. Returns the next loader, or 0 at the end. */
__noinline __u64 count_loader(__u32 slot_index, __u64 loader, __u64 end)
{
	struct slot *slot = slot_at(slot_index);
	const struct loader_layout *layout;
	const __u8 *bytes;
	__u64 link;
	__u8 anonymous;

	if (!slot)
		return 0;
	layout = &slot->layout.loaders;
	link = layout->link / 8 % LOADER_WORDS;
	bytes = (const __u8 *)slot->loader;
	bpf_probe_read_user(slot->loader, (__u32)(8 * link + 8), (void *)loader);
	anonymous = bytes[layout->is_anonymous % sizeof(slot->loader)];
	if (bytes[layout->is_unloading % sizeof(slot->loader)] != 1 || anonymous > 1) {
		slot->faults[FAULT_LOADER_LAYOUT] = true;
		return 0;
	}
	slot->work[anonymous ? PROBED_ANONYMOUS_CLASSES : PROBED_LOADERS]++;
	return slot->loader[link] == end ? 0 : slot->loader[link];
}

/*
 * A global function is verified once, whoever calls it. So these four short loops walk 300,000
 * loaders, also on a kernel without bpf_loop.
 */
#define WALK(name, step)                                                                        \
	__noinline __u64 name(__u32 slot_index, __u64 loader, __u64 end)                        \
	{                                                                                       \
		_Pragma("GCC unroll 1") for (int i = 0; i < WALK_STEPS && loader; i++) loader = \
			step(slot_index, loader, end);                                          \
		return loader;                                                                  \
	}

WALK(count_few_loaders, count_loader)
WALK(count_more_loaders, count_few_loaders)
WALK(count_many_loaders, count_more_loaders)
WALK(count_all_loaders, count_many_loaders)

/* At LoaderConstraintTable::purge_loader_constraints(), when the list is complete. */
static __always_inline void on_unloaded_loaders(const struct hit *hit)
{
	const struct loader_layout *layout = &hit->slot->layout.loaders;
	__u64 first = READ_USER(__u64, layout->list), end = READ_USER(__u64, layout->list_end);

	if (layout->list_is_indirect)
		first = READ_USER(__u64, first);
	/* The JVM comes here only if some loader has died. */
	if (first == end || count_all_loaders(hit->site->slot, first, end))
		hit->slot->faults[FAULT_LOADER_LAYOUT] = true;
}

#endif
