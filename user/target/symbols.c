#include "target/symbols.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "base/value.h"

#define MAX_SYMBOLS (2 << 20)
#define MAX_NAME_BYTES (128 << 20)
#define NAME_MAX_LENGTH 512
/* Real tables have at most a few hundred names with one key. */
#define MAX_CANDIDATES 4096

struct entry {
	uint32_t key, name, address, size;
};

struct symbols {
	int fd;
	off_t names_offset;
	size_t count;
	struct entry entries[];
};

static uint32_t key_of(const char *name, size_t available)
{
	uint64_t words[SYMBOL_KEY_BYTES / 8] = { 0 }, hash = 0;

	memcpy(words, name, strnlen(name, MIN(available, sizeof(words))));
	for (size_t i = 0; i < COUNT_OF(words); i++)
		hash = (hash ^ hash >> 29 ^ words[i]) * UINT64_C(0x9e3779b97f4a7c15);
	return (uint32_t)(hash >> 32);
}

static bool find_sections(Elf *elf, uint32_t type, GElf_Shdr *table, GElf_Shdr *names)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (gelf_getshdr(section, table) && table->sh_type == type)
			return gelf_getshdr(elf_getscn(elf, table->sh_link), names) &&
			       table->sh_size / sizeof(Elf64_Sym) <= MAX_SYMBOLS &&
			       names->sh_size <= MAX_NAME_BYTES &&
			       (table->sh_offset | names->sh_offset) < UINT32_MAX * UINT64_C(256);
	}
	return false;
}

static void add_symbols(struct symbols *symbols, const Elf64_Sym *table, size_t count,
			const char *names, size_t names_size)
{
	for (const Elf64_Sym *symbol = table; symbol < table + count; symbol++) {
		int type = ELF64_ST_TYPE(symbol->st_info);

		if ((type != STT_FUNC && type != STT_OBJECT) || symbol->st_shndx == SHN_UNDEF ||
		    symbol->st_name >= names_size ||
		    (symbol->st_value | symbol->st_size) > UINT32_MAX)
			continue;
		symbols->entries[symbols->count++] = (struct entry){
			key_of(names + symbol->st_name, names_size - symbol->st_name),
			symbol->st_name,
			(uint32_t)symbol->st_value,
			(uint32_t)symbol->st_size,
		};
	}
}

struct symbols *symbols_load(Elf *elf, int fd, uint32_t section_type)
{
	struct symbols *symbols;
	GElf_Shdr table, names;
	size_t count;
	char *bytes;

	if (!find_sections(elf, section_type, &table, &names))
		return NULL;
	count = table.sh_size / sizeof(Elf64_Sym);
	/* Read, not mapped from the file: its owner could shorten it, and we would get SIGBUS. */
	symbols = malloc(sizeof(*symbols) + count * sizeof(struct entry));
	bytes = malloc(table.sh_size + names.sh_size);
	if (symbols && bytes &&
	    pread(fd, bytes, table.sh_size, (off_t)table.sh_offset) == (ssize_t)table.sh_size &&
	    pread(fd, bytes + table.sh_size, names.sh_size, (off_t)names.sh_offset) ==
		    (ssize_t)names.sh_size) {
		*symbols = (struct symbols){ fcntl(fd, F_DUPFD_CLOEXEC, 0), (off_t)names.sh_offset,
					     0 };
		add_symbols(symbols, (const Elf64_Sym *)bytes, count, bytes + table.sh_size,
			    names.sh_size);
	} else {
		free(symbols);
		symbols = NULL;
	}
	free(bytes);
	return symbols;
}

void symbols_free(struct symbols *symbols)
{
	if (symbols)
		close(symbols->fd);
	free(symbols);
}

static void read_name(const struct symbols *symbols, const struct entry *entry,
		      char name[NAME_MAX_LENGTH])
{
	ssize_t got =
		pread(symbols->fd, name, NAME_MAX_LENGTH - 1, symbols->names_offset + entry->name);

	name[MAX(got, 0)] = '\0';
}

static bool matches(const char *name, const char *pattern)
{
	size_t fixed = strcspn(pattern, "*");

	if (!pattern[fixed])
		return text_equal(name, pattern);
	return strncmp(name, pattern, fixed) == 0 && !strchr(name + fixed, '.');
}

bool symbols_find(const struct symbols *symbols, const char *pattern, struct symbol *out)
{
	uint32_t key = key_of(pattern, SIZE_MAX);
	size_t candidates = 0;

	for (size_t i = 0; symbols && i < symbols->count; i++) {
		const struct entry *entry = &symbols->entries[i];
		char name[NAME_MAX_LENGTH];

		if (entry->key != key)
			continue;
		if (++candidates > MAX_CANDIDATES)
			break;
		read_name(symbols, entry, name);
		if (matches(name, pattern)) {
			*out = (struct symbol){ entry->address, entry->size };
			return true;
		}
	}
	return false;
}

bool symbols_name_at(const struct symbols *symbols, uint64_t address, char *out, size_t size)
{
	for (size_t i = 0; symbols && i < symbols->count; i++) {
		char name[NAME_MAX_LENGTH];

		if (symbols->entries[i].address != address || !symbols->entries[i].size)
			continue;
		read_name(symbols, &symbols->entries[i], name);
		text_copy(out, size, name);
		return true;
	}
	return false;
}
