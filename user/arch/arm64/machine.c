/*
 * The machine for arm64. Its instructions have one size and fixed fields, so it needs no
 * disassembler. The patterns are those of "A64 instruction set encoding" in the Arm Architecture
 * Reference Manual.
 */
#if defined(__aarch64__)

#include "arch/machine.h"

#include <stdlib.h>

#include "base/value.h"

#define INSTRUCTION_BYTES 4
#define LAST_CALLER_SAVED 18
#define LINK_REGISTER 30
/* The number of both the stack pointer and the zero register. */
#define SPECIAL_REGISTER 31
#define PAGE_BITS 12

#define BRANCH_MASK 0xfc000000
#define BRANCH 0x14000000
#define LITERAL_LOAD_MASK 0x3b000000
#define LITERAL_LOAD 0x18000000

struct decoder {
	struct code function;
};

struct instruction {
	uint32_t word;
	struct machine *machine;
	struct step *step;
};

static uint32_t bits(const struct instruction *in, unsigned int first, unsigned int count)
{
	return in->word >> first & ((1U << count) - 1);
}

static uint64_t with_sign(uint64_t number, unsigned int bit_count)
{
	return (uint64_t)((int64_t)(number << (64 - bit_count)) >> (64 - bit_count));
}

static uint64_t signed_bits(const struct instruction *in, unsigned int first, unsigned int count)
{
	return with_sign(bits(in, first, count), count);
}

/* The first bits of the fields that name registers. */
enum field {
	DESTINATION = 0,
	SOURCE = 5,
	THIRD = 10,
	SECOND = 16
};

static bool is_special(const struct instruction *in, enum field field)
{
	return bits(in, field, 5) == SPECIAL_REGISTER;
}

/* The stack is not followed, so the special register is never known. */
static struct known get(const struct instruction *in, enum field field)
{
	return in->machine->registers[bits(in, field, 5)];
}

static struct known get_or_zero(const struct instruction *in, enum field field)
{
	return is_special(in, field) ? NUMBER(0) : get(in, field);
}

static void set(const struct instruction *in, enum field field, struct known value)
{
	in->step->written |= UINT64_C(1) << bits(in, field, 5);
	if (!is_special(in, field))
		in->machine->registers[bits(in, field, 5)] = value;
}

static struct known low_half(struct known value)
{
	if (value.kind == KNOWN_NUMBER)
		return NUMBER((uint32_t)value.number);
	return value.kind == KNOWN_FIELD ? value : NOTHING;
}

/* The top bit of a calculation says whether it has 64 bits or 32. */
static struct known sized(const struct instruction *in, struct known value)
{
	return bits(in, 31, 1) ? value : low_half(value);
}

static void set_result(const struct instruction *in, struct known value)
{
	in->step->is_plain = true;
	set(in, DESTINATION, sized(in, value));
}

static struct known plus(struct known left, struct known right)
{
	if (right.kind != KNOWN_NUMBER || left.kind == KNOWN_SECOND_ARGUMENT)
		return NOTHING;
	if (left.kind == KNOWN_FIELD)
		left.added += (uint32_t)right.number;
	else
		left.number += right.number;
	return left;
}

/* The second register, as in "w1, sxtb #2". */
static struct known extended(const struct instruction *in, unsigned int shift)
{
	struct known value = get_or_zero(in, SECOND);
	unsigned int size = 1U << bits(in, 13, 2);

	if (value.kind != KNOWN_NUMBER)
		return NOTHING;
	return NUMBER((bits(in, 15, 1) ? with_sign(value.number, 8 * size)
				       : machine_truncate(value.number, size))
		      << shift);
}

/* ---- Calculations ---- */

static void add_or_subtract(const struct instruction *in, struct known left, struct known right)
{
	bool subtracts = bits(in, 30, 1), sets_flags = bits(in, 29, 1);

	if (sets_flags) {
		in->machine->compared[0] = subtracts ? sized(in, left) : NOTHING;
		in->machine->compared[1] = sized(in, right);
	}
	right.number = subtracts ? -right.number : right.number;
	set_result(in, plus(left, right));
}

static void add_constant(const struct instruction *in)
{
	uint64_t amount = (uint64_t)bits(in, 10, 12) << 12 * bits(in, 22, 1);

	/* Neither the size of a stack frame nor the last part of an address is a stride. */
	if (!bits(in, 29, 2) && bits(in, SOURCE, 5) == bits(in, DESTINATION, 5) &&
	    !is_special(in, SOURCE) && get(in, SOURCE).kind != KNOWN_NUMBER)
		in->step->stride = amount;
	add_or_subtract(in, get(in, SOURCE), NUMBER(amount));
}

