#include "session/session.h"

#include <errno.h>

#include "session/console.h"
#include "view/wording.h"

void session_check(struct session *session, int result)
{
	if (result >= 0)
		return;
	session->done = true;
	/* A closed pipe is no failure: its reader, such as head, has all that it wanted. */
	if (result != -EPIPE && !session->failure) {
		session->failure = result;
		session->cause = session->error;
	}
}

static int open_all(struct session *session, struct error *error)
{
	const struct session_options *options = session->options;
	int result;

	session->source = source_new(POOL_ENTRIES);
	if (!session->source)
		return error_no_memory(error);
	session->target = source_target(session->source);
	result = files_open(&session->files, &options->files, options->source.names,
			    options->source.name_count, error);
	if (!result && session_options_have_source(options))
		result = source_open(session->source, &options->source, error);
	if (result)
		return result;
	session->out = session->files.output.file;
	session->settings = settings_complete(options->settings, session->target);
	recorder_start(&session->files.recorder, session->target, source_pool(session->source));
	return output_begin(&session->files.output, error);
}

bool session_open(struct session *session, const struct session_options *options)
{
	int result;

	*session = (struct session){ .options = options };
	result = open_all(session, &session->error);
	session_check(session, result);
	return !result;
}

void session_announce(const struct session *session)
{
	if (source_is_attached(session->source))
		console_say("attached to %s", wording_target(session->target).text);
}

static void on_observation(void *context, const struct observation *observation)
{
	struct session *session = context;

	session->observer.observe(session->observer.context, observation);
}

static void on_sample(void *context, const struct sample *sample)
{
	struct session *session = context;

	if (session->observer.sample)
		session->observer.sample(session->observer.context, sample);
	session->done |= ++session->samples == session->options->count;
}

/* The recorder and the monitor stop at the same event, so that a replay shows what the run did. */
static void on_event(void *context, const struct event *event)
{
	struct session *session = context;
	int64_t duration_ns = session->options->duration_ns;
	struct phrase warning;

	if (session->done)
		return;
	if (event->type == EVENT_TICK) {
		session->tick_ns = event->tick.time_ns;
		session->first_tick_ns = MIN(session->first_tick_ns, session->tick_ns);
		session->done = measured(duration_ns) &&
				session->tick_ns - session->first_tick_ns >= duration_ns;
	}
	session_check(session, recorder_add(&session->files.recorder, event, &session->error));
	if (!session->observer_warns && warnings_word(&session->warnings, event, &warning))
		console_say("warning: %s", warning.text);
	monitor_add(session->monitor, event);
}

void session_start(struct session *session, struct observer observer)
{
	bool wants_samples = observer.sample || measured(session->options->count);

	monitor_free(session->monitor);
	session->observer = observer;
	session->samples = session->tick_ns = 0;
	session->first_tick_ns = INT64_MAX;
	session->monitor =
		monitor_new(session->target, source_pool(session->source), &session->settings,
			    (struct observer){ observer.observe ? on_observation : NULL,
					       wants_samples ? on_sample : NULL, session });
	if (session->monitor)
		source_start(session->source, (struct event_sink){ on_event, session });
	else
		session_check(session, error_no_memory(&session->error));
}

static void close_recorder(struct session *session)
{
	session_check(session, recorder_close(&session->files.recorder, &session->error));
}

void session_rewind(struct session *session)
{
	session->done = session->finished = false;
	/* Time cannot go back within the recording that we write. */
	close_recorder(session);
	session_check(session, source_rewind(session->source, &session->error));
}

/* Takes what source_step() returns. */
static bool end_step(struct session *session, int result)
{
	session_check(session, result);
	session->done |= result == 0;
	if (session->done && !session->finished && session->monitor) {
		session->finished = true;
		monitor_finish(session->monitor);
		close_recorder(session);
	}
	return !session->done;
}

bool session_step(struct session *session, struct pollfd *other)
{
	return end_step(session,
			session->done ? 0 : source_step(session->source, other, &session->error));
}

bool session_step_now(struct session *session)
{
	return end_step(session, !session->done && source_step_now(session->source));
}

void session_run(struct session *session, struct observer observer)
{
	/* poll() reports that a pipe's reader has left even if no event is asked for. */
	struct pollfd reader = { .fd = session->out ? fileno(session->out) : -1 };

	session_announce(session);
	session_start(session, observer);
	while (session_step(session, &reader))
		session->done |= reader.revents != 0;
}

int session_start_recording(struct session *session, const char *path, struct error *error)
{
	struct recorder *recorder = &session->files.recorder;
	int result = recorder_open(recorder, path, &session->options->files.recorder, error);

	if (!result)
		recorder_start(recorder, session->target, source_pool(session->source));
	return result;
}

int session_stop_recording(struct session *session, struct error *error)
{
	bool has_begun = session->files.recorder.writer;
	int result = recorder_close(&session->files.recorder, error);

	return result ? result : has_begun;
}

const char *session_recording_path(const struct session *session)
{
	return recorder_is_open(&session->files.recorder) ? session->files.recorder.path : NULL;
}

/* A replay from files never waits, so its output can stay buffered. */
void session_flush(struct session *session)
{
	if (!source_can_rewind(session->source) || ferror(session->out))
		session_check(session, output_flush(&session->files.output, &session->error));
}

/* Returns the exit code of a command that the source started, or 0. */
static int close_source(struct session *session)
{
	struct command_outcome outcome;

	if (!session->source)
		return 0;
	source_prepare_exit(session->source);
	outcome = source_end_command(session->source, !session->leave_command);
	if (outcome.running_pid)
		console_say("the command runs on, as process %d", outcome.running_pid);
	source_free(session->source);
	return outcome.exit_code;
}

int session_close(struct session *session)
{
	const char *cut_file = session->source ? source_cut_file(session->source) : NULL;
	bool never_attached = !session->monitor;
	int command_code;

	close_recorder(session);
	session_check(session, output_close(&session->files.output, &session->error));
	if (cut_file)
		console_say("warning: %s is truncated; it was read up to where it was cut, %s "
			    "after attaching",
			    cut_file, units_duration(session->tick_ns).text);
	if (session->failure)
		console_fail(&session->cause);
	monitor_free(session->monitor);
	command_code = close_source(session);
	if (command_code || (never_attached && session->failure == -EINTR))
		return command_code;
	return session->failure ? EXIT_FAILED : EXIT_DONE;
}
