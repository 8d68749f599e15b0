/* console.h: messages on stderr, exit codes, and the signals that end a command. */
#ifndef JVMLAG_CONSOLE_H
#define JVMLAG_CONSOLE_H

#include <stdbool.h>

#include "base/error.h"

enum exit_code {
	EXIT_DONE,
	EXIT_FAILED,
	EXIT_USAGE,
	EXIT_TIMED_OUT,
};

/* One line that begins "jvmlag: ". */
void console_say(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Says it, and returns EXIT_FAILED. */
int console_fail(const struct error *error);

/* From here on, Ctrl-C, SIGTERM and SIGHUP only interrupt system calls, and are noted. */
void console_catch_signals(void);
bool console_interrupted(void);

#endif