static void add_extended(const struct instruction *in)
{
	add_or_subtract(in, get(in, SOURCE), extended(in, bits(in, 10, 3)));
}

static void add_shifted_left(const struct instruction *in)
{
	struct known right = get_or_zero(in, SECOND);

	add_or_subtract(in, get_or_zero(in, SOURCE),
			right.kind == KNOWN_NUMBER ? NUMBER(right.number << bits(in, 10, 6))
						   : NOTHING);
}

static void multiply(const struct instruction *in)
{
	if (get(in, SECOND).kind == KNOWN_NUMBER)
		in->step->stride = get(in, SECOND).number;
	set_result(in, NOTHING);
}

static void move_register(const struct instruction *in)
{
	set_result(in, get_or_zero(in, SECOND));
}

static void move_constant(const struct instruction *in)
{
	set_result(in, NUMBER((uint64_t)bits(in, 5, 16) << 16 * bits(in, 21, 2)));
}

static void form_address(const struct instruction *in)
{
	uint64_t offset = signed_bits(in, 5, 19) << 2 | bits(in, 29, 2);
	unsigned int shift = bits(in, 31, 1) * PAGE_BITS;

	in->step->is_emulated = true;
	set(in, DESTINATION, NUMBER(((in->step->address >> shift) + offset) << shift));
}

/* ---- Loads and stores ---- */

static unsigned int actions_of_store(struct known address, struct known value)
{
	bool is_same_field = value.kind == KNOWN_FIELD && value.depth == address.depth &&
			     value.number == address.number;

	if (is_same_field && value.added == 1)
		return ACTION_BIT(FIELD_INCREMENT);
	if (is_same_field && value.added == UINT32_MAX)
		return ACTION_BIT(FIELD_DECREMENT);
	return ACTION_BIT(FIELD_WRITE) |
	       (value.kind == KNOWN_SECOND_ARGUMENT ? ACTION_BIT(FIELD_STORE_OF_ARGUMENT) : 0);
}

enum transfer {
	STORE,
	LOAD,
	LOAD_WITH_SIGN,
	LOAD_HALF_WITH_SIGN
};

static void transfer(const struct instruction *in, enum transfer kind, enum field field,
		     struct known address, uint32_t size)
{
	struct access *access = &in->step->accesses[field != DESTINATION];
	bool is_vector = bits(in, 26, 1);
	struct known value;

	if (is_vector)
		return;
	*access = (struct access){ address, size,
				   kind == STORE ? actions_of_store(address, get(in, field))
						 : ACTION_BIT(FIELD_READ) };
	if (kind == STORE)
		return;
	value = machine_load(in->machine, address, size);
	if (kind != LOAD)
		value = value.kind == KNOWN_NUMBER ? NUMBER(with_sign(value.number, 8 * size))
						   : NOTHING;
	set(in, field, kind == LOAD_HALF_WITH_SIGN ? low_half(value) : value);
	in->step->is_plain = true;
	in->step->pops_frame |= bits(in, field, 5) == LINK_REGISTER;
}

static void transfer_one(const struct instruction *in, struct known address)
{
	uint32_t size = 1U << bits(in, 30, 2);
	enum transfer kind = bits(in, 22, 2);
	bool only_prefetches = size == sizeof(uint64_t) && kind > LOAD;

	if (!only_prefetches)
		transfer(in, kind, DESTINATION, address, size);
}

static void transfer_at_scaled_offset(const struct instruction *in)
{
	transfer_one(in, plus(get(in, SOURCE), NUMBER(bits(in, 10, 12) << bits(in, 30, 2))));
}

static void transfer_at_index(const struct instruction *in)
{
	struct known base = get(in, SOURCE);

	/* An element of an array is no field, whatever its index. */
	transfer_one(in, base.kind == KNOWN_NUMBER
				 ? plus(base, extended(in, bits(in, 12, 1) * bits(in, 30, 2)))
				 : NOTHING);
}

static void transfer_in_order(const struct instruction *in)
{
	transfer(in, bits(in, 22, 1), DESTINATION, get(in, SOURCE), 1U << bits(in, 30, 2));
}

