/* replay.h: one recording, or the rotated files of one, as a stream of events. For source/. */
#ifndef JVMLAG_REPLAY_H
#define JVMLAG_REPLAY_H

#include <stddef.h>

#include "recording/reader.h"

struct replay;

/* The paths may come in any order, and must outlive the replay. "-" is stdin. */
int replay_open(const char *const *paths, size_t count, struct target_info *target,
		struct pool *pool, struct replay **out, struct error *error);
void replay_close(struct replay *replay);
/* Goes back to the start of a repeatable replay. After a failure, it must not be advanced. */
int replay_rewind(struct replay *replay, struct error *error);

/* Gives the sink the events up to the next tick. 1, 0 at the end, or a negative errno. */
int replay_advance(struct replay *replay, const struct event_sink *sink, struct error *error);
/* The name of a file that was found to be cut short, or NULL. */
const char *replay_cut_file(const struct replay *replay);
/* Whether it reads regular files, so that it never waits and can be opened again. */
bool replay_is_repeatable(const struct replay *replay);

#endif
