/* target_info.h: the target is the JVM that a stream of events comes from. These are its facts. */
#ifndef JVMLAG_TARGET_INFO_H
#define JVMLAG_TARGET_INFO_H

#include "event/coverage.h"
#include "event/event.h"
#include "event/subject.h"

#define FLAGS_SIZE 4096

/* The JVM's own totals at the moment of attaching. */
struct since_start {
	int64_t uptime_ns, pauses, stopped_ns, young_collections, full_collections, gc_ns;
	char last_gc_cause[NAME_SIZE];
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
	char container_id[72], pod_uid[40]; /* whole, as Kubernetes labels its own metrics */
	int64_t inner_pid; /* in its own pid namespace */
	int64_t java_release; /* 8, 11, 17, ... */
	int64_t generational; /* whether the collector has a young generation */
	int64_t heap_max_bytes;
	int64_t totals_from_start; /* queue totals count from the JVM's start, not from attaching */
	int64_t card_phases; /* a bit for each enum card_phase that is measured */
	int64_t interpreted; /* it has no compilers */
	/* The limits that the JVM has set itself, if any. */
	int64_t jvm_window_ns, jvm_max_slice_ns, jvm_goal_percent, jvm_band_low_percent,
		jvm_band_high_percent;
	int64_t has_no_band; /* its collector is meant to take its share */
	struct since_start since_start;
	char flags[FLAGS_SIZE]; /* see flags.h */
	int64_t has_only_totals; /* it has no probes, so no single pause is seen */

	/* As of the latest event. The source keeps it up to date, by events of EVENT_COVERAGE. */
	struct coverage coverage[SUBJECT_COUNT];
};

void target_info_init(struct target_info *target, int64_t pid);

static inline bool target_measures(const struct target_info *target, enum subject subject)
{
	return coverage_measures(&target->coverage[subject]);
}

static inline bool target_sees_single_pauses(const struct target_info *target)
{
	return target->has_only_totals != 1;
}

/* NULL if the subject is wholly measured. */
static inline const char *target_reason(const struct target_info *target, enum subject subject)
{
	return coverage_reason(&target->coverage[subject]);
}

/* The subject cannot be measured on this JVM, for a reason that names a remedy if there is one. */
void target_lacks(struct target_info *target, enum subject subject, const char *reason, ...)
	__attribute__((format(printf, 3, 4)));
/* This JVM has no such thing to measure. */
void target_has_no(struct target_info *target, enum subject subject, const char *reason);
/* If the subject `base` is not measured, neither is this one, for the same reason. */
void target_depends(struct target_info *target, enum subject subject, enum subject base);

/* The event that states a subject's present coverage. */
void target_coverage_event(const struct target_info *target, enum subject subject,
			   struct pool *pool, struct event *event);
/* Its subject must be one that this release knows. */
void target_apply_coverage(struct target_info *target, const struct coverage_change *change);

#endif
