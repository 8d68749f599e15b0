/* work.h: the running totals of a collector's work, such as unloading classes. */
#ifndef JVMLAG_BPF_WORK_H
#define JVMLAG_BPF_WORK_H

#include "probe.h"

/*
 * HotSpot counts unloaded classes itself, so they need no probe. This copies that count into the
 * slot, and returns the count since attaching. A preempted hit may put an older count back into the
 * slot. So a hit uses the value returned, and user space keeps the highest count that it has seen.
 */
static __always_inline __u64 update_unloaded_classes(struct slot *slot)
{
	__u64 total = 0;

	if (slot->layout.classes_unloaded)
		total = READ_USER(__u64, slot->layout.classes_unloaded);
	if (total <= slot->classes_unloaded_before)
		return slot->work[PROBED_CLASSES];
	total -= slot->classes_unloaded_before;
	slot->work[PROBED_CLASSES] = total;
	return total;
}

static __noinline void snapshot_work(struct slot *slot, __u64 *work)
{
	__builtin_memcpy(work, slot->work, sizeof(slot->work));
	work[PROBED_CLASSES] = update_unloaded_classes(slot);
}

#endif
