/* error.h: what went wrong and what to do about it, as one line for the user. */
#ifndef JVMLAG_ERROR_H
#define JVMLAG_ERROR_H

struct error {
	char message[640];
};

/* The line is cleaned, since it often quotes a path or a name that someone else chose. */
void error_describe(struct error *error, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* How much of the line names the cause. The remedy follows, after a semicolon. */
int error_cause_length(const struct error *error);

/* Yields `code`, so that a failure is one statement: return error_set(error, -EINVAL, ...). */
#define error_set(error, code, ...) (error_describe(error, __VA_ARGS__), (code))

#define error_no_memory(error) error_set(error, -ENOMEM, "out of memory; free some and try again")

#endif
