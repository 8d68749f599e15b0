/* session.h: steps a source through analysis, and into a recording if one is asked for. */
#ifndef JVMLAG_SESSION_H
#define JVMLAG_SESSION_H

#include "analysis/monitor.h"
#include "base/units.h"
#include "session/files.h"
#include "session/warnings.h"
#include "source/source.h"

struct session_options {
	struct source_options source;
	struct files_options files;
	struct settings settings;
	int64_t count, duration_ns; /* when to stop; NOT_MEASURED for never */
};

static inline bool session_options_have_source(const struct session_options *options)
{
	return options->source.name_count || options->source.command;
}

struct session {
	const struct session_options *options;
	struct source *source; /* never NULL once open, though the options may have named none */
	const struct target_info *target;
	struct settings settings;
	struct files files;
	FILE *out; /* NULL if it only records */

	struct monitor *monitor;
	struct observer observer;
	struct warnings warnings;
	int64_t samples, first_tick_ns, tick_ns, wall_origin_ns;
	struct end_figures jvm_ended;
	bool finished;
	bool is_leaving; /* the output is gone, so the next step is the last */
	int failure;
	struct error error, cause; /* the latest message, and the message of the first failure */

	/* A command may set these. */
	bool done; /* stop at this event */
	int64_t count, duration_ns; /* of the present stream; at first, those of the options */
	bool is_on_screen; /* so nothing is said while the stream lasts */
	bool leave_command; /* do not wait for a command that we started */
	bool observer_warns; /* of worse coverage, so the session does not */
};

/* Opens the files and the source, and returns whether it could. Close the session either way. */
bool session_open(struct session *session, const struct session_options *options);
/* Its two halves. The second takes the place of any earlier source, and may be tried again. */
bool session_open_files(struct session *session, const struct session_options *options);
int session_open_source(struct session *session, struct source_options options);
/* Says that the probes are live, if they are. */
void session_announce(const struct session *session);

/* Begins the stream, after opening or rewinding. */
void session_start(struct session *session, struct observer observer);
/* Takes a recording, and the target's coverage, back to the start. Then start the session anew. */
void session_rewind(struct session *session);
/* Goes on to the next run of a set of recordings, if there is one. Then start the session anew. */
bool session_next_run(struct session *session);
/*
 * Takes in the events up to the next tick. On a live source it waits for that tick, and returns
 * early if `other` is ready. Returns false once there will be no more events.
 */
bool session_step(struct session *session, struct pollfd *other);
/* A step of a live source without the wait, for a caller that has a timer. */
bool session_step_now(struct session *session);
/* Takes in what a live source still holds, and completes the recording. */
void session_finish(struct session *session);
/* Starts and steps to the end. */
void session_run(struct session *session, struct observer observer);

/* Records from the next tick on. A failure to open the file does not end the session. */
int session_start_recording(struct session *session, const char *path, struct error *error);
/* 1, 0 if no tick has come since the recording was started, or a negative errno. */
int session_stop_recording(struct session *session, struct error *error);
/* NULL if the session is not recording. The text lasts until the next recording starts. */
const char *session_recording_path(const struct session *session);

/* Passes on what was written to session->out, where someone may be waiting for it. */
void session_flush(struct session *session);
/* Ends the session with session->error if `result` is negative. */
void session_check(struct session *session, int result);
/* Says what went wrong, if anything did, and returns the exit code. */
int session_close(struct session *session);

#endif
