#include "target/elf_file.h"

#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "base/text.h"
#include "base/value.h"

#define MAX_SECTIONS 4096
#define MAX_NOTE_BYTES (4 << 20)
#define MAX_DEBUG_FILE_BYTES (INT64_C(2) << 30)
#define BUILD_ID_HEADER_BYTES 16

static struct elf_file *open_files;

static Elf *begin_elf(int fd)
{
	Elf *elf;
	GElf_Ehdr header;
	Elf64_Ehdr raw;

	/* libelf allocates for each section at once, so bound their number first. */
	if (pread(fd, &raw, sizeof(raw), 0) != sizeof(raw) || raw.e_shnum > MAX_SECTIONS ||
	    (!raw.e_shnum && raw.e_shoff))
		return NULL;
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	if (elf && gelf_getclass(elf) == ELFCLASS64 && gelf_getehdr(elf, &header))
		return elf;
	elf_end(elf);
	return NULL;
}

/* A small section's bytes, which libelf owns. NULL if there is none. */
static const Elf_Data *section_named(Elf *elf, const char *wanted)
{
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names) || !gelf_getshdr(elf_getscn(elf, names), &header) ||
	    header.sh_size > MAX_NOTE_BYTES || header.sh_flags & SHF_COMPRESSED)
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const char *name = gelf_getshdr(section, &header)
					   ? elf_strptr(elf, names, header.sh_name)
					   : NULL;

		if (name && text_equal(name, wanted) && header.sh_type != SHT_NOBITS &&
		    header.sh_size <= MAX_NOTE_BYTES)
			return elf_rawdata(section, NULL);
	}
	return NULL;
}

static bool find_code(struct elf_file *file)
{
	GElf_Phdr segment;

	for (int i = 0; i < MAX_SECTIONS && gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X) {
			file->code_address = segment.p_vaddr;
			file->code_offset = segment.p_offset;
			file->code_size = segment.p_filesz;
			return true;
		}
	}
	return false;
}

bool elf_file_read(const struct elf_file *file, uint64_t address, void *out, size_t size)
{
	GElf_Phdr segment;

	for (int i = 0; i < MAX_SECTIONS && gelf_getphdr(file->elf, i, &segment); i++) {
		uint64_t within = address - segment.p_vaddr;

		if (segment.p_type == PT_LOAD && within < segment.p_filesz)
			return pread(file->fd, out, size, (off_t)(segment.p_offset + within)) ==
			       (ssize_t)size;
	}
	return false;
}

static bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
	       a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

struct elf_file *elf_file_get(int fd)
{
	struct stat identity = { 0 };
	struct elf_file *file;
	const Elf_Data *notes;

	fstat(fd, &identity);
	for (file = open_files; file; file = file->next) {
		if (same_file(&file->identity, &identity)) {
			close(fd);
			file->users++;
			return file;
		}
	}
	file = malloc(sizeof(*file));
	if (!file) {
		close(fd);
		return NULL;
	}
	*file = (struct elf_file){ fd, begin_elf(fd), .identity = identity, .users = 1,
				   .next = open_files };
	open_files = file;
	if (!file->elf || !find_code(file)) {
		elf_file_put(file);
		return NULL;
	}
	file->exported = symbols_load(file->elf, fd, SHT_DYNSYM);
	notes = section_named(file->elf, ".note.stapsdt");
	if (notes) {
		file->usdt_notes = notes->d_buf;
		file->usdt_size = notes->d_size;
	}
	return file;
}

void elf_file_put(struct elf_file *file)
{
	struct elf_file **link = &open_files;

	if (!file || --file->users)
		return;
	while (*link != file)
		link = &(*link)->next;
	*link = file->next;
	symbols_free(file->exported);
	symbols_free(file->all);
	elf_end(file->elf);
	close(file->fd);
	free(file);
}

static bool has_checksum(int fd, const void *expected)
{
	unsigned char block[65536];
	uint32_t checksum = 0;
	off_t offset = 0;

	for (ssize_t got;
	     offset < MAX_DEBUG_FILE_BYTES && (got = pread(fd, block, sizeof(block), offset)) > 0;
	     offset += got)
		checksum = (uint32_t)crc32(checksum, block, (uInt)got);
	return memcmp(&checksum, expected, sizeof(checksum)) == 0;
}

/* Symbols of another build would put breakpoints in the middle of instructions. */
static bool describes(const struct elf_file *file, Elf *debug, int debug_fd)
{
	const Elf_Data *id = section_named(file->elf, ".note.gnu.build-id");
	const Elf_Data *debug_id = section_named(debug, ".note.gnu.build-id");
	const Elf_Data *link = section_named(file->elf, ".gnu_debuglink");

	if (id && debug_id)
		return id->d_size == debug_id->d_size &&
		       memcmp(id->d_buf, debug_id->d_buf, id->d_size) == 0;
	return link && link->d_size > sizeof(uint32_t) &&
	       has_checksum(debug_fd, (const char *)link->d_buf + link->d_size - sizeof(uint32_t));
}

static void try_debug_file(struct elf_file *file, const struct process *process, const char *path)
{
	int fd = file->all ? -1 : process_open_file(process, path);
	Elf *debug;

	if (fd < 0)
		return;
	debug = begin_elf(fd);
	if (debug && describes(file, debug, fd))
		file->all = symbols_load(debug, fd, SHT_SYMTAB);
	elf_end(debug);
	close(fd);
}

static void try_build_id(struct elf_file *file, const struct process *process)
{
	const Elf_Data *note = section_named(file->elf, ".note.gnu.build-id");
	char hex[2 * 64 + 1] = "", path[PATH_MAX];

	if (!note || note->d_size < BUILD_ID_HEADER_BYTES + 2 ||
	    note->d_size > BUILD_ID_HEADER_BYTES + 64)
		return;
	for (size_t i = 0; BUILD_ID_HEADER_BYTES + i < note->d_size; i++)
		snprintf(hex + 2 * i, 3, "%02x",
			 ((const uint8_t *)note->d_buf)[BUILD_ID_HEADER_BYTES + i]);
	snprintf(path, sizeof(path), "/usr/lib/debug/.build-id/%.2s/%s.debug", hex, hex + 2);
	try_debug_file(file, process, path);
}

static void try_debug_link(struct elf_file *file, const struct process *process,
			   const char *library)
{
	static const char *const places[][2] = { { "", "" },
						 { "", "/.debug" },
						 { "/usr/lib/debug", "" } };
	const Elf_Data *link = section_named(file->elf, ".gnu_debuglink");
	const char *slash = strrchr(library, '/');
	char path[2 * PATH_MAX];

	for (size_t i = 0; link && link->d_size && slash && i < COUNT_OF(places); i++) {
		snprintf(path, sizeof(path), "%s%.*s%s/%.*s", places[i][0], (int)(slash - library),
			 library, places[i][1], (int)MIN(link->d_size, NAME_MAX),
			 (const char *)link->d_buf);
		try_debug_file(file, process, path);
	}
}

void elf_file_load_symbols(struct elf_file *file, const struct process *process, const char *path)
{
	if (!file->all)
		file->all = symbols_load(file->elf, file->fd, SHT_SYMTAB);
	try_build_id(file, process);
	try_debug_link(file, process, path);
}
