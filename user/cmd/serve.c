#include <errno.h>

#include "base/descriptors.h"
#include "base/memory.h"
#include "cmd/commands.h"
#include "serve/fleet.h"
#include "serve/http.h"
#include "session/console.h"
#include "session/session.h"

#define MAX_JVMS 4096

struct server {
	const struct options *options;
	struct http *http;
	struct fleet *fleet;
	struct session *session; /* of the one JVM, if it is started or recorded by us */
};

static bool on_tick(void *context)
{
	struct server *server = context;

	if (server->session)
		return session_step_now(server->session);
	fleet_tick(server->fleet);
	return !console_interrupted() && (server->options->all || fleet_size(server->fleet));
}

static void print_metrics(void *context, FILE *out)
{
	fleet_print_metrics(((struct server *)context)->fleet, out);
}

static int add_running(struct fleet *fleet, const struct options *options, struct error *error)
{
	int result = fleet_load_probes(fleet, error);

	memory_return_freed();
	for (size_t i = 0; !result && i < options->source_count; i++) {
		pid_t pid = 0;

		result = live_find(options->sources[i], &pid, error);
		if (!result)
			result = fleet_add(fleet, pid, error);
	}
	if (!result && options->all)
		fleet_discover(fleet);
	return result;
}

static void run(struct server *server)
{
	console_say("attached to %zu JVM%s; serving http://%s/metrics", fleet_size(server->fleet),
		    fleet_size(server->fleet) == 1 ? "" : "s", http_address(server->http));
	http_run(server->http);
}

static int serve_running(struct server *server)
{
	struct error error;

	if (add_running(server->fleet, server->options, &error))
		return console_fail(&error);
	run(server);
	return EXIT_DONE;
}

static int serve_session(struct server *server)
{
	struct session session;
	struct observer observer;

	if (session_open(&session, server->options) && session.replay)
		session_check(&session,
			      error_set(&session.error, -EINVAL,
					"a recording cannot be served; give a running JVM"));
	if (!session.failure)
		session_check(&session, fleet_add_guest(server->fleet, &session.target, &observer,
							&session.error));
	if (!session.failure) {
		server->session = &session;
		session_start(&session, observer);
		run(server);
		server->session = NULL;
	}
	/* The command may take a while to end, and nobody would answer meanwhile. */
	http_close(server->http);
	server->http = NULL;
	return session_close(&session);
}

static bool is_usable(const struct options *options, bool needs_session)
{
	if ((!options->all && !options->source_count && !options->launch) ||
	    options->max_jvms > MAX_JVMS)
		console_say("serve watches up to %d JVMs; give their pids or names, or --all",
			    MAX_JVMS);
	else if (needs_session && (options->all || options->source_count > 1))
		console_say("--record and -- COMMAND are for one JVM; run a jvmlag for each");
	else
		return true;
	return false;
}

int command_serve(const struct options *options)
{
	bool needs_session = options->launch || options->record;
	struct server server = { options };
	struct error error;
	int code;

	if (!is_usable(options, needs_session))
		return EXIT_USAGE;
	/* Each JVM takes a few descriptors, and with perf uprobes one for each site. */
	if (!needs_session)
		descriptors_raise_limit();
	if (http_listen(options->listen,
			(struct http_handlers){ print_metrics, on_tick, TICK_NS, &server },
			&server.http, &error) ||
	    fleet_new(options, &server.fleet, &error))
		code = console_fail(&error);
	else
		code = needs_session ? serve_session(&server) : serve_running(&server);
	http_close(server.http);
	fleet_free(server.fleet);
	return code;
}
