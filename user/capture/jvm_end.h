/* jvm_end.h: when the JVM ended, and the pause that it ended in. */
#ifndef JVMLAG_CAPTURE_JVM_END_H
#define JVMLAG_CAPTURE_JVM_END_H

#include "capture/intake.h"

/*
 * Emits the end of a JVM that has been found gone at this tick, after the tick's pause in progress
 * as an unfinished pause. The tick then shows no pause. `alive_ns` is the latest time at which the
 * JVM is known to have been alive.
 */
void jvm_end_report(struct intake *intake, int64_t alive_ns, struct tick *tick);

#endif
