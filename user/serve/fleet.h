/* fleet.h: many JVMs, watched through one set of BPF programs. None of them can hold up another. */
#ifndef JVMLAG_FLEET_H
#define JVMLAG_FLEET_H

#include <stdio.h>

#include "analysis/monitor.h"
#include "source/source.h"

struct fleet_options {
	struct plan_options plan;
	struct settings settings;
	size_t max_jvms;
};

struct fleet;

int fleet_new(const struct fleet_options *options, struct fleet **out, struct error *error);
/* Call only when about to exit. Takes NULL. */
void fleet_free(struct fleet *fleet);

/* Adds a JVM whose events the caller gives to the observer. Such a fleet only prints metrics. */
int fleet_add_guest(struct fleet *fleet, const struct target_info *target,
		    struct observer *observer, struct error *error);

/* Call before any JVM is added or discovered. */
int fleet_load_probes(struct fleet *fleet, struct error *error);
/* Adds a JVM by pid or name, unless it is a member. Waits for the outcome, or for an interrupt. */
int fleet_add(struct fleet *fleet, const char *name, struct error *error);
/* Adds the JVMs that run on this host now, and has fleet_tick() add those that start later. */
void fleet_discover(struct fleet *fleet);
/* Call every TICK_NS. Takes in the events of all members, and drops those that have exited. */
void fleet_tick(struct fleet *fleet);

size_t fleet_size(const struct fleet *fleet);
void fleet_print_metrics(struct fleet *fleet, FILE *out);

#endif
