/* recorder.h: a recording on disk. A file that is full, emptied or removed gets a successor. */
#ifndef JVMLAG_RECORDER_H
#define JVMLAG_RECORDER_H

#include <limits.h>

#include "base/phrase.h"
#include "recording/writer.h"
#include "storage/output.h"
#include "storage/rotation.h"

struct recorder_options {
	bool force; /* existing files may be overwritten */
	bool follows; /* it records one JVM after another, each in a new file */
	int64_t rotate_bytes; /* NOT_MEASURED for no limit to a file's size */
	int64_t keep; /* how many files to keep in all; NOT_MEASURED for the default */
};

static inline bool recorder_options_rotate(const struct recorder_options *options)
{
	return options->follows || measured(options->rotate_bytes);
}

/* Closed when zeroed. */
struct recorder {
	char path[PATH_MAX];
	struct recorder_options options;
	const struct target_info *target;
	struct pool *pool;
	struct rotation rotation; /* its path is NULL unless we write to a regular file by name */
	struct output output;
	struct writer *writer;
	struct phrase warning; /* the caller shows it, and then empties it */
};

/* With rotation, a recording that is there already is moved away once the new recording begins. */
int recorder_open(struct recorder *recorder, const char *path,
		  const struct recorder_options *options, struct error *error);
/* Recording begins with the next tick. The target and the pool must last until it stops. */
void recorder_start(struct recorder *recorder, const struct target_info *target, struct pool *pool);
int recorder_add(struct recorder *recorder, const struct event *event, struct error *error);
/* Completes the file, but keeps it locked. With rotation, the recorder may be started again. */
int recorder_stop(struct recorder *recorder, struct error *error);
int recorder_close(struct recorder *recorder, struct error *error);

static inline bool recorder_is_open(const struct recorder *recorder)
{
	return recorder->output.file;
}

#endif
