/* The timeline's packed steps against a plain list of the same pauses. */
#include "testing.h"

#include "analysis/timeline.h"

#define PAUSES 6000

static struct {
	int64_t start_ns, end_ns;
} pauses[PAUSES];

/* From a nanosecond to five hours, which takes more than one coarse step. */
static int64_t random_length(uint64_t *seed)
{
	int64_t bits = random_below(seed, 45);

	if (random_below(seed, 4) == 0)
		return (INT64_C(1) << bits) - random_below(seed, 2);
	return random_below(seed, INT64_C(1) << MIN(bits, 39));
}

static int64_t listed_ns(size_t count, int64_t from_ns, int64_t to_ns)
{
	int64_t sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += MAX(MIN(pauses[i].end_ns, to_ns) - MAX(pauses[i].start_ns, from_ns), 0);
	return sum;
}

/* Near an edge of one of the pauses from `first` up to `last`, but not before the first. */
static int64_t random_moment(uint64_t *seed, size_t first, size_t last)
{
	size_t index = first + (size_t)random_below(seed, (int64_t)(last - first + 1));
	int64_t edge_ns = random_below(seed, 2) ? pauses[index].start_ns : pauses[index].end_ns;

	edge_ns += (random_below(seed, 3) - 1) * (random_below(seed, 2) ? 1 : random_length(seed));
	return MAX(edge_ns, pauses[first].start_ns);
}

TEST(test_any_stretch_that_is_not_forgotten_is_exact)
{
	for (uint64_t run = 1; run <= 4; run++) {
		struct timeline timeline = { 0 };
		struct timeline_cursor steady = { 0 }, seldom = { 0 };
		uint64_t seed = run;
		int64_t now_ns = 0;
		size_t first = 0;

		for (size_t i = 0; i < PAUSES; i++) {
			int64_t one_ns, other_ns, from_ns, to_ns;

			pauses[i].start_ns = now_ns + random_length(&seed);
			pauses[i].end_ns = now_ns = pauses[i].start_ns + random_length(&seed);
			timeline_add(&timeline, pauses[i].start_ns, pauses[i].end_ns);
			if (random_below(&seed, 700) == 0) {
				first = run == 1 ? i : first + (i - first) * 3 / 4;
				timeline_forget(&timeline, pauses[first].start_ns);
			}
			one_ns = random_moment(&seed, first, i);
			other_ns = random_moment(&seed, first, i);
			from_ns = MIN(one_ns, other_ns);
			to_ns = MAX(one_ns, other_ns);
			/* The page that the seldom used cursor stands in is often gone. */
			assert_int_equal(timeline_paused_ns(&timeline, i % 1500 ? &steady : &seldom,
							    from_ns, to_ns, NOT_MEASURED),
					 listed_ns(i + 1, from_ns, to_ns));
		}
		timeline_free(&timeline);
	}
}

TEST(test_beyond_its_limit_the_oldest_time_is_unknown_and_the_rest_exact)
{
	struct timeline timeline = { 0 };
	struct timeline_cursor cursor = { 0 };
	int64_t count = 2200000, end_ns = count * 10;

	for (int64_t i = 0; i < count; i++)
		timeline_add(&timeline, i * 10 + 7, i * 10 + 10);
	assert_false(measured(timeline_paused_ns(&timeline, &cursor, 0, end_ns, NOT_MEASURED)));
	assert_int_equal(
		timeline_paused_ns(&timeline, &cursor, end_ns - 20000000, end_ns, NOT_MEASURED),
		6000000);
	timeline_free(&timeline);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_any_stretch_that_is_not_forgotten_is_exact),
		cmocka_unit_test(
			test_beyond_its_limit_the_oldest_time_is_unknown_and_the_rest_exact),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
