#include "serve/http.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>

#include "base/descriptors.h"
#include "base/duration.h"
#include "base/endpoint.h"
#include "base/phrase.h"

#define MAX_REQUEST_BYTES 8192
#define IDLE_SECONDS 10
#define MAX_CONNECTIONS 32
#define DESCRIPTORS_TO_LISTEN 6

/* The text of one scrape, until it has been sent. */
struct page {
	struct http *http;
	FILE *stream;
	char *text;
	size_t length;
};

struct http {
	struct http_handlers handlers;
	struct event_base *loop;
	struct evhttp *server;
	struct evconnlistener *listener;
	struct event *timer;
	struct phrase address;
	struct bufferevent *connections[MAX_CONNECTIONS]; /* oldest first */
	size_t connection_count;
	/* Fresh memory for each scrape would cost as much in page faults as printing does. */
	struct page *spare_page;
};

static void free_page(struct page *page)
{
	if (!page)
		return;
	if (page->stream)
		fclose(page->stream);
	free(page->text);
	free(page);
}

/* NULL without memory. */
static struct page *print_page(struct http *http)
{
	struct page *page = http->spare_page ? http->spare_page : calloc(1, sizeof(*page));

	http->spare_page = NULL;
	if (page && !page->stream) {
		page->http = http;
		page->stream = open_memstream(&page->text, &page->length);
	}
	if (page && page->stream) {
		rewind(page->stream);
		http->handlers.print_metrics(http->handlers.context, page->stream);
		if (fflush(page->stream) == 0 && !ferror(page->stream))
			return page;
	}
	free_page(page);
	return NULL;
}

static void on_page_sent(const void *text, size_t length, void *context)
{
	struct page *page = context;

	(void)text, (void)length;
	free_page(page->http->spare_page);
	page->http->spare_page = page;
}

static void reply(struct evhttp_request *request, int status, const char *type)
{
	struct evbuffer *body = evhttp_request_get_output_buffer(request);

	evhttp_add_header(evhttp_request_get_output_headers(request), "Content-Type", type);
	if (evhttp_request_get_command(request) == EVHTTP_REQ_HEAD)
		evbuffer_drain(body, evbuffer_get_length(body));
	evhttp_send_reply(request, status, NULL, NULL);
}

static void reply_plain(struct evhttp_request *request, int status, const char *text)
{
	evbuffer_add(evhttp_request_get_output_buffer(request), text, strlen(text));
	reply(request, status, "text/plain");
}

static void on_metrics(struct evhttp_request *request, void *http)
{
	struct page *page = print_page(http);

	if (page && evbuffer_add_reference(evhttp_request_get_output_buffer(request), page->text,
					   page->length, on_page_sent, page) == 0) {
		reply(request, HTTP_OK, "text/plain; version=0.0.4; charset=utf-8");
		return;
	}
	free_page(page);
	reply_plain(request, HTTP_SERVUNAVAIL, "out of memory\n");
}

static void on_health(struct evhttp_request *request, void *context)
{
	(void)context;
	reply_plain(request, HTTP_OK, "ok\n");
}

static void on_other(struct evhttp_request *request, void *context)
{
	(void)context;
	reply_plain(request, HTTP_NOTFOUND, "jvmlag serves /metrics and /healthz\n");
}

/* libevent does not report the end of a connection, but it does clear its callbacks. */
static bool is_open(struct bufferevent *connection)
{
	bufferevent_event_cb on_event = NULL;

	bufferevent_getcb(connection, NULL, NULL, &on_event, NULL);
	return on_event;
}

/* The oldest connection is closed to make room, so idle clients cannot lock a scraper out. */
static struct bufferevent *on_connection(struct event_base *loop, void *context)
{
	struct http *http = context;
	struct bufferevent *connection = bufferevent_socket_new(loop, -1, 0);
	size_t open = 0, kept = 0;

	for (size_t i = 0; i < http->connection_count; i++)
		open += is_open(http->connections[i]);
	for (size_t i = 0; i < http->connection_count; i++) {
		struct bufferevent *older = http->connections[i];

		if (is_open(older) && open < MAX_CONNECTIONS) {
			http->connections[kept++] = older;
			continue;
		}
		if (is_open(older)) {
			shutdown(bufferevent_getfd(older), SHUT_RDWR);
			open--;
		}
		bufferevent_decref(older);
	}
	http->connection_count = kept;
	if (connection) {
		/* Without this limit, we would buffer all that a client sends without reading. */
		bufferevent_setwatermark(connection, EV_READ, 0, 2 * MAX_REQUEST_BYTES);
		bufferevent_incref(connection);
		http->connections[http->connection_count++] = connection;
	}
	return connection;
}

