#include "cmd/commands.h"
#include "session/console.h"
#include "session/follow.h"

static int follow(const struct session_options *options)
{
	if (options->source.name_count && source_is_name_of_jvm(options->source.names[0]))
		return follow_run(options);
	console_say("--follow waits for the next JVM of a name; give a name from 'jvmlag list', "
		    "not a pid, file or command");
	return EXIT_USAGE;
}

static int run(const struct options *options)
{
	struct session session;

	if (options->session.files.recorder.follows)
		return follow(&options->session);
	if (session_open(&session, &options->session))
		session_run(&session, (struct observer){ 0 });
	return session_close(&session);
}

const struct command record_command = {
	.name = "record",
	.arguments = "SOURCE -o FILE",
	.summary = "Write a recording, to read later or elsewhere",
	.examples = "  sudo jvmlag record 4242 -o incident.jlag -d 10m\n"
		    "  sudo jvmlag record app.jar --follow --rotate 50M -o /var/log/app.jlag\n",
	.min_sources = 1,
	.max_sources = 1,
	.formats = FORMAT_BIT(FORMAT_RECORDING),
	.groups = OPTIONS_WATCHING | OPTIONS_FOLLOW,
	.run = run,
};
