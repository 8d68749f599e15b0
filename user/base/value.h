/* value.h: figures that may be unknown. An unknown integer is NOT_MEASURED, an unknown real NAN. */
#ifndef JVMLAG_VALUE_H
#define JVMLAG_VALUE_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NOT_MEASURED INT64_MIN

/*
 * Each argument is evaluated once. A second read of the target, or of a clock, could give another
 * value, which would escape the bound. __COUNTER__ keeps the names of nested uses apart.
 */
#define MIN(a, b) CHOOSE(a, <, b, __COUNTER__)
#define MAX(a, b) CHOOSE(a, >, b, __COUNTER__)
#define CHOOSE(a, beats, b, number) CHOOSE_NUMBERED(a, beats, b, number)
#define CHOOSE_NUMBERED(a, beats, b, number)                                       \
	({                                                                         \
		__typeof__(1 ? (a) : (b)) left##number = (a), right##number = (b); \
		left##number beats right##number ? left##number : right##number;   \
	})

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline bool measured(int64_t value)
{
	return value != NOT_MEASURED;
}

/* A sum with an unknown part is unknown, and so is one that does not fit. */
static inline int64_t value_add(int64_t a, int64_t b)
{
	int64_t sum;

	if (!measured(a) || !measured(b) || __builtin_add_overflow(a, b, &sum))
		return NOT_MEASURED;
	return sum;
}

static inline int64_t value_subtract(int64_t a, int64_t b)
{
	return measured(b) ? value_add(a, -b) : NOT_MEASURED;
}

/* How far a counter rose: 0 if it went back. */
static inline int64_t value_rise(int64_t before, int64_t after)
{
	int64_t rise = value_subtract(after, before);

	return measured(rise) ? MAX(rise, 0) : NOT_MEASURED;
}

static inline int64_t value_max(int64_t a, int64_t b)
{
	return measured(a) && measured(b) ? MAX(a, b) : NOT_MEASURED;
}

static inline double value_real(int64_t value)
{
	return measured(value) ? (double)value : NAN;
}

static inline double value_ratio(int64_t part, int64_t whole)
{
	return whole > 0 ? value_real(part) / (double)whole : NAN;
}

static inline int64_t value_clamp(int64_t value, int64_t lowest, int64_t highest)
{
	return MAX(lowest, MIN(value, highest));
}

#endif
