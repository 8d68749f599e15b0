/* The answers for x86-64. Capstone lists an instruction's destination as its first operand. */
#if defined(__x86_64__)

#include "arch/code.h"

#include <string.h>

#include "arch/x86_64/machine.h"
#include "base/value.h"

#define NOP "\x90"
#define LANDING_PAD "\xf3\x0f\x1e\xfa" /* endbr64 */

/* A switch takes about ten instructions. */
#define MAX_RESULT_STEPS 64
#define MAX_PENDING_BRANCHES 32
#define MAX_STEPS_TO_CHEAP_PLACE 8
#define MAX_FIELD_OFFSET (1 << 20)

static bool begins_with(const struct code *code, const char *instruction)
{
	char bytes[sizeof(LANDING_PAD)] = "";

	return code->read(code->library, code->address, bytes, strlen(instruction)) &&
	       strcmp(bytes, instruction) == 0;
}

bool code_is_usdt_nop(const struct code *code)
{
	return begins_with(code, NOP);
}

uint64_t code_after_landing_pad(const struct code *function)
{
	return function->address + (begins_with(function, LANDING_PAD) ? strlen(LANDING_PAD) : 0);
}

struct decoder *code_open_decoder(const char **reason)
{
	return capstone_open(CS_ARCH_X86, CS_MODE_64, reason);
}

void code_close_decoder(struct decoder *decoder)
{
	capstone_close(decoder);
}

bool code_result(struct decoder *decoder, const struct code *function, uint32_t argument,
		 uint64_t *result)
{
	struct machine machine = { function->address, .constants = function };
	const struct known *returned = &machine.registers[REGISTER_INDEX(REGISTER(rax))];
	enum flow flow = capstone_select(decoder, function) ? FLOW_ON : FLOW_LOST;

	machine.registers[REGISTER_INDEX(ARGUMENT_REGISTER_0)] =
		(struct known){ KNOWN_NUMBER, .number = argument };
	for (int step = 0; flow == FLOW_ON && step < MAX_RESULT_STEPS; step++) {
		const cs_insn *instruction = capstone_decode(decoder, machine.address);

		flow = instruction ? machine_step(&machine, instruction) : FLOW_LOST;
	}
	if (flow != FLOW_RETURNS || returned->kind != KNOWN_NUMBER)
		return false;
	*result = returned->number;
	return true;
}

/* Is given an instruction, and the registers before it runs. Returns true to end the search. */
typedef bool instruction_test(const struct machine *machine, const cs_insn *instruction,
			      void *context);

/*
 * Follows both sides of each branch, with the first argument as a pointer. No address is visited
 * twice, which bounds the work. Paths that leave the function are not followed.
 */
static bool search(struct decoder *decoder, const struct code *function, instruction_test *test,
		   void *context)
{
	struct machine machine = { function->address }, pending[MAX_PENDING_BRANCHES];
	bool visited[CODE_MAX_BYTES] = { false };
	size_t pending_count = 0;

	if (!capstone_select(decoder, function))
		return false;
	machine.registers[REGISTER_INDEX(ARGUMENT_REGISTER_0)].kind = KNOWN_POINTER;
	machine.registers[REGISTER_INDEX(ARGUMENT_REGISTER_1)].kind = KNOWN_SECOND_ARGUMENT;
	for (;;) {
		const cs_insn *instruction = capstone_decode(decoder, machine.address);
		uint64_t within = machine.address - function->address;
		enum flow flow = FLOW_LOST;

		if (instruction && !visited[within]) {
			visited[within] = true;
			if (test(&machine, instruction, context))
				return true;
			flow = machine_step(&machine, instruction);
		}
		if (flow == FLOW_EITHER_WAY && pending_count < MAX_PENDING_BRANCHES) {
			pending[pending_count] = machine;
			pending[pending_count++].address =
				(uint64_t)instruction->detail->x86.operands[0].imm;
		} else if (flow == FLOW_RETURNS || flow == FLOW_LOST) {
			if (!pending_count)
				return false;
			machine = pending[--pending_count];
		}
	}
}

