/* session.h: a source, live or recorded, run through analysis and into a recording if one is asked
 * for. */
#ifndef JVMLAG_SESSION_H
#define JVMLAG_SESSION_H

#include "analysis/monitor.h"
#include "base/units.h"
#include "source/live.h"
#include "source/replay.h"
#include "storage/recorder.h"

struct session {
	const struct options *options;
	struct target_info target;
	struct pool *pool;
	struct settings settings;
	struct output output;
	struct recorder recorder;
	struct live live;
	struct replay *replay; /* NULL if the source is live */

	struct monitor *monitor;
	struct observer observer;
	int64_t samples, first_tick_ns, tick_ns;
	bool done; /* a command may set this to stop */
	bool finished;
	bool leave_command; /* a command may set this not to wait for a command that we started */
	int failure;
	struct error error, cause; /* the latest message, and that of the failure */
};

/* Opens the files, and the source if there is one. Returns whether it could; close the session
 * either way. */
bool session_open(struct session *session, const struct options *options);
/* Says that the probes are live, if they are. */
void session_announce(const struct session *session);

/* Begins the stream. On a recording that can be read again, a second call goes back to its start.
 */
void session_start(struct session *session, struct observer observer);
/*
 * Takes in the events up to the next tick. On a live source it waits for that, and returns early
 * if `other` is ready. Returns false once there will be no more.
 */
bool session_step(struct session *session, struct pollfd *other);
/* For a caller with a clock of its own: a step on a live source, without the wait. */
bool session_step_now(struct session *session);
/* Starts and steps to the end. */
void session_run(struct session *session, struct observer observer);

/* Passes on what was written to session->output, where someone may be waiting for it. */
void session_flush(struct session *session);
/* Ends the session with session->error, unless `result` is 0. */
void session_check(struct session *session, int result);
/* Says what went wrong, if anything did, and returns the exit code. */
int session_close(struct session *session);

#endif