/* MOVES_BASE is a bit of the mode. If no other bit is set, the base moves after the access. */
#define MOVES_BASE 1
#define MOVES_BASE_AFTERWARDS 1

/* The address that is accessed. The two bits of `mode` may also move the base by the offset. */
static struct known take_address(const struct instruction *in, uint32_t mode, uint64_t offset)
{
	struct known base = get(in, SOURCE), moved = plus(base, NUMBER(offset));

	if (mode & MOVES_BASE) {
		in->step->stride = is_special(in, SOURCE) ? 0 : offset;
		set(in, SOURCE, moved);
	}
	return mode == MOVES_BASE_AFTERWARDS ? base : moved;
}

static void transfer_at_small_offset(const struct instruction *in)
{
	transfer_one(in, take_address(in, bits(in, 10, 2), signed_bits(in, 12, 9)));
}

static void transfer_pair(const struct instruction *in)
{
	uint32_t size = 4U << (bits(in, 26, 1) ? bits(in, 30, 2) : bits(in, 31, 1));
	enum transfer kind = bits(in, 22, 1) << bits(in, 30, 1);
	struct known address = take_address(in, bits(in, 23, 2), signed_bits(in, 15, 7) * size);

	transfer(in, kind, DESTINATION, address, size);
	transfer(in, kind, THIRD, plus(address, NUMBER(size)), size);
}

/* ---- Jumps ---- */

static void jump_if_unknown(const struct instruction *in, unsigned int offset_bits)
{
	in->step->destination = in->step->address + signed_bits(in, 5, offset_bits) * 4;
	in->step->flow = FLOW_EITHER_WAY;
	in->step->is_emulated = true;
}

static void jump_on_register(const struct instruction *in)
{
	jump_if_unknown(in, bits(in, 25, 1) ? 14 : 19);
}

/*
 * Only the unsigned conditions are decided, since a switch uses no others. The lowest bit of a
 * condition negates it.
 */
static void jump_on_flags(const struct instruction *in)
{
	const struct known *compared = in->machine->compared;
	uint64_t left = compared[0].number, right = compared[1].number;
	const int holds[8] = { left == right, left >= right, -1, -1, left > right, -1, -1, -1 };

	jump_if_unknown(in, 19);
	if (compared[0].kind != KNOWN_NUMBER || compared[1].kind != KNOWN_NUMBER ||
	    holds[bits(in, 1, 3)] < 0)
		return;
	in->step->flow = FLOW_ON;
	if ((uint32_t)holds[bits(in, 1, 3)] != bits(in, 0, 1))
		in->machine->address = in->step->destination;
}

static uint64_t far_destination(uint32_t word, uint64_t address)
{
	return address + with_sign(word, 26) * INSTRUCTION_BYTES;
}

static void jump(const struct instruction *in)
{
	in->machine->address = in->step->destination = far_destination(in->word, in->step->address);
	in->step->always_jumps = in->step->is_emulated = true;
}

static void jump_to_register(const struct instruction *in)
{
	in->machine->address = get(in, SOURCE).number;
	in->step->flow = get(in, SOURCE).kind == KNOWN_NUMBER ? FLOW_ON : FLOW_LOST;
	in->step->always_jumps = true;
}

static void call_register(const struct instruction *in)
{
	for (size_t i = 0; i <= LAST_CALLER_SAVED; i++)
		in->machine->registers[i] = NOTHING;
	in->machine->registers[LINK_REGISTER] = in->machine->compared[0] = NOTHING;
}

static void call(const struct instruction *in)
{
	in->step->callee = far_destination(in->word, in->step->address);
	call_register(in);
}

static void return_to_caller(const struct instruction *in)
{
	in->step->flow = FLOW_RETURNS;
}

static void trap(const struct instruction *in)
{
	in->step->flow = FLOW_LOST;
}

/* ---- All else ---- */

/* No-ops, landing pads, barriers, and the signing of the return address. */
static void hint(const struct instruction *in)
{
	in->step->is_plain = true;
}

static void other_transfer(const struct instruction *in)
{
	set(in, DESTINATION, NOTHING);
	set(in, SOURCE, NOTHING);
	set(in, THIRD, NOTHING);
	set(in, SECOND, NOTHING);
}

static void other(const struct instruction *in)
{
	set(in, DESTINATION, NOTHING);
	in->machine->compared[0] = NOTHING;
}

