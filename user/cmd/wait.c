#include <errno.h>

#include "analysis/warmth.h"
#include "base/interrupt.h"
#include "cmd/commands.h"
#include "cmd/values.h"
#include "session/console.h"
#include "session/session.h"

static struct {
	bool warm;
	int64_t warm_for_ns, timeout_ns;
} given = { .warm_for_ns = 5 * NS_PER_S, .timeout_ns = NOT_MEASURED };

static const struct option_row rows[] = {
	{ "warm", 0, NULL, value_parse_flag, &given.warm, NULL, "Wait until the JIT has settled" },
	{ "for", 0, "DURATION", value_parse_length, &given.warm_for_ns, A_LENGTH,
	  "How long it must stay settled (default 5s)" },
	{ "timeout", 0, "DURATION", value_parse_length, &given.timeout_ns, A_LENGTH,
	  "Give up after this long, with exit code 3" },
	{ NULL },
};

struct waiting {
	struct session session;
	int64_t settled_ns;
	bool warm, timed_out;
};

/* Compile queues that are not measured would look empty, and so the JVM would look warm. */
static bool can_see_jit(struct session *session)
{
	if (target_measures(session->target, SUBJECT_JIT) || session->target->interpreted)
		return true;
	session_check(session, error_set(&session->error, -ENOTSUP,
					 "cannot tell when the JIT has settled: %s",
					 target_reason(session->target, SUBJECT_JIT)));
	return false;
}

static void on_sample(void *context, const struct sample *sample)
{
	struct waiting *waiting = context;

	if (!can_see_jit(&waiting->session))
		return;
	waiting->settled_ns = warmth_settled_ns(waiting->settled_ns, sample);
	/* A late tick shortens the next sample, so the time may fall short by half a tick. */
	waiting->warm =
		waiting->settled_ns >= given.warm_for_ns - TICK_NS / 2 && waiting->settled_ns;
	waiting->session.done |= waiting->warm;
}

static void on_observation(void *context, const struct observation *observation)
{
	struct waiting *waiting = context;
	struct session *session = &waiting->session;

	if (!can_see_jit(session))
		return;
	waiting->timed_out = measured(given.timeout_ns) && observation->event.type == EVENT_TICK &&
			     session->tick_ns - session->first_tick_ns >= given.timeout_ns;
	session->done |= waiting->timed_out;
}

static void await_warmth(struct waiting *waiting)
{
	struct session *session = &waiting->session;
	struct label waited;

	if (!can_see_jit(session))
		return;
	session_run(session, (struct observer){ on_observation, on_sample, waiting });
	if (session->failure)
		return;
	waited = units_duration(session->tick_ns - session->first_tick_ns);
	if (waiting->warm && !source_jvm_exited(session->source))
		console_say("warm after %s", waited.text);
	else if (waiting->timed_out)
		console_say("not warm after %s; raise --timeout, or see what is being compiled "
			    "with 'jvmlag events --type compile'",
			    waited.text);
	else if (!interrupt_received())
		session_check(session,
			      error_set(&session->error, -ENODATA,
					"the %s after %s, before it was warm; watch one "
					"that runs for longer",
					source_is_recording(session->source) ? "recording ended"
									     : "JVM exited",
					waited.text));
}

static int run(const struct options *options)
{
	struct waiting waiting = { 0 };
	bool jvm_exited = false;
	int code;

	if (!given.warm) {
		console_say("wait needs something to wait for; give --warm");
		return EXIT_USAGE;
	}
	if (session_open(&waiting.session, &options->session)) {
		await_warmth(&waiting);
		jvm_exited = source_jvm_exited(waiting.session.source);
	}
	waiting.session.leave_command = !jvm_exited && !interrupt_received();
	code = session_close(&waiting.session);
	return !code && waiting.timed_out && !waiting.warm ? EXIT_TIMED_OUT : code;
}

const struct command wait_command = {
	.name = "wait",
	.arguments = "--warm SOURCE",
	.summary = "Return once the JIT has settled",
	.examples = "  sudo jvmlag wait --warm 4242 --timeout 5m\n",
	.min_sources = 1,
	.max_sources = 1,
	.formats = FORMAT_BIT(FORMAT_TEXT),
	.groups = OPTIONS_PROBES | OPTIONS_INTERVAL | OPTIONS_RECORDING,
	.rows = rows,
	.run = run,
};
