/*
 * writer.h: appends events to a recording. All up to the last whole second is always in the file,
 * and nothing is written that a reader would refuse: see gate.h.
 */
#ifndef JVMLAG_RECORDING_WRITER_H
#define JVMLAG_RECORDING_WRITER_H

#include "event/event.h"
#include "event/target_info.h"

struct writer;

/*
 * The descriptor stays the caller's, and the pool is the one of the events, of at most
 * POOL_ENTRIES. Errors are those of write(2), here and below.
 */
int writer_new(int fd, const struct target_info *target, struct pool *pool, struct writer **out);
/*
 * The recording begins with the first tick. After one failure all later calls fail too, so the file
 * stays a valid, cut recording.
 */
int writer_add(struct writer *writer, const struct event *event);
/* The bytes written so far. */
int64_t writer_size(const struct writer *writer);
/* Marks the recording complete, and frees the writer. Takes NULL. */
int writer_finish(struct writer *writer);
/* Writes nothing more. Takes NULL. */
void writer_free(struct writer *writer);

#endif
