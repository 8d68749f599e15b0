#include "base/label.h"

#include <stdarg.h>
#include <stdio.h>

struct label label_printf(const char *format, ...)
{
	struct label label;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(label.text, sizeof(label.text), format, arguments);
	va_end(arguments);
	return label;
}
