#include "serve/server.h"

#include <errno.h>

#include "base/interrupt.h"
#include "serve/fleet.h"
#include "serve/http.h"
#include "session/console.h"

struct server {
	const struct server_options *options;
	const struct session_options *watching;
	struct http *http;
	struct fleet *fleet;
	struct session *session; /* of the only JVM, if we start or record it */
};

static bool on_tick(void *context)
{
	struct server *server = context;

	if (server->session)
		return session_step_now(server->session);
	fleet_tick(server->fleet);
	return !interrupt_received() && (server->options->all || fleet_size(server->fleet));
}

static void print_metrics(void *context, FILE *out)
{
	fleet_print_metrics(((struct server *)context)->fleet, out);
}

static void serve(struct server *server)
{
	console_say("attached to %zu JVM%s; serving http://%s/metrics", fleet_size(server->fleet),
		    fleet_size(server->fleet) == 1 ? "" : "s", http_address(server->http));
	http_run(server->http);
}

static int serve_running(struct server *server)
{
	const struct source_options *named = &server->watching->source;
	struct error error;
	int result = fleet_load_probes(server->fleet, &error);

	for (size_t i = 0; !result && i < named->name_count && !interrupt_received(); i++)
		result = fleet_add(server->fleet, named->names[i], &error);
	if (result)
		return console_fail(&error);
	if (server->options->all)
		fleet_discover(server->fleet);
	serve(server);
	return EXIT_DONE;
}

static int serve_session(struct server *server)
{
	struct session session;
	struct observer observer;

	if (session_open(&session, server->watching) && source_is_recording(session.source))
		session_check(&session,
			      error_set(&session.error, -EINVAL,
					"a recording cannot be served; give a running JVM"));
	if (!session.done)
		session_check(&session, fleet_add_guest(server->fleet, session.target, &observer,
							&session.error));
	if (!session.done) {
		server->session = &session;
		session.observer_warns = true;
		session_start(&session, observer);
		serve(server);
		server->session = NULL;
	}
	/* The command may take a while to end, and nobody would answer a scrape meanwhile. */
	http_close(server->http);
	server->http = NULL;
	return session_close(&session);
}

int server_run(const struct server_options *options, const struct session_options *watching)
{
	struct fleet_options fleet_options = { .plan = watching->source.plan,
					       .settings = watching->settings,
					       .max_jvms = options->max_jvms };
	bool needs_session = server_needs_session(watching);
	struct server server = { options, watching };
	struct error error;
	int code;

	if (http_listen(options->address,
			(struct http_handlers){ print_metrics, on_tick, TICK_NS, &server },
			&server.http, &error) ||
	    fleet_new(&fleet_options, &server.fleet, &error))
		code = console_fail(&error);
	else
		code = needs_session ? serve_session(&server) : serve_running(&server);
	http_close(server.http);
	fleet_free(server.fleet);
	return code;
}
