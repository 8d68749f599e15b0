/*
 * elf_file.h: what we use of a library or a debug file, read once however many processes use it.
 * Everything here comes from that file alone, so a process cannot influence what is known about
 * another process's library. Any thread may call these functions.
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
	struct elf_segment code; /* the executable segment; its size is 0 in a debug file */
	struct symbols *exported;
	void *usdt_notes;
	size_t usdt_size;

	/* These fields match a library with its debug file. */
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

/* Takes ownership of the descriptor. NULL if the file is not a 64-bit ELF file. */
struct elf_file *elf_file_get(int fd);
void elf_file_put(struct elf_file *file);

/* Reads the bytes that are loaded at an address, as the file's own headers count addresses. */
bool elf_file_read(const struct elf_file *file, uint64_t address, void *out, size_t size);

/* The full symbol table, which the first call reads. NULL if the file is stripped. */
const struct symbols *elf_file_symbols(struct elf_file *file);

#endif
