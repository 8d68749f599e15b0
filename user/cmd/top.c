#include <unistd.h>

#include "cmd/commands.h"
#include "interactive/controller.h"
#include "session/console.h"

static int run(const struct options *options)
{
	if (isatty(STDOUT_FILENO) && !options->session.files.output &&
	    options->format == FORMAT_TEXT)
		return controller_run(&options->session);
	if (session_options_have_source(&options->session))
		return stat_command.run(options);
	console_say("without a terminal there is no list to pick from; give a pid from "
		    "'jvmlag list'");
	return EXIT_USAGE;
}

const struct command top_command = {
	.name = "top",
	.arguments = "[SOURCE]",
	.summary = "The live screen; acts as stat without a terminal",
	.examples = "  sudo jvmlag 4242\n"
		    "  sudo jvmlag Kafka --record incident.jlag\n",
	.max_sources = 1,
	.formats = LINE_FORMATS,
	.groups = OPTIONS_WATCHING | OPTIONS_FORMAT,
	.run = run,
};
