/* The forms that are read are x19, [x19], [sp, 8] and 5. */
#if defined(__aarch64__)

#include "arch/usdt_location.h"

#include <ctype.h>
#include <stdlib.h>

#include "arch/registers.h"
#include "base/text.h"

#define LAST_REGISTER 30

/* Returns what follows the register, or NULL. */
static const char *take_register(const char *text, struct operand *operand)
{
	unsigned long number;
	char *rest;

	if (text_starts(text, "sp")) {
		operand->register_offset = REGISTER(sp);
		return text + strlen("sp");
	}
	if ((*text != 'x' && *text != 'w') || !isdigit(text[1]))
		return NULL;
	number = strtoul(text + 1, &rest, 10);
	operand->register_offset = (__u16)(number * sizeof(__u64));
	return number <= LAST_REGISTER ? rest : NULL;
}

static const char *take_number(const char *text, struct operand *operand)
{
	char *rest;

	operand->value = strtoll(text, &rest, 0);
	return rest == text ? NULL : rest;
}

bool usdt_location_parse(const char *text, struct operand *operand)
{
	const char *rest;

	if (*text == '[') {
		operand->kind = OPERAND_INDIRECT;
		rest = take_register(text + 1, operand);
		if (rest && *rest == ',')
			rest = take_number(rest + 1, operand);
		rest = rest && *rest == ']' ? rest + 1 : NULL;
	} else if (isalpha(*text)) {
		operand->kind = OPERAND_REGISTER;
		rest = take_register(text, operand);
	} else {
		operand->kind = OPERAND_CONSTANT;
		rest = take_number(text, operand);
	}
	return rest && (!*rest || *rest == ' ');
}

#endif
