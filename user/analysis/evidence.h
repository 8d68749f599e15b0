/* evidence.h: what findings need beyond a report's totals: the worst cases, and what lasted. */
#ifndef JVMLAG_EVIDENCE_H
#define JVMLAG_EVIDENCE_H

#include "analysis/accounts.h"
#include "analysis/heap_history.h"
#include "analysis/jit_evidence.h"
#include "analysis/pressure.h"
#include "analysis/settings.h"

/* A stretch counts from this length on. */
#define GC_STRETCH_NS (3 * NS_PER_S)

/* A time during which the GC share was above its band. */
struct gc_stretch {
	int64_t start_ns, length_ns, gc_ns;
	struct charges charges;
};

/* Long pauses that spent at least half of their time waiting for a CPU. */
struct starved_pauses {
	int64_t count;
	struct observation longest;
	struct charges charges;
};

struct evidence {
	struct accounts accounts;
	struct starved_pauses starved;
	struct gc_stretch gc_now, gc_worst;
	int64_t longest_pause_ns, paused_ns;
	struct charges longest_pause, second_now,
		second_worst; /* the worst second is the most paused */
	/* Those that are not young, by cause_of_collection(), requested ones aside. */
	int64_t old_collections[CAUSES];
	int64_t first_heap_bytes, most_heap_bytes; /* after the first collection, and before any */
	int64_t largest_allocation_bytes, longest_references_ns;
	struct heap_history heap;
	struct pressure pressure;
	struct jit_evidence jit;
	struct tick second_start;
};

/* Findings call a pause long from this length on. */
static inline int64_t long_pause_ns(const struct settings *settings)
{
	return MAX(settings->max_slice_ns / 4, 10 * NS_PER_MS);
}

/* At the first tick, and at the first after each gap. */
void evidence_begin(struct evidence *evidence, const struct tick *tick);
void evidence_add_tick(struct evidence *evidence, const struct settings *settings,
		       const struct tick *before, const struct observation *observation);
/* Any other event. */
void evidence_add(struct evidence *evidence, const struct settings *settings,
		  const struct observation *observation);
/* See event_keep(). */
void evidence_keep(const struct evidence *evidence);

#endif
