/* The questions about machine code, on small x86-64 functions that are assembled here. */
#include "testing.h"

#include <link.h>
#include <string.h>

#include "arch/code.h"
#include "arch/registers.h"

static struct decoder *decoder;

/* The "library" is the constant data of this program. */
extern const uint8_t library_start[], library_end[];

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
	X(invalid, ".byte 0x06; mov $7, %eax; ret")

__asm__(".pushsection .rodata; library_start:\n" FUNCTIONS(FUNCTION) "library_end: .popsection");

#define DECLARATION(name, text) extern const uint8_t name[], name##_end[];
FUNCTIONS(DECLARATION)
extern const uint8_t virtual_call_branch[];

#define CODE(name) \
	(&(struct code){ (uintptr_t)(name), (uintptr_t)name##_end - (uintptr_t)(name), read_library })
/* clang-format on */

static int64_t result_of(const struct code *function, uint32_t argument)
{
	uint64_t result;

	return code_result(decoder, function, argument, &result) ? (int64_t)result : -1;
}

static const char *name_of(uint32_t argument)
{
	static char name[sizeof("second")];

	assert_true(read_library(NULL, result_of(CODE(names), argument), name, sizeof(name)));
	return name;
}

TEST(test_result_is_a_constant_or_the_string_that_a_switch_chooses)
{
	assert_int_equal(result_of(CODE(constant), 0), 7);
	assert_int_equal(result_of(CODE(zero), 5), 0);
	assert_string_equal(name_of(0), "first");
	assert_string_equal(name_of(1), "second");
	assert_string_equal(name_of(2), "other");
	assert_string_equal(name_of(UINT32_MAX), "other");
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

#define ANY FIELD_ANY_OFFSET

static int64_t field_of(const struct code *function, enum field_action action, unsigned int depth,
			uint32_t size, uint32_t offset)
{
	struct field_use use = { action, depth, size, offset };

	return code_find_field(decoder, function, &use) ? (int64_t)use.offset : -1;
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

static uint64_t cheap_place(const struct code *function, size_t needed_register)
{
	struct operand operands[SITE_OPERANDS] = { [1] = { 0, needed_register, OPERAND_REGISTER,
							   8 } };
	uint64_t address;

	return code_find_cheap_place(decoder, function, operands, &address) ? address : 0;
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
		WITH_DECODER(test_closed_decoder_leaves_no_library_in_memory_and_knows_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
