/* duration.h: lengths of time, in signed nanoseconds. */
#ifndef JVMLAG_DURATION_H
#define JVMLAG_DURATION_H

#include <stdint.h>

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)
#define NS_PER_MINUTE (60 * NS_PER_S)
#define NS_PER_HOUR (60 * NS_PER_MINUTE)
#define NS_PER_DAY (24 * NS_PER_HOUR)

/* Nine years: so far below INT64_MAX that a few such durations add up without overflow. */
#define DURATION_MAX_NS (INT64_C(1) << 58)

/* "250ms", "1.5s", "10M", or bare seconds. -EINVAL for anything else, -ERANGE if too long. */
int duration_parse(const char *text, int64_t *ns);

#endif
