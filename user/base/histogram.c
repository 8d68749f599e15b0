#include "base/histogram.h"

#include <string.h>

#include "base/value.h"

#define STEPS 64

/* Rounds to the nearest bucket, so that round values such as 3/128 come back exactly. */
static size_t bucket_of(int64_t value)
{
	uint64_t bits = (uint64_t)value;
	unsigned int shift;

	if (value < 2 * (int64_t)STEPS)
		return bits;
	shift = 57 - (unsigned int)__builtin_clzll(bits);
	bits = (bits + (UINT64_C(1) << (shift - 1))) >> shift;
	return MIN((size_t)shift * STEPS + bits, HISTOGRAM_BUCKETS - 1);
}

static int64_t value_of(size_t bucket)
{
	return (int64_t)(bucket < STEPS ? bucket
					: (STEPS + bucket % STEPS) << (bucket / STEPS - 1));
}

void histogram_add(struct histogram *histogram, int64_t value, int64_t count)
{
	if (count == 0 || !measured(value_add(histogram->count, count)))
		return;
	histogram->min = histogram->count ? MIN(histogram->min, value) : value;
	histogram->max = MAX(histogram->max, value);
	histogram->count += count;
	histogram->sum += (double)value * (double)count;
	histogram->buckets[bucket_of(value)] += count;
}

void histogram_clear(struct histogram *histogram)
{
	size_t first = bucket_of(histogram->min), last = bucket_of(histogram->max);

	if (!histogram->count)
		return;
	memset(&histogram->buckets[first], 0, (last - first + 1) * sizeof(histogram->buckets[0]));
	histogram->count = histogram->min = histogram->max = 0;
	histogram->sum = 0;
}

int64_t histogram_percentile(const struct histogram *histogram, int percent)
{
	int64_t count = histogram->count;
	int64_t rank = count / 100 * percent + (count % 100 * percent + 99) / 100;
	size_t bucket = bucket_of(histogram->min);

	if (!count)
		return NOT_MEASURED;
	if (rank == count)
		return histogram->max;
	while (rank > histogram->buckets[bucket])
		rank -= histogram->buckets[bucket++];
	return value_clamp(value_of(bucket), histogram->min, histogram->max);
}

int64_t histogram_count_between(const struct histogram *histogram, int64_t from, int64_t to)
{
	int64_t count = 0;

	for (size_t bucket = bucket_of(from); bucket < bucket_of(to); bucket++)
		count += histogram->buckets[bucket];
	return count;
}
