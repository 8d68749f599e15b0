/* Allocation stalls: the waits of single threads for a concurrent collector. */
#include "jvm/hotspot/internal.h"

void hotspot_plan_stalls(const struct hotspot *hotspot, struct planner *planner)
{
	planner_begin(planner, SUBJECT_STALLS);
	/* ZGC times each stall as this phase (zPageAllocator.cpp), on the JVM's own timer. */
	if (hotspot->traits & ZGC && planner_check(planner, measured(hotspot->timer_origin_ns),
						   "the start time of the JVM's timers"))
		planner->late[LATE_STALL_PHASE] =
			planner_symbol(planner, hotspot->traits & Z_SINGLE_AS_X
							? "_ZL29XCriticalPhaseAllocationStall"
							: "_ZL29ZCriticalPhaseAllocationStall");
	else if (!(hotspot->traits & (ZGC | SHENANDOAH)))
		target_has_no(planner->target, planner->subject,
			      "only ZGC and Shenandoah make threads wait outside a pause");
}
