#include "base/phrase.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

__attribute__((format(printf, 2, 0))) static void append(struct phrase *phrase, const char *format,
							 va_list arguments)
{
	size_t used = strlen(phrase->text);
	char more[2 * sizeof(phrase->text)];

	vsnprintf(more, sizeof(more), format, arguments);
	/* Cut between characters. */
	text_copy(phrase->text + used, sizeof(phrase->text) - used, more);
}

void phrase_append(struct phrase *phrase, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	append(phrase, format, arguments);
	va_end(arguments);
}

void phrase_item(struct phrase *phrase, const char *format, ...)
{
	va_list arguments;

	if (phrase->text[0])
		phrase_append(phrase, ", ");
	va_start(arguments, format);
	append(phrase, format, arguments);
	va_end(arguments);
}

void phrase_join(struct phrase *phrase, struct phrase items)
{
	if (items.text[0])
		phrase_item(phrase, "%s", items.text);
}

size_t phrase_line_length(const char *text, int width)
{
	size_t length = 0, last_space = 0;

	for (int characters = 0; text[length]; length++) {
		if (text[length] == ' ')
			last_space = length;
		if ((text[length] & 0xc0) != 0x80 && characters++ >= width && length)
			return last_space ? last_space : length;
	}
	return length;
}
