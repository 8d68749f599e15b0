/* The machine for x86-64. Capstone lists an instruction's destination as its first operand. */
#if defined(__x86_64__)

#include "arch/machine.h"

#include "arch/x86_64/values.h"
#include "base/value.h"

bool code_is_safe_to_probe(const struct code *code)
{
	(void)code;
	return true;
}

static bool is_move(unsigned int id)
{
	return id == X86_INS_MOV || id == X86_INS_MOVZX || id == X86_INS_MOVSX ||
	       id == X86_INS_MOVSXD;
}

static bool is_comparison(unsigned int id)
{
	return id == X86_INS_CMP || id == X86_INS_TEST;
}

static bool is_second_argument(const struct machine *machine, const cs_x86_op *operand)
{
	size_t index =
		operand->type == X86_OP_REG ? values_register_index(operand->reg) : REGISTER_COUNT;

	return index < REGISTER_COUNT && machine->registers[index].kind == KNOWN_SECOND_ARGUMENT;
}

/* What the instruction adds to its first operand, as a number of that operand's size. */
static uint64_t added_by(const cs_insn *instruction)
{
	const cs_x86_op *operands = instruction->detail->x86.operands;
	unsigned int id = instruction->id;
	uint64_t amount = 0;

	if (id == X86_INS_INC || id == X86_INS_DEC)
		amount = 1;
	else if ((id == X86_INS_ADD || id == X86_INS_SUB) && operands[1].type == X86_OP_IMM)
		amount = (uint64_t)operands[1].imm;
	return machine_truncate(id == X86_INS_DEC || id == X86_INS_SUB ? -amount : amount,
				operands[0].size);
}

static unsigned int actions_on(const struct machine *machine, const cs_insn *instruction,
			       size_t index)
{
	const cs_x86_op *operands = instruction->detail->x86.operands;
	uint64_t added = added_by(instruction);

	if (is_comparison(instruction->id) || (is_move(instruction->id) && index == 1))
		return ACTION_BIT(FIELD_READ);
	if (is_move(instruction->id) && is_second_argument(machine, &operands[1]))
		return ACTION_BIT(FIELD_WRITE) | ACTION_BIT(FIELD_STORE_OF_ARGUMENT);
	if (is_move(instruction->id))
		return ACTION_BIT(FIELD_WRITE);
	if (added == 1)
		return ACTION_BIT(FIELD_INCREMENT);
	return added && added == machine_truncate(UINT64_MAX, operands[0].size)
		       ? ACTION_BIT(FIELD_DECREMENT)
		       : 0;
}

static void describe_operands(const struct machine *machine, const cs_insn *instruction,
			      struct step *step)
{
	const cs_x86 *x86 = &instruction->detail->x86;
	const cs_x86_op *operands = x86->operands;

	for (size_t i = 0; i < MIN(x86->op_count, COUNT_OF(step->accesses)); i++) {
		if (operands[i].type == X86_OP_MEM)
			step->accesses[i] =
				(struct access){ values_address(machine, instruction, &operands[i]),
						 operands[i].size,
						 actions_on(machine, instruction, i) };
	}
	step->is_plain = is_comparison(instruction->id);
	if (operands[0].type != X86_OP_REG)
		return;
	if (is_move(instruction->id) || instruction->id == X86_INS_LEA) {
		step->is_plain = true;
		step->written = UINT64_C(1) << values_register_index(operands[0].reg);
	}
	/* The size of a stack frame is no stride. */
	if (operands[0].reg != X86_REG_RSP)
		step->stride = instruction->id == X86_INS_IMUL && x86->op_count == 3
				       ? (uint64_t)operands[2].imm
				       : added_by(instruction);
}

static void describe_flow(const cs_insn *instruction, struct step *step)
{
	const cs_x86_op *first = &instruction->detail->x86.operands[0];
	uint64_t constant = first->type == X86_OP_IMM ? (uint64_t)first->imm : 0;
	unsigned int id = instruction->id;

	step->destination = values_is_jump(instruction) ? constant : 0;
	step->callee = id == X86_INS_CALL ? constant : 0;
	step->always_jumps = id == X86_INS_JMP;
	step->pops_frame = id == X86_INS_POP || id == X86_INS_LEAVE;
	/*
	 * See branch_setup_xol_ops() and push_setup_xol_ops() in Linux's arch/x86/kernel/uprobes.c.
	 */
	step->is_emulated = step->destination || (id == X86_INS_PUSH && first->type == X86_OP_REG);
}

struct step machine_step(struct decoder *decoder, struct machine *machine)
{
	const cs_insn *instruction = capstone_decode(decoder, machine->address);
	struct step step = { machine->address };

	if (!instruction)
		return step;
	step.size = instruction->size;
	describe_operands(machine, instruction, &step);
	describe_flow(instruction, &step);
	step.flow = values_run(machine, instruction);
	return step;
}

#endif
