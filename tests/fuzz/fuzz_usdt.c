/* A section of USDT notes, and the arguments of each. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/user.h>

#include "process/usdt.h"

static void parse_arguments(const char *arguments)
{
	struct operand operand;

	if (usdt_first_argument(arguments, &operand))
		assert(operand.size <= 8 &&
		       operand.register_offset < sizeof(struct user_regs_struct));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	struct usdt_note note;

	for (size_t position = 0; usdt_next(data, size, &position, &note);) {
		assert(strlen(note.provider) + strlen(note.name) < size);
		parse_arguments(note.arguments);
	}
	parse_arguments(text);
	free(text);
	return 0;
}
