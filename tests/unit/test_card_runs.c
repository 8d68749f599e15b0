/* The run counter of the BPF programs, compiled for the host, against a count byte by byte. */
#include "testing.h"

#include <stdlib.h>
#include <string.h>

#include "abi.h"

#define bpf_loop(count, body, context, flags)                                         \
	do {                                                                          \
		for (__u32 i_ = 0, n_ = (count); i_ < n_ && !body(i_, context); i_++) \
			;                                                             \
	} while (0)

#define __noinline /* NOLINT: the name is that of bpf_helpers.h */

static const void *unreadable;

static long bpf_probe_read_user(void *out, __u32 size, const void *address)
{
	memcpy(out, address, size);
	return address == unreadable;
}

#include "hotspot/card_runs.h"

#define MAX_CARDS 1500

/* These are indexed by statistic and value. A share is turned back into a number of cards. */
static int counted[PROBED_STATISTICS][MAX_CARDS + 1], expected[PROBED_STATISTICS][MAX_CARDS + 1];
static __u32 chunk_cards;

int count_card_value(__u32 histogram, __u64 value, __u32 times)
{
	counted[histogram][histogram != PROBED_ALTERNATIONS
				   ? lround((double)value * chunk_cards / (1 << CARD_SHARE_BITS))
				   : (long)value] += (int)times;
	return 0;
}

static bool is_dirty(uint8_t card, __u32 rule)
{
	return ((card & (rule >> 8 & 0xff)) == (rule & 0xff)) != rule >> 16;
}

static void count_by_byte(const uint8_t *cards, __u32 rule)
{
	int total[2] = { 0 }, longest[2] = { 0 }, runs = 0;

	for (__u32 start = 0, end = 0; start < chunk_cards; start = end, runs++) {
		int clean = !is_dirty(cards[start], rule);

		while (end < chunk_cards && is_dirty(cards[end], rule) != clean)
			end++;
		expected[clean ? PROBED_CLEAN_RUN : PROBED_DIRTY_RUN][end - start]++;
		total[clean] += (int)(end - start);
		longest[clean] = MAX(longest[clean], (int)(end - start));
	}
	for (int clean = 0; clean < 2; clean++) {
		expected[clean ? PROBED_CLEAN_SHARE : PROBED_DIRTY_SHARE][total[clean]]++;
		expected[clean ? PROBED_MAX_CLEAN_RUN : PROBED_MAX_DIRTY_RUN][longest[clean]]++;
	}
	expected[PROBED_ALTERNATIONS][runs]++;
}

TEST(test_runs_equal_a_byte_by_byte_count)
{
	static const __u32 rules[] = { CARD_RULE_EQUAL(0xff, 0), CARD_RULE_EQUAL(0x83, 2),
				       CARD_RULE_DIFFERS(0xff, 0xff) };
	static const uint8_t values[] = { 0xff, 0xff, 0xff, 0, 0, 2, 6, 4, 0x11, 0x20, 0x80, 0x7f };
	uint64_t seed = 4;

	for (int round = 0; round < 3000; round++) {
		int64_t mean_run = INT64_C(1) << random_below(&seed, 11);
		struct chunk_scan scan = { .rule = rules[round % COUNT_OF(rules)] };
		uint8_t *cards, value = 0;

		chunk_cards = round % 4 ? 1 + random_below(&seed, MAX_CARDS)
					: 32 << random_below(&seed, 6);
		/* Of the exact size, so that ASan sees a read past the chunk's end. */
		cards = malloc(chunk_cards);
		for (__u32 i = 0; i < chunk_cards; i++)
			cards[i] = value = i && random_below(&seed, mean_run)
						   ? value
						   : values[random_below(&seed, COUNT_OF(values))];
		memset(counted, 0, sizeof(counted));
		memset(expected, 0, sizeof(expected));
		count_by_byte(cards, scan.rule);
		scan.address = (uintptr_t)cards;
		scan.cards = chunk_cards;
		assert_true(count_runs(&scan));
		assert_int_equal(memcmp(counted, expected, sizeof(counted)), 0);
		assert_int_equal(expected[PROBED_DIRTY_SHARE][scan.dirty_cards], 1);
		free(cards);
	}
}

TEST(test_unreadable_cards_do_not_count_as_dirty)
{
	static const uint8_t cards[128];
	struct chunk_scan scan = { (uintptr_t)cards, sizeof(cards), CARD_RULE_EQUAL(0xff, 0) };

	chunk_cards = sizeof(cards);
	unreadable = cards + 64;
	memset(counted, 0, sizeof(counted));
	assert_false(count_runs(&scan));
	assert_int_equal(counted[PROBED_DIRTY_SHARE][64] + counted[PROBED_DIRTY_SHARE][128], 0);
}

TEST(test_buckets_keep_every_value_within_one_percent)
{
	for (int64_t value = 0; value <= 1 << CARD_SHARE_BITS; value++) {
		__u32 bucket = card_bucket_of(value);

		assert_true(bucket < CARD_BUCKETS &&
			    llabs((int64_t)card_bucket_value(bucket) - value) <= value / 100);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_runs_equal_a_byte_by_byte_count),
		cmocka_unit_test(test_unreadable_cards_do_not_count_as_dirty),
		cmocka_unit_test(test_buckets_keep_every_value_within_one_percent),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
