#include "process/elf_file.h"

#include <gelf.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "base/value.h"

#define MAX_SECTIONS 4096
/* HotSpot's USDT notes take 53 KB. */
#define MAX_NOTE_BYTES (1 << 20)
#define BUILD_ID_HEADER_BYTES 16

/* No file is read or closed under this lock, since its file system could block us. */
static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static struct elf_file *open_files;

static Elf *begin_elf(int fd)
{
	Elf *elf;
	GElf_Ehdr header;
	Elf64_Ehdr raw;

	/* libelf allocates for all sections and segments at once, so bound their numbers first. */
	if (pread(fd, &raw, sizeof(raw), 0) != sizeof(raw) || raw.e_ident[EI_CLASS] != ELFCLASS64 ||
	    raw.e_ident[EI_DATA] != ELFDATA2LSB || raw.e_shnum > MAX_SECTIONS ||
	    (!raw.e_shnum && raw.e_shoff) || raw.e_phnum > ELF_MAX_SEGMENTS)
		return NULL;
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	if (elf && gelf_getehdr(elf, &header))
		return elf;
	elf_end(elf);
	return NULL;
}

/* The bytes of a small section, which libelf owns. NULL if there is no such section. */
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

static void read_segments(struct elf_file *file, Elf *elf)
{
	GElf_Phdr header;

	for (int i = 0; i < ELF_MAX_SEGMENTS && gelf_getphdr(elf, i, &header); i++) {
		struct elf_segment segment = { header.p_vaddr, header.p_offset, header.p_filesz };

		if (header.p_type != PT_LOAD)
			continue;
		file->segments[file->segment_count++] = segment;
		if (header.p_flags & PF_X && !file->code.size)
			file->code = segment;
	}
}

static void read_sections(struct elf_file *file, Elf *elf)
{
	struct symbol_table exported = { 0 };
	GElf_Shdr header, names;

	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
		struct symbol_table *table = header.sh_type == SHT_SYMTAB   ? &file->full_table
					     : header.sh_type == SHT_DYNSYM ? &exported
									    : NULL;

		if (header.sh_flags & SHF_EXECINSTR)
			file->layout_hash =
				(file->layout_hash * 31 + header.sh_addr) * 31 + header.sh_size;
		if (table && !table->size && gelf_getshdr(elf_getscn(elf, header.sh_link), &names))
			*table = (struct symbol_table){ header.sh_offset, header.sh_size,
							names.sh_offset, names.sh_size };
	}
	file->exported = symbols_load(file->fd, &exported);
}

static void read_notes(struct elf_file *file, Elf *elf)
{
	const Elf_Data *usdt = section_named(elf, ".note.stapsdt");
	const Elf_Data *id = section_named(elf, ".note.gnu.build-id");
	const Elf_Data *link = section_named(elf, ".gnu_debuglink");

	file->usdt_notes = usdt && usdt->d_size ? malloc(usdt->d_size) : NULL;
	if (file->usdt_notes) {
		file->usdt_size = usdt->d_size;
		memcpy(file->usdt_notes, usdt->d_buf, usdt->d_size);
	}
	if (id && id->d_size >= BUILD_ID_HEADER_BYTES + 2 &&
	    id->d_size <= BUILD_ID_HEADER_BYTES + sizeof(file->build_id)) {
		file->build_id_size = id->d_size - BUILD_ID_HEADER_BYTES;
		memcpy(file->build_id, (const char *)id->d_buf + BUILD_ID_HEADER_BYTES,
		       file->build_id_size);
	}
	/* The debug link holds a file name, and ends with that file's checksum. */
	if (link && link->d_size > sizeof(file->debug_checksum)) {
		size_t name_size = link->d_size - sizeof(file->debug_checksum);

		memcpy(file->debug_link, link->d_buf, MIN(name_size, NAME_MAX));
		memcpy(&file->debug_checksum, (const char *)link->d_buf + name_size,
		       sizeof(file->debug_checksum));
	}
}

static void free_file(struct elf_file *file)
{
	symbols_free(file->exported);
	symbols_free(file->all);
	free(file->usdt_notes);
	close(file->fd);
	free(file);
}

static struct elf_file *read_file(int fd, const struct stat *identity)
{
	Elf *elf = begin_elf(fd);
	struct elf_file *file = elf ? malloc(sizeof(*file)) : NULL;

	if (file) {
		*file = (struct elf_file){ fd, *identity, .loading = PTHREAD_MUTEX_INITIALIZER,
					   .users = 1 };
		read_segments(file, elf);
		read_sections(file, elf);
		read_notes(file, elf);
	} else {
		close(fd);
	}
	elf_end(elf);
	return file;
}

/* A file's owner can set its time of modification back, but not its time of change. */
static bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
	       a->st_ctim.tv_sec == b->st_ctim.tv_sec && a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

static struct elf_file *share_open_file(const struct stat *identity)
{
	struct elf_file *file;

	pthread_mutex_lock(&list_lock);
	file = open_files;
	while (file && !same_file(&file->identity, identity))
		file = file->next;
	if (file)
		file->users++;
	pthread_mutex_unlock(&list_lock);
	return file;
}

struct elf_file *elf_file_get(int fd)
{
	struct stat identity;
	bool identified = fstat(fd, &identity) == 0;
	struct elf_file *file = identified ? share_open_file(&identity) : NULL;

	if (file || !identified) {
		close(fd);
		return file;
	}
	file = read_file(fd, &identity);
	if (!file)
		return NULL;
	pthread_mutex_lock(&list_lock);
	file->next = open_files;
	open_files = file;
	pthread_mutex_unlock(&list_lock);
	return file;
}

void elf_file_put(struct elf_file *file)
{
	struct elf_file **link = &open_files;
	bool unused;

	if (!file)
		return;
	pthread_mutex_lock(&list_lock);
	unused = --file->users == 0;
	if (unused) {
		while (*link != file)
			link = &(*link)->next;
		*link = file->next;
	}
	pthread_mutex_unlock(&list_lock);
	if (unused)
		free_file(file);
}

bool elf_file_read(const struct elf_file *file, uint64_t address, void *out, size_t size)
{
	for (const struct elf_segment *segment = file->segments;
	     segment < file->segments + file->segment_count; segment++) {
		uint64_t within = address - segment->address;

		if (within < segment->size)
			return pread(file->fd, out, size, (off_t)(segment->offset + within)) ==
			       (ssize_t)size;
	}
	return false;
}

const struct symbols *elf_file_symbols(struct elf_file *file)
{
	/* If reading this file blocks, only threads that need the same file wait here. */
	pthread_mutex_lock(&file->loading);
	if (!file->loaded)
		file->all = symbols_load(file->fd, &file->full_table);
	file->loaded = true;
	pthread_mutex_unlock(&file->loading);
	return file->all;
}
