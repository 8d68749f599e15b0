/* units.h: figures as short text for people. What is not measured reads "-". */
#ifndef JVMLAG_UNITS_H
#define JVMLAG_UNITS_H

#include <stdint.h>

#include "base/label.h"

struct label units_count(int64_t count); /* 18,440 */
struct label units_counted(int64_t count, const char *noun); /* 1 pause, 18,440 pauses */
struct label units_plain(int64_t count); /* 18440 */
struct label units_fixed(double value, int decimals); /* 12.50 */
struct label units_real(double value); /* 0.031, 1.5, 12, 1200 */
struct label units_percent(double percent); /* 4.2 % */
struct label units_bytes(int64_t bytes); /* 3.9 GB, in powers of 1024 as the JVM counts */
struct label units_duration(int64_t ns); /* 0.12 ms, 301 ms, 1.8 s, 2m10s */
struct label units_ms(int64_t ns, int decimals); /* 301.20, for columns headed ms */

/* Times are nanoseconds since 1970. */
struct label units_clock(int64_t wall_ns); /* 12:04:31, local */
struct label units_clock_ms(int64_t wall_ns); /* 12:04:30.412, local */
struct label units_date(int64_t wall_ns); /* 2026-05-01 12:04:31 CEST */
struct label units_rfc3339(int64_t wall_ns); /* 2026-05-01T10:04:31.000412Z */

#endif
