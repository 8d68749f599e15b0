#include "interactive/controller.h"

#include <errno.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "interactive/picker.h"
#include "session/console.h"
#include "view/screen/screen.h"

struct controller {
	struct session session;
	struct screen screen;
	struct history *history;
	struct snapshot snapshot;
	struct thread_dump *threads;
	bool is_replay, has_snapshot;
	bool news; /* a sample has come since the snapshot */
	bool held; /* frozen if live, paused if a replay */
	bool quit;
	bool is_stale; /* the terminal was not ready for the latest picture */
	struct warnings warnings;
	bool has_new_warning; /* it is the notice, and has not been drawn yet */
	int64_t next_play_ns;
	int64_t worst_end_ns, worst_ns;
};

static void notify(struct controller *controller, const char *text, const char *detail)
{
	controller->screen.notice = (struct phrase){ "" };
	phrase_append(&controller->screen.notice, "%s%s", text, detail);
}

static void on_observation(void *context, const struct observation *observation)
{
	struct controller *controller = context;
	struct phrase warning, *of_recorder = &controller->session.files.recorder.warning;

	/* When several subjects fail together, the first is the cause of the others. */
	if (warnings_word(&controller->warnings, &observation->event, &warning) &&
	    !controller->has_new_warning) {
		notify(controller, "Warning: ", warning.text);
		controller->has_new_warning = true;
	}
	if (of_recorder->text[0]) {
		notify(controller, "Warning: ", of_recorder->text);
		controller->has_new_warning = true;
		of_recorder->text[0] = '\0';
	}
	history_observe(controller->history, observation);
	if (observation->pool_turned && controller->has_snapshot)
		snapshot_keep(&controller->snapshot);
}

static void on_sample(void *context, const struct sample *sample)
{
	struct controller *controller = context;

	history_add_sample(controller->history, sample);
	controller->news = true;
}

static void start(struct controller *controller)
{
	struct session *session = &controller->session;

	history_free(controller->history);
	controller->history = history_new(session->target, &session->settings);
	if (controller->history)
		session_start(session, (struct observer){ on_observation, on_sample, controller });
	else
		session_check(session, error_no_memory(&session->error));
}

/* A new history copies what the target measures now, so the source must be rewound first. */
static void restart(struct controller *controller)
{
	session_rewind(&controller->session);
	start(controller);
}

static bool can_go_back(struct controller *controller)
{
	if (source_can_rewind(controller->session.source))
		return true;
	notify(controller, "A recording on a pipe can only go forward.", "");
	return false;
}

/* Runs a replay on to the first sample that ends at or after this moment, and pauses there. */
static void seek(struct controller *controller, int64_t time_ns)
{
	struct session *session = &controller->session;

	if (time_ns <= session->tick_ns) {
		if (!can_go_back(controller))
			return;
		restart(controller);
	}
	do {
		controller->news = false;
	} while (session_step(session, NULL) && !(controller->news && session->tick_ns >= time_ns));
	controller->held = controller->news = true;
}

static void find_worst(void *context, const struct observation *observation)
{
	struct controller *controller = context;
	const struct pause *pause = &observation->event.pause;

	if (observation->event.type == EVENT_PAUSE && pause->duration_ns > controller->worst_ns) {
		controller->worst_ns = pause->duration_ns;
		controller->worst_end_ns = pause->start_ns + pause->duration_ns;
	}
}

static void seek_worst(struct controller *controller)
{
	if (!can_go_back(controller))
		return;
	if (!controller->worst_ns) {
		session_rewind(&controller->session);
		session_start(&controller->session,
			      (struct observer){ .observe = find_worst, .context = controller });
		while (session_step(&controller->session, NULL))
			;
		restart(controller);
	}
	controller->screen =
		(struct screen){ .page = PAGE_PAUSES, .order = BY_LENGTH, .is_replay = true };
	seek(controller, controller->worst_end_ns);
}

