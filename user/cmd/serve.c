#include "cmd/commands.h"
#include "cmd/values.h"
#include "serve/server.h"
#include "session/console.h"

#define DEFAULT_ADDRESS "127.0.0.1:10414"
#define DEFAULT_MAX_JVMS 128
#define MAX_JVMS 4096

static struct {
	bool all;
	const char *listen;
	int64_t max_jvms;
} given = { .listen = DEFAULT_ADDRESS };

static const struct option_row rows[] = {
	{ "all", 0, NULL, value_parse_flag, &given.all, NULL,
	  "Serve every JVM on this host, as they come and go" },
	{ "listen", 0, "HOST:PORT", value_parse_address, &given.listen,
	  "an address such as 127.0.0.1:10414", "Where to serve (default " DEFAULT_ADDRESS ")" },
	{ "max-jvms", 0, "N", value_parse_count, &given.max_jvms, A_COUNT,
	  "With --all, the most JVMs to watch at once (default 128)" },
	{ NULL },
};

static bool is_usable(const struct session_options *watching)
{
	if ((!given.all && !session_options_have_source(watching)) || given.max_jvms > MAX_JVMS)
		console_say("serve watches up to %d JVMs; give their pids or names, or --all",
			    MAX_JVMS);
	else if (server_needs_session(watching) && (given.all || watching->source.name_count > 1))
		console_say("--record and -- COMMAND are for one JVM; run a jvmlag for each");
	else
		return true;
	return false;
}

static int run(const struct options *options)
{
	struct server_options serving = { given.listen, given.all, (size_t)given.max_jvms };

	if (!is_usable(&options->session))
		return EXIT_USAGE;
	if (!serving.max_jvms)
		serving.max_jvms =
			given.all ? DEFAULT_MAX_JVMS : options->session.source.name_count;
	return server_run(&serving, &options->session);
}

const struct command serve_command = {
	.name = "serve",
	.arguments = "[SOURCE...]",
	.summary = "Prometheus metrics, for the JVMs named or for --all",
	.examples = "  sudo jvmlag serve --all\n",
	.max_sources = MAX_SOURCES,
	.formats = FORMAT_BIT(FORMAT_TEXT),
	.groups = OPTIONS_PROBES | OPTIONS_LIMITS | OPTIONS_INTERVAL | OPTIONS_RECORDING,
	.rows = rows,
	.run = run,
};
