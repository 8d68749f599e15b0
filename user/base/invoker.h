/* invoker.h: the user who ran us through sudo. Without sudo, all of this changes nothing. */
#ifndef JVMLAG_INVOKER_H
#define JVMLAG_INVOKER_H

/* For a child about to run a command: takes on that user's ids, groups and home for good. */
int invoker_become(void);

/* Creates a new file that this user owns. Returns a descriptor, or a negative errno. */
int invoker_create(int directory, const char *path);

#endif
