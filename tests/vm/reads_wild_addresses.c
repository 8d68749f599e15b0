/*
 * Asks for the kernel's memory at addresses that a junk pointer may hold, and prints how many gave
 * anything. A warning of the kernel ends the machine, so run this only in qemu.
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/value.h"
#include "capture/probes.h"
#include "kernel/memory.h"

static const uint64_t wild_addresses[] = {
	0x0000000000001000, /* user memory */
	0x0100000000000000, /* canonical on no processor */
	0xff008a7d2723be80, /* canonical only with five levels of page tables */
	0xffff7ffffffffffc, /* half canonical with four */
	0xffffffffff5fc000, /* the registers of an interrupt controller */
	0xffffffffff5fd000, /* and of another */
	0xffffffffff600000, /* the vsyscall page */
	0xfffffffffffffffc,
};

static bool stop_walk(void *context, uint64_t entry, const __u64 *words)
{
	(void)entry;
	*(size_t *)context += words[0] != 0;
	return false;
}

int main(void)
{
	struct kernel_memory *memory;
	struct probes *probes;
	struct error error;
	size_t answers = 0;

	if (probes_load(1, &probes, &error)) {
		puts(error.message);
		return EXIT_FAILURE;
	}
	memory = probes_kernel(probes);
	for (size_t i = 0; i < COUNT_OF(wild_addresses); i++) {
		struct kernel_list list = { .head = 1, .column_count = 1 };

		list.columns[0].then = NO_FIELD;
		answers += kernel_word(memory, wild_addresses[i], 0) != 0;
		kernel_walk_some(memory, &list, wild_addresses[i], stop_walk, &answers);
	}
	printf("%zu wild addresses were read, and our own task %s\n", answers,
	       kernel_word(memory, kernel_current_task(memory), memory->layout.task.stack)
		       ? "was"
		       : "was not");
	probes_free(probes);
	return EXIT_SUCCESS;
}
