/* faults.h: what a fault that a probe has found does to the coverage. */
#ifndef JVMLAG_CAPTURE_FAULTS_H
#define JVMLAG_CAPTURE_FAULTS_H

#include "capture/intake.h"

/* For the reason of a fault that only a change to jvmlag can mend. */
#define REMEDY_OTHER_BUILD "; use a JVM build that docs/supported.md lists"

/*
 * Reduces the coverage for each fault so far. A probe sets a fault before it writes a figure that
 * the fault spoils. So call this after reading such a figure, and before believing it.
 */
void faults_apply(struct intake *intake);

#endif
