#include "process/usdt.h"

#include <elf.h>
#include <string.h>

#include "arch/usdt_location.h"

#define NOTE_TYPE_STAPSDT 3

static const char *take_string(const char **next, const char *end)
{
	const char *string = *next,
		   *nul = string ? memchr(string, 0, (size_t)(end - string)) : NULL;

	*next = nul ? nul + 1 : NULL;
	return string;
}

static bool parse_description(const char *bytes, size_t size, struct usdt_note *note)
{
	uint64_t addresses[3]; /* of the site, of .stapsdt.base and of the semaphore */
	const char *next;

	if (size < sizeof(addresses))
		return false;
	memcpy(addresses, bytes, sizeof(addresses));
	next = bytes + sizeof(addresses);
	note->address = addresses[0];
	note->semaphore = addresses[2];
	note->provider = take_string(&next, bytes + size);
	note->name = take_string(&next, bytes + size);
	note->arguments = take_string(&next, bytes + size);
	return next;
}

static size_t padded(size_t size)
{
	return (size + 3) & ~(size_t)3;
}

bool usdt_next(const void *section, size_t size, size_t *position, struct usdt_note *note)
{
	const char *bytes = section;

	while (*position + sizeof(Elf64_Nhdr) <= size) {
		Elf64_Nhdr header;
		size_t description;

		memcpy(&header, bytes + *position, sizeof(header));
		description = *position + sizeof(header) + padded(header.n_namesz);
		if (description + header.n_descsz > size)
			return false;
		*position = description + padded(header.n_descsz);
		if (header.n_type == NOTE_TYPE_STAPSDT &&
		    parse_description(bytes + description, header.n_descsz, note))
			return true;
	}
	return false;
}

bool usdt_first_argument(const char *arguments, struct operand *operand)
{
	const char *size = arguments + (*arguments == '-');

	if (!*size || !strchr("1248", *size) || size[1] != '@')
		return false;
	*operand = (struct operand){ .size = (__u8)(*size - '0') };
	return usdt_location_parse(size + 2, operand);
}
