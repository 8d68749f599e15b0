#include "session/session.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/text.h"
#include "session/console.h"
#include "view/wording.h"

void session_check(struct session *session, int result)
{
	if (result >= 0)
		return;
	session->done = true;
	/* A reader that has left has what it wanted. */
	if (result != -EPIPE && !session->failure) {
		session->failure = result;
		session->cause = session->error;
	}
}

static bool names_recording(const char *source)
{
	struct stat status;

	if (!source[strspn(source, "0123456789")])
		return false;
	return text_equal(source, "-") || strchr(source, '/') || strstr(source, ".jlag") ||
	       (stat(source, &status) == 0 && !S_ISDIR(status.st_mode) &&
		(!text_ends(source, ".jar") || reader_recognises(source)));
}

static bool same_file(const char *a, const char *b)
{
	struct stat first, second;

	return a && b && stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
	       first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static int open_files(struct session *session)
{
	const struct options *options = session->options;
	bool only_records = options->format == FORMAT_RECORDING;
	const char *recording = only_records ? options->output : options->record;
	int result = 0;

	for (size_t i = 0; i < options->source_count; i++) {
		if (same_file(options->sources[i], options->output) ||
		    same_file(options->sources[i], options->record))
			return error_set(
				&session->error, -EINVAL,
				"%s is both read and written; choose another name to write to",
				options->sources[i]);
	}
	if (recording)
		result = recorder_open(&session->recorder, recording, options, &session->error);
	if (result || only_records)
		return result;
	if (recording && (same_file(recording, options->output) ||
			  (output_is_stdout(recording) && output_is_stdout(options->output))))
		return error_set(&session->error, -EINVAL,
				 "the output and the recording would be one file; give -o and "
				 "--record a name each");
	return output_open(&session->output, options->output,
			   options->force ? OVERWRITE_ANYTHING : OVERWRITE_ALL_BUT_RECORDINGS,
			   &session->error);
}

bool session_open(struct session *session, const struct options *options)
{
	bool recorded = options->source_count > 1 ||
			(options->source_count && names_recording(options->sources[0]));
	int result;

	*session = (struct session){ .options = options, .pool = pool_new(POOL_ENTRIES) };
	result = session->pool ? open_files(session) : error_no_memory(&session->error);
	if (!result && recorded)
		result = replay_open(options->sources, options->source_count, &session->target,
				     session->pool, &session->replay, &session->error);
	else if (!result && (options->source_count || options->launch))
		result = live_open(&session->live, options, &session->target, session->pool,
				   &session->error);
	if (!result)
		result = output_begin(&session->output, &session->error);
	session_check(session, result);
	session->settings = settings_complete(options->settings, &session->target);
	recorder_start(&session->recorder, &session->target, session->pool);
	return !result;
}

void session_announce(const struct session *session)
{
	if (session->live.capture)
		console_say("attached to %s", wording_target(&session->target).text);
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

/* The recording ends with the very event that the view does, so that a replay shows the same. */
static void on_event(void *context, const struct event *event)
{
	struct session *session = context;
	int64_t duration_ns = session->options->duration_ns;

	if (session->done)
		return;
	if (event->type == EVENT_TICK) {
		session->tick_ns = event->tick.time_ns;
		session->first_tick_ns = MIN(session->first_tick_ns, session->tick_ns);
		session->done = measured(duration_ns) &&
				session->tick_ns - session->first_tick_ns >= duration_ns;
	}
	session_check(session, recorder_add(&session->recorder, event, &session->error));
	monitor_add(session->monitor, event);
}

void session_start(struct session *session, struct observer observer)
{
	bool wants_samples = observer.sample || measured(session->options->count);

	session->done = session->finished = false;
	if (session->monitor) {
		/* A recording's time cannot go back. */
		session_check(session, recorder_close(&session->recorder, &session->error));
		session_check(session, replay_rewind(session->replay, &session->error));
	}
	monitor_free(session->monitor);
	session->observer = observer;
	session->samples = session->tick_ns = 0;
	session->first_tick_ns = INT64_MAX;
	session->monitor =
		monitor_new(&session->target, session->pool, &session->settings,
			    (struct observer){ observer.observe ? on_observation : NULL,
					       wants_samples ? on_sample : NULL, session });
	if (!session->monitor)
		session_check(session, error_no_memory(&session->error));
	else if (session->live.capture)
		capture_deliver(session->live.capture, (struct event_sink){ on_event, session });
}

static void take_events(struct session *session, struct pollfd *other)
{
	if (session->replay) {
		int result =
			replay_advance(session->replay, &(struct event_sink){ on_event, session },
				       &session->error);

		session_check(session, result);
		session->done |= result == 0 || console_interrupted();
	} else if (live_wait(&session->live, other)) {
		bool is_last = session->live.exited || console_interrupted();

		if (is_last)
			capture_last_tick(session->live.capture);
		else
			capture_tick(session->live.capture);
		session->done |= is_last;
	}
}

bool session_step(struct session *session, struct pollfd *other)
{
	if (!session->done)
		take_events(session, other);
	if (session->done && !session->finished && session->monitor) {
		session->finished = true;
		monitor_finish(session->monitor);
		session_check(session, recorder_close(&session->recorder, &session->error));
	}
	return !session->done;
}

bool session_step_now(struct session *session)
{
	session->live.next_tick_ns = 0;
	return session_step(session, &(struct pollfd){ .fd = -1 });
}

void session_run(struct session *session, struct observer observer)
{
	/* Asking for nothing still tells us when the reader of a pipe has left. */
	struct pollfd reader = { .fd = session->output.file ? fileno(session->output.file) : -1 };

	session_announce(session);
	session_start(session, observer);
	while (session_step(session, &reader))
		session->done |= reader.revents != 0;
}

void session_flush(struct session *session)
{
	if (!session->replay || !replay_is_repeatable(session->replay) ||
	    ferror(session->output.file))
		session_check(session, output_flush(&session->output, &session->error));
}

int session_close(struct session *session)
{
	const char *cut_file = session->replay ? replay_cut_file(session->replay) : NULL;
	bool never_attached = !session->monitor;
	int command_code;

	session_check(session, recorder_close(&session->recorder, &session->error));
	session_check(session, output_close(&session->output, &session->error));
	if (cut_file)
		console_say("warning: %s is truncated; it was read up to where it was cut, %s "
			    "after attaching",
			    cut_file, units_duration(session->tick_ns).text);
	if (session->failure)
		console_fail(&session->cause);
	monitor_free(session->monitor);
	replay_close(session->replay);
	command_code = live_close(&session->live, !session->leave_command);
	pool_free(session->pool);
	if (command_code || (never_attached && session->failure == -EINTR))
		return command_code;
	return session->failure ? EXIT_FAILED : EXIT_DONE;
}
