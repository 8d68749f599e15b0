/* The questions about machine code, on small arm64 functions that are assembled here. */
#include "code_rig.h"

#include <stdlib.h>

#include "base/value.h"

/* clang-format off */
#define FUNCTIONS(X) \
	X(constant, "mov w0, #7; ret") \
	X(zero, "hint #34; mov x0, xzr; ret") \
	X(overwritten, "mov w0, #7; rev w0, w0; ret") \
	X(patched, "mov w0, #7; movk w0, #1, lsl #16; ret") \
	X(after_call, "mov w0, #7; bl constant; ret") \
	X(undecided, "mov w0, #7; cmp w1, #1; b.eq 1f; mov w0, #8; 1: ret") \
	X(flags_changed, "cmp w0, #0; tst w1, #1; b.eq 1f; mov w0, #8; 1: ret") \
	X(endless, "mov w0, #7; 1: b 1b") \
	X(names, "hint #34; cmp w0, #1; b.ls 8f; adr x0, 7f; ret; 1: adr x0, 5f; ret;" \
		 "8: adrp x1, 4f; add x1, x1, :lo12:4f; ldrh w1, [x1, w0, uxtw #1]; adr x0, 2f;" \
		 "add x1, x0, w1, sxth #2; br x1; 2: hint #36; adr x0, 6f; ret;" \
		 "4: .hword (1b - 2b) / 4, 0; 5: .asciz \"first\"; 6: .asciz \"second\";" \
		 "7: .asciz \"other\"; .balign 4") \
	X(flag, "mov x19, x0; add x0, x0, #0x88; strb wzr, [x0, #32]; ldrb w1, [x19, #0x5d4];" \
		"tbnz w1, #0, 2f; 1: strb wzr, [x19, #0x5d4]; ret; 2: bl constant;" \
		"strb wzr, [x0, #0x11]; strb wzr, [x19, #0x12]; b 1b") \
	X(pairs, "mov x19, x1; adrp x1, constant; stp x1, xzr, [x0]; stp q0, q19, [x0, #64];" \
		 "stp xzr, x19, [x0, #40]; ret") \
	X(chain, "ldr x0, [x0]; ldp x2, x0, [x0, #16]; ldr q0, [x0, #64]; ldr x3, [x0], #8;" \
		 "ldur x0, [x0, #0x50]; mov x1, #1; ldrb w0, [x0, x1]; ret") \
	X(counters, "ldr w2, [x0, #4]; add w2, w2, #2; str w2, [x0, #4];" \
		    "ldr w2, [x0, #8]; add w2, w2, #1; str w2, [x0, #12];" \
		    "ldr w2, [x0, #0x4f0]; sub w3, w2, #1; str w3, [x0, #0x4f0];" \
		    "ldr x0, [x0, #16]; ldp w2, w3, [x0, #32]; add w3, w3, #1; str w3, [x0, #36]; ret") \
	X(strides, "sub sp, sp, #0x98; add x2, x0, #0x90; adrp x3, constant; add x3, x3, #0x80;" \
		   "mov w1, #0x88; umaddl x7, w4, w1, x5; add x5, x5, #0xa0; add sp, sp, #0x98; ret") \
	X(leaves, "hint #25; stp x29, x30, [sp, #-16]!; first_call: bl constant; cbz w0, 1f; b veneer;" \
		  "moved: ldp x29, x30, [sp], #16; hint #29; first_exit: ret; 1: cbz w1, 2f; b zero;" \
		  "2: ldp x29, x30, [sp], #16; hint #29; tail_call: b zero") \
	X(veneer, "ldr x0, [x0, #8]; b moved") \
	X(virtual_call, "hint #34; ldr x7, [x0]; virtual_call_page: adrp x4, constant; ret") \
	X(stores_first, "stp x29, x30, [sp, #-16]!; cbz x0, 1f; 1: ret") \
	X(loops_back, "ldr x7, [x0]; 1: cbz x1, 2f; b 1b; 2: ret") \
	X(literal, "ldr x0, 1f; 1: ret") \
	X(invalid, ".word 0; mov w0, #7; ret")

