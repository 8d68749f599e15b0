/*
 * elf_file.h: what we use of a library or a debug file, read once however many processes use it.
 * All of it comes from that one file, so a process that cannot write to the file has no say in it.
 * Any thread may call these.
 */
#ifndef JVMLAG_ELF_FILE_H
#define JVMLAG_ELF_FILE_H

#include <limits.h>
#include <pthread.h>
#include <sys/stat.h>

#include "process/symbols.h"

#define ELF_MAX_SEGMENTS 64
#define ELF_MAX_BUILD_ID_BYTES 64

struct elf_segment {
	uint64_t address, offset, size;
};

struct elf_file {
	int fd;
	struct stat identity;
	struct elf_segment segments[ELF_MAX_SEGMENTS];
	size_t segment_count;
	struct elf_segment code; /* the executable one; its size is 0 in a debug file */
	struct symbols *exported;
	void *usdt_notes;
	size_t usdt_size;

	/* By these, a library and its debug file know each other. */
	uint8_t build_id[ELF_MAX_BUILD_ID_BYTES];
	size_t build_id_size;
	char debug_link[NAME_MAX + 1];
	uint32_t debug_checksum;
	uint64_t layout_hash; /* of the addresses and sizes of the sections with code */

	/* The rest is for elf_file.c alone. */
	struct symbol_table full_table;
	pthread_mutex_t loading;
	bool loaded;
	struct symbols *all;
	unsigned int users;
	struct elf_file *next;
};

/* Takes the descriptor. NULL if it is no 64-bit ELF file. */
struct elf_file *elf_file_get(int fd);
void elf_file_put(struct elf_file *file);

/* What is loaded at an address, counted as in the file's headers. */
bool elf_file_read(const struct elf_file *file, uint64_t address, void *out, size_t size);

/* Its full symbol table, which the first call reads. NULL if it is stripped. */
const struct symbols *elf_file_symbols(struct elf_file *file);

#endif
