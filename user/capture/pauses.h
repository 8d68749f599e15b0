/* pauses.h: from the record of a pause to its event. */
#ifndef JVMLAG_CAPTURE_PAUSES_H
#define JVMLAG_CAPTURE_PAUSES_H

#include "capture/collections.h"
#include "capture/lost_pauses.h"
#include "capture/open_pause.h"
#include "capture/pause_looks.h"

struct pause_tracker {
	struct intake *intake;
	struct open_pause_tracker *open;
	struct lost_pause_tracker *lost;
	struct collection_tracker *collections;
	struct name_tracker *names;
	struct stack_tracker *stacks;
	/* See pause_watch_find(). Without this function, no pause has been looked into. */
	bool (*find_looks)(void *watch, uint64_t key, struct pause_looks *looks);
	void *watch;
	uint64_t received;
	int64_t last_end_ns, gc_pauses;
};

void pauses_on_record(struct pause_tracker *tracker, const struct pause_record *record);

/* Says where the tick's pause in progress is blocked, if it is. */
void pauses_show_blocking(const struct pause_tracker *tracker, struct tick *tick);

#endif