ASSEMBLE(FUNCTIONS)
LABEL virtual_call_page[], first_call[], first_exit[], tail_call[];
/* clang-format on */

TEST(test_result_is_a_constant_or_the_string_that_a_switch_chooses)
{
	assert_int_equal(result_of(CODE(constant), 0), 7);
	assert_int_equal(result_of(CODE(zero), 5), 0);
	assert_string_equal(string_of(CODE(names), 0), "first");
	assert_string_equal(string_of(CODE(names), 1), "second");
	assert_string_equal(string_of(CODE(names), 2), "other");
	assert_string_equal(string_of(CODE(names), UINT32_MAX), "other");
}

TEST(test_result_that_depends_on_anything_else_is_unknown)
{
	struct code cut = *CODE(constant);

	cut.size--;
	assert_int_equal(result_of(&cut, 0), -1);
	assert_int_equal(result_of(CODE(overwritten), 0), -1);
	assert_int_equal(result_of(CODE(patched), 0), -1);
	assert_int_equal(result_of(CODE(flags_changed), 0), -1);
	assert_int_equal(result_of(CODE(after_call), 0), -1);
	assert_int_equal(result_of(CODE(undecided), 0), -1);
	assert_int_equal(result_of(CODE(endless), 0), -1);
	assert_int_equal(result_of(CODE(invalid), 0), -1);
}

TEST(test_fields_are_found_through_copies_branches_and_calls)
{
	assert_int_equal(field_of(CODE(flag), FIELD_READ, 0, 1, ANY), 0x5d4);
	assert_int_equal(field_of(CODE(flag), FIELD_READ, 0, 4, ANY), -1);
	assert_int_equal(field_of(CODE(flag), FIELD_WRITE, 0, 1, ANY), 0xa8);
	assert_int_equal(field_of(CODE(flag), FIELD_WRITE, 0, 1, 0x5d4), 0x5d4);
	/* The call may change x0, but not x19. */
	assert_int_equal(field_of(CODE(flag), FIELD_WRITE, 0, 1, 0x11), -1);
	assert_int_equal(field_of(CODE(flag), FIELD_WRITE, 0, 1, 0x12), 0x12);
	assert_int_equal(field_of(CODE(endless), FIELD_READ, 0, 1, ANY), -1);
}

TEST(test_pairs_and_moving_bases_are_followed)
{
	assert_int_equal(field_of(CODE(pairs), FIELD_STORE_OF_ARGUMENT, 0, 8, ANY), 48);
	assert_int_equal(field_of(CODE(chain), FIELD_READ, 1, 8, 0x18), 0x18);
	assert_int_equal(field_of(CODE(chain), FIELD_READ, 2, 8, ANY), 0);
	assert_int_equal(field_of(CODE(chain), FIELD_READ, 2, 8, 0x58), 0x58);
	/* An element of an array is no field. */
	assert_int_equal(field_of(CODE(chain), FIELD_READ, 3, 1, ANY), -1);
}

TEST(test_counters_change_by_one_in_their_own_place)
{
	assert_int_equal(field_of(CODE(counters), FIELD_DECREMENT, 0, 4, ANY), 0x4f0);
	assert_int_equal(field_of(CODE(counters), FIELD_INCREMENT, 0, 4, ANY), -1);
	assert_int_equal(field_of(CODE(counters), FIELD_INCREMENT, 1, 4, ANY), 36);
}

TEST(test_stride_is_neither_an_offset_nor_the_size_of_the_frame)
{
	assert_true(code_steps_by(decoder, CODE(strides), 0x88));
	assert_true(code_steps_by(decoder, CODE(strides), 0xa0));
	assert_false(code_steps_by(decoder, CODE(strides), 0x90));
	assert_false(code_steps_by(decoder, CODE(strides), 0x80));
	assert_false(code_steps_by(decoder, CODE(strides), 0x98));
}

TEST(test_exits_are_returns_and_tail_calls_but_no_jumps_to_cold_parts)
{
	assert_true(has_places(CODE(leaves), PLACE_EXITS, NULL, first_exit, tail_call));
	assert_true(has_places(CODE(leaves), PLACE_CALLS, constant, first_call, NULL));
	assert_true(has_places(CODE(leaves), PLACE_AFTER_CALLS, constant, first_call + 4, NULL));
}

