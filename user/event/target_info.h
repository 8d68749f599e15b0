/* target_info.h: which JVM a stream of events comes from, and what is measured on it. */
#ifndef JVMLAG_TARGET_INFO_H
#define JVMLAG_TARGET_INFO_H

#include <stdbool.h>
#include <stdint.h>

/* A subject is measured or missing as a whole. Recordings hold these numbers: only append. */
enum subject {
	SUBJECT_PAUSES,
	SUBJECT_COLLECTIONS,
	SUBJECT_JIT,
	SUBJECT_CARDS,
	SUBJECT_TIME_TO_STOP,
	SUBJECT_LAST_THREAD,
	SUBJECT_CPU_WAIT,
	SUBJECT_THROTTLING,
	SUBJECT_CLASS_UNLOADING,
	SUBJECT_LOADER_UNLOADING,
	SUBJECT_FINALIZERS,
	SUBJECT_MARK_OVERFLOWS,
	SUBJECT_STALLS,
	SUBJECT_DEOPTS,
	SUBJECT_CODE_CACHE,
	SUBJECT_SCANNED_OBJECTS,
	SUBJECT_COUNT,
};

/* The subjects before this one are the main ones, whose kind of probe is shown. */
#define MAIN_SUBJECTS SUBJECT_TIME_TO_STOP

/* Recordings hold these numbers too. */
enum finding_id {
	FINDING_GC_OVERHEAD,
	FINDING_CPU_STARVED,
	FINDING_SLOW_TO_STOP,
	FINDING_EXPLICIT_GC,
	FINDING_NON_GC_PAUSES,
	FINDING_ALLOCATION_STALLS,
	FINDING_LONG_PAUSE,
	FINDING_CODE_CACHE_FULL,
	FINDING_DEOPT_STORM,
	FINDING_DIRTY_CARDS,
	FINDING_MARK_OVERFLOW,
	FINDING_COMPILE_BACKLOG,
	FINDING_LOST_EVENTS,
	FINDING_COUNT,
};

struct coverage {
	char probes[16]; /* "usdt", "symbols", or empty if it takes none */
	char missing[240]; /* why it is not measured; empty if it is */
};

/* Empty text is unknown. */
struct target_info {
	int64_t wall_ns; /* the moment of attaching, since 1970 */
	int64_t pid;
	char name[256];
	char vm[16];
	char version[64];
	char collector[24];
	char container[64];
	int64_t inner_pid; /* in its own pid namespace */
	int64_t java_release; /* 8, 11, 17, ... */
	int64_t generational; /* whether the collector has a young generation */
	int64_t heap_max_bytes;
	int64_t totals_from_start; /* queue totals count from the JVM's start, not from attaching */
	int64_t card_phases; /* a bit for each enum card_phase that is measured */
	int64_t interpreted; /* it has no compilers */
	/* The limits that it has set itself, if any. */
	int64_t jvm_window_ns, jvm_max_slice_ns, jvm_goal_percent, jvm_band_low_percent,
		jvm_band_high_percent;
	int64_t has_no_band; /* its collector is meant to take its share */
	struct coverage coverage[SUBJECT_COUNT];
	/* What to try, in terms of this JVM's flags. Empty where it has none to offer. */
	char advice[FINDING_COUNT][200];
};

void target_info_init(struct target_info *target, int64_t pid);

const char *subject_name(enum subject subject);
/* The figures that the subject gives, in words. */
const char *subject_figures(enum subject subject);

static inline bool target_measures(const struct target_info *target, enum subject subject)
{
	return !target->coverage[subject].missing[0];
}

/* The first reason given for a subject is kept, as it is the root cause. */
void target_lacks(struct target_info *target, enum subject subject, const char *reason, ...)
	__attribute__((format(printf, 3, 4)));

#endif
