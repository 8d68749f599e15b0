/* text.h: text from a target or a file is cleaned once, where it enters the program. */
#ifndef JVMLAG_TEXT_H
#define JVMLAG_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/*
 * Copies `length` bytes as valid UTF-8 that a terminal will not act on: control characters,
 * direction overrides and invalid bytes become \xNN. Cuts between characters and always ends
 * with a NUL. Cleaning clean text changes nothing.
 */
void text_clean(char *out, size_t size, const char *bytes, size_t length);

/* The same for a Java string's characters: Latin-1 if `width` is 1, UTF-16 if it is 2. */
void text_from_java(char *out, size_t size, const void *characters, size_t count, size_t width);

static inline void text_copy(char *out, size_t size, const char *string)
{
	text_clean(out, size, string, strlen(string));
}

#define TEXT_SET(array, string) text_copy(array, sizeof(array), string)

/* A replay makes several comparisons for each event, and the first byte settles most of them. */
static inline bool text_equal(const char *a, const char *b)
{
	return *a == *b && strcmp(a, b) == 0;
}

static inline bool text_starts(const char *string, const char *prefix)
{
	return !*prefix || (*string == *prefix && strncmp(string, prefix, strlen(prefix)) == 0);
}

bool text_ends(const char *string, const char *suffix);

#endif
