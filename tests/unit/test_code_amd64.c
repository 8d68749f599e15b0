/* The questions about machine code, on small x86-64 functions that are assembled here. */
#include "code_rig.h"

#include <link.h>

#include "base/value.h"

/* clang-format off */
#define FUNCTIONS(X) \
	X(constant, "push %rbp; mov $7, %eax; mov %rsp, %rbp; pop %rbp; ret") \
	X(zero, "endbr64; xor %eax, %eax; ret") \
	X(overwritten, "mov $7, %eax; bswap %eax; ret") \
	X(after_call, "mov $7, %eax; call constant; ret") \
	X(undecided, "mov $7, %eax; cmp $1, %esi; je 1f; mov $8, %eax; 1: ret") \
	X(endless, "mov $7, %eax; 1: jmp 1b") \
	X(names, "endbr64; push %rbp; cmp $1, %edi; mov %rsp, %rbp; ja 3f; lea 4f(%rip), %rcx;" \
		 "mov %edi, %edi; movslq (%rcx,%rdi,4), %rax; add %rcx, %rax; notrack jmp *%rax;" \
		 "2: lea 6f(%rip), %rax; pop %rbp; ret; 1: lea 5f(%rip), %rax; pop %rbp; ret;" \
		 "3: lea 7f(%rip), %rax; pop %rbp; ret; 4: .long 1b - 4b, 2b - 4b;" \
		 "5: .asciz \"first\"; 6: .asciz \"second\"; 7: .asciz \"other\"") \
	X(flag, "mov %rdi, %rbx; movb $0, 0xa8(%rdi); cmpb $0, 0x5d4(%rdi); jne 2f;" \
		"1: movb $0, 0x5d4(%rbx); ret; 2: call constant; movb $0, 0x11(%rdi);" \
		"movb $0, 0x12(%rbx); jmp 1b") \
	/* The first instruction holds the bytes of `movzbl 0x111(%rdi), %eax`. */ \
	X(decoy, "movabs $0x0000011187b60f90, %rax; movzbl 0x33(%rsi), %eax;" \
		 "movzbl 0x222(%rdi), %eax; ret") \
	X(chain, "mov (%rdi), %rax; mov 0x18(%rax), %rax; add $8, %rax; mov 0x50(%rax), %rax;" \
		 "cmpb $0, (%rax,%rsi,1); ret") \
	X(counters, "subl $2, 4(%rdi); subl $1, 8(%rsi); addl $-1, 0x4f0(%rdi); decl 12(%rdi);" \
		    "mov 16(%rdi), %rdi; addl $1, 0x4d4(%rdi); ret") \
	X(strides, "sub $0x98, %rsp; mov 0x90(%rdi), %rdx; imul $0x88, %rax, %rax;" \
		   "1: add $0xa0, %rdx; cmp %rax, %rdx; jne 1b; add $0x98, %rsp; ret") \
	X(virtual_call, "endbr64; mov (%rdi), %rax; lea 1f(%rip), %rcx; cmp %rcx, %rax;" \
			"virtual_call_branch: jne 1f; ret; 1: jmp *%rax") \
	X(stores_first, "movq $0, (%rdi); push %rbp; pop %rbp; ret") \
	X(loops_back, "mov (%rdi), %rax; 1: push %rax; pop %rax; dec %rax; jne 1b; ret") \
	X(jumps_indirectly, "mov (%rdi), %rax; jmp *(%rax)") \
	X(leaves, "push %rbx; first_call: call constant; test %eax, %eax; je 1f; js zero; pop %rbx;" \
		  "first_exit: ret; 1: test %ebx, %ebx; je 2f; jmp zero; 2: pop %rbx; tail_call: jmp zero") \
	X(invalid, ".byte 0x06; mov $7, %eax; ret")

ASSEMBLE(FUNCTIONS)
LABEL virtual_call_branch[], first_call[], first_exit[], tail_call[];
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
	/* The call may change %rdi, but not %rbx. */
	assert_int_equal(field_of(CODE(flag), FIELD_WRITE, 0, 1, 0x11), -1);
	assert_int_equal(field_of(CODE(flag), FIELD_WRITE, 0, 1, 0x12), 0x12);
	assert_int_equal(field_of(CODE(endless), FIELD_READ, 0, 1, ANY), -1);
}

TEST(test_bytes_inside_an_instruction_and_fields_of_other_arguments_do_not_count)
{
	assert_non_null(memmem(decoy, 10, "\x0f\xb6\x87\x11\x01\x00\x00", 7));
	assert_int_equal(field_of(CODE(decoy), FIELD_READ, 0, 1, ANY), 0x222);
}

TEST(test_depth_counts_the_pointers_that_were_followed)
{
	assert_int_equal(field_of(CODE(chain), FIELD_READ, 0, 8, ANY), 0);
	assert_int_equal(field_of(CODE(chain), FIELD_READ, 1, 8, ANY), 0x18);
	assert_int_equal(field_of(CODE(chain), FIELD_READ, 2, 8, ANY), 0x58);
	/* An element of an array is no field. */
	assert_int_equal(field_of(CODE(chain), FIELD_READ, 3, 1, ANY), -1);
}

