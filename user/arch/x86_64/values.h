/* values.h: what an x86-64 instruction makes of the values that a machine knows. */
#ifndef JVMLAG_X86_64_VALUES_H
#define JVMLAG_X86_64_VALUES_H

#include "arch/machine.h"
#include "arch/x86_64/capstone.h"

enum flow values_run(struct machine *machine, const cs_insn *instruction);

/* What is known of a memory operand's address, before the instruction has run. */
struct known values_address(const struct machine *machine, const cs_insn *instruction,
			    const cs_x86_op *memory);
/* The index of the general register that `name` is, or is a part of; else REGISTER_COUNT. */
size_t values_register_index(unsigned int name);
/* Whether the instruction is a jump of any kind, with or without a condition. */
bool values_is_jump(const cs_insn *instruction);

#endif
