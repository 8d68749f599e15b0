#include "base/units.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/duration.h"
#include "base/value.h"

static const struct label unknown = { "-" };

struct label units_plain(int64_t count)
{
	return measured(count) ? label_printf("%" PRId64, count) : unknown;
}

struct label units_count(int64_t count)
{
	struct label digits = units_plain(count), grouped = { "" };
	size_t length = strlen(digits.text), used = 0;

	for (size_t i = 0; i < length; i++) {
		if (i > 0 && digits.text[i - 1] != '-' && (length - i) % 3 == 0)
			grouped.text[used++] = ',';
		grouped.text[used++] = digits.text[i];
	}
	return grouped;
}

struct label units_counted(int64_t count, const char *noun)
{
	return label_printf("%s %s%s", units_count(count).text, noun, count == 1 ? "" : "s");
}

struct label units_fixed(double value, int decimals)
{
	return isnan(value) ? unknown : label_printf("%.*f", decimals, value);
}

struct label units_real(double value)
{
	if (value > 0 && value < 0.0005)
		return label_printf("<.001");
	if (fabs(value) < 0.01 && value != 0)
		return units_fixed(value, 3);
	return fabs(value) < 9.95 ? label_printf("%.2g", value) : units_fixed(value, 0);
}

struct label units_percent(double percent)
{
	/* Rounded up to 100 %, a JVM that ran for 99.7 % of the time would seem never to pause. */
	if (percent >= 99.5 && percent < 100)
		return label_printf("%.1f %%", fmin(percent, 99.9));
	return isnan(percent) ? unknown : label_printf("%s %%", units_real(percent).text);
}

struct label units_bytes(int64_t bytes)
{
	static const char *const names[] = { "B", "KB", "MB", "GB", "TB" };
	double amount = (double)bytes;
	size_t unit = 0;

	if (!measured(bytes))
		return unknown;
	for (; amount >= 1000 && unit + 1 < COUNT_OF(names); unit++)
		amount /= 1024;
	return label_printf("%s %s", units_fixed(amount, unit && amount < 9.95).text, names[unit]);
}

struct label units_duration(int64_t ns)
{
	int64_t seconds = ns / NS_PER_S;

	if (!measured(ns))
		return unknown;
	if (llabs(ns) < NS_PER_S - NS_PER_MS / 2)
		return label_printf("%s ms", units_real(value_ratio(ns, NS_PER_MS)).text);
	if (seconds < 120)
		return label_printf("%s s", units_real(value_ratio(ns, NS_PER_S)).text);
	if (seconds < 3600)
		return label_printf("%" PRId64 "m%02" PRId64 "s", seconds / 60, seconds % 60);
	return label_printf("%" PRId64 "h%02" PRId64 "m", seconds / 3600, seconds / 60 % 60);
}

struct label units_ms(int64_t ns, int decimals)
{
	return units_fixed(value_ratio(ns, NS_PER_MS), decimals);
}

static struct tm calendar(int64_t wall_ns, struct tm *(*split)(const time_t *, struct tm *))
{
	time_t seconds = wall_ns / NS_PER_S;
	struct tm parts = { 0 };

	split(&seconds, &parts);
	return parts;
}

struct label units_clock(int64_t wall_ns)
{
	struct tm parts = calendar(wall_ns, localtime_r);

	return label_printf("%02d:%02d:%02d", parts.tm_hour, parts.tm_min, parts.tm_sec);
}

struct label units_clock_ms(int64_t wall_ns)
{
	return label_printf("%s.%03" PRId64, units_clock(wall_ns).text,
			    wall_ns % NS_PER_S / NS_PER_MS);
}

struct label units_date(int64_t wall_ns)
{
	struct tm parts = calendar(wall_ns, localtime_r);
	struct label label = { "" };

	strftime(label.text, sizeof(label.text), "%F %T %Z", &parts);
	return label;
}

struct label units_rfc3339(int64_t wall_ns)
{
	struct tm parts = calendar(wall_ns, gmtime_r);
	struct label second = { "" };

	strftime(second.text, sizeof(second.text), "%FT%T", &parts);
	return label_printf("%s.%06" PRId64 "Z", second.text, wall_ns % NS_PER_S / NS_PER_US);
}
