/* reader.h: the events of a recording, read as untrusted input and in constant memory. */
#ifndef JVMLAG_RECORDING_READER_H
#define JVMLAG_RECORDING_READER_H

#include "base/error.h"
#include "event/event.h"
#include "event/target_info.h"

struct reader;

enum reader_result {
	READER_EVENT = 1,
	READER_COMPLETE,
	READER_CUT, /* the file ends before the recording does */
};

/* Whether a regular file begins like a recording. */
bool reader_recognises(const char *path);
/* Also if it begins like what a full disk or a power cut leaves of one: too short, or zeros. */
bool reader_recognises_remains(const char *path);

/*
 * Reads up to the target, and keeps its coverage up to date from then on. The descriptor may be a
 * pipe. It, the name, the target and the pool stay the caller's, and must outlive the reader.
 */
int reader_new(int fd, const char *name, struct target_info *target, struct pool *pool,
	       struct reader **out, struct error *error);
void reader_free(struct reader *reader);

/*
 * An enum reader_result, or a negative errno: -EBADMSG for damage, -EINTR if a signal came.
 * The event is valid until the next call.
 */
int reader_next(struct reader *reader, const struct event **event, struct error *error);

#endif
