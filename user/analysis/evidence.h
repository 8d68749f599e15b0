/* evidence.h: what findings need beyond a report's totals: the worst cases, and what lasted. */
#ifndef JVMLAG_EVIDENCE_H
#define JVMLAG_EVIDENCE_H

#include "analysis/figures.h"
#include "analysis/settings.h"

/* A pause may be in several of these groups. */
enum pause_group_id {
	PAUSES_SLOW_TO_STOP,
	PAUSES_STARVED,
	PAUSES_REQUESTED,
	PAUSES_NOT_GC,
	PAUSE_GROUPS,
};

struct pause_group {
	int64_t count, total_ns;
	struct observation longest;
};

/* A stretch counts from this length on. */
#define GC_STRETCH_NS (3 * NS_PER_S)

/* A time during which the GC share was above its band. */
struct gc_stretch {
	int64_t start_ns, length_ns, gc_ns;
	int64_t least_heap_bytes; /* after any collection in it */
};

/* Seconds in a row for which something held, and by how much a counter rose in them. */
struct streak {
	int64_t seconds, rise;
};

struct evidence {
	struct pause_group groups[PAUSE_GROUPS];
	int64_t known_stalls,
		longest_known_stall_ns; /* there may have been more, if some were lost */
	struct gc_stretch gc_now, gc_worst;
	struct streak deopts_now, deopts_worst;
	struct streak growth_now[QUEUE_COUNT], growth_worst[QUEUE_COUNT];
	struct tick second_start;
};

/* Findings call a pause long from this length on. */
static inline int64_t long_pause_ns(const struct settings *settings)
{
	return MAX(settings->max_slice_ns / 4, 10 * NS_PER_MS);
}

/* At the first tick, and at the first after each gap. */
void evidence_begin(struct evidence *evidence, const struct tick *tick);
void evidence_add(struct evidence *evidence, const struct settings *settings,
		  const struct observation *observation);
/* See event_keep(). */
void evidence_keep(const struct evidence *evidence);

#endif
