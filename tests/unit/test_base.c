#include "testing.h"

#include <errno.h>
#include <stdlib.h>

#include "base/histogram.h"
#include "base/phrase.h"
#include "base/text.h"
#include "base/units.h"
#include "cmd/values.h"

static const char *cleaned(const char *text, size_t size)
{
	static char out[64];

	text_copy(out, size, text);
	return out;
}

TEST(test_what_a_terminal_would_act_on_becomes_visible)
{
	assert_string_equal(cleaned("a\033[2Jb\n", 64), "a\\x1b[2Jb\\x0a");
	assert_string_equal(cleaned("\xc2\x9b"
				    "1m",
				    64),
			    "\\xc2\\x9b1m");
	assert_string_equal(cleaned((const char[]){ 0xe2, 0x80, 0xae, 0 }, 64), "\\xe2\\x80\\xae");
	assert_string_equal(cleaned("\xff\xc0\x80\xed\xa0\x80", 64),
			    "\\xff\\xc0\\x80\\xed\\xa0\\x80");
	assert_string_equal(cleaned("é名😀 <\"=", 64), "é名😀 <\"=");
}

TEST(test_text_is_cut_between_characters)
{
	assert_string_equal(cleaned("ab名", 5), "ab");
	assert_string_equal(cleaned("ab名", 6), "ab名");
	assert_string_equal(cleaned("ab\033", 6), "ab");
}

TEST(test_cleaning_twice_changes_nothing)
{
	uint64_t seed = 1;

	for (int round = 0; round < 5000; round++) {
		char bytes[24], once[40], twice[40];

		for (size_t i = 0; i < sizeof(bytes); i++)
			bytes[i] = (char)random_below(&seed, 256);
		text_clean(once, sizeof(once), bytes, sizeof(bytes));
		TEXT_SET(twice, once);
		assert_string_equal(once, twice);
	}
}

TEST(test_java_strings_become_utf8)
{
	char out[32];

	text_from_java(out, sizeof(out), "caf\xe9", 4, 1);
	assert_string_equal(out, "café");
	text_from_java(out, sizeof(out), (const uint16_t[]){ 0x540d, 0xd83d, 0xde00, 0xd83d }, 4,
		       2);
	assert_string_equal(out, "名😀\\xed\\xa0\\xbd");
}

TEST(test_durations_take_all_of_their_text)
{
	static const char *const bad[] = { "",	  "ms",	 "12x", "-1s",	 "1e3", "0x10",
					   "inf", "1 s", " 1",	"1.2.3", "1ss" };
	int64_t ns;

	assert_true(duration_parse("250ms", &ns) == 0 && ns == 250 * MS);
	assert_true(duration_parse("1.5S", &ns) == 0 && ns == 1500 * MS);
	assert_true(duration_parse("0.3", &ns) == 0 && ns == 300 * MS);
	assert_true(duration_parse("10M", &ns) == 0 && ns == 600000 * MS);
	assert_int_equal(duration_parse("99999999999h", &ns), -ERANGE);
	for (size_t i = 0; i < COUNT_OF(bad); i++)
		assert_int_equal(duration_parse(bad[i], &ns), -EINVAL);
}

TEST(test_clock_times_become_offsets)
{
	/* 2026-05-01T23:00:00Z, which is 01:00 on the next day in the zone below. */
	int64_t origin_ns = 1777676400 * NS_PER_S;

	setenv("TZ", "EET-2", true);
	assert_int_equal(value_moment_ns("90s", origin_ns, 0), 90 * NS_PER_S);
	assert_int_equal(value_moment_ns("01:04:30.25", origin_ns, 0), 270250 * MS);
	assert_int_equal(value_moment_ns("00:30", origin_ns, 0),
			 23 * NS_PER_HOUR + 30 * NS_PER_MINUTE);
	assert_int_equal(value_moment_ns("00:30", origin_ns, -NS_PER_HOUR), -30 * NS_PER_MINUTE);
	assert_int_equal(value_moment_ns("23:01Z", origin_ns, 0), NS_PER_MINUTE);
	assert_int_equal(value_moment_ns("2026-05-01T23:00:02.000500Z", origin_ns, 0),
			 2000500 * NS_PER_US);
	assert_int_equal(value_moment_ns("2026-05-02 01:00:05", origin_ns, 0), 5 * NS_PER_S);
	assert_int_equal(value_moment_ns("2026-05-02T02:00:05+03:00", origin_ns, 0), 5 * NS_PER_S);
	assert_false(measured(value_moment_ns("25:00", origin_ns, 0)));
	assert_false(measured(value_moment_ns("12:00:00pm", origin_ns, 0)));
}

TEST(test_units_read_well)
{
	assert_string_equal(units_counted(1, "pause").text, "1 pause");
	assert_string_equal(units_counted(1000, "pause").text, "1,000 pauses");
	assert_string_equal(units_count(-1234567).text, "-1,234,567");
	assert_string_equal(units_duration(123456).text, "0.12 ms");
	assert_string_equal(units_duration(6400).text, "0.006 ms");
	assert_string_equal(units_duration(5 * NS_PER_S).text, "5 s");
	assert_string_equal(units_duration(130 * NS_PER_S).text, "2m10s");
	assert_string_equal(units_percent(99.97).text, "99.9 %");
	assert_string_equal(units_bytes(4187593113).text, "3.9 GB");
	assert_string_equal(units_duration(NOT_MEASURED).text, "-");
	assert_string_equal(units_percent(NAN).text, "-");
	assert_int_equal(phrase_line_length("één twee drie", 8), strlen("één twee"));
}

static int ascending(const void *a, const void *b)
{
	return (*(const int64_t *)a > *(const int64_t *)b) -
	       (*(const int64_t *)a < *(const int64_t *)b);
}

TEST(test_percentiles_are_within_one_percent)
{
	static struct histogram histogram;
	int64_t values[500];
	uint64_t seed = 2;

	for (int round = 0; round < 200; round++) {
		size_t count = 1 + random_below(&seed, COUNT_OF(values));

		histogram_clear(&histogram);
		assert_false(measured(histogram_percentile(&histogram, 50)));
		for (size_t i = 0; i < count; i++) {
			values[i] = random_below(&seed, INT64_C(1) << random_below(&seed, 40));
			histogram_add(&histogram, values[i], 1);
		}
		qsort(values, count, sizeof(values[0]), ascending);
		for (int percent = 1; percent <= 100; percent += 7) {
			int64_t exact = values[(count * percent + 99) / 100 - 1];

			assert_true(llabs(histogram_percentile(&histogram, percent) - exact) <=
				    exact / 100);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_what_a_terminal_would_act_on_becomes_visible),
		cmocka_unit_test(test_text_is_cut_between_characters),
		cmocka_unit_test(test_cleaning_twice_changes_nothing),
		cmocka_unit_test(test_java_strings_become_utf8),
		cmocka_unit_test(test_durations_take_all_of_their_text),
		cmocka_unit_test(test_clock_times_become_offsets),
		cmocka_unit_test(test_units_read_well),
		cmocka_unit_test(test_percentiles_are_within_one_percent),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
