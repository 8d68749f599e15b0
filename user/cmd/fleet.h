/* fleet.h: many JVMs, watched through one set of BPF programs. */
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
/* Adds the JVMs that have appeared on this host. One that cannot be watched is reported once. */
void fleet_discover(struct fleet *fleet, bool announce);
/* Takes in the events of all. */
void fleet_tick(struct fleet *fleet);
void fleet_drop_exited(struct fleet *fleet);

size_t fleet_size(const struct fleet *fleet);
void fleet_print_metrics(const struct fleet *fleet, FILE *out);

#endif
