/* The forms that are read, in AT&T syntax, are %rax, -176(%rbp) and $5. */
#if defined(__x86_64__)

#include "arch/usdt_location.h"

#include <stdlib.h>

#include "arch/registers.h"
#include "base/text.h"
#include "base/value.h"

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

bool usdt_location_parse(const char *text, struct operand *operand)
{
	const char *end = strchrnul(text, ' ');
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

#endif
