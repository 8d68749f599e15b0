#include "session/console.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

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
