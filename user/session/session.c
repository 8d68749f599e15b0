#include "session/session.h"

#include <errno.h>

#include "analysis/jvm_end.h"
#include "base/interrupt.h"
#include "diagnosis/jvm_end.h"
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

/* The same for a failure of the output, which must not keep the last events from the recording. */
static void check_output(struct session *session, int result)
{
	bool was_done = session->done;

	session_check(session, result);
	session->done = was_done;
	session->is_leaving |= result < 0;
}

bool session_open_files(struct session *session, const struct session_options *options)
{
	*session = (struct session){ .options = options,
				     .count = options->count,
				     .duration_ns = options->duration_ns };
	session_check(session, files_open(&session->files, &options->files, options->source.names,
					  options->source.name_count, &session->error));
	return !session->done;
}

/* An output that blocks would hold up the ticks, and so the recording. */
static int unblock_outputs(struct session *session, struct error *error)
{
	console_unblock();
	return output_unblock(&session->files.output, error);
}

int session_open_source(struct session *session, struct source_options options)
{
	struct error *error = &session->error;
	int result = 0;

	monitor_free(session->monitor);
	session->monitor = NULL;
	source_free(session->source);
	session->source = source_new(POOL_ENTRIES);
	if (!session->source)
		return error_no_memory(error);
	session->target = source_target(session->source);
	options.warn = console_warn;
	if (options.name_count || options.command)
		result = source_open(session->source, &options, error);
	if (!result && recorder_is_open(&session->files.recorder) &&
	    source_has_later_run(session->source))
		result = error_set(error, -EINVAL,
				   "these files are from several runs, and a recording holds one; "
				   "give the files of one run, or leave out --record");
	if (!result && recorder_is_open(&session->files.recorder) &&
	    source_is_attached(session->source))
		result = unblock_outputs(session, error);
	if (result)
		return result;
	session->done = session->finished = false;
	session->out = output_stream(&session->files.output);
	session->settings = settings_complete(session->options->settings, session->target);
	recorder_start(&session->files.recorder, session->target, source_pool(session->source));
	return output_begin(&session->files.output, error);
}

bool session_open(struct session *session, const struct session_options *options)
{
	if (session_open_files(session, options))
		session_check(session, session_open_source(session, options->source));
	return !session->done;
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
	session->done |= ++session->samples == session->count;
}

static void note_end(struct session *session, const struct event *event)
{
	if (event->type == EVENT_TICK)
		session->wall_origin_ns = event->tick.wall_origin_ns;
	else
		end_figures_add(&session->jvm_ended, event, session->wall_origin_ns);
}

static bool wants_samples(const struct session *session)
{
	return session->observer.sample || measured(session->count);
}

/* The recorder and the monitor stop at the same event, so that a replay shows what the run did. */
static void on_event(void *context, const struct event *event)
{
	struct session *session = context;
	int64_t duration_ns = session->duration_ns;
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
	if (session->files.recorder.warning.text[0] && !session->is_on_screen) {
		console_warn("%s", session->files.recorder.warning.text);
		session->files.recorder.warning.text[0] = '\0';
	}
	note_end(session, event);
	if (!session->observer_warns && warnings_word(&session->warnings, event, &warning))
		console_warn("%s", warning.text);
	if (session->observer.observe || wants_samples(session))
		monitor_add(session->monitor, event);
}

void session_start(struct session *session, struct observer observer)
{
	monitor_free(session->monitor);
	session->observer = observer;
	session->samples = session->tick_ns = 0;
	session->first_tick_ns = INT64_MAX;
	session->jvm_ended = no_end;
	session->monitor = monitor_new(
		session->target, source_pool(session->source), &session->settings,
		(struct observer){ observer.observe ? on_observation : NULL,
				   wants_samples(session) ? on_sample : NULL, session });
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

bool session_next_run(struct session *session)
{
	if (session->failure || session->is_leaving || interrupt_received() ||
	    !source_has_later_run(session->source))
		return false;
	session->done = session->finished = false;
	session->warnings = (struct warnings){ 0 };
	session_check(session, source_next_run(session->source, &session->error));
	session->settings = settings_complete(session->options->settings, session->target);
	return !session->done;
}

static void end_stream(struct session *session)
{
	struct spool *spool = session->files.output.spool;
	bool is_own_command = session->options->source.command;
	int64_t dropped_lines;

	session->finished = true;
	if (session->options->files.recorder.follows)
		session_check(session, recorder_stop(&session->files.recorder, &session->error));
	else
		close_recorder(session);
	dropped_lines = spool ? spool_stop_dropping(spool) : 0;
	monitor_finish(session->monitor);
	if (dropped_lines)
		console_warn(
			"the output was blocked, and lacks %s lines; read them from the recording",
			units_count(dropped_lines).text);
	/*
	 * A command's own end is no news to whoever started it, unless it was cut short in a pause.
	 */
	if (measured(session->jvm_ended.end_ns) && !session->failure && !session->is_on_screen &&
	    (!is_own_command || measured(session->jvm_ended.pause_ns)) &&
	    source_is_attached(session->source))
		console_say("the JVM %s", jvm_end_words(&session->jvm_ended).text);
}

/* Takes what source_step() returns. */
static bool end_step(struct session *session, int result)
{
	session_check(session, result);
	session->done |= result == 0;
	if (session->done && !session->finished && session->monitor)
		end_stream(session);
	return !session->done;
}

void session_finish(struct session *session)
{
	if (!session->done && session->monitor)
		source_finish(session->source);
	end_step(session, 0);
}

bool session_step(struct session *session, struct pollfd *other)
{
	if (session->done || session->is_leaving) {
		session_finish(session);
		return false;
	}
	return end_step(session, source_step(session->source, other, &session->error));
}

bool session_step_now(struct session *session)
{
	return end_step(session, !session->done && source_step_now(session->source));
}

void session_run(struct session *session, struct observer observer)
{
	/* poll() reports that a pipe's reader has left even if no event is asked for. */
	struct pollfd reader = { .fd = session->out ? fileno(session->files.output.file) : -1 };

	session_announce(session);
	session_start(session, observer);
	/* Only an observer of single events could be waiting for a tick. */
	if (!observer.observe)
		source_defer_idle_ticks(session->source, measured(session->duration_ns)
								 ? session->duration_ns
								 : INT64_MAX);
	while (session_step(session, &reader))
		session->is_leaving |= reader.revents != 0;
}

int session_start_recording(struct session *session, const char *path, struct error *error)
{
	struct recorder *recorder = &session->files.recorder;
	int result = recorder_open(recorder, path, &session->options->files.recorder, error);

	if (result)
		recorder_close(recorder, &(struct error){ "" });
	else
		recorder_start(recorder, session->target, source_pool(session->source));
	return result;
}

int session_stop_recording(struct session *session, struct error *error)
{
	bool has_begun = session->files.recorder.writer;
	int result;

	if (has_begun && source_is_attached(session->source))
		source_tick(session->source);
	result = recorder_close(&session->files.recorder, error);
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
		check_output(session, output_flush(&session->files.output, &session->error));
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
		console_warn(CUT_FILE_WARNING, cut_file, units_duration(session->tick_ns).text);
	if (session->failure)
		console_fail(&session->cause);
	console_finish();
	monitor_free(session->monitor);
	command_code = close_source(session);
	if (command_code || (never_attached && session->failure == -EINTR))
		return command_code;
	return session->failure ? EXIT_FAILED : EXIT_DONE;
}
