/*
 * replay.h: recordings as a stream of events, one run of jvmlag at a time. For source/ alone. Each
 * function does what source.h says of its namesake.
 */
#ifndef JVMLAG_REPLAY_H
#define JVMLAG_REPLAY_H

#include "source/source.h"

struct replay;

int replay_open(const struct source_options *options, struct target_info *target, struct pool *pool,
		struct replay **out, struct error *error);
void replay_close(struct replay *replay);
int replay_rewind(struct replay *replay, struct error *error);

/*
 * Gives the sink the events up to the next tick. 1, 0 at the end of the run, or a negative errno.
 */
int replay_advance(struct replay *replay, const struct event_sink *sink, struct error *error);
bool replay_has_later_run(const struct replay *replay);
int replay_next_run(struct replay *replay, struct error *error);

bool replay_ends_early(const struct replay *replay);
const char *replay_cut_file(const struct replay *replay);
/* Whether it reads regular files, so that it never waits and can be opened again. */
bool replay_is_repeatable(const struct replay *replay);

#endif