/* clang-format off */
static const struct pattern {
	uint32_t mask, value;
	void (*run)(const struct instruction *in);
} patterns[] = {
	{ 0x1f800000, 0x11000000, add_constant },              /* add, sub, cmp with a constant */
	{ 0x1fe00000, 0x0b200000, add_extended },
	{ 0x1fe00000, 0x0b000000, add_shifted_left },
	{ 0x7f008000, 0x1b000000, multiply },                  /* mul, madd, umaddl */
	{ 0x7fe0ffe0, 0x2a0003e0, move_register },
	{ 0x7f800000, 0x52800000, move_constant },             /* movz */
	{ 0x1f000000, 0x10000000, form_address },              /* adr, adrp */
	{ 0x3b000000, 0x39000000, transfer_at_scaled_offset }, /* ldr, str */
	{ 0x3b200c00, 0x38200800, transfer_at_index },
	{ 0x3b200000, 0x38000000, transfer_at_small_offset },  /* ldur, stur, and those that move the base */
	{ 0x3fa00000, 0x08800000, transfer_in_order },         /* ldar, stlr */
	{ 0x3a000000, 0x28000000, transfer_pair },             /* ldp, stp */
	{ 0x0a000000, 0x08000000, other_transfer },
	{ 0x7c000000, 0x34000000, jump_on_register },          /* cbz, cbnz, tbz, tbnz */
	{ 0xff000000, 0x54000000, jump_on_flags },
	{ BRANCH_MASK, BRANCH, jump },
	{ BRANCH_MASK, 0x94000000, call },
	{ 0xfeff0000, 0xd61f0000, jump_to_register },
	{ 0xfeff0000, 0xd63f0000, call_register },
	{ 0xffff0000, 0xd65f0000, return_to_caller },
	{ 0xffffe01f, 0xd503201f, hint },
	{ 0xff000000, 0xd4000000, trap },                      /* brk, svc */
	{ 0xffff0000, 0x00000000, trap },                      /* udf */
	{ 0, 0, other },
};
/* clang-format on */

static bool read_words(const struct code *code, uint64_t address, uint32_t *words, size_t count)
{
	return code->read(code->library, address, words, count * INSTRUCTION_BYTES);
}

/*
 * For erratum 843419 of the Cortex-A53, the linker moves some loads and stores out of their
 * function. A jump takes the place of such an instruction, and a jump back follows it.
 */
static uint32_t moved_instruction(const struct code *function, uint64_t address, uint32_t word)
{
	uint64_t veneer = far_destination(word, address);
	uint32_t words[2];

	if ((word & BRANCH_MASK) != BRANCH || veneer - function->address < function->size ||
	    !read_words(function, veneer, words, 2) || (words[1] & BRANCH_MASK) != BRANCH)
		return word;
	return far_destination(words[1], veneer) == address ? words[0] : word;
}

struct step machine_step(struct decoder *decoder, struct machine *machine)
{
	const struct code *function = &decoder->function;
	struct step step = { machine->address };
	struct instruction in = { 0, machine, &step };
	const struct pattern *pattern = patterns;

	if (step.address - function->address >= function->size / 4 * 4 ||
	    step.address % INSTRUCTION_BYTES || !read_words(function, step.address, &in.word, 1))
		return step;
	in.word = moved_instruction(function, step.address, in.word);
	step.size = INSTRUCTION_BYTES;
	step.flow = FLOW_ON;
	machine->address += INSTRUCTION_BYTES;
	while ((in.word & pattern->mask) != pattern->value)
		pattern++;
	pattern->run(&in);
	return step;
}

bool machine_select(struct decoder *decoder, const struct code *function)
{
	if (decoder) {
		decoder->function = *function;
		decoder->function.size = MIN(function->size, CODE_MAX_BYTES);
	}
	return decoder;
}

struct decoder *code_open_decoder(const char **reason)
{
	*reason = "out of memory";
	return calloc(1, sizeof(struct decoder));
}

void code_close_decoder(struct decoder *decoder)
{
	free(decoder);
}

/*
 * Before Linux 6.12, simulate_ldr_literal() (arch/arm64/kernel/probes/simulate-insn.c) reads the
 * user's memory as if it were the kernel's, which is an oops.
 */
bool code_is_safe_to_probe(const struct code *code)
{
	uint32_t word;

	return read_words(code, code->address, &word, 1) &&
	       (word & LITERAL_LOAD_MASK) != LITERAL_LOAD;
}

#endif
