#include "arch/code.h"

#include <string.h>

#include "arch/machine.h"
#include "base/value.h"

/* A switch takes about ten instructions. */
#define MAX_RESULT_STEPS 64
#define MAX_PENDING_BRANCHES 32
#define MAX_STEPS_TO_CHEAP_PLACE 8
#define MAX_FIELD_OFFSET (1 << 20)

static bool begins_with(const struct code *code, const char *instruction, size_t size)
{
	char bytes[sizeof(uint32_t)];

	return code->read(code->library, code->address, bytes, size) &&
	       memcmp(bytes, instruction, size) == 0;
}

bool code_is_usdt_nop(const struct code *code)
{
	return begins_with(code, INSTRUCTION_NOP, sizeof(INSTRUCTION_NOP) - 1);
}

uint64_t code_after_landing_pad(const struct code *function)
{
	size_t size = sizeof(INSTRUCTION_LANDING_PAD) - 1;

	return function->address +
	       (begins_with(function, INSTRUCTION_LANDING_PAD, size) ? size : 0);
}

bool code_result(struct decoder *decoder, const struct code *function, uint32_t argument,
		 uint64_t *result)
{
	struct machine machine = { function->address, .constants = function };
	const struct known *returned = &machine.registers[REGISTER_INDEX(RESULT_REGISTER)];
	enum flow flow = machine_select(decoder, function) ? FLOW_ON : FLOW_LOST;

	machine.registers[REGISTER_INDEX(ARGUMENT_REGISTER_0)] = NUMBER(argument);
	for (int count = 0; flow == FLOW_ON && count < MAX_RESULT_STEPS; count++)
		flow = machine_step(decoder, &machine).flow;
	if (flow != FLOW_RETURNS || returned->kind != KNOWN_NUMBER)
		return false;
	*result = returned->number;
	return true;
}

/* Returns true to end the search. */
typedef bool step_test(const struct step *step, void *context);

/*
 * Follows both sides of each branch, with the first argument as a pointer. No address is visited
 * twice, which bounds the work. Paths that leave the function are not followed.
 */
static bool search(struct decoder *decoder, const struct code *function, step_test *test,
		   void *context)
{
	struct machine machine = { function->address }, pending[MAX_PENDING_BRANCHES];
	bool visited[CODE_MAX_BYTES] = { false };
	size_t pending_count = 0;

	if (!machine_select(decoder, function))
		return false;
	machine.registers[REGISTER_INDEX(ARGUMENT_REGISTER_0)].kind = KNOWN_POINTER;
	machine.registers[REGISTER_INDEX(ARGUMENT_REGISTER_1)].kind = KNOWN_SECOND_ARGUMENT;
	for (;;) {
		uint64_t within = machine.address - function->address;
		struct step step = { 0 };

		if (within < CODE_MAX_BYTES && !visited[within]) {
			visited[within] = true;
			step = machine_step(decoder, &machine);
		}
		if (step.size && test(&step, context))
			return true;
		if (step.flow == FLOW_EITHER_WAY && pending_count < MAX_PENDING_BRANCHES) {
			pending[pending_count] = machine;
			pending[pending_count++].address = step.destination;
		} else if (step.flow == FLOW_RETURNS || step.flow == FLOW_LOST) {
			if (!pending_count)
				return false;
			machine = pending[--pending_count];
		}
	}
}

static bool uses_field(const struct step *step, void *context)
{
	struct field_use *use = context;

	for (size_t i = 0; i < COUNT_OF(step->accesses); i++) {
		const struct access *access = &step->accesses[i];
		struct known field = access->address;

		if (access->actions & ACTION_BIT(use->action) && access->size == use->size &&
		    field.kind == KNOWN_POINTER && field.depth == use->depth &&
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
 * A jump out of the function is a tail call only if it follows the epilogue. Any other leads to a
 * cold part that the compiler has split off.
 */
static bool is_exit(struct place_search *search, const struct step *step)
{
	bool is_in_epilogue = search->epilogue_next == step->address || step->pops_frame;
	bool goes_on = step->flow != FLOW_RETURNS && !step->always_jumps;

	search->epilogue_next = is_in_epilogue && goes_on ? step->address + step->size : 0;
	return step->flow == FLOW_RETURNS ||
	       (step->always_jumps && is_in_epilogue &&
		step->destination - search->function->address >= search->function->size);
}

static bool note_place(const struct step *step, void *context)
{
	struct place_search *search = context;

	if (search->kind == PLACE_EXITS ? !is_exit(search, step)
					: !step->callee || step->callee != search->callee)
		return false;
	if (search->count == CODE_MAX_PLACES)
		return true;
	search->places[search->count++] =
		step->address + (search->kind == PLACE_AFTER_CALLS ? step->size : 0);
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

static bool steps_by(const struct step *step, void *context)
{
	return step->stride == *(const uint32_t *)context;
}

bool code_steps_by(struct decoder *decoder, const struct code *function, uint32_t stride)
{
	return search(decoder, function, steps_by, &stride);
}

static struct step step_at(struct decoder *decoder, uint64_t address)
{
	return machine_step(decoder, &(struct machine){ address });
}

static bool spares_operands(const struct step *step, const struct operand *operands)
{
	for (size_t i = 0; i < SITE_OPERANDS; i++) {
		if ((operands[i].kind == OPERAND_REGISTER ||
		     operands[i].kind == OPERAND_INDIRECT) &&
		    step->written >> REGISTER_INDEX(operands[i].register_offset) & 1)
			return false;
	}
	return step->is_plain;
}

/* Whether all of the function decodes, and none of its jumps leads back to `place` or before it. */
static bool is_reached_once(struct decoder *decoder, const struct code *function, uint64_t place)
{
	for (uint64_t within = 0; within < function->size;) {
		struct step step = step_at(decoder, function->address + within);

		if (!step.size || step.destination - function->address <= place - function->address)
			return false;
		within += step.size;
	}
	return true;
}

bool code_find_cheap_place(struct decoder *decoder, const struct code *function,
			   const struct operand operands[SITE_OPERANDS], uint64_t *address)
{
	uint64_t place = code_after_landing_pad(function);

	if (!machine_select(decoder, function))
		return false;
	for (int count = 0; count < MAX_STEPS_TO_CHEAP_PLACE; count++) {
		struct step step = step_at(decoder, place);

		if (step.is_emulated) {
			if (!is_reached_once(decoder, function, place))
				return false;
			*address = place;
			return true;
		}
		if (!spares_operands(&step, operands))
			return false;
		place += step.size;
	}
	return false;
}
