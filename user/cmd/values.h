/* values.h: the values of options. Each parser takes the whole text or returns false. */
#ifndef JVMLAG_VALUES_H
#define JVMLAG_VALUES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* `out` points to the type that follows. */
bool value_parse_flag(const char *text, void *out); /* bool */
bool value_parse_name(const char *text, void *out); /* const char *, not empty */
bool value_parse_count(const char *text, void *out); /* int64_t, above 0 */
bool value_parse_size(const char *text, void *out); /* int64_t, in bytes */
bool value_parse_percent(const char *text, void *out); /* double */
bool value_parse_duration(const char *text, void *out); /* int64_t */
bool value_parse_length(const char *text, void *out); /* int64_t, a duration above 0 */
bool value_parse_moment(const char *text, void *out); /* const char *, for value_moment_ns() */
bool value_parse_address(const char *text, void *out); /* const char *, for endpoint_parse() */
/* An enum, whose values are the indices of the choices. */
bool value_parse_choice(const char *text, const char *const *choices, size_t count, void *out);

/*
 * Turns an offset or a clock time into an offset from the moment of attaching. A time without a
 * date means its first occurrence from `earliest_ns` on. NOT_MEASURED if the text is neither.
 */
int64_t value_moment_ns(const char *text, int64_t wall_origin_ns, int64_t earliest_ns);
bool value_moment_is_offset(const char *text);

#endif
