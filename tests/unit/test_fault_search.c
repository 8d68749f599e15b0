/* The search of a kernel stack for a page fault's file, in a made-up kernel memory. */
#include "testing.h"

#include <unistd.h>

#include "kernel/faults.h"

#define RAM UINT64_C(0xffff888000000000)
#define TERABYTE (UINT64_C(1) << 40)
#define TASK (RAM + 0x1000)
#define TASK_MEMORY (RAM + 0x2000)
#define OPEN_FILE (RAM + 0x3000)
#define STACK UINT64_C(0xffffc90000000000)
#define STACK_POINTER (STACK + KERNEL_STACK_BYTES - 64)
#define FAULT (STACK_POINTER + 16)
#define AREA_START UINT64_C(0x7f0000000000)

static struct kernel_memory memory = {
	.layout = { .task = { .stack = 0, .stack_pointer = 8, .memory = 16 },
		    .fault_area = 0,
		    .fault_address = 8,
		    .fault_page = 16,
		    .area_start = 0,
		    .area_end = 8,
		    .area_memory = 16,
		    .area_page = 24,
		    .area_file = 32 }
};
static uint64_t area;
static size_t reads_of_area;

/* The thread has faulted on the third page of its area, which begins at page 10 of the file. */
static uint64_t word_at(uint64_t address)
{
	const struct {
		uint64_t address, words[5];
	} objects[] = {
		{ TASK, { STACK, STACK_POINTER, TASK_MEMORY } },
		{ STACK_POINTER, { FAULT, 0, area, AREA_START + 2 * (uint64_t)getpagesize(), 12 } },
		{ area, { AREA_START, AREA_START + (1 << 20), TASK_MEMORY, 10, OPEN_FILE } },
	};

	reads_of_area += address - area < sizeof(objects[0].words);
	for (size_t i = 0; i < COUNT_OF(objects); i++) {
		if (address - objects[i].address < sizeof(objects[i].words))
			return objects[i].words[(address - objects[i].address) / 8];
	}
	return 0;
}

void kernel_gather(struct kernel_memory *from, uint64_t *words, size_t count)
{
	(void)from;
	for (size_t i = 0; i < count; i++)
		words[i] = word_at(words[i]);
}

uint64_t kernel_word(struct kernel_memory *from, uint64_t object, uint32_t offset)
{
	(void)from;
	return word_at(kernel_field(object, offset));
}

TEST(test_file_is_found_through_an_area_in_ram)
{
	area = RAM + 7 * TERABYTE;
	assert_int_equal(faults_find_file(&memory, TASK), OPEN_FILE);
}

TEST(test_pointer_to_where_devices_lie_is_never_followed)
{
	area = RAM + 10 * TERABYTE;
	reads_of_area = 0;
	assert_int_equal(faults_find_file(&memory, TASK), 0);
	assert_int_equal(reads_of_area, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_file_is_found_through_an_area_in_ram),
		cmocka_unit_test(test_pointer_to_where_devices_lie_is_never_followed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
