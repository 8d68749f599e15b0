#include "session/console.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "storage/spool.h"

static struct spool *spool;

static void say(const char *prefix, const char *format, va_list arguments)
{
	FILE *out = spool ? spool_stream(spool) : stderr;
	char line[1024], clean[sizeof(line)];

	vsnprintf(line, sizeof(line), format, arguments);
	TEXT_SET(clean, line);
	fprintf(out, "jvmlag: %s%s\n", prefix, clean);
	fflush(out);
}

void console_say(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say("", format, arguments);
	va_end(arguments);
}

void console_warn(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say("warning: ", format, arguments);
	va_end(arguments);
}

void console_unblock(void)
{
	if (!spool)
		spool = spool_new(STDERR_FILENO);
}

void console_finish(void)
{
	if (spool)
		spool_close(spool);
	spool = NULL;
}

int console_fail(const struct error *error)
{
	console_say("%s", error->message);
	return EXIT_FAILED;
}
