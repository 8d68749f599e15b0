/*
 * HotSpot's tables. The input is the process's memory, which repeats through the whole address
 * space.
 */
#include "jvm/hotspot/vmstructs.h"

static const uint8_t *memory;
static size_t memory_size;
static uint64_t next_symbol;

bool process_read(const struct process *process, uint64_t address, void *out, size_t size)
{
	(void)process;
	for (size_t i = 0; i < size; i++)
		((uint8_t *)out)[i] = memory[(address + i) % memory_size];
	return address;
}

/* It reads only one byte, so that offsets and strides are often small enough to be believed. */
uint64_t process_word(const struct process *process, uint64_t address)
{
	uint64_t word = 0;

	process_read(process, address, &word, 1);
	/* The largest values become addresses, since the first page is never read. */
	return word >= 0xc0 ? word << (word % 8 * 8) | 0x1000 : word;
}

uint64_t library_address(const struct library *library, const char *pattern)
{
	(void)library, (void)pattern;
	return ++next_symbol;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct vmstructs *tables = NULL;

	memory = data;
	memory_size = size;
	next_symbol = 0;
	if (size && vmstructs_read(NULL, NULL, &tables) == 0)
		vmstructs_get(tables, "-XX:UseG1GC|Klass::_name");
	vmstructs_free(tables);
	return 0;
}
