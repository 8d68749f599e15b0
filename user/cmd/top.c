#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/path.h"
#include "cmd/commands.h"
#include "interactive/picker.h"
#include "session/console.h"
#include "session/session.h"
#include "view/screen/screen.h"

struct top {
	struct session session;
	struct screen screen;
	struct history *history;
	struct snapshot snapshot;
	bool has_snapshot;
	bool news; /* since the snapshot */
	bool held; /* frozen if live, paused if a replay */
	bool quit;
	int64_t next_play_ns;
	int64_t worst_end_ns, worst_ns;
};

static void on_observation(void *context, const struct observation *observation)
{
	struct top *top = context;

	history_observe(top->history, observation);
	if (observation->pool_turned && top->has_snapshot)
		snapshot_keep(&top->snapshot);
}

static void on_sample(void *context, const struct sample *sample)
{
	struct top *top = context;

	history_add_sample(top->history, sample);
	top->news = true;
}

static void start(struct top *top)
{
	struct session *session = &top->session;

	history_free(top->history);
	top->history = history_new(&session->target, &session->settings);
	if (top->history)
		session_start(session, (struct observer){ on_observation, on_sample, top });
	else
		session_check(session, error_no_memory(&session->error));
}

static void notify(struct top *top, const char *text, const char *detail)
{
	top->screen.notice = (struct phrase){ "" };
	phrase_append(&top->screen.notice, "%s%s", text, detail);
}

static bool can_go_back(struct top *top)
{
	if (!replay_is_repeatable(top->session.replay))
		notify(top, "A recording on a pipe can only go forward.", "");
	return replay_is_repeatable(top->session.replay);
}

/* Runs a replay on to the first sample that ends at or after this moment, and pauses there. */
static void seek(struct top *top, int64_t time_ns)
{
	struct session *session = &top->session;

	if (time_ns <= session->tick_ns && !can_go_back(top))
		return;
	if (time_ns <= session->tick_ns)
		start(top);
	do {
		top->news = false;
	} while (session_step(session, NULL) && !(top->news && session->tick_ns >= time_ns));
	top->held = top->news = true;
}

static void find_worst(void *context, const struct observation *observation)
{
	struct top *top = context;
	const struct pause *pause = &observation->event.pause;

	if (observation->event.type == EVENT_PAUSE && pause->duration_ns > top->worst_ns) {
		top->worst_ns = pause->duration_ns;
		top->worst_end_ns = pause->start_ns + pause->duration_ns;
	}
}

static void seek_worst(struct top *top)
{
	if (!can_go_back(top))
		return;
	if (!top->worst_ns) {
		session_start(&top->session,
			      (struct observer){ .observe = find_worst, .context = top });
		while (session_step(&top->session, NULL))
			;
		start(top);
	}
	seek(top, top->worst_end_ns);
	top->screen = (struct screen){ .page = PAGE_PAUSES, .order = BY_LENGTH, .is_replay = true };
}

static void on_replay_key(struct top *top, int key)
{
	const struct session *session = &top->session;

	if (key == KEY_GO_RIGHT || key == '.')
		seek(top, session->tick_ns + 1);
	else if (key == KEY_GO_LEFT || key == ',')
		seek(top, session->tick_ns - session->settings.interval_ns - TICK_NS / 2);
	else if (key == 'g' || key == 'G')
		seek(top, key == 'g' ? 0 : INT64_MAX);
	else if (key == 'w')
		seek_worst(top);
}

static void toggle_recording(struct top *top)
{
	struct session *session = &top->session;
	time_t now = time(NULL);
	struct label stamp;
	struct tm parts;
	struct error error;

	if (recorder_is_open(&session->recorder)) {
		bool begun = session->recorder.writer;

		if (recorder_close(&session->recorder, &error))
			notify(top, error.message, "");
		else
			notify(top, begun ? "Saved " : "Nothing was recorded yet to ",
			       session->recorder.path);
		return;
	}
	strftime(stamp.text, sizeof(stamp.text), "%Y%m%d-%H%M%S", localtime_r(&now, &parts));
	if (recorder_open(&session->recorder,
			  path_printf("jvmlag-%s-%s.jlag", units_plain(session->target.pid).text,
				      stamp.text)
				  .text,
			  session->options, &error)) {
		notify(top, error.message, "");
		return;
	}
	recorder_start(&session->recorder, &session->target, session->pool);
	notify(top, "Recording to ", session->recorder.path);
}

static void change_interval(struct top *top, bool longer)
{
	static const int64_t steps_ms[] = { 100, 200, 500, 1000, 2000, 5000, 10000, 30000, 60000 };
	int64_t *interval_ns = &top->session.settings.interval_ns;

	for (size_t i = 0; i < COUNT_OF(steps_ms); i++) {
		int64_t step_ns = steps_ms[longer ? i : COUNT_OF(steps_ms) - 1 - i] * NS_PER_MS;

		if (longer ? step_ns > *interval_ns : step_ns < *interval_ns) {
			*interval_ns = step_ns;
			break;
		}
	}
	monitor_set_interval(top->session.monitor, *interval_ns);
	notify(top, "Interval ", units_duration(*interval_ns).text);
}

