/* elf_file.h: what we use of a library file, read once however many processes map it. */
#ifndef JVMLAG_ELF_FILE_H
#define JVMLAG_ELF_FILE_H

#include <sys/stat.h>

#include "target/process.h"
#include "target/symbols.h"

struct elf_file {
	int fd;
	Elf *elf;
	uint64_t code_address, code_offset, code_size; /* of the executable segment */
	struct symbols *exported;
	struct symbols *all; /* NULL before elf_file_load_symbols(), and if it is stripped */
	const void *usdt_notes;
	size_t usdt_size;

	struct stat identity;
	unsigned int users;
	struct elf_file *next;
};

/* Takes the descriptor. NULL if it is no 64-bit ELF file with code. */
struct elf_file *elf_file_get(int fd);
void elf_file_put(struct elf_file *file);

/* What is loaded at an address, counted as in the file's headers. */
bool elf_file_read(const struct elf_file *file, uint64_t address, void *out, size_t size);

/* From the file itself, else from its debug file in the process's root. `path` is the file's. */
void elf_file_load_symbols(struct elf_file *file, const struct process *process, const char *path);

#endif
