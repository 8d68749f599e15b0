/* The parsers of what a JVM's files say about it, on files that are made here. */
#include "testing.h"

#include <stdlib.h>
#include <string.h>

#include "jvm/openj9/ddr.h"
#include "process/usdt.h"

struct bytes {
	size_t size;
	uint8_t data[512];
};

static uint32_t put(struct bytes *bytes, const void *data, size_t size)
{
	memcpy(bytes->data + bytes->size, data, size);
	bytes->size += size;
	return bytes->size - size;
}

#define PUT_WORDS(bytes, ...) \
	put(bytes, (const uint32_t[]){ __VA_ARGS__ }, sizeof((const uint32_t[]){ __VA_ARGS__ }))

static uint32_t put_string(struct bytes *strings, const char *text)
{
	uint32_t offset = put(strings, &(uint16_t){ strlen(text) }, sizeof(uint16_t));

	put(strings, text, strlen(text));
	return offset;
}

static struct bytes ddr_file(void)
{
	struct bytes structs = { 0 }, strings = { 0 }, file = { 0 };
	uint32_t size = put_string(&strings, "size"), type = put_string(&strings, "U64");

	PUT_WORDS(&structs, put_string(&strings, "QueueEntry"), UINT32_MAX, 8, 1, 0, size, type, 4);
	PUT_WORDS(&structs, put_string(&strings, "Queue"), UINT32_MAX, 48, 2, 1, type, type, 8,
		  size, type, 40);
	PUT_WORDS(&structs, put_string(&strings, "LIMIT"), 7, 1);
	PUT_WORDS(&file, 1, 0x0801, structs.size, strings.size, 2);
	put(&file, structs.data, structs.size);
	put(&file, strings.data, strings.size);
	return file;
}

TEST(test_ddr_gives_offsets_and_constants_by_their_whole_names)
{
	struct bytes file = ddr_file();
	struct ddr ddr;

	assert_true(ddr_parse(file.data, file.size, &ddr));
	assert_int_equal(ddr_get(&ddr, "Queue.size"), 40);
	assert_int_equal(ddr_get(&ddr, "QueueEntry.size"), 4);
	assert_int_equal(ddr_get(&ddr, "Queue.LIMIT"), (INT64_C(1) << 32) + 7);
	assert_false(measured(ddr_get(&ddr, "Queue.siz")) || measured(ddr_get(&ddr, "Queu.size")) ||
		     measured(ddr_get(&ddr, "Queue")));
}

TEST(test_ddr_that_is_cut_is_refused_and_one_that_is_damaged_stays_in_bounds)
{
	struct bytes file = ddr_file();
	struct ddr ddr;

	for (size_t place = 0; place < file.size; place++) {
		/* Of the exact size, so that ASan sees any read beyond it. */
		uint8_t *copy = memcpy(malloc(file.size), file.data, file.size);

		assert_false(ddr_parse(copy, place, &ddr));
		copy[place] = 0xff;
		if (ddr_parse(copy, file.size, &ddr))
			ddr_get(&ddr, "Queue.LIMIT");
		free(copy);
	}
}

TEST(test_usdt_notes_are_read_only_when_whole)
{
	static const char strings[] = "hotspot\0vmops__begin\0-8@-176(%rbp) 4@%eax";
	struct bytes section = { 0 };
	struct usdt_note note;
	size_t position = 0;

	PUT_WORDS(&section, 8, 24 + sizeof(strings), 3);
	put(&section, "stapsdt", 8);
	PUT_WORDS(&section, 0x1234, 0, 0, 0, 0, 0);
	put(&section, strings, sizeof(strings));
	assert_false(usdt_next(section.data, section.size - 1, &position, &note));
	assert_true(usdt_next(section.data, section.size, &position, &note) &&
		    note.address == 0x1234);
	assert_string_equal(note.name, "vmops__begin");
	assert_string_equal(note.arguments, "-8@-176(%rbp) 4@%eax");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_ddr_gives_offsets_and_constants_by_their_whole_names),
		cmocka_unit_test(
			test_ddr_that_is_cut_is_refused_and_one_that_is_damaged_stays_in_bounds),
		cmocka_unit_test(test_usdt_notes_are_read_only_when_whole),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
