/*
 * The waits of single threads: for a concurrent collector, for a JNI critical region, for a
 * handshake.
 */
#include "jvm/hotspot/internal.h"

static void plan_critical_regions(struct hotspot *hotspot, struct planner *planner)
{
	/* Each of these is given the thread, and adds to its _jni_active_critical. */
	static const char *const counting[] = { "_ZN8GCLocker10enter_slowEP10JavaThread",
						"_ZN8GCLocker8jni_lockEP10JavaThread",
						"_ZN9GC_locker8jni_lockEP10JavaThread" };

	planner->traits |= LOCKS_OUT_GC;
	for (size_t i = 0; i < COUNT_OF(counting) && !hotspot->threads.in_critical; i++)
		hotspot->threads.in_critical =
			planner_find_field(planner, counting[i],
					   (struct field_use){ FIELD_INCREMENT, 0, sizeof(int32_t),
							       FIELD_ANY_OFFSET });
}

void hotspot_plan_stalls(struct hotspot *hotspot, struct planner *planner)
{
	planner_begin(planner, SUBJECT_STALLS);
	/* ZGC times each stall as this phase (zPageAllocator.cpp), on the JVM's own timer. */
	if (hotspot->traits & ZGC && planner_check(planner, measured(hotspot->timer_origin_ns),
						   "the start time of the JVM's timers"))
		planner->late[LATE_STALL_PHASE] =
			planner_symbol(planner, hotspot->traits & Z_SINGLE_AS_X
							? "_ZL29XCriticalPhaseAllocationStall"
							: "_ZL29ZCriticalPhaseAllocationStall");
	else if (hotspot->traits & SHENANDOAH && hotspot_flag(hotspot, "ShenandoahPacing", 1))
		planner->traits |= PACES;
	else if (hotspot->traits & G1 && hotspot->release >= 22)
		target_has_no(planner->target, planner->subject,
			      "from JDK 22 on, G1 pins what JNI holds, and makes no thread wait "
			      "outside a pause");
	else if (hotspot->traits & STOP_THE_WORLD)
		plan_critical_regions(hotspot, planner);
	else if (hotspot->traits & EPSILON)
		target_has_no(planner->target, planner->subject, "Epsilon never collects");
	if (hotspot->release < 10)
		target_has_no(planner->target, SUBJECT_HANDSHAKES, "handshakes came with JDK 10");
}

/*
 * The token is HandshakeClosure::_name, which points to a constant in the library. A token that
 * points elsewhere gives no name.
 */
void hotspot_name_handshake(struct jvm *jvm, uint64_t token, char name[NAME_SIZE])
{
	if (!library_string(hotspot_of(jvm)->library, token, name, NAME_SIZE))
		name[0] = '\0';
}
