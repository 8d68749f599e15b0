/*
 * http.h: /metrics and /healthz, with bounds on what a client can hold. Only http.c may include
 * libevent, whose struct event clashes with ours.
 */
#ifndef JVMLAG_HTTP_H
#define JVMLAG_HTTP_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

struct http;

struct http_handlers {
	void (*print_metrics)(void *context, FILE *out);
	/* Called at each period. Returns whether to go on. */
	bool (*tick)(void *context);
	int64_t period_ns;
	void *context;
};

int http_listen(const char *address, struct http_handlers handlers, struct http **out,
		struct error *error);
void http_close(struct http *http);
/* As bound, with the port that the kernel chose if it was 0. */
const char *http_address(const struct http *http);
void http_run(struct http *http);

#endif
