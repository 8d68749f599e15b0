/*
 * spool.h: a stream that never waits for its reader. A thread does the writing, and while that
 * thread is blocked and far behind, whole lines are dropped and counted.
 */
#ifndef JVMLAG_SPOOL_H
#define JVMLAG_SPOOL_H

#include <stdint.h>
#include <stdio.h>

struct spool;

/* NULL if out of memory or threads. The descriptor stays the caller's. */
struct spool *spool_new(int fd);
/* Once the thread has failed to write, writing to this stream fails with the same errno. */
FILE *spool_stream(const struct spool *spool);
/* From here on the stream waits, and drops nothing. Returns how many lines were dropped. */
int64_t spool_stop_dropping(struct spool *spool);
/*
 * Waits until all is written, and frees the spool. 0, or a negative errno. After an interrupt, all
 * waiting ends with -EINTR once the reader has taken nothing for a further second.
 */
int spool_close(struct spool *spool);

#endif
