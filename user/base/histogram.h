/* histogram.h: percentiles in fixed memory. Values keep 7 significant bits: within 0.8 %. */
#ifndef JVMLAG_HISTOGRAM_H
#define JVMLAG_HISTOGRAM_H

#include <stddef.h>
#include <stdint.h>

/* 64 buckets for each power of two, up to 2^47: in nanoseconds, more than a day. */
#define HISTOGRAM_BUCKETS (64 * 42)

/* Empty when zeroed. */
struct histogram {
	int64_t count;
	double sum;
	int64_t min, max;
	int64_t buckets[HISTOGRAM_BUCKETS];
};

/* Adds `count` occurrences of a value. Neither may be negative. */
void histogram_add(struct histogram *histogram, int64_t value, int64_t count);
/* Touches only the buckets in use, so an unused histogram never becomes resident. */
void histogram_clear(struct histogram *histogram);
/* The least value that `percent` of all values do not exceed. NOT_MEASURED if it is empty. */
int64_t histogram_percentile(const struct histogram *histogram, int percent);
/* How many values lie in [from, to). */
int64_t histogram_count_between(const struct histogram *histogram, int64_t from, int64_t to);

#endif
