/* Of arm64's forms, only a register such as x19 is read. */
#if defined(__aarch64__)

#include "arch/usdt_location.h"

#include <stdlib.h>

#define LAST_REGISTER 30

bool usdt_location_parse(const char *text, const char *end, struct operand *operand)
{
	char *rest = NULL;
	unsigned long number = *text == 'x' ? strtoul(text + 1, &rest, 10) : 0;

	operand->kind = OPERAND_REGISTER;
	operand->register_offset = (__u16)(8 * number);
	return rest == end && number <= LAST_REGISTER;
}

#endif
