#include <errno.h>

#include "base/clock.h"
#include "cmd/commands.h"
#include "session/session.h"
#include "view/json.h"
#include "view/text_threads.h"

static int print(struct session *session, enum format format, const struct thread_dump *dump)
{
	if (format == FORMAT_TEXT)
		return text_print_threads(session->out, session->target, dump)
			       ? 0
			       : error_no_memory(&session->error);
	json_print_target(session->out, session->target, false);
	for (size_t i = 0; i < dump->count; i++)
		json_print_thread(session->out, &dump->threads[i]);
	return 0;
}

/* The first dump only gives the CPU times to count from. */
static int dump_over_interval(struct session *session, const struct options *options)
{
	struct thread_dump *first = source_dump_threads(session->source, NULL, DUMP_WITHOUT_STACKS,
							&session->error),
			   *second;
	int result;

	if (!first)
		return -EIO;
	clock_sleep(MAX(first->taken_ns + options->session.settings.interval_ns -
				clock_now_ns(CLOCK_MONOTONIC),
			0));
	second = source_dump_threads(session->source, first, DUMP_WITH_STACKS, &session->error);
	result = second ? print(session, options->format, second) : -EIO;
	thread_dump_free(first);
	thread_dump_free(second);
	return result;
}

static int run(const struct options *options)
{
	struct session_options reading = options->session;
	struct session session;

	reading.source.reads_only = true;
	if (session_open(&session, &reading))
		session_check(&session, dump_over_interval(&session, options));
	return session_close(&session);
}

const struct command threads_command = {
	.name = "threads",
	.arguments = "SOURCE",
	.summary = "What each Java thread is doing; pauses nothing",
	.examples = "  sudo jvmlag threads 4242\n",
	.min_sources = 1,
	.max_sources = 1,
	.formats = TEXT_OR_JSON,
	.groups = OPTIONS_INTERVAL | OPTIONS_FORMAT | OPTIONS_OUTPUT,
	.run = run,
};
