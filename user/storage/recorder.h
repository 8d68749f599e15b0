/* recorder.h: a recording on disk, rotated by size if asked. */
#ifndef JVMLAG_RECORDER_H
#define JVMLAG_RECORDER_H

#include "cmd/options.h"
#include "recording/writer.h"
#include "storage/output.h"

/* Closed when zeroed. */
struct recorder {
	char path[PATH_MAX];
	const struct target_info *target;
	struct pool *pool;
	int64_t rotate_bytes, keep;
	int directory; /* held while rotating, so that no link can lead the renaming elsewhere */
	struct output output;
	struct writer *writer;
};

int recorder_open(struct recorder *recorder, const char *path, const struct options *options,
		  struct error *error);
/* The recording begins with the next tick. The target and the pool must outlive the recorder. */
void recorder_start(struct recorder *recorder, const struct target_info *target, struct pool *pool);
int recorder_add(struct recorder *recorder, const struct event *event, struct error *error);
int recorder_close(struct recorder *recorder, struct error *error);

static inline bool recorder_is_open(const struct recorder *recorder)
{
	return recorder->output.file;
}

#endif