/* Whether the instruction adds `amount` to its first operand. */
static bool adds(const cs_insn *instruction, int64_t amount)
{
	const cs_x86_op *operands = instruction->detail->x86.operands;
	unsigned int id = instruction->id;

	if (id == X86_INS_INC || id == X86_INS_DEC)
		return amount == (id == X86_INS_INC ? 1 : -1);
	if ((id != X86_INS_ADD && id != X86_INS_SUB) || operands[1].type != X86_OP_IMM)
		return false;
	return machine_truncate((uint64_t)operands[1].imm, operands[0].size) ==
	       machine_truncate((uint64_t)(id == X86_INS_ADD ? amount : -amount), operands[0].size);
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
		operand->type == X86_OP_REG ? machine_register_index(operand->reg) : REGISTER_COUNT;

	return index < REGISTER_COUNT && machine->registers[index].kind == KNOWN_SECOND_ARGUMENT;
}

static bool acts_on_operand(const struct machine *machine, const cs_insn *instruction, size_t index,
			    enum field_action action)
{
	switch (action) {
	case FIELD_READ:
		return is_comparison(instruction->id) || (is_move(instruction->id) && index == 1);
	case FIELD_WRITE:
		return is_move(instruction->id) && index == 0;
	case FIELD_STORE_OF_ARGUMENT:
		return is_move(instruction->id) && index == 0 &&
		       is_second_argument(machine, &instruction->detail->x86.operands[1]);
	case FIELD_INCREMENT:
		return adds(instruction, 1);
	case FIELD_DECREMENT:
		return adds(instruction, -1);
	}
	return false;
}

static bool uses_field(const struct machine *machine, const cs_insn *instruction, void *context)
{
	const cs_x86 *x86 = &instruction->detail->x86;
	struct field_use *use = context;

	for (size_t i = 0; i < x86->op_count; i++) {
		struct known field;

		if (x86->operands[i].type != X86_OP_MEM || x86->operands[i].size != use->size ||
		    !acts_on_operand(machine, instruction, i, use->action))
			continue;
		field = machine_address(machine, instruction, &x86->operands[i]);
		if (field.kind == KNOWN_POINTER && field.depth == use->depth &&
		    field.number < MAX_FIELD_OFFSET &&
		    (use->offset == FIELD_ANY_OFFSET || use->offset == field.number)) {
			use->offset = (uint32_t)field.number;
			return true;
		}
	}
	return false;
}

bool code_find_field(struct decoder *decoder, const struct code *function, struct field_use *use)
{
	return search(decoder, function, uses_field, use);
}

struct place_search {
	const struct code *function;
	enum code_place kind;
	uint64_t callee, *places;
	size_t count;
	/* The next instruction, if the code before it has popped the frame. */
	uint64_t epilogue_next;
};

/*
 * A jump out of the function is a tail call only after the epilogue. Else it leads to a cold part.
 */
static bool is_exit(struct place_search *search, const cs_insn *instruction)
{
	const cs_x86_op *target = &instruction->detail->x86.operands[0];
	bool is_in_epilogue = search->epilogue_next == instruction->address ||
			      instruction->id == X86_INS_POP || instruction->id == X86_INS_LEAVE;

	search->epilogue_next = is_in_epilogue ? instruction->address + instruction->size : 0;
	return instruction->id == X86_INS_RET ||
	       (instruction->id == X86_INS_JMP && is_in_epilogue &&
		(target->type != X86_OP_IMM ||
		 (uint64_t)target->imm - search->function->address >= search->function->size));
}

static bool note_place(const struct machine *machine, const cs_insn *instruction, void *context)
{
	const cs_x86_op *target = &instruction->detail->x86.operands[0];
	struct place_search *search = context;
	bool is_place = search->kind == PLACE_EXITS
				? is_exit(search, instruction)
				: instruction->id == X86_INS_CALL && target->type == X86_OP_IMM &&
					  (uint64_t)target->imm == search->callee;

	(void)machine;
	if (!is_place)
		return false;
	if (search->count == CODE_MAX_PLACES)
		return true;
	search->places[search->count++] =
		instruction->address + (search->kind == PLACE_AFTER_CALLS ? instruction->size : 0);
	return false;
}

