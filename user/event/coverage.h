/*
 * coverage.h: whether a subject is measured, and if not, why. Nothing is measured until someone
 * says so, and during a run coverage can only get worse.
 */
#ifndef JVMLAG_COVERAGE_H
#define JVMLAG_COVERAGE_H

#include <stdbool.h>
#include <stdint.h>

/* Recordings hold these numbers. */
enum coverage_state {
	COVERAGE_UNSTATED = 0, /* as in a recording that is older than the subject */
	COVERAGE_MEASURED = 1,
	COVERAGE_PARTIAL = 2, /* some of its figures are null */
	COVERAGE_MISSING = 3,
	/* It cannot happen in this JVM, so it cannot be a cause of lag. */
	COVERAGE_NO_SUCH_THING = 4,
	COVERAGE_STATES,
};

#define REASON_SIZE 240

/* Unstated when zeroed. */
struct coverage {
	enum coverage_state state;
	int64_t since_ns; /* 0 if it has been so since attaching */
	char probes[16]; /* "usdt", "symbols", or empty if it takes none */
	char reason[REASON_SIZE];
};

/* Whether any of its figures are measured. */
static inline bool coverage_measures(const struct coverage *coverage)
{
	return coverage->state == COVERAGE_MEASURED || coverage->state == COVERAGE_PARTIAL;
}

/* Why some or all of its figures are null. NULL if it is wholly measured. */
const char *coverage_reason(const struct coverage *coverage);

/* Says that it is measured, unless a reason against that has been given. */
void coverage_claim(struct coverage *coverage);
/* The first reason is kept, since it is the root cause. Returns whether the coverage changed. */
bool coverage_reduce(struct coverage *coverage, enum coverage_state state, const char *reason);

#endif
