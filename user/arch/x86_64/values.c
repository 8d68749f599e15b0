/* Capstone lists the destination of an instruction as its first operand. */
#if defined(__x86_64__)

#include "arch/x86_64/values.h"

#include "base/value.h"

/* clang-format off */
#define LETTERED(x) X86_REG_R##x##X, X86_REG_E##x##X, { X86_REG_##x##X, X86_REG_##x##L, X86_REG_##x##H }
#define NAMED(xx) X86_REG_R##xx, X86_REG_E##xx, { X86_REG_##xx, X86_REG_##xx##L }
#define NUMBERED(n) X86_REG_R##n, X86_REG_R##n##D, { X86_REG_R##n##W, X86_REG_R##n##B }

static const struct general_register {
	size_t offset;
	x86_reg whole, low_half, small_parts[3];
	bool survives_calls; /* by the System V ABI */
} general_registers[] = {
	{ REGISTER(rax), LETTERED(A) },        { REGISTER(rbx), LETTERED(B), true },
	{ REGISTER(rcx), LETTERED(C) },        { REGISTER(rdx), LETTERED(D) },
	{ REGISTER(rsi), NAMED(SI) },          { REGISTER(rdi), NAMED(DI) },
	{ REGISTER(rbp), NAMED(BP), true },    { REGISTER(rsp), NAMED(SP) },
	{ REGISTER(r8), NUMBERED(8) },         { REGISTER(r9), NUMBERED(9) },
	{ REGISTER(r10), NUMBERED(10) },       { REGISTER(r11), NUMBERED(11) },
	{ REGISTER(r12), NUMBERED(12), true }, { REGISTER(r13), NUMBERED(13), true },
	{ REGISTER(r14), NUMBERED(14), true }, { REGISTER(r15), NUMBERED(15), true },
};
/* clang-format on */

static const struct general_register *find_register(unsigned int name)
{
	for (size_t i = 0; name != X86_REG_INVALID && i < COUNT_OF(general_registers); i++) {
		const struct general_register *found = &general_registers[i];

		if (name == found->whole || name == found->low_half ||
		    name == found->small_parts[0] || name == found->small_parts[1] ||
		    name == found->small_parts[2])
			return found;
	}
	return NULL;
}

size_t values_register_index(unsigned int name)
{
	const struct general_register *found = find_register(name);

	return found ? REGISTER_INDEX(found->offset) : REGISTER_COUNT;
}

/* What a read through this name gives, or a write leaves. Writing the low half clears the rest. */
static struct known through(const struct general_register *named, unsigned int name,
			    struct known value)
{
	if (name == named->whole)
		return value;
	return name == named->low_half && value.kind == KNOWN_NUMBER
		       ? NUMBER((uint32_t)value.number)
		       : NOTHING;
}

static struct known read_register(const struct machine *machine, unsigned int name)
{
	const struct general_register *found = find_register(name);

	return found ? through(found, name, machine->registers[REGISTER_INDEX(found->offset)])
		     : NOTHING;
}

/* The stack is not followed, so the stack pointer always stays unknown. */
static void write_register(struct machine *machine, unsigned int name, struct known value)
{
	const struct general_register *found = find_register(name);

	if (found && found->whole != X86_REG_RSP)
		machine->registers[REGISTER_INDEX(found->offset)] = through(found, name, value);
}

struct known values_address(const struct machine *machine, const cs_insn *instruction,
			    const cs_x86_op *memory)
{
	const x86_op_mem *parts = &memory->mem;
	struct known address = parts->base == X86_REG_RIP
				       ? NUMBER(instruction->address + instruction->size)
				       : read_register(machine, parts->base);
	struct known index = read_register(machine, parts->index);

	if (parts->segment != X86_REG_INVALID ||
	    instruction->detail->x86.addr_size != sizeof(uint64_t))
		return NOTHING;
	address.number += (uint64_t)parts->disp;
	if (parts->index == X86_REG_INVALID)
		return address;
	return address.kind == KNOWN_NUMBER && index.kind == KNOWN_NUMBER
		       ? NUMBER(address.number + index.number * (uint64_t)parts->scale)
		       : NOTHING;
}

static struct known read_operand(const struct machine *machine, const cs_insn *instruction,
				 size_t index)
{
	const cs_x86_op *operand = &instruction->detail->x86.operands[index];

	if (index >= instruction->detail->x86.op_count)
		return NOTHING;
	if (operand->type == X86_OP_REG)
		return read_register(machine, operand->reg);
	if (operand->type == X86_OP_MEM)
		return machine_load(machine, values_address(machine, instruction, operand),
				    operand->size);
	return operand->type == X86_OP_IMM ? NUMBER(operand->imm) : NOTHING;
}

/* Capstone's record of which operands are written has errors, so all of them count as written. */
static void forget_registers(struct machine *machine, const cs_insn *instruction)
{
	const cs_detail *detail = instruction->detail;

	for (size_t i = 0; i < detail->x86.op_count; i++) {
		if (detail->x86.operands[i].type == X86_OP_REG)
			write_register(machine, detail->x86.operands[i].reg, NOTHING);
	}
	for (size_t i = 0; i < detail->regs_write_count; i++)
		write_register(machine, detail->regs_write[i], NOTHING);
}