static void on_key(struct top *top, int key)
{
	top->screen.notice.text[0] = '\0';
	if (screen_navigate(&top->screen, key))
		return;
	if (key == 'q')
		top->quit = true;
	else if (key == ' ')
		top->held = !top->held;
	else if (key == '+' || key == '=' || key == '-')
		change_interval(top, key != '-');
	else if (top->session.replay)
		on_replay_key(top, key);
	else if (key == 'r' && !top->session.done)
		toggle_recording(top);
}

static const char *state_of(const struct top *top)
{
	const struct session *session = &top->session;

	if (session->replay)
		return session->done ? "end" : top->held ? "paused" : "playing";
	if (top->held)
		return "frozen";
	return session->live.exited		      ? "JVM exited"
	       : recorder_is_open(&session->recorder) ? "recording"
						      : NULL;
}

static void show(struct top *top)
{
	if (top->news && (!top->held || top->session.replay)) {
		top->has_snapshot = history_snapshot(top->history, &top->snapshot);
		top->news = false;
	}
	top->screen.state = state_of(top);
	if (top->has_snapshot)
		screen_draw(&top->screen, &top->snapshot);
}

/* Waits for a key or the next tick. A replay is played at the speed at which it was recorded. */
static void advance(struct top *top, struct pollfd *input)
{
	struct session *session = &top->session;
	int64_t now_ns = clock_now_ns(CLOCK_MONOTONIC);
	bool playing = session->replay && !top->held && !session->done;

	if (!session->replay && !session->done) {
		top->news |= !session_step(session, input);
	} else if (playing && now_ns >= top->next_play_ns) {
		top->next_play_ns = MAX(top->next_play_ns + TICK_NS, now_ns);
		top->news |= !session_step(session, NULL);
	} else {
		poll(input, 1,
		     (int)((playing ? top->next_play_ns - now_ns : TICK_NS) / NS_PER_MS) + 1);
	}
}

/* The JVM's exit and a recording's end leave their last state on the screen. */
static bool should_leave(const struct top *top)
{
	const struct session *session = &top->session;
	bool limited = measured(session->options->count) || measured(session->options->duration_ns);

	if (session->replay)
		return top->quit || console_interrupted() ||
		       (session->done && (limited || !top->has_snapshot));
	return top->quit || (session->done && (limited || !session->live.exited ||
					       session->failure || console_interrupted()));
}

static void run(struct top *top)
{
	struct pollfd input = { .fd = terminal_input_fd(), .events = POLLIN };

	top->screen.is_replay = top->session.replay;
	/* A command that we started writes to this terminal too. */
	top->screen.repaint = top->session.options->launch;
	start(top);
	top->news = !top->session.replay;
	while (top->history && !should_leave(top)) {
		bool changed = false;

		for (int key; !top->quit && (key = terminal_key()) != KEY_NONE; changed = true)
			on_key(top, key);
		if (changed || (top->news && (!top->held || top->session.replay)))
			show(top);
		if (top->session.live.exited && top->session.live.capture)
			live_detach(&top->session.live);
		if (!top->quit)
			advance(top, &input);
		if (top->news && !top->has_snapshot)
			show(top);
		top->quit |= input.revents & (POLLHUP | POLLERR);
	}
}

static int watch(const struct options *options)
{
	struct top *top = calloc(1, sizeof(*top));
	struct error error;
	int code;

	if (!top) {
		terminal_close();
		(void)error_no_memory(&error);
		return console_fail(&error);
	}
	if (session_open(&top->session, options)) {
		session_check(&top->session, terminal_open(&top->session.error));
		if (!top->session.failure)
			run(top);
	}
	terminal_close();
	if (top->quit && top->session.live.capture && options->launch)
		console_say("no longer watching; Ctrl-C ends the command");
	code = session_close(&top->session);
	history_free(top->history);
	free(top);
	return code;
}

int command_top(const struct options *options)
{
	bool has_source = options->source_count || options->launch;
	struct options picked = *options;
	struct error error;
	struct label pid;

	if (!isatty(STDOUT_FILENO) || options->output || options->format != FORMAT_TEXT) {
		if (has_source)
			return command_stat(options);
		console_say("without a terminal there is no list to pick from; give a pid from "
			    "'jvmlag list'");
		return EXIT_USAGE;
	}
	if (has_source)
		return watch(options);
	if (terminal_open(&error))
		return console_fail(&error);
	pid = units_plain(picker_choose());
	picked.sources[picked.source_count++] = pid.text;
	if (pid.text[0] != '0')
		return watch(&picked);
	terminal_close();
	return EXIT_DONE;
}
