/* fleet.h: many JVMs, watched through one set of BPF programs. None of them can hold up another. */
#ifndef JVMLAG_FLEET_H
#define JVMLAG_FLEET_H

#include <stdio.h>

#include "analysis/monitor.h"
#include "cmd/options.h"

struct fleet;

int fleet_new(const struct options *options, struct fleet **out, struct error *error);
void fleet_free(struct fleet *fleet);
/* A JVM that the caller watches, and tells the observer of. Such a fleet only prints metrics. */
int fleet_add_guest(struct fleet *fleet, const struct target_info *target,
		    struct observer *observer, struct error *error);
/* Before any JVM is added or discovered. */
int fleet_load_probes(struct fleet *fleet, struct error *error);

/* Adding one that is there already does nothing. */
int fleet_add(struct fleet *fleet, pid_t pid, struct error *error);
/* Adds the JVMs that run on this host now. One that cannot be watched is reported once. */
void fleet_discover(struct fleet *fleet);
/* Call every TICK_NS. It takes in the events of all, drops those that exit, and with --all adds
 * more. */
void fleet_tick(struct fleet *fleet);

size_t fleet_size(const struct fleet *fleet);
void fleet_print_metrics(struct fleet *fleet, FILE *out);

#endif