static void forget_registers_of_callee(struct machine *machine)
{
	for (size_t i = 0; i < COUNT_OF(general_registers); i++) {
		if (!general_registers[i].survives_calls)
			write_register(machine, general_registers[i].whole, NOTHING);
	}
}

/* Runs an instruction that leaves the flags alone. False if the instruction is of another kind. */
static bool run_move(struct machine *machine, const cs_insn *instruction)
{
	const cs_x86_op *operands = instruction->detail->x86.operands;
	unsigned int id = instruction->id;
	struct known value = NOTHING;

	if (id == X86_INS_NOP || id == X86_INS_ENDBR64 || id == X86_INS_PUSH)
		return true;
	if (id == X86_INS_LEA)
		value = values_address(machine, instruction, &operands[1]);
	else if (id == X86_INS_MOV || id == X86_INS_MOVABS || id == X86_INS_MOVZX ||
		 id == X86_INS_MOVSXD)
		value = read_operand(machine, instruction, 1);
	else if (id != X86_INS_POP)
		return false;
	if (id == X86_INS_MOVSXD)
		value = value.kind == KNOWN_NUMBER ? NUMBER((int32_t)value.number) : NOTHING;
	if (operands[0].type == X86_OP_REG)
		write_register(machine, operands[0].reg, value);
	return true;
}

static void run_arithmetic(struct machine *machine, const cs_insn *instruction)
{
	const cs_x86_op *operands = instruction->detail->x86.operands;
	struct known left = read_operand(machine, instruction, 0);
	struct known right = read_operand(machine, instruction, 1);
	unsigned int id = instruction->id;
	bool to_register = operands[0].type == X86_OP_REG;

	machine->compared[0] = machine->compared[1] = NOTHING;
	if (id == X86_INS_CMP) {
		left.number = machine_truncate(left.number, operands[0].size);
		right.number = machine_truncate(right.number, operands[0].size);
		machine->compared[0] = left;
		machine->compared[1] = right;
	} else if ((id == X86_INS_ADD || id == X86_INS_SUB) && to_register &&
		   right.kind == KNOWN_NUMBER) {
		left.number += id == X86_INS_ADD ? right.number : -right.number;
		write_register(machine, operands[0].reg, left);
	} else if (id == X86_INS_XOR && to_register && operands[1].type == X86_OP_REG &&
		   operands[0].reg == operands[1].reg) {
		write_register(machine, operands[0].reg, NUMBER(0));
	} else if (id == X86_INS_CALL) {
		forget_registers_of_callee(machine);
	} else if (id != X86_INS_TEST) {
		forget_registers(machine, instruction);
	}
}

/*
 * False if it is unknown whether the jump is taken. Only the unsigned conditions are decided, since
 * a switch uses no others.
 */
static bool decide_jump(const struct machine *machine, unsigned int id, bool *taken)
{
	uint64_t left = machine->compared[0].number, right = machine->compared[1].number;
	const struct {
		unsigned int id;
		bool taken;
	} conditions[] = {
		{ X86_INS_JA, left > right },  { X86_INS_JAE, left >= right },
		{ X86_INS_JB, left < right },  { X86_INS_JBE, left <= right },
		{ X86_INS_JE, left == right }, { X86_INS_JNE, left != right },
	};

	*taken = true;
	for (size_t i = 0; i < COUNT_OF(conditions); i++) {
		if (conditions[i].id != id)
			continue;
		*taken = conditions[i].taken;
		return machine->compared[0].kind == KNOWN_NUMBER &&
		       machine->compared[1].kind == KNOWN_NUMBER;
	}
	return id == X86_INS_JMP;
}

static enum flow run_jump(struct machine *machine, const cs_insn *instruction)
{
	struct known destination = read_operand(machine, instruction, 0);
	bool taken;

	if (destination.kind != KNOWN_NUMBER)
		return FLOW_LOST;
	if (!decide_jump(machine, instruction->id, &taken)) {
		forget_registers(machine, instruction);
		return FLOW_EITHER_WAY;
	}
	if (taken)
		machine->address = destination.number;
	return FLOW_ON;
}

bool values_is_jump(const cs_insn *instruction)
{
	const cs_detail *detail = instruction->detail;

	/* Capstone puts `loop` only into X86_GRP_BRANCH_RELATIVE, which has direct calls too. */
	for (size_t i = 0; i < detail->groups_count; i++) {
		if (detail->groups[i] == X86_GRP_JUMP ||
		    detail->groups[i] == X86_GRP_BRANCH_RELATIVE)
			return instruction->id != X86_INS_CALL;
	}
	return false;
}

enum flow values_run(struct machine *machine, const cs_insn *instruction)
{
	unsigned int id = instruction->id;

	machine->address = instruction->address + instruction->size;
	if (id == X86_INS_RET)
		return FLOW_RETURNS;
	if (id == X86_INS_UD2 || id == X86_INS_INT3 || id == X86_INS_HLT)
		return FLOW_LOST;
	if (values_is_jump(instruction))
		return run_jump(machine, instruction);
	if (!run_move(machine, instruction))
		run_arithmetic(machine, instruction);
	return FLOW_ON;
}

#endif
