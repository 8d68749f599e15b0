/* phrase.h: a line of words for people, built in parts and cut between characters if too long. */
#ifndef JVMLAG_PHRASE_H
#define JVMLAG_PHRASE_H

#include <stddef.h>

struct phrase {
	char text[512];
};

void phrase_append(struct phrase *phrase, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* Adds an item to a list, after a comma unless it is the first. */
void phrase_item(struct phrase *phrase, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* Adds the items of another list, which may be empty. */
void phrase_join(struct phrase *phrase, struct phrase items);

/* How many bytes of the text make a line of up to `width` characters, broken at a space. */
size_t phrase_line_length(const char *text, int width);

#endif
