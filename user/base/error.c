#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

void error_describe(struct error *error, const char *format, ...)
{
	char line[sizeof(error->message)];
	int saved_errno = errno;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);
	TEXT_SET(error->message, line);
	/* error_set() may be given -errno as its code. */
	errno = saved_errno;
}

int error_cause_length(const struct error *error)
{
	const char *semicolon = strrchr(error->message, ';');

	return (int)(semicolon ? semicolon - error->message : (ptrdiff_t)strlen(error->message));
}
