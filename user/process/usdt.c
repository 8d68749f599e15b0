#include "process/usdt.h"

#include <elf.h>
#include <stdlib.h>

#include "arch/registers.h"
#include "base/text.h"
#include "base/value.h"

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

#if defined(__x86_64__)

static const struct {
	const char *wide, *narrow;
	__u16 offset;
} registers[] = {
	{ "%rax", "%eax", REGISTER(rax) },  { "%rbx", "%ebx", REGISTER(rbx) },
	{ "%rcx", "%ecx", REGISTER(rcx) },  { "%rdx", "%edx", REGISTER(rdx) },
	{ "%rsi", "%esi", REGISTER(rsi) },  { "%rdi", "%edi", REGISTER(rdi) },
	{ "%rbp", "%ebp", REGISTER(rbp) },  { "%rsp", "%esp", REGISTER(rsp) },
	{ "%r8", "%r8d", REGISTER(r8) },    { "%r9", "%r9d", REGISTER(r9) },
	{ "%r10", "%r10d", REGISTER(r10) }, { "%r11", "%r11d", REGISTER(r11) },
	{ "%r12", "%r12d", REGISTER(r12) }, { "%r13", "%r13d", REGISTER(r13) },
	{ "%r14", "%r14d", REGISTER(r14) }, { "%r15", "%r15d", REGISTER(r15) },
};

static bool is_named(const char *text, size_t length, const char *name)
{
	return length == strlen(name) && text_starts(text, name);
}

static bool parse_register(const char *text, size_t length, struct operand *operand)
{
	for (size_t i = 0; i < COUNT_OF(registers); i++) {
		if (is_named(text, length, registers[i].wide) ||
		    is_named(text, length, registers[i].narrow)) {
			operand->register_offset = registers[i].offset;
			return true;
		}
	}
	return false;
}

/* %rax, -176(%rbp) or $5 */
static bool parse_location(const char *text, const char *end, struct operand *operand)
{
	char *rest;

	if (*text == '%') {
		operand->kind = OPERAND_REGISTER;
		return parse_register(text, (size_t)(end - text), operand);
	}
	if (*text == '$') {
		operand->kind = OPERAND_CONSTANT;
		operand->value = strtoll(text + 1, &rest, 0);
		return rest == end && rest != text + 1;
	}
	operand->kind = OPERAND_INDIRECT;
	operand->value = strtoll(text, &rest, 0);
	return end - rest > 2 && *rest == '(' && end[-1] == ')' &&
	       parse_register(rest + 1, (size_t)(end - rest - 2), operand);
}

#else

/* x19 */
static bool parse_location(const char *text, const char *end, struct operand *operand)
{
	char *rest = NULL;
	unsigned long number = *text == 'x' ? strtoul(text + 1, &rest, 10) : 0;

	operand->kind = OPERAND_REGISTER;
	operand->register_offset = (__u16)(8 * number);
	return rest == end && number <= 30;
}

#endif

bool usdt_first_argument(const char *arguments, struct operand *operand)
{
	const char *size = arguments + (*arguments == '-');

	if (!*size || !strchr("1248", *size) || size[1] != '@')
		return false;
	*operand = (struct operand){ .size = (__u8)(*size - '0') };
	return parse_location(size + 2, strchrnul(size, ' '), operand);
}
