/* console.h: messages on stderr, and exit codes. */
#ifndef JVMLAG_CONSOLE_H
#define JVMLAG_CONSOLE_H

#include "base/error.h"

enum exit_code {
	EXIT_DONE,
	EXIT_FAILED,
	EXIT_USAGE,
	EXIT_TIMED_OUT,
};

/* One line that begins "jvmlag: ". */
void console_say(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* The same, with "warning: " next. */
void console_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Between these two calls, no message waits for a terminal that hangs. */
void console_unblock(void);
void console_finish(void);
/* Says the error, and returns EXIT_FAILED. */
int console_fail(const struct error *error);

#endif
