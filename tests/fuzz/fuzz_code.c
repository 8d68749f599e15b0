/* A function's machine code, which is also all the constant data of its library. */
#include <assert.h>
#include <string.h>

#include "arch/code.h"
#include "arch/registers.h"

#define START 0x100000

struct input {
	const uint8_t *data;
	size_t size;
};

static bool read_input(const void *library, uint64_t address, void *out, size_t size)
{
	const struct input *input = library;

	if (address - START > input->size || size > input->size - (address - START))
		return false;
	memcpy(out, input->data + (address - START), size);
	return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const enum field_action actions[] = { FIELD_READ, FIELD_WRITE, FIELD_INCREMENT,
						     FIELD_DECREMENT };
	static const struct operand operands[SITE_OPERANDS] = { { 0, ARGUMENT_REGISTER_0,
								  OPERAND_REGISTER, 8 } };
	static struct decoder *decoder;
	struct input input = { data, size };
	struct code function = { START, size, read_input, &input };
	struct field_use use = { actions[size % 4], size / 4 % 2, 4, FIELD_ANY_OFFSET };
	const char *reason;
	uint64_t answer;

	if (!decoder)
		decoder = code_open_decoder(&reason);
	assert(decoder);
	code_result(decoder, &function, 1, &answer);
	code_steps_by(decoder, &function, 136);
	if (code_find_field(decoder, &function, &use))
		assert(use.offset != FIELD_ANY_OFFSET);
	if (code_find_cheap_place(decoder, &function, operands, &answer))
		assert(answer - START < size);
	return 0;
}
