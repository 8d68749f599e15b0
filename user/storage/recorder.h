/* recorder.h: a recording on disk, rotated by size if asked. */
#ifndef JVMLAG_RECORDER_H
#define JVMLAG_RECORDER_H

#include <limits.h>

#include "recording/writer.h"
#include "storage/output.h"

struct recorder_options {
	bool force; /* existing files may be overwritten */
	int64_t rotate_bytes; /* NOT_MEASURED for no rotation */
	int64_t keep; /* how many files to keep in all; NOT_MEASURED for the default */
};

/* Closed when zeroed. */
struct recorder {
	char path[PATH_MAX];
	const struct target_info *target;
	struct pool *pool;
	int64_t rotate_bytes, keep;
	int directory; /* held open, so that a swapped-in link cannot redirect the rotation */
	struct output output;
	struct writer *writer;
};

int recorder_open(struct recorder *recorder, const char *path,
		  const struct recorder_options *options, struct error *error);
/* The recording begins with the next tick. The target and the pool must outlive the recorder. */
void recorder_start(struct recorder *recorder, const struct target_info *target, struct pool *pool);
int recorder_add(struct recorder *recorder, const struct event *event, struct error *error);
int recorder_close(struct recorder *recorder, struct error *error);

static inline bool recorder_is_open(const struct recorder *recorder)
{
	return recorder->output.file;
}

#endif
