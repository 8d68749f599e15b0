/*
 * server.h: serves a fleet's metrics over HTTP, until its JVMs have exited or we are interrupted.
 */
#ifndef JVMLAG_SERVER_H
#define JVMLAG_SERVER_H

#include "session/session.h"

struct server_options {
	const char *address;
	bool all; /* watch every JVM on the host, beside any that are named */
	size_t max_jvms;
};

/* A JVM that we start or record needs a session, and so must be the only JVM. */
static inline bool server_needs_session(const struct session_options *watching)
{
	return watching->source.command || watching->files.recording;
}

/* Returns the exit code. */
int server_run(const struct server_options *options, const struct session_options *watching);

#endif
