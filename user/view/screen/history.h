/* history.h: keeps the whole run, the last half minute, and the latest samples and pauses. */
#ifndef JVMLAG_HISTORY_H
#define JVMLAG_HISTORY_H

#include "diagnosis/findings.h"

#define HISTORY_SAMPLES 256
#define HISTORY_PAUSES 512

/* The last three trends have an entry for each queue. */
enum trend {
	TREND_RUNNING,
	TREND_GC_SHARE,
	TREND_HEAP,
	TREND_FULL_COLLECTIONS,
	TREND_YOUNG,
	TREND_OLD,
	TREND_ALLOCATED,
	TREND_PROMOTED,
	TREND_METASPACE,
	TREND_CLASSES,
	TREND_CPU,
	TREND_CPU_WAIT,
	TREND_THROTTLED,
	TREND_STOPPED,
	TREND_RESIDENT,
	TREND_SWAPPED,
	TREND_FAULTS,
	TREND_QUEUED,
	TREND_ADDED = TREND_QUEUED + QUEUE_COUNT,
	TREND_BUSY = TREND_ADDED + QUEUE_COUNT,
	TRENDS = TREND_BUSY + QUEUE_COUNT,
};

enum pause_order {
	BY_TIME,
	BY_LENGTH,
	BY_TIME_TO_STOP,
	PAUSE_ORDERS,
};

/* A copy, which stays as it is while the history moves on. */
struct snapshot {
	struct report whole, recent;
	struct findings findings; /* of the recent report */
	bool has_sample;
	struct sample sample;
	size_t trend_length;
	double trends[TRENDS][HISTORY_SAMPLES]; /* oldest first */
	size_t pause_count;
	/* The latest pauses, and the longest of all. */
	struct observation pauses[HISTORY_PAUSES + RANKING_SIZE];
};

struct history;

/* NULL if out of memory. */
struct history *history_new(const struct target_info *target, const struct settings *settings);
void history_free(struct history *history);

void history_observe(struct history *history, const struct observation *observation);
void history_add_sample(struct history *history, const struct sample *sample);
/* False before the first tick. The pauses come in no order. */
bool history_snapshot(const struct history *history, struct snapshot *snapshot);

/* Call it after each turn of the pool: see event_keep(). */
void snapshot_keep(const struct snapshot *snapshot);
/* Latest or largest first. */
void snapshot_sort_pauses(struct snapshot *snapshot, enum pause_order order);

#endif
