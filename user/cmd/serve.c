#include <sys/resource.h>

#include "base/memory.h"
#include "cmd/commands.h"
#include "cmd/console.h"
#include "cmd/fleet.h"
#include "cmd/http.h"
#include "cmd/live.h"

#define TICKS_PER_SCAN 10
#define MAX_JVMS 4096

struct server {
	const struct options *options;
	struct http *http;
	struct fleet *fleet;
	int64_t ticks;
};

static bool on_tick(void *context)
{
	struct server *server = context;

	fleet_tick(server->fleet);
	if (++server->ticks % TICKS_PER_SCAN == 0) {
		fleet_drop_exited(server->fleet);
		if (server->options->all)
			fleet_discover(server->fleet, true);
	}
	return !console_interrupted() && (server->options->all || fleet_size(server->fleet));
}

static void print_metrics(void *context, FILE *out)
{
	fleet_print_metrics(((struct server *)context)->fleet, out);
}

static int add_named(struct fleet *fleet, const struct options *options, struct error *error)
{
	int result = 0;

	for (size_t i = 0; !result && i < options->source_count; i++) {
		pid_t pid = 0;

		result = live_find(options->sources[i], &pid, error);
		if (!result)
			result = fleet_add(fleet, pid, error);
	}
	return result;
}

static int serve(struct server *server, struct error *error)
{
	const struct options *options = server->options;
	int result = http_listen(options->listen,
				 (struct http_handlers){ print_metrics, on_tick, TICK_NS, server },
				 &server->http, error);

	if (!result)
		result = fleet_new(options, &server->fleet, error);
	memory_return_freed();
	if (!result)
		result = add_named(server->fleet, options, error);
	if (result)
		return result;
	if (options->all)
		fleet_discover(server->fleet, false);
	console_say("attached to %zu JVM%s; serving http://%s/metrics", fleet_size(server->fleet),
		    fleet_size(server->fleet) == 1 ? "" : "s", http_address(server->http));
	http_run(server->http);
	return 0;
}

int command_serve(const struct options *options)
{
	struct server server = { options };
	struct rlimit files;
	struct error error;
	int result;

	if (options->launch || (!options->all && !options->source_count) ||
	    options->max_jvms > MAX_JVMS) {
		console_say(
			"serve watches up to %d running JVMs; give their pids or names, or --all",
			MAX_JVMS);
		return EXIT_USAGE;
	}
	/* Each JVM takes a few descriptors, and with perf uprobes one for each site. */
	getrlimit(RLIMIT_NOFILE, &files);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
	result = serve(&server, &error);
	http_close(server.http);
	fleet_free(server.fleet);
	return result ? console_fail(&error) : EXIT_DONE;
}
