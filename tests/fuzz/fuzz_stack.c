/*
 * The unwinder. The input begins with a layout and the head of a stack, and is also the stack's
 * bytes and the process's memory, which repeats through the whole address space.
 */
#include <stdlib.h>
#include <string.h>

#include "base/value.h"
#include "jvm/hotspot/unwinder.h"

static const uint8_t *memory;
static size_t memory_size;

bool process_read(const struct process *process, uint64_t address, void *out, size_t size)
{
	(void)process;
	for (size_t done = 0, length; done < size; done += length) {
		size_t within = (address + done) % memory_size;

		length = MIN(size - done, memory_size - within);
		memcpy((uint8_t *)out + done, memory + within, length);
	}
	return address;
}

int64_t process_number(const struct process *process, uint64_t address, size_t size)
{
	int64_t number = 0;

	return process_read(process, address, &number, size) ? number : NOT_MEASURED;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct page_cache cache;
	struct frame_layout layout;
	struct stack_head head;
	struct stack stack;
	struct pool *pool;

	if (size < sizeof(layout) + sizeof(head))
		return 0;
	memory = data;
	memory_size = size;
	memcpy(&layout, data, sizeof(layout));
	memcpy(&head, data + sizeof(layout), sizeof(head));
	/* In a real run, the planner bounds these values and the probe bounds the copy's size. */
	layout.shows_hidden = data[0] & 1;
	layout.description_size |= 1;
	layout.methods.number_excess = data[0] >> 7;
	for (size_t i = 0; i < CODE_HEAPS; i++)
		layout.heaps[i].segment_shift %= 32;
	layout.code.second_size = layout.descriptions.second_size =
		layout.descriptions_end.second_size = 2;
	layout.scopes.second_size = layout.metadata.second_size = 2;
	layout.deopt_handlers[0].second_size = layout.deopt_handlers[1].second_size = 2;
	head.bytes = size;
	pool = pool_new(1024);
	page_cache_begin(&cache, NULL);
	unwind(&cache, &layout, &head, data, pool, &stack);
	if (stack.depth > MAX_FRAMES)
		abort();
	pool_free(pool);
	return 0;
}
