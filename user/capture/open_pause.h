/* open_pause.h: the pause in progress, by which a tick shows a JVM that is frozen. */
#ifndef JVMLAG_CAPTURE_OPEN_PAUSE_H
#define JVMLAG_CAPTURE_OPEN_PAUSE_H

#include "capture/intake.h"

struct open_pause_tracker {
	struct intake *intake;
	struct pause_reading inherited; /* in progress when we attached */
	bool was_readable; /* whether the JVM's memory told us so, or told us that there was none */
	uint64_t jvm_begin_ns; /* of the latest pause that was read from the JVM's memory */
	uint64_t ended_begin_ns; /* of a pause that the JVM has ended, and our probe has not yet */
	int64_t ended_seen_ns;
};

/* Call as soon as the probes count. */
void open_pause_inherit(struct open_pause_tracker *tracker);
/* False while a pause that the JVM has ended is still on its way to the ring. */
bool open_pause_read(struct open_pause_tracker *tracker, struct pause_reading *open);
/* Updates the tick, which has its time. `last_end_ns` is the end of the latest pause reported. */
void open_pause_show(struct open_pause_tracker *tracker, const struct pause_reading *open,
		     int64_t last_end_ns, struct tick *tick);

#endif
