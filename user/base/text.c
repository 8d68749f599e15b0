#include "base/text.h"

#include <stdint.h>
#include <stdio.h>

#define ESCAPE_LENGTH 4

static bool is_surrogate(uint32_t code)
{
	return code >= 0xd800 && code <= 0xdfff;
}

static bool is_harmless(uint32_t code)
{
	bool control = code < 0x20 || (code >= 0x7f && code <= 0x9f);
	bool reorders = code == 0x61c || code == 0x200e || code == 0x200f ||
			(code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);

	return !control && !reorders && !is_surrogate(code) && code <= 0x10ffff;
}

/* The length of the harmless character that `bytes` begins with, or 0. */
static size_t harmless_length(const unsigned char *bytes, size_t available)
{
	static const uint32_t lowest_code[] = { 0, 0, 0x80, 0x800, 0x10000 };
	size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
	uint32_t code = bytes[0] & (0x7fU >> length);

	if (bytes[0] < 0x80)
		return is_harmless(bytes[0]);
	if (bytes[0] < 0xc0 || bytes[0] >= 0xf8 || length > available)
		return 0;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3fU);
	}
	return code >= lowest_code[length] && is_harmless(code) ? length : 0;
}

void text_clean(char *out, size_t size, const char *bytes, size_t length)
{
	const unsigned char *next = (const unsigned char *)bytes;
	const unsigned char *end = next + length;
	size_t used = 0;

	/* Nearly all text is plain ASCII. */
	while (next < end && used + 1 < size && *next >= ' ' && *next <= '~')
		out[used++] = (char)*next++;
	while (next < end) {
		size_t harmless = harmless_length(next, (size_t)(end - next));

		if (used + (harmless ? harmless : ESCAPE_LENGTH) >= size)
			break;
		if (harmless) {
			memcpy(out + used, next, harmless);
			used += harmless;
			next += harmless;
		} else {
			snprintf(out + used, size - used, "\\x%02x", *next++);
			used += ESCAPE_LENGTH;
		}
	}
	out[used] = '\0';
}

static size_t encode_utf8(uint32_t code, char *out)
{
	static const uint32_t lead[] = { 0, 0, 0xc0, 0xe0, 0xf0 };
	size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;

	for (size_t i = length - 1; i > 0; i--) {
		out[i] = (char)(0x80 | (code & 0x3f));
		code >>= 6;
	}
	out[0] = (char)(lead[length] | code);
	return length;
}

static uint32_t java_character(const unsigned char *characters, size_t index, size_t width)
{
	uint16_t unit;

	if (width == 1)
		return characters[index];
	memcpy(&unit, characters + 2 * index, sizeof(unit));
	return unit;
}

void text_from_java(char *out, size_t size, const void *characters, size_t count, size_t width)
{
	char utf8[1024] = "";
	size_t used = 0;

	for (size_t i = 0; i < count && used + 4 <= sizeof(utf8); i++) {
		uint32_t code = java_character(characters, i, width);
		uint32_t low = i + 1 < count ? java_character(characters, i + 1, width) : 0;

		if ((code & 0xfc00) == 0xd800 && (low & 0xfc00) == 0xdc00) {
			code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
			i++;
		}
		used += encode_utf8(code, utf8 + used);
	}
	text_clean(out, size, utf8, used);
}

bool text_ends(const char *string, const char *suffix)
{
	size_t length = strlen(string), suffix_length = strlen(suffix);

	return length >= suffix_length && text_equal(string + length - suffix_length, suffix);
}
