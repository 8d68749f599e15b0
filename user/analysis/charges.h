/*
 * charges.h: lost time, by what it was spent on. diagnosis/ledger.h decides who is to blame for it.
 */
#ifndef JVMLAG_CHARGES_H
#define JVMLAG_CHARGES_H

#include "event/event.h"

enum cause {
	CAUSE_GC,
	CAUSE_FULL_GC,
	CAUSE_EXPLICIT_GC,
	CAUSE_METASPACE,
	CAUSE_HUMONGOUS,
	CAUSE_CODE_CACHE,
	CAUSE_EVACUATION,
	CAUSE_REFERENCES,
	CAUSE_NON_GC,
	CAUSE_SLOW_TO_STOP,
	CAUSE_BLOCKED,
	CAUSE_PAGING,
	CAUSE_STOPPED,
	CAUSE_GC_LOCKER,
	CAUSE_STALLS,
	CAUSE_HANDSHAKES,
	/* No event is charged to the rest. The ledger passes other time on to them. */
	CAUSE_THROTTLED,
	CAUSE_CONTENDED,
	CAUSE_STARVED,
	CAUSE_HEAP_GROWTH,
	CAUSE_PROMOTION,
	CAUSE_DIRTY_CARDS,
	CAUSES,
};

/*
 * The three parts never overlap. The last two are waits for a CPU, without and with a quota's
 * doing.
 */
struct charge {
	int64_t own_ns, waited_ns, throttled_ns;
};

struct charges {
	struct charge of[CAUSES];
};

/* What the collections in one pause have said of themselves. */
struct pause_contents {
	int64_t start_ns, reference_ns;
	bool is_full, evacuation_failed;
};

#define PAUSE_PARTS 4

/* The parts add up to the pause. The first is that of the operation itself. */
struct split_pause {
	struct pause_part {
		enum cause cause;
		struct charge charge;
	} parts[PAUSE_PARTS];
};

static inline int64_t charge_total_ns(const struct charge *charge)
{
	return charge->own_ns + charge->waited_ns + charge->throttled_ns;
}

/* `stopped_ns` is the part of the pause in which the whole process was stopped. */
void split_pause(const struct pause *pause, const struct pause_contents *contents,
		 int64_t stopped_ns, struct split_pause *split);
/* Adds this share of each part. */
void charges_add(struct charges *charges, const struct split_pause *split, double share);
/* Over all causes. */
struct charge charges_sum(const struct charges *charges);

/* CAUSE_GC unless the JVM's name for the cause of a collection points to something else. */
enum cause cause_of_collection(const char *cause);
/* A fault without a file is on memory that was swapped out. */
enum cause cause_of_blocking(const char *blocked_in);

#endif
