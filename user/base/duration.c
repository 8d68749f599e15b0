#include "base/duration.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/value.h"

static const struct {
	const char *suffix;
	int64_t ns;
} units[] = {
	{ "", NS_PER_S },     { "ns", 1 },	   { "us", NS_PER_US },
	{ "ms", NS_PER_MS },  { "s", NS_PER_S },   { "m", NS_PER_MINUTE },
	{ "h", NS_PER_HOUR }, { "d", NS_PER_DAY },
};

int duration_parse(const char *text, int64_t *ns)
{
	char *suffix;
	double number = strtod(text, &suffix);

	/* strtod() also takes signs, exponents, hexadecimal and "inf". */
	if (suffix == text || suffix != text + strspn(text, "0123456789."))
		return -EINVAL;
	for (size_t i = 0; i < COUNT_OF(units); i++) {
		if (strcasecmp(suffix, units[i].suffix) != 0)
			continue;
		if (number * (double)units[i].ns > (double)DURATION_MAX_NS)
			return -ERANGE;
		*ns = llround(number * (double)units[i].ns);
		return 0;
	}
	return -EINVAL;
}
