/* code_rig.h: assembles small functions, for the tests of each processor's machine code. */
#ifndef JVMLAG_CODE_RIG_H
#define JVMLAG_CODE_RIG_H

#include "testing.h"

#include <string.h>

#include "arch/code.h"
#include "arch/registers.h"
#include "process/usdt.h"

/* The assembled labels are local. They are hidden, since arm64's GOT cannot tell them apart. */
#define LABEL extern __attribute__((visibility("hidden"))) const uint8_t

static struct decoder *decoder;

/* The "library" is the constant data of this program. */
LABEL library_start[], library_end[];

static bool read_library(const void *library, uint64_t address, void *out, size_t size)
{
	uint64_t within = address - (uintptr_t)library_start;
	size_t library_size = (uintptr_t)library_end - (uintptr_t)library_start;

	(void)library;
	if (within > library_size || size > library_size - within)
		return false;
	memcpy(out, library_start + within, size);
	return true;
}

/* clang-format off */
#define FUNCTION(name, text) #name ": " text "; " #name "_end:\n"
#define DECLARATION(name, text) LABEL name[], name##_end[];
#define ASSEMBLE(functions) \
	__asm__(".pushsection .rodata; .balign 4; library_start:\n" functions(FUNCTION) "library_end: .popsection"); \
	functions(DECLARATION)
#define CODE(name) \
	(&(struct code){ (uintptr_t)(name), (uintptr_t)name##_end - (uintptr_t)(name), read_library })
/* clang-format on */

static int64_t result_of(const struct code *function, uint32_t argument)
{
	uint64_t result;

	return code_result(decoder, function, argument, &result) ? (int64_t)result : -1;
}

static const char *string_of(const struct code *function, uint32_t argument)
{
	static char name[sizeof("second")];

	assert_true(read_library(NULL, result_of(function, argument), name, sizeof(name)));
	return name;
}

#define ANY FIELD_ANY_OFFSET

static int64_t field_of(const struct code *function, enum field_action action, unsigned int depth,
			uint32_t size, uint32_t offset)
{
	struct field_use use = { action, depth, size, offset };

	return code_find_field(decoder, function, &use) ? (int64_t)use.offset : -1;
}

static uint64_t cheap_place(const struct code *function, size_t needed_register)
{
	struct operand operands[SITE_OPERANDS] = { [1] = { 0, needed_register, OPERAND_REGISTER,
							   8 } };
	uint64_t address;

	return code_find_cheap_place(decoder, function, operands, &address) ? address : 0;
}

static bool has_places(const struct code *function, enum code_place kind, const uint8_t *callee,
		       const uint8_t *first, const uint8_t *second)
{
	uint64_t places[CODE_MAX_PLACES] = { 0 };

	return code_find_places(decoder, function, kind, (uintptr_t)callee, places) ==
		       1U + !!second &&
	       places[0] == (uintptr_t)first && places[1] == (uintptr_t)second;
}

static int open_decoder(void **state)
{
	const char *reason;

	(void)state;
	decoder = code_open_decoder(&reason);
	return decoder ? 0 : -1;
}

static int close_decoder(void **state)
{
	(void)state;
	code_close_decoder(decoder);
	return 0;
}

#define WITH_DECODER(test) cmocka_unit_test_setup_teardown(test, open_decoder, close_decoder)

#endif
