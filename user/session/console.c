#include "session/console.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"
#include "base/value.h"

static volatile sig_atomic_t interrupted;

void console_say(const char *format, ...)
{
	char line[1024], clean[sizeof(line)];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);
	TEXT_SET(clean, line);
	fprintf(stderr, "jvmlag: %s\n", clean);
}

int console_fail(const struct error *error)
{
	console_say("%s", error->message);
	return EXIT_FAILED;
}

/* A write that raises one of the other two also fails, and is handled there. */
static void on_signal(int number)
{
	if (number != SIGPIPE && number != SIGXFSZ)
		interrupted = true;
}

void console_catch_signals(void)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ };

	/* Caught rather than ignored, since a command that we start would inherit "ignored". */
	for (size_t i = 0; i < COUNT_OF(numbers); i++) {
		struct sigaction before;

		sigaction(numbers[i], &(struct sigaction){ .sa_handler = on_signal }, &before);
		if (numbers[i] == SIGHUP && before.sa_handler == SIG_IGN) /* under nohup */
			sigaction(SIGHUP, &before, NULL);
	}
}

bool console_interrupted(void)
{
	return interrupted;
}
