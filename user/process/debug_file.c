#include "process/debug_file.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/value.h"

/* The limit for all candidates of one library together. A checksum of this much takes a second. */
#define MAX_CHECKSUMMED_BYTES (1 << 30)

struct search {
	const struct process *process;
	const struct elf_file *library;
	off_t checksum_budget;
	struct elf_file *found;
};

static bool has_checksum(struct search *search, const struct elf_file *debug)
{
	off_t size = debug->identity.st_size;
	unsigned char block[65536];
	uint32_t checksum = 0;

	if (size > search->checksum_budget)
		return false;
	search->checksum_budget -= size;
	for (off_t offset = 0; offset < size; offset += (off_t)sizeof(block)) {
		size_t wanted = MIN((size_t)(size - offset), sizeof(block));

		if (pread(debug->fd, block, wanted, offset) != (ssize_t)wanted)
			return false;
		checksum = (uint32_t)crc32(checksum, block, (uInt)wanted);
	}
	return checksum == search->library->debug_checksum;
}

/* Symbols of another build would put breakpoints in the middle of instructions. */
static bool is_of_same_build(struct search *search, const struct elf_file *debug)
{
	const struct elf_file *library = search->library;

	if (library->build_id_size && debug->build_id_size)
		return library->build_id_size == debug->build_id_size &&
		       memcmp(library->build_id, debug->build_id, library->build_id_size) == 0;
	return library->debug_link[0] && library->layout_hash == debug->layout_hash &&
	       has_checksum(search, debug);
}

static void try_path(struct search *search, const char *path)
{
	int fd = search->found ? -1 : process_open_file(search->process, path);
	struct elf_file *debug = fd < 0 ? NULL : elf_file_get(fd);

	if (debug && is_of_same_build(search, debug) && elf_file_symbols(debug))
		search->found = debug;
	else
		elf_file_put(debug);
}

static void try_build_id(struct search *search)
{
	const struct elf_file *library = search->library;
	char hex[2 * ELF_MAX_BUILD_ID_BYTES + 1] = "", path[PATH_MAX];

	if (!library->build_id_size)
		return;
	for (size_t i = 0; i < library->build_id_size; i++)
		snprintf(hex + 2 * i, 3, "%02x", library->build_id[i]);
	snprintf(path, sizeof(path), "/usr/lib/debug/.build-id/%.2s/%s.debug", hex, hex + 2);
	try_path(search, path);
}

/* gdb looks in the same places. */
static void try_debug_link(struct search *search, const char *library_path)
{
	static const char *const places[][2] = { { "", "" },
						 { "", "/.debug" },
						 { "/usr/lib/debug", "" } };
	const char *link = search->library->debug_link, *slash = strrchr(library_path, '/');
	char path[2 * PATH_MAX];

	for (size_t i = 0; *link && slash && i < COUNT_OF(places); i++) {
		snprintf(path, sizeof(path), "%s%.*s%s/%s", places[i][0],
			 (int)(slash - library_path), library_path, places[i][1], link);
		try_path(search, path);
	}
}

struct elf_file *debug_file_find(const struct process *process, const struct elf_file *library,
				 const char *path)
{
	struct search search = { process, library, MAX_CHECKSUMMED_BYTES };

	try_build_id(&search);
	try_debug_link(&search, path);
	return search.found;
}