TEST(test_counters_change_by_one)
{
	assert_int_equal(field_of(CODE(counters), FIELD_DECREMENT, 0, 4, ANY), 0x4f0);
	assert_int_equal(field_of(CODE(counters), FIELD_DECREMENT, 0, 4, 12), 12);
	assert_int_equal(field_of(CODE(counters), FIELD_INCREMENT, 0, 4, ANY), -1);
	assert_int_equal(field_of(CODE(counters), FIELD_INCREMENT, 1, 4, ANY), 0x4d4);
}

TEST(test_stride_is_neither_an_offset_nor_the_size_of_the_frame)
{
	assert_true(code_steps_by(decoder, CODE(strides), 0x88));
	assert_true(code_steps_by(decoder, CODE(strides), 0xa0));
	assert_false(code_steps_by(decoder, CODE(strides), 0x90));
	assert_false(code_steps_by(decoder, CODE(strides), 0x98));
}

TEST(test_cheap_place_is_reached_once_with_its_operands_intact)
{
	assert_int_equal(code_after_landing_pad(CODE(zero)), (uintptr_t)zero + 4);
	assert_int_equal(code_after_landing_pad(CODE(constant)), (uintptr_t)constant);
	assert_int_equal(cheap_place(CODE(constant), REGISTER(rdi)), (uintptr_t)constant);
	assert_int_equal(cheap_place(CODE(virtual_call), REGISTER(rdi)),
			 (uintptr_t)virtual_call_branch);
	assert_int_equal(cheap_place(CODE(virtual_call), REGISTER(rcx)), 0);
	assert_int_equal(cheap_place(CODE(stores_first), REGISTER(rdi)), 0);
	assert_int_equal(cheap_place(CODE(loops_back), REGISTER(rdi)), 0);
	assert_int_equal(cheap_place(CODE(jumps_indirectly), REGISTER(rdi)), 0);
}

TEST(test_exits_are_returns_and_tail_calls_but_no_jumps_to_cold_parts)
{
	assert_true(has_places(CODE(leaves), PLACE_EXITS, NULL, first_exit, tail_call));
	assert_true(has_places(CODE(leaves), PLACE_CALLS, constant, first_call, NULL));
	assert_true(has_places(CODE(leaves), PLACE_AFTER_CALLS, constant, first_call + 5, NULL));
}

TEST(test_first_argument_of_a_usdt_probe)
{
	static const char *const unreadable[] = {
		"", "8", "3@%rax", "8@%xmm0", "8@(%rax,%rbx,8)", "8@name(%rip)", "8@$"
	};
	struct operand operand;

	assert_true(usdt_first_argument("-8@-176(%rbp) 4@%eax", &operand));
	assert_true(operand.kind == OPERAND_INDIRECT && operand.value == -176 &&
		    operand.register_offset == REGISTER(rbp));
	assert_true(usdt_first_argument("4@%r8d", &operand) && operand.size == 4 &&
		    operand.register_offset == REGISTER(r8));
	for (size_t i = 0; i < COUNT_OF(unreadable); i++)
		assert_false(usdt_first_argument(unreadable[i], &operand));
}

static int is_capstone(struct dl_phdr_info *library, size_t size, void *context)
{
	(void)size;
	(void)context;
	return strstr(library->dlpi_name, "capstone") != NULL;
}

TEST(test_closed_decoder_leaves_no_library_in_memory_and_knows_nothing)
{
	assert_true(dl_iterate_phdr(is_capstone, NULL));
	code_close_decoder(decoder);
	decoder = NULL;
	assert_false(dl_iterate_phdr(is_capstone, NULL));
	assert_int_equal(result_of(CODE(constant), 0), -1);
	assert_int_equal(field_of(CODE(flag), FIELD_READ, 0, 1, ANY), -1);
	assert_false(code_steps_by(decoder, CODE(strides), 0x88));
	assert_int_equal(cheap_place(CODE(constant), REGISTER(rdi)), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_DECODER(test_result_is_a_constant_or_the_string_that_a_switch_chooses),
		WITH_DECODER(test_result_that_depends_on_anything_else_is_unknown),
		WITH_DECODER(test_fields_are_found_through_copies_branches_and_calls),
		WITH_DECODER(
			test_bytes_inside_an_instruction_and_fields_of_other_arguments_do_not_count),
		WITH_DECODER(test_depth_counts_the_pointers_that_were_followed),
		WITH_DECODER(test_counters_change_by_one),
		WITH_DECODER(test_stride_is_neither_an_offset_nor_the_size_of_the_frame),
		WITH_DECODER(test_cheap_place_is_reached_once_with_its_operands_intact),
		WITH_DECODER(test_exits_are_returns_and_tail_calls_but_no_jumps_to_cold_parts),
		cmocka_unit_test(test_first_argument_of_a_usdt_probe),
		WITH_DECODER(test_closed_decoder_leaves_no_library_in_memory_and_knows_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
