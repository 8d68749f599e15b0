#include "cmd/commands.h"
#include "session/session.h"

static int run(const struct options *options)
{
	struct session session;

	if (session_open(&session, &options->session))
		session_run(&session, (struct observer){ 0 });
	return session_close(&session);
}

const struct command record_command = {
	.name = "record",
	.arguments = "SOURCE -o FILE",
	.summary = "Write a recording, to read later or elsewhere",
	.examples = "  sudo jvmlag record 4242 -o incident.jlag -d 10m\n",
	.min_sources = 1,
	.max_sources = 1,
	.formats = FORMAT_BIT(FORMAT_RECORDING),
	.groups = OPTIONS_WATCHING,
	.run = run,
};
