/* Card tables: where they lie, and which cards a collector scans. */
#include "jvm/hotspot/internal.h"

void hotspot_plan_cards(struct hotspot *hotspot, struct planner *planner)
{
	(void)hotspot;
	target_lacks(planner->target, SUBJECT_CARDS, "this version of jvmlag reads no card tables");
	target_lacks(planner->target, SUBJECT_SCANNED_OBJECTS,
		     "this version of jvmlag reads no card tables");
}
