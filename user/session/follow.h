/* follow.h: records one JVM of a name after another, and waits while there is none. */
#ifndef JVMLAG_FOLLOW_H
#define JVMLAG_FOLLOW_H

#include "session/session.h"

/* Returns the exit code. The options' count and duration hold for all JVMs together. */
int follow_run(const struct session_options *options);

#endif
