/* member.h: one JVM of a fleet, from its source to the totals that are served. */
#ifndef JVMLAG_MEMBER_H
#define JVMLAG_MEMBER_H

#include <pthread.h>

#include "analysis/monitor.h"
#include "base/workers.h"
#include "serve/seats.h"
#include "session/warnings.h"
#include "source/source.h"
#include "view/metrics.h"

/* No metric holds on to a text, so a small pool will do. */
#define MEMBER_POOL_ENTRIES 512

/* What all members share. */
struct commons {
	struct plan_options plan;
	struct settings settings;
	struct shared_probes probes;
	struct seats *seats;
	struct metric metrics[MAX_METRICS];
	size_t metric_count;
	/* Guards what a scrape reads of each member. A JVM can block nothing that holds it. */
	pthread_mutex_t scrape_lock;
};

struct member {
	struct job tick; /* first, so that the job's address is the member's */
	/* Each tick uses the next four members, so they lie beside its job. */
	struct member *next;
	struct source *source; /* NULL for a guest */
	int64_t ticks;
	/* A tick has found the JVM gone, and closed its files. Read it only between ticks. */
	bool has_exited;

	struct commons *commons;
	pid_t seated_pid; /* 0 if it holds no seat */
	struct monitor *monitor;
	struct judge judge;
	struct warnings warnings;
	bool said_stuck; /* for the fleet */

	/* What a scrape reads. The target is a copy, since a tick may change the source's. */
	struct target_info target;
	struct exported_jvm exported;
};

/*
 * Takes over a source that has found its JVM, even on failure, and begins to count. -EALREADY if
 * the JVM is a member already, and -ENOSPC if there is no room.
 */
int member_attach(struct commons *commons, struct source *source, struct member **out,
		  struct error *error);
/* A guest is a JVM whose events the caller gives to member_observer(). NULL without memory. */
struct member *member_new_guest(struct commons *commons, const struct target_info *target);
struct observer member_observer(struct member *member);
/* Gives its seat back. */
void member_free(struct member *member);

#endif