size_t code_find_places(struct decoder *decoder, const struct code *function, enum code_place kind,
			uint64_t callee, uint64_t places[CODE_MAX_PLACES])
{
	struct place_search found = { function, kind, callee, places };

	return function->size > CODE_MAX_BYTES || search(decoder, function, note_place, &found)
		       ? 0
		       : found.count;
}

static bool steps_by(const struct machine *machine, const cs_insn *instruction, void *context)
{
	const cs_x86 *x86 = &instruction->detail->x86;
	uint32_t stride = *(const uint32_t *)context;

	(void)machine;
	/* The size of a stack frame is no stride. */
	if (x86->operands[0].type != X86_OP_REG || x86->operands[0].reg == X86_REG_RSP)
		return false;
	return adds(instruction, stride) || (instruction->id == X86_INS_IMUL &&
					     x86->op_count == 3 && x86->operands[2].imm == stride);
}

bool code_steps_by(struct decoder *decoder, const struct code *function, uint32_t stride)
{
	return search(decoder, function, steps_by, &stride);
}

static bool is_direct_jump(const cs_insn *instruction)
{
	return machine_is_jump(instruction) &&
	       instruction->detail->x86.operands[0].type == X86_OP_IMM;
}

/* See branch_setup_xol_ops() and push_setup_xol_ops() in Linux's arch/x86/kernel/uprobes.c. */
static bool is_emulated(const cs_insn *instruction)
{
	return is_direct_jump(instruction) ||
	       (instruction->id == X86_INS_PUSH &&
		instruction->detail->x86.operands[0].type == X86_OP_REG);
}

/* Whether the instruction writes to nothing but the flags, or a register that no operand uses. */
static bool spares_operands(const cs_insn *instruction, const struct operand *operands)
{
	const cs_x86_op *destination = &instruction->detail->x86.operands[0];

	if (is_comparison(instruction->id))
		return true;
	if ((!is_move(instruction->id) && instruction->id != X86_INS_LEA) ||
	    destination->type != X86_OP_REG)
		return false;
	for (size_t i = 0; i < SITE_OPERANDS; i++) {
		if ((operands[i].kind == OPERAND_REGISTER ||
		     operands[i].kind == OPERAND_INDIRECT) &&
		    REGISTER_INDEX(operands[i].register_offset) ==
			    machine_register_index(destination->reg))
			return false;
	}
	return true;
}

/* Whether all of the function decodes, and none of its jumps leads back to `place` or before it. */
static bool is_reached_once(struct decoder *decoder, const struct code *function, uint64_t place)
{
	for (uint64_t within = 0; within < function->size;) {
		const cs_insn *instruction = capstone_decode(decoder, function->address + within);

		if (!instruction ||
		    (is_direct_jump(instruction) &&
		     (uint64_t)instruction->detail->x86.operands[0].imm - function->address <=
			     place - function->address))
			return false;
		within += instruction->size;
	}
	return true;
}

bool code_find_cheap_place(struct decoder *decoder, const struct code *function,
			   const struct operand operands[SITE_OPERANDS], uint64_t *address)
{
	uint64_t place = code_after_landing_pad(function);

	if (!capstone_select(decoder, function))
		return false;
	for (int step = 0; step < MAX_STEPS_TO_CHEAP_PLACE; step++) {
		const cs_insn *instruction = capstone_decode(decoder, place);

		if (instruction && is_emulated(instruction)) {
			if (!is_reached_once(decoder, function, place))
				return false;
			*address = place;
			return true;
		}
		if (!instruction || !spares_operands(instruction, operands))
			return false;
		place += instruction->size;
	}
	return false;
}

#endif
