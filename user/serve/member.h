/* member.h: one JVM of a fleet, from its probes to the totals that are served. */
#ifndef JVMLAG_MEMBER_H
#define JVMLAG_MEMBER_H

#include <pthread.h>

#include "analysis/monitor.h"
#include "base/workers.h"
#include "capture/capture.h"
#include "cmd/options.h"
#include "view/metrics.h"

/* What all members share. */
struct commons {
	const struct options *options;
	struct probes *probes;
	struct metric metrics[MAX_METRICS];
	size_t metric_count;
	pthread_mutex_t totals_lock; /* nothing that a JVM can block is done under it */
};

struct member {
	struct job tick; /* first, so that the job's address is the member's */
	struct commons *commons;
	struct target_info target;
	struct pool *pool;
	struct exported_jvm exported;
	struct jvm *jvm; /* NULL for a guest, and once a tick has found that it exited */
	struct capture *capture;
	struct monitor *monitor;
	int64_t ticks;

	/* These two are the fleet's. */
	bool said_stuck;
	struct member *next;
};

/* Takes the JVM, which has started, and begins to count. */
int member_attach(struct commons *commons, struct jvm *jvm, struct member **out,
		  struct error *error);
/* For a JVM that the caller watches itself, and tells member_observer() of. NULL without memory. */
struct member *member_new_guest(struct commons *commons, const struct target_info *target);
struct observer member_observer(struct member *member);

/* Takes the probes off. Unlike closing the JVM's files, that is nothing that it can block. */
void member_detach(struct member *member);
void member_free(struct member *member);

#endif
