#include "base/path.h"

#include <stdarg.h>
#include <stdio.h>

struct path path_printf(const char *format, ...)
{
	struct path path;
	va_list arguments;

	va_start(arguments, format);
	if ((size_t)vsnprintf(path.text, sizeof(path.text), format, arguments) >= sizeof(path.text))
		path.text[0] = '\0';
	va_end(arguments);
	return path;
}
