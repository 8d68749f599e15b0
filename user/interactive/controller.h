/* controller.h: runs a session on the interactive screen, and acts on the user's keys. */
#ifndef JVMLAG_CONTROLLER_H
#define JVMLAG_CONTROLLER_H

#include "session/session.h"

/* If the options name no source, the user picks a JVM first. Returns the exit code. */
int controller_run(const struct session_options *options);

#endif
