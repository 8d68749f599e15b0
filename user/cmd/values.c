#include "cmd/values.h"

#include <stdlib.h>
#include <time.h>

#include "base/duration.h"
#include "base/endpoint.h"
#include "base/text.h"
#include "base/value.h"

#define DIGITS "0123456789"
#define MAX_COUNT_DIGITS 12
#define LATEST_SECOND (INT64_C(1) << 32)

bool value_parse_flag(const char *text, void *out)
{
	(void)text;
	*(bool *)out = true;
	return true;
}

bool value_parse_name(const char *text, void *out)
{
	*(const char **)out = text;
	return *text;
}

bool value_parse_count(const char *text, void *out)
{
	size_t digits = strspn(text, DIGITS);

	*(int64_t *)out = strtoll(text, NULL, 10);
	return !text[digits] && digits <= MAX_COUNT_DIGITS && *(int64_t *)out > 0;
}

/* Digits and a point, without the signs, exponents and words that strtod() also takes. */
static const char *parse_decimal(const char *text, double *number)
{
	char *rest;

	*number = strtod(text, &rest);
	return rest > text && rest == text + strspn(text, DIGITS ".") ? rest : NULL;
}

bool value_parse_size(const char *text, void *out)
{
	static const char *const units[] = { "", "b", "k", "kb", "m", "mb", "g", "gb" };
	double number;
	const char *unit = parse_decimal(text, &number);

	for (size_t i = 0; unit && i < COUNT_OF(units); i++) {
		double bytes = ldexp(number, 10 * (int)(i / 2));

		if (strcasecmp(unit, units[i]) == 0 && bytes >= 1 &&
		    bytes < (double)DURATION_MAX_NS) {
			*(int64_t *)out = llround(bytes);
			return true;
		}
	}
	return false;
}

bool value_parse_percent(const char *text, void *out)
{
	const char *rest = parse_decimal(text, out);

	return rest && (!*rest || text_equal(rest, "%")) && *(double *)out <= 100;
}

bool value_parse_duration(const char *text, void *out)
{
	return duration_parse(text, out) == 0;
}

bool value_parse_length(const char *text, void *out)
{
	return value_parse_duration(text, out) && *(int64_t *)out > 0;
}

bool value_parse_moment(const char *text, void *out)
{
	return value_parse_name(text, out) && measured(value_moment_ns(text, 0, 0));
}

bool value_parse_address(const char *text, void *out)
{
	struct endpoint endpoint;

	return value_parse_name(text, out) && endpoint_parse(text, &endpoint);
}

bool value_parse_choice(const char *text, const char *const *choices, size_t count, void *out)
{
	for (unsigned int i = 0; i < count; i++) {
		if (choices[i] && strcasecmp(text, choices[i]) == 0) {
			*(unsigned int *)out = i;
			return true;
		}
	}
	return false;
}

/* strptime() takes 31 February, and timegm() would make it a day in March. */
static bool is_real_day(struct tm parts)
{
	struct tm day = { .tm_year = parts.tm_year,
			  .tm_mon = parts.tm_mon,
			  .tm_mday = parts.tm_mday };

	timegm(&day);
	return day.tm_mday == parts.tm_mday;
}

/* [2026-05-01T]12:04[:30[.412]][Z|+02:00]. Without a date, `parts` keeps its own. */
static int64_t parse_wall_ns(const char *text, struct tm parts, bool *has_date)
{
	struct tm dated = parts;
	const char *rest = strptime(text, "%F", &dated), *zone;
	double seconds = 0;
	int64_t second;

	*has_date = rest && (*rest == 'T' || *rest == ' ');
	if (*has_date && !is_real_day(dated))
		return NOT_MEASURED;
	parts = *has_date ? dated : parts;
	rest = strptime(*has_date ? rest + 1 : text, "%H:%M", &parts);
	if (rest && *rest == ':')
		rest = parse_decimal(rest + 1, &seconds);
	zone = rest && *rest ? strptime(rest, "%z", &parts) : rest;
	if (!zone || *zone || seconds >= 61)
		return NOT_MEASURED;
	parts.tm_sec = 0;
	parts.tm_isdst = -1;
	second = *rest ? -parts.tm_gmtoff : 0;
	second += *rest ? timegm(&parts) : mktime(&parts);
	return llabs(second) < LATEST_SECOND
		       ? second * NS_PER_S + llround(seconds * (double)NS_PER_S)
		       : NOT_MEASURED;
}

bool value_moment_is_offset(const char *text)
{
	int64_t offset_ns;

	return duration_parse(text + (*text == '+'), &offset_ns) == 0;
}

int64_t value_moment_ns(const char *text, int64_t wall_origin_ns, int64_t earliest_ns)
{
	time_t day_before = (wall_origin_ns + earliest_ns - NS_PER_DAY) / NS_PER_S;
	struct tm day = { 0 };
	int64_t offset_ns = NOT_MEASURED;
	bool has_date = false;

	if (duration_parse(text + (*text == '+'), &offset_ns) == 0)
		return offset_ns;
	localtime_r(&day_before, &day);
	for (int tries = 0; tries < 4 && !has_date && offset_ns < earliest_ns;
	     tries++, day.tm_mday++)
		offset_ns = value_subtract(parse_wall_ns(text, day, &has_date), wall_origin_ns);
	return measured(offset_ns) ? value_clamp(offset_ns, -DURATION_MAX_NS, DURATION_MAX_NS)
				   : NOT_MEASURED;
}