static void on_replay_key(struct controller *controller, int key)
{
	const struct session *session = &controller->session;

	if (key == KEY_GO_RIGHT || key == '.')
		seek(controller, session->tick_ns + 1);
	else if (key == KEY_GO_LEFT || key == ',')
		seek(controller, session->tick_ns - session->settings.interval_ns - TICK_NS / 2);
	else if (key == 'g' || key == 'G')
		seek(controller, key == 'g' ? 0 : INT64_MAX);
	else if (key == 'w')
		seek_worst(controller);
}

static void start_recording(struct controller *controller)
{
	struct session *session = &controller->session;
	time_t now = time(NULL);
	struct label stamp;
	struct path path;
	struct tm parts;
	struct error error;

	strftime(stamp.text, sizeof(stamp.text), "%Y%m%d-%H%M%S", localtime_r(&now, &parts));
	path = path_printf("jvmlag-%s-%s.jlag", units_plain(session->target->pid).text, stamp.text);
	if (session_start_recording(session, path.text, &error))
		notify(controller, error.message, "");
	else
		notify(controller, "Recording to ", path.text);
}

static void toggle_recording(struct controller *controller)
{
	const char *path = session_recording_path(&controller->session);
	struct error error;
	int result;

	if (!path) {
		start_recording(controller);
		return;
	}
	result = session_stop_recording(&controller->session, &error);
	if (result < 0)
		notify(controller, error.message, "");
	else
		notify(controller, result ? "Saved " : "Nothing was recorded yet to ", path);
}

static void change_interval(struct controller *controller, bool longer)
{
	static const int64_t steps_ms[] = { 100, 200, 500, 1000, 2000, 5000, 10000, 30000, 60000 };
	int64_t *interval_ns = &controller->session.settings.interval_ns;

	for (size_t i = 0; i < COUNT_OF(steps_ms); i++) {
		int64_t step_ns = steps_ms[longer ? i : COUNT_OF(steps_ms) - 1 - i] * NS_PER_MS;

		if (longer ? step_ns > *interval_ns : step_ns < *interval_ns) {
			*interval_ns = step_ns;
			break;
		}
	}
	monitor_set_interval(controller->session.monitor, *interval_ns);
	source_set_interval(controller->session.source, *interval_ns);
	notify(controller, "Interval ", units_duration(*interval_ns).text);
}

static void on_key(struct controller *controller, int key)
{
	/* A key that was pressed before a warning was drawn does not dismiss the warning. */
	if (!controller->has_new_warning)
		controller->screen.notice.text[0] = '\0';
	if (screen_navigate(&controller->screen, key))
		return;
	if (key == 'q')
		controller->quit = true;
	else if (key == ' ')
		controller->held = !controller->held;
	else if (key == '+' || key == '=' || key == '-')
		change_interval(controller, key != '-');
	else if (controller->is_replay)
		on_replay_key(controller, key);
	else if (key == 'r' && !controller->session.done)
		toggle_recording(controller);
}

static const char *state_of(const struct controller *controller)
{
	const struct session *session = &controller->session;

	if (controller->is_replay)
		return session->done ? "end" : controller->held ? "paused" : "playing";
	if (controller->held)
		return "frozen";
	if (source_jvm_exited(session->source))
		return "JVM exited";
	return session_recording_path(session) ? "recording" : NULL;
}

static void read_threads(struct controller *controller)
{
	struct thread_dump *before = controller->threads;

	if (controller->screen.page != PAGE_THREADS)
		controller->threads = NULL;
	else if (!before || (controller->news && !controller->held))
		controller->threads =
			source_dump_threads(controller->session.source, before, DUMP_WITH_STACKS,
					    &controller->screen.threads_error);
	if (controller->threads != before)
		thread_dump_free(before);
	controller->screen.threads = controller->threads;
}

/* A frozen screen keeps its snapshot, but a paused replay shows each sample that is stepped to. */
static bool needs_snapshot(const struct controller *controller)
{
	return controller->news && (!controller->held || controller->is_replay);
}

