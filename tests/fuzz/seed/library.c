/*
 * A small library for fuzz_elf.c to begin with: code, data, a USDT note, and the names that
 * it looks up.
 */
int seed_variable = 1;

int seed_function_with_a_long_name(int value)
{
	return value + seed_variable;
}

__asm__(".pushsection .note.stapsdt, \"\", @note\n"
	".long 8, 36, 3\n"
	".asciz \"stapsdt\"\n"
	".quad 0x200, 0, 0\n"
	".asciz \"a\", \"b\", \"-8@%rax\"\n"
	".popsection");
