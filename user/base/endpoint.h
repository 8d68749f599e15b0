/* endpoint.h: a host and a port to listen on. */
#ifndef JVMLAG_ENDPOINT_H
#define JVMLAG_ENDPOINT_H

#include <stdbool.h>
#include <stdint.h>

struct endpoint {
	char host[256];
	uint16_t port;
};

/* HOST:PORT, [IPV6]:PORT, or :PORT for every address. */
bool endpoint_parse(const char *text, struct endpoint *endpoint);

#endif