static void show(struct controller *controller)
{
	controller->is_stale = !terminal_is_ready();
	if (controller->is_stale)
		return;
	read_threads(controller);
	if (needs_snapshot(controller)) {
		controller->has_snapshot =
			history_snapshot(controller->history, &controller->snapshot);
		controller->news = false;
	}
	controller->screen.state = state_of(controller);
	controller->has_new_warning = false;
	if (controller->has_snapshot)
		screen_draw(&controller->screen, &controller->snapshot);
}

/* Waits for a key or the next tick. A replay is played at the speed at which it was recorded. */
static void advance(struct controller *controller, struct pollfd *input)
{
	struct session *session = &controller->session;
	int64_t now_ns = clock_now_ns(CLOCK_MONOTONIC);
	bool playing = controller->is_replay && !controller->held && !session->done;

	if (!controller->is_replay && !session->done) {
		controller->news |= !session_step(session, input);
	} else if (playing && now_ns >= controller->next_play_ns) {
		controller->next_play_ns = MAX(controller->next_play_ns + TICK_NS, now_ns);
		controller->news |= !session_step(session, NULL);
	} else {
		poll(input, 1,
		     (int)((playing ? controller->next_play_ns - now_ns : TICK_NS) / NS_PER_MS) +
			     1);
	}
}

/* The JVM's exit and a recording's end leave their last state on the screen. */
static bool should_leave(const struct controller *controller)
{
	const struct session *session = &controller->session;
	bool limited = measured(session->options->count) || measured(session->options->duration_ns);

	if (controller->is_replay)
		return controller->quit || interrupt_received() ||
		       (session->done && (limited || !controller->has_snapshot));
	return controller->quit ||
	       (session->done && (limited || !source_jvm_exited(session->source) ||
				  session->failure || interrupt_received()));
}

static void run(struct controller *controller)
{
	struct pollfd input = { .fd = terminal_input_fd(), .events = POLLIN };

	controller->is_replay = controller->screen.is_replay =
		source_is_recording(controller->session.source);
	controller->session.observer_warns = controller->session.is_on_screen = true;
	/* A command that we started writes to this terminal too. */
	controller->screen.repaint = controller->session.options->source.command;
	start(controller);
	controller->news = !controller->is_replay;
	while (controller->history && !should_leave(controller)) {
		bool changed = controller->has_new_warning || controller->is_stale;

		for (int key; !controller->quit && (key = terminal_key()) != KEY_NONE;
		     changed = true)
			on_key(controller, key);
		if (changed || needs_snapshot(controller))
			show(controller);
		if (source_jvm_exited(controller->session.source))
			source_detach(controller->session.source);
		/* Keys that cannot be read yet must not wake us. */
		input.events = terminal_is_ready() ? POLLIN : 0;
		if (!controller->quit)
			advance(controller, &input);
		if (controller->news && !controller->has_snapshot)
			show(controller);
		controller->quit |= input.revents & (POLLHUP | POLLERR);
	}
}

static int watch(const struct session_options *options)
{
	struct controller *controller = calloc(1, sizeof(*controller));
	struct error error;
	int code;

	if (!controller) {
		terminal_close();
		(void)error_no_memory(&error);
		return console_fail(&error);
	}
	if (session_open(&controller->session, options)) {
		session_check(&controller->session, terminal_open(&controller->session.error));
		if (!controller->session.failure)
			run(controller);
	}
	session_finish(&controller->session);
	terminal_close();
	if (controller->quit && source_is_attached(controller->session.source) &&
	    options->source.command)
		console_say("no longer watching; Ctrl-C ends the command");
	code = session_close(&controller->session);
	history_free(controller->history);
	thread_dump_free(controller->threads);
	free(controller);
	return code;
}

int controller_run(const struct session_options *options)
{
	struct session_options picked = *options;
	struct error error;
	struct label digits;
	const char *name;
	int64_t pid;

	if (session_options_have_source(options))
		return watch(options);
	if (terminal_open(&error))
		return console_fail(&error);
	pid = picker_choose();
	if (!pid) {
		terminal_close();
		return EXIT_DONE;
	}
	digits = units_plain(pid);
	name = digits.text;
	picked.source.names = &name;
	picked.source.name_count = 1;
	return watch(&picked);
}
