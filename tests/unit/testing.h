/* testing.h: cmocka, and random numbers that are the same in every run. */
#ifndef JVMLAG_TESTING_H
#define JVMLAG_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/duration.h"
#include "base/value.h"

#define MS NS_PER_MS
#define TEST(name) static void name(void **state __attribute__((unused)))

/* From 0 to limit - 1. */
static inline int64_t random_below(uint64_t *seed, int64_t limit)
{
	*seed = *seed * 6364136223846793005U + 1442695040888963407U;
	return (int64_t)(*seed >> 24) % limit;
}

/* NAN equals NAN: both mean "not measured". */
#define assert_close(actual, expected)                                             \
	do {                                                                       \
		double ours = (actual), theirs = (expected);                       \
		if (isnan(ours) != isnan(theirs) || fabs(ours - theirs) > 1e-9)    \
			fail_msg("%s is %.12g, not %.12g", #actual, ours, theirs); \
	} while (0)

#endif