static struct phrase bound_address(int fd)
{
	struct sockaddr_storage address = { 0 };
	socklen_t size = sizeof(address);
	char host[INET6_ADDRSTRLEN] = "", port[8] = "";
	struct phrase text = { "" };

	getsockname(fd, (struct sockaddr *)&address, &size);
	getnameinfo((struct sockaddr *)&address, size, host, sizeof(host), port, sizeof(port),
		    NI_NUMERICHOST | NI_NUMERICSERV);
	phrase_append(&text, address.ss_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host, port);
	return text;
}

/*
 * Without a free descriptor, accept() fails and the connection stays ready, so the loop would spin.
 * The next tick listens again.
 */
static void on_accept_failure(struct evconnlistener *listener, void *server)
{
	(void)server;
	evconnlistener_disable(listener);
}

static void on_timer(evutil_socket_t fd, short what, void *context)
{
	struct http *http = context;

	(void)fd, (void)what;
	evconnlistener_enable(http->listener);
	if (!http->handlers.tick(http->handlers.context))
		event_base_loopbreak(http->loop);
}

static void keep_quiet(int severity, const char *message)
{
	(void)severity, (void)message;
}

static int set_up(struct http *http, const char *address, struct error *error)
{
	struct endpoint endpoint;
	struct evhttp_bound_socket *bound;

	event_set_log_callback(keep_quiet);
	http->loop = event_base_new();
	http->server = http->loop ? evhttp_new(http->loop) : NULL;
	http->timer = http->server ? event_new(http->loop, -1, EV_PERSIST, on_timer, http) : NULL;
	if (!http->timer)
		return error_no_memory(error);
	endpoint_parse(address, &endpoint);
	errno = EADDRNOTAVAIL;
	bound = evhttp_bind_socket_with_handle(http->server, endpoint.host, endpoint.port);
	if (!bound)
		return error_set(error, -errno,
				 "cannot listen on %s: %s; choose another address with --listen",
				 address, strerror(errno));
	http->listener = evhttp_bound_socket_get_listener(bound);
	evconnlistener_set_error_cb(http->listener, on_accept_failure);
	http->address = bound_address(evhttp_bound_socket_get_fd(bound));
	evhttp_set_allowed_methods(http->server, EVHTTP_REQ_GET | EVHTTP_REQ_HEAD);
	evhttp_set_max_headers_size(http->server, MAX_REQUEST_BYTES);
	evhttp_set_max_body_size(http->server, 0);
	evhttp_set_timeout(http->server, IDLE_SECONDS);
	evhttp_set_bevcb(http->server, on_connection, http);
	evhttp_set_cb(http->server, "/metrics", on_metrics, http);
	evhttp_set_cb(http->server, "/healthz", on_health, NULL);
	evhttp_set_gencb(http->server, on_other, NULL);
	return 0;
}

int http_listen(const char *address, struct http_handlers handlers, struct http **out,
		struct error *error)
{
	struct http *http = calloc(1, sizeof(*http));
	int result;

	if (!http)
		return error_no_memory(error);
	http->handlers = handlers;
	/* libevent exits without a word if it cannot make its descriptors. */
	result = descriptors_check_room(DESCRIPTORS_TO_LISTEN, error);
	if (!result)
		result = set_up(http, address, error);
	if (result)
		http_close(http);
	else
		*out = http;
	return result;
}

void http_close(struct http *http)
{
	if (!http)
		return;
	if (http->timer)
		event_free(http->timer);
	if (http->server)
		evhttp_free(http->server);
	while (http->connection_count)
		bufferevent_decref(http->connections[--http->connection_count]);
	if (http->loop)
		event_base_free(http->loop);
	free_page(http->spare_page);
	free(http);
}

const char *http_address(const struct http *http)
{
	return http->address.text;
}

void http_run(struct http *http)
{
	event_add(http->timer,
		  &(struct timeval){ .tv_usec = http->handlers.period_ns / NS_PER_US });
	event_base_dispatch(http->loop);
}
