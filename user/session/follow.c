#include "session/follow.h"

#include <errno.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "session/console.h"
#include "source/lookout.h"

#define SCAN_NS (200 * NS_PER_MS)
#define LONGEST_RETRY_NS (10 * NS_PER_S)

struct follower {
	struct session session;
	struct lookout lookout;
	int64_t deadline_ns;
	bool has_attached;
	struct error last_refusal; /* so that it is said only once */
};

static int64_t time_left_ns(const struct follower *follower)
{
	return follower->deadline_ns - clock_now_ns(CLOCK_MONOTONIC);
}

static int try_attach(struct follower *follower)
{
	struct source_options options = follower->session.options->source;
	struct label digits;
	const char *name;
	pid_t pid = 0;
	int result = lookout_scan(&follower->lookout, &pid, &follower->session.error);

	if (result)
		return result;
	digits = units_plain(pid);
	name = digits.text;
	options.names = &name;
	return session_open_source(&follower->session, options);
}

/*
 * At the start someone is there to read why a JVM is refused. Later on nobody is, and the next JVM
 * may do better, so only a warning is given.
 */
static bool may_try_again(struct follower *follower, int result)
{
	struct session *session = &follower->session;

	if (result == -ENOENT || result == -ESRCH)
		return true;
	if (!follower->has_attached && result != -EAGAIN) {
		session_check(session, result);
		return false;
	}
	if (!text_equal(follower->last_refusal.message, session->error.message))
		console_warn("%s", session->error.message);
	follower->last_refusal = session->error;
	return true;
}

static bool await_jvm(struct follower *follower)
{
	int64_t wait_ns = SCAN_NS;

	for (bool has_said = false; !interrupt_received() && time_left_ns(follower) > 0;
	     has_said = true) {
		int result = try_attach(follower);

		if (!result || !may_try_again(follower, result))
			return !result;
		if (!has_said)
			console_say("waiting for a JVM named %s", follower->lookout.search.name);
		wait_ns = result == -ENOENT ? SCAN_NS : MIN(2 * wait_ns, LONGEST_RETRY_NS);
		clock_sleep(value_clamp(time_left_ns(follower), 0, wait_ns));
	}
	return false;
}

/* Returns whether the JVM's end was what ended its recording. */
static bool record_life(struct follower *follower)
{
	struct session *session = &follower->session;

	follower->has_attached = true;
	if (measured(session->duration_ns))
		session->duration_ns = time_left_ns(follower);
	session_run(session, (struct observer){ 0 });
	session->count = value_subtract(session->count, session->samples);
	if (session->failure || !source_jvm_exited(session->source) ||
	    (measured(session->count) && session->count <= 0))
		return false;
	source_detach(session->source);
	return true;
}

int follow_run(const struct session_options *options)
{
	struct follower follower = { .lookout.search.name = options->source.names[0],
				     .deadline_ns = INT64_MAX };
	struct session *session = &follower.session;

	if (measured(options->duration_ns))
		follower.deadline_ns = clock_now_ns(CLOCK_MONOTONIC) + options->duration_ns;
	if (session_open_files(session, options))
		session_check(session, lookout_check_kernel(&session->error));
	console_unblock();
	while (!session->failure && await_jvm(&follower) && record_life(&follower))
		;
	lookout_forget(&follower.lookout);
	return session_close(session);
}