TEST(test_probes_avoid_what_is_costly_or_harmful)
{
	assert_int_equal(code_after_landing_pad(CODE(zero)), (uintptr_t)zero + 4);
	assert_int_equal(cheap_place(CODE(virtual_call), REGISTER(regs[0])),
			 (uintptr_t)virtual_call_page);
	assert_int_equal(cheap_place(CODE(virtual_call), REGISTER(regs[7])), 0);
	assert_int_equal(cheap_place(CODE(stores_first), REGISTER(regs[0])), 0);
	assert_int_equal(cheap_place(CODE(loops_back), REGISTER(regs[0])), 0);
	assert_true(code_is_safe_to_probe(CODE(chain)));
	assert_false(code_is_safe_to_probe(CODE(literal)));
}

#define RANDOM_START 0x10000
#define RANDOM_WORDS 64

static bool read_random(const void *library, uint64_t address, void *out, size_t size)
{
	if (address - RANDOM_START > 4 * RANDOM_WORDS - size)
		return false;
	memcpy(out, (const char *)library + (address - RANDOM_START), size);
	return true;
}

TEST(test_places_in_random_words_are_whole_instructions_of_the_function)
{
	uint32_t words[RANDOM_WORDS];
	struct code function = { RANDOM_START, sizeof(words), read_random, words };
	unsigned short seed[3] = { 1 };
	size_t found = 0;

	for (int round = 0; round < 20000; round++) {
		uint64_t places[CODE_MAX_PLACES];
		size_t count;

		for (size_t i = 0; i < RANDOM_WORDS; i++)
			words[i] = jrand48(seed) % 16 ? jrand48(seed) : 0xd65f03c0 /* ret */;
		count = code_find_places(decoder, &function, PLACE_EXITS, 0, places);
		for (size_t i = 0; i < count; i++, found++)
			assert_true(places[i] - RANDOM_START < sizeof(words) && places[i] % 4 == 0);
	}
	assert_true(found > 1000);
}

TEST(test_first_argument_of_a_usdt_probe)
{
	static const char *const unreadable[] = { "8@",		"8@x31",    "8@x",  "8@v0",
						  "8@[x1, x2]", "8@[sp, 8", "8@x1y" };
	struct operand operand;

	assert_true(usdt_first_argument("8@[sp, 24] 8@x1", &operand) && operand.value == 24 &&
		    operand.kind == OPERAND_INDIRECT && operand.register_offset == REGISTER(sp));
	assert_true(usdt_first_argument("8@[x3]", &operand) && operand.kind == OPERAND_INDIRECT &&
		    operand.value == 0 && operand.register_offset == REGISTER(regs[3]));
	assert_true(usdt_first_argument("-4@x26 8@x1", &operand) && operand.size == 4 &&
		    operand.kind == OPERAND_REGISTER &&
		    operand.register_offset == REGISTER(regs[26]));
	assert_true(usdt_first_argument("4@-5", &operand) && operand.kind == OPERAND_CONSTANT &&
		    operand.value == -5);
	for (size_t i = 0; i < COUNT_OF(unreadable); i++)
		assert_false(usdt_first_argument(unreadable[i], &operand));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_DECODER(test_result_is_a_constant_or_the_string_that_a_switch_chooses),
		WITH_DECODER(test_result_that_depends_on_anything_else_is_unknown),
		WITH_DECODER(test_fields_are_found_through_copies_branches_and_calls),
		WITH_DECODER(test_pairs_and_moving_bases_are_followed),
		WITH_DECODER(test_counters_change_by_one_in_their_own_place),
		WITH_DECODER(test_stride_is_neither_an_offset_nor_the_size_of_the_frame),
		WITH_DECODER(test_exits_are_returns_and_tail_calls_but_no_jumps_to_cold_parts),
		WITH_DECODER(test_probes_avoid_what_is_costly_or_harmful),
		WITH_DECODER(test_places_in_random_words_are_whole_instructions_of_the_function),
		WITH_DECODER(test_first_argument_of_a_usdt_probe),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
