/* arm64's instructions are not decoded yet, so every question that takes a decoder is unknown. */
#if defined(__aarch64__)

#include "arch/code.h"

#define NOP 0xd503201f
#define LANDING_PAD 0xd503245f /* bti c */

static bool begins_with(const struct code *code, uint32_t instruction)
{
	uint32_t first;

	return code->read(code->library, code->address, &first, sizeof(first)) &&
	       first == instruction;
}

bool code_is_usdt_nop(const struct code *code)
{
	return begins_with(code, NOP);
}

uint64_t code_after_landing_pad(const struct code *function)
{
	return function->address + (begins_with(function, LANDING_PAD) ? sizeof(uint32_t) : 0);
}

struct decoder *code_open_decoder(const char **reason)
{
	*reason = "jvmlag cannot read arm64 machine code, which alone says where this lies";
	return NULL;
}

#pragma GCC diagnostic ignored "-Wunused-parameter"

void code_close_decoder(struct decoder *decoder)
{
}

size_t code_find_places(struct decoder *decoder, const struct code *function, enum code_place kind,
			uint64_t callee, uint64_t places[CODE_MAX_PLACES])
{
	return 0;
}

bool code_result(struct decoder *decoder, const struct code *function, uint32_t argument,
		 uint64_t *result)
{
	return false;
}

bool code_find_field(struct decoder *decoder, const struct code *function, struct field_use *use)
{
	return false;
}

bool code_steps_by(struct decoder *decoder, const struct code *function, uint32_t stride)
{
	return false;
}

bool code_find_cheap_place(struct decoder *decoder, const struct code *function,
			   const struct operand operands[SITE_OPERANDS], uint64_t *address)
{
	return false;
}

#endif
