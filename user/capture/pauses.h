/* pauses.h: from the record of a pause to its event. */
#ifndef JVMLAG_CAPTURE_PAUSES_H
#define JVMLAG_CAPTURE_PAUSES_H

#include "capture/collections.h"
#include "capture/lost_pauses.h"
#include "capture/open_pause.h"

struct pause_tracker {
	struct intake *intake;
	struct open_pause_tracker *open;
	struct lost_pause_tracker *lost;
	struct collection_tracker *collections;
	struct name_tracker *names;
	uint64_t received;
	int64_t last_end_ns, gc_pauses;
};

void pauses_on_record(struct pause_tracker *tracker, const struct pause_record *record);

#endif
