/*
 * machine.h: follows a function one instruction at a time, and keeps what is known of the
 * registers. Each processor's folder has one such machine, and code.c puts its questions to it.
 * Only moves, additions and comparisons are understood. Any other instruction makes the registers
 * that it may write unknown.
 */
#ifndef JVMLAG_MACHINE_H
#define JVMLAG_MACHINE_H

#include "arch/code.h"
#include "arch/registers.h"

enum known_kind {
	KNOWN_NOTHING = 0,
	KNOWN_NUMBER,
	KNOWN_SECOND_ARGUMENT,
	KNOWN_POINTER, /* `number` bytes into an object that the first argument leads to */
	KNOWN_FIELD, /* the 32 bits that lay at such a pointer, plus `added` */
};

struct known {
	enum known_kind kind;
	unsigned int depth; /* of a pointer, as in struct field_use */
	uint64_t number;
	uint32_t added;
};

#define NOTHING ((struct known){ KNOWN_NOTHING })
#define NUMBER(value) ((struct known){ KNOWN_NUMBER, 0, (uint64_t)(value) })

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
	FLOW_LOST = 0, /* at a trap, at a jump to an unknown address, or at no instruction */
	FLOW_ON, /* the machine's address is that of the instruction to follow */
	FLOW_EITHER_WAY, /* the same, unless the jump to the step's destination is taken */
	FLOW_RETURNS,
};

#define ACTION_BIT(field_action) (1U << (field_action))

struct access {
	struct known address;
	uint32_t size;
	unsigned int actions;
};

/* What one instruction has done. */
struct step {
	uint64_t address, size; /* a size of 0 if the function has no instruction there */
	enum flow flow;
	uint64_t destination, callee; /* of a jump and of a call, if the instruction holds them */
	bool always_jumps, pops_frame;
	bool is_emulated; /* by the kernel under a probe, which spares a single step */
	/* A plain instruction changes only the flags and the registers in `written`. */
	bool is_plain;
	uint64_t written; /* a bit for the index of each register */
	uint64_t stride; /* the constant by which it has advanced or multiplied a register */
	struct access accesses[2];
};

/* Chooses the function for machine_step(). False for a decoder of NULL. */
bool machine_select(struct decoder *decoder, const struct code *function);
struct step machine_step(struct decoder *decoder, struct machine *machine);

/* What a load of up to 8 bytes gives. */
static inline struct known machine_load(const struct machine *machine, struct known address,
					size_t size)
{
	const struct code *constants = machine->constants;
	uint64_t number = 0;

	if (address.kind == KNOWN_POINTER && size == sizeof(uint64_t))
		return (struct known){ KNOWN_POINTER, address.depth + 1, 0 };
	if (address.kind == KNOWN_POINTER && size == sizeof(uint32_t))
		return (struct known){ KNOWN_FIELD, address.depth, address.number };
	if (address.kind == KNOWN_NUMBER && constants && size <= sizeof(number) &&
	    constants->read(constants->library, address.number, &number, size))
		return NUMBER(number);
	return NOTHING;
}

/* The lowest `size` bytes of a number. */
static inline uint64_t machine_truncate(uint64_t number, size_t size)
{
	return size < sizeof(number) ? number & ((UINT64_C(1) << 8 * size) - 1) : number;
}

#endif
