#include <errno.h>

#include "analysis/warmth.h"
#include "cmd/commands.h"
#include "session/console.h"
#include "session/session.h"

struct waiting {
	struct session session;
	int64_t settled_ns;
	bool warm, timed_out;
};

static void on_sample(void *context, const struct sample *sample)
{
	struct waiting *waiting = context;

	waiting->settled_ns = warmth_settled_ns(waiting->settled_ns, sample);
	/* A tick may come a little late, and make the next sample as much too short. */
	waiting->warm =
		waiting->settled_ns >= waiting->session.options->warm_for_ns - TICK_NS / 2 &&
		waiting->settled_ns;
	waiting->session.done |= waiting->warm;
}

static void on_observation(void *context, const struct observation *observation)
{
	struct waiting *waiting = context;
	struct session *session = &waiting->session;
	int64_t timeout_ns = session->options->timeout_ns;

	waiting->timed_out = measured(timeout_ns) && observation->event.type == EVENT_TICK &&
			     session->tick_ns - session->first_tick_ns >= timeout_ns;
	session->done |= waiting->timed_out;
}

static void await_warmth(struct waiting *waiting)
{
	struct session *session = &waiting->session;
	struct label waited;

	if (!target_measures(&session->target, SUBJECT_JIT) && !session->target.interpreted) {
		session_check(session, error_set(&session->error, -ENOTSUP,
						 "cannot tell when the JIT has settled: %s",
						 target_reason(&session->target, SUBJECT_JIT)));
		return;
	}
	session_run(session, (struct observer){ on_observation, on_sample, waiting });
	waited = units_duration(session->tick_ns - session->first_tick_ns);
	if (waiting->warm && !session->live.exited)
		console_say("warm after %s", waited.text);
	else if (waiting->timed_out)
		console_say("not warm after %s; raise --timeout, or see what is being compiled "
			    "with 'jvmlag events --type compile'",
			    waited.text);
	else if (!console_interrupted())
		session_check(session, error_set(&session->error, -ENODATA,
						 "the %s after %s, before it was warm; watch one "
						 "that runs for longer",
						 session->replay ? "recording ended" : "JVM exited",
						 waited.text));
}

int command_wait(const struct options *options)
{
	struct waiting waiting = { 0 };
	int code;

	if (!options->warm) {
		console_say("wait needs something to wait for; give --warm");
		return EXIT_USAGE;
	}
	if (session_open(&waiting.session, options))
		await_warmth(&waiting);
	waiting.session.leave_command = !waiting.session.live.exited && !console_interrupted();
	code = session_close(&waiting.session);
	return !code && waiting.timed_out && !waiting.warm ? EXIT_TIMED_OUT : code;
}
