/*
 * A library, its symbols and its notes. The same bytes also stand for any debug file that it names.
 */
#include <assert.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "process/debug_file.h"
#include "process/usdt.h"

static const uint8_t *input;
static size_t input_size;

static int open_input(void)
{
	int fd = memfd_create("input", MFD_CLOEXEC);
	ssize_t written = write(fd, input, input_size);

	assert(written == (ssize_t)input_size);
	return fd;
}

int process_open_file(const struct process *process, const char *path)
{
	(void)process;
	assert(path[0] == '/');
	return open_input();
}

static void look_up(const struct elf_file *file, const struct symbols *symbols)
{
	static const char *const patterns[] = { "seed_variable", "seed_function_with_a_long*" };
	struct symbol symbol;
	char text[20];

	for (size_t i = 0; i < sizeof(patterns) / sizeof(patterns[0]); i++) {
		if (!symbols_find(symbols, patterns[i], &symbol))
			continue;
		if (symbols_name_at(symbols, symbol.address, text, sizeof(text)))
			assert(strlen(text) < sizeof(text));
		elf_file_read(file, symbol.address, text, sizeof(text));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct elf_file *file, *debug;
	struct usdt_note note;

	input = data;
	input_size = size;
	file = elf_file_get(open_input());
	if (!file)
		return 0;
	look_up(file, file->exported);
	look_up(file, elf_file_symbols(file));
	for (size_t position = 0; usdt_next(file->usdt_notes, file->usdt_size, &position, &note);)
		assert(strlen(note.name) < size);
	debug = debug_file_find(NULL, file, "/lib/libjvm.so");
	if (debug)
		look_up(file, elf_file_symbols(debug));
	elf_file_put(debug);
	elf_file_put(file);
	return 0;
}
