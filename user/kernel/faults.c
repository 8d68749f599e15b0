/*
 * No field of a task says where it faulted. But __handle_mm_fault() (mm/memory.c) keeps a struct
 * vm_fault on the kernel stack for as long as the fault lasts, and that struct can be told from
 * other words: its area belongs to the task, and its address and its page agree with that area.
 */
#include "kernel/faults.h"

#include <unistd.h>

#include "base/value.h"

#define WORD_BYTES sizeof(uint64_t)
/*
 * An area and a task's memory both lie in the kernel's map of all RAM. A distribution's kernel maps
 * devices at least 10 TB beyond that: see CONFIG_RANDOMIZE_MEMORY_PHYSICAL_PADDING in
 * arch/x86/mm/kaslr.c.
 */
#define MAX_DISTANCE_IN_RAM (UINT64_C(8) << 40)

enum {
	START,
	END,
	OWNER,
	FIRST_PAGE,
	AREA_WORDS
};

struct live_stack {
	uint64_t address;
	size_t count;
	uint64_t words[KERNEL_STACK_BYTES / WORD_BYTES];
};

static void read_stack(struct kernel_memory *memory, uint64_t task, struct live_stack *stack)
{
	uint64_t top = kernel_word(memory, task, memory->layout.task.stack) + KERNEL_STACK_BYTES;

	stack->address = kernel_word(memory, task, memory->layout.task.stack_pointer);
	stack->count = top - stack->address <= KERNEL_STACK_BYTES
			       ? (top - stack->address) / WORD_BYTES
			       : 0;
	for (size_t i = 0; i < stack->count; i++)
		stack->words[i] = stack->address + i * WORD_BYTES;
	kernel_gather(memory, stack->words, stack->count);
}

static uint64_t stack_word(const struct live_stack *stack, uint64_t object, uint32_t offset)
{
	uint64_t index = (kernel_field(object, offset) - stack->address) / WORD_BYTES;

	return index < stack->count ? stack->words[index] : 0;
}

/* The area of the vm_fault at this address, or 0 if there is none. */
static uint64_t area_of(struct kernel_memory *memory, const struct live_stack *stack,
			uint64_t fault, uint64_t task_memory)
{
	const struct kernel_layout *layout = &memory->layout;
	uint64_t area = stack_word(stack, fault, layout->fault_area),
		 address = stack_word(stack, fault, layout->fault_address);
	uint64_t words[AREA_WORDS] = { [START] = kernel_field(area, layout->area_start),
				       [END] = kernel_field(area, layout->area_end),
				       [OWNER] = kernel_field(area, layout->area_memory),
				       [FIRST_PAGE] = kernel_field(area, layout->area_page) };

	/* A stack also holds pointers to the registers of devices, which a read could disturb. */
	if (!address || MAX(area, task_memory) - MIN(area, task_memory) > MAX_DISTANCE_IN_RAM)
		return 0;
	kernel_gather(memory, words, AREA_WORDS);
	return words[OWNER] == task_memory && address >= words[START] && address < words[END] &&
			       stack_word(stack, fault, layout->fault_page) ==
				       words[FIRST_PAGE] +
					       (address - words[START]) / (uint64_t)getpagesize()
		       ? area
		       : 0;
}

/* The functions below __handle_mm_fault() hold pointers to the struct. To a leftover, none does. */
uint64_t faults_find_file(struct kernel_memory *memory, uint64_t task)
{
	uint64_t task_memory = kernel_word(memory, task, memory->layout.task.memory), found = 0;
	struct live_stack stack;

	read_stack(memory, task, &stack);
	for (size_t i = 0; i < stack.count; i++) {
		uint64_t area = stack.words[i] > stack.address + i * WORD_BYTES
					? area_of(memory, &stack, stack.words[i], task_memory)
					: 0;

		if (area && found && area != found)
			return 0;
		found = area ? area : found;
	}
	return kernel_word(memory, found, memory->layout.area_file);
}
