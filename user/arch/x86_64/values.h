/*
 * machine.h: what is known of the registers while a function is followed, one instruction at a
 * time. Only moves, additions and comparisons are understood. Any other instruction makes the
 * registers that it names unknown.
 */
#ifndef JVMLAG_X86_64_MACHINE_H
#define JVMLAG_X86_64_MACHINE_H

#include "arch/capstone.h"
#include "arch/registers.h"

enum known_kind {
	KNOWN_NOTHING = 0,
	KNOWN_NUMBER,
	KNOWN_SECOND_ARGUMENT,
	KNOWN_POINTER, /* `number` bytes into an object that the first argument leads to */
};

struct known {
	enum known_kind kind;
	unsigned int depth; /* of a pointer, as in struct field_use */
	uint64_t number;
};

/* A register's index is its place in struct pt_regs. */
#define REGISTER_INDEX(offset) ((offset) / sizeof(uint64_t))
#define REGISTER_COUNT REGISTER_INDEX(sizeof(struct user_regs_struct))

struct machine {
	uint64_t address; /* of the next instruction */
	struct known registers[REGISTER_COUNT];
	struct known compared[2]; /* the two values that the flags describe */
	/* If set, memory at a known address is taken to be constant, and read from this library. */
	const struct code *constants;
};

enum flow {
	FLOW_ON, /* the machine's address is that of the instruction to follow */
	FLOW_EITHER_WAY, /* the same, unless the branch to the instruction's operand is taken */
	FLOW_RETURNS,
	FLOW_LOST, /* at a trap, or at a jump to an unknown address */
};

enum flow machine_step(struct machine *machine, const cs_insn *instruction);

/* What is known of a memory operand's address, before the instruction has run. */
struct known machine_address(const struct machine *machine, const cs_insn *instruction,
			     const cs_x86_op *memory);
/* The index of the general register that `name` is, or is a part of; else REGISTER_COUNT. */
size_t machine_register_index(unsigned int name);
/* Whether the instruction is a jump of any kind, with or without a condition. */
bool machine_is_jump(const cs_insn *instruction);
/* The lowest `size` bytes of a number. */
uint64_t machine_truncate(uint64_t number, size_t size);

#endif
