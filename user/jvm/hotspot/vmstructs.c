#include "jvm/hotspot/vmstructs.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "base/value.h"
#include "process/page_cache.h"

/* Real tables have about 3,500 rows in all, of at most 48 bytes. */
#define MAX_ENTRIES 8192
#define MAX_ROW_BYTES 128
#define NAME_BYTES 128

struct entry {
	uint64_t key;
	int64_t value;
};

struct vmstructs {
	size_t count;
	struct entry entries[MAX_ENTRIES];
};

struct table {
	struct page_cache *memory;
	uint64_t next, stride;
	unsigned char row[MAX_ROW_BYTES];
};

/* Names are only ever hashed, so they need no cleaning. */
static bool read_name(struct page_cache *memory, uint64_t address, char name[NAME_BYTES])
{
	name[page_cache_read(memory, address, name, NAME_BYTES - 1)] = '\0';
	return name[0];
}

static uint64_t key_of(const char *name, size_t length)
{
	uint64_t hash = UINT64_C(0xcbf29ce484222325);

	for (size_t i = 0; i < length; i++)
		hash = (hash ^ (unsigned char)name[i]) * UINT64_C(0x100000001b3);
	return hash;
}

static void add(struct vmstructs *tables, const char *owner, const char *name, int64_t value)
{
	char full[2 * NAME_BYTES + 2];

	snprintf(full, sizeof(full), "%s%s", owner, name);
	tables->entries[tables->count++] = (struct entry){ key_of(full, strlen(full)), value };
}

static uint64_t cell(const struct table *table, uint64_t offset)
{
	uint64_t value = 0;

	if (offset < table->stride)
		memcpy(&value, table->row + offset, MIN(sizeof(value), table->stride - offset));
	return value;
}

/* A row without a name ends its table. */
static bool next_row(const struct vmstructs *tables, struct table *table, uint64_t name_offset,
		     char name[NAME_BYTES])
{
	uint64_t address = table->next;

	table->next += table->stride;
	return tables->count < MAX_ENTRIES && table->stride && table->stride <= MAX_ROW_BYTES &&
	       page_cache_read(table->memory, address, table->row, table->stride) ==
		       table->stride &&
	       read_name(table->memory, cell(table, name_offset), name);
}

static uint64_t exported(const struct process *process, const struct library *library,
			 const char *name)
{
	char symbol[NAME_BYTES];

	snprintf(symbol, sizeof(symbol), "gHotSpotVM%s", name);
	return process_word(process, library_address(library, symbol));
}

#define EXPORTED(name) exported(memory->process, library, name)

static void read_fields(struct vmstructs *tables, struct page_cache *memory,
			const struct library *library)
{
	struct table table = {
		memory, EXPORTED("Structs"), EXPORTED("StructEntryArrayStride"), { 0 }
	};
	uint64_t type = EXPORTED("StructEntryTypeNameOffset"),
		 field = EXPORTED("StructEntryFieldNameOffset");
	uint64_t is_static = EXPORTED("StructEntryIsStaticOffset");
	uint64_t offset = EXPORTED("StructEntryOffsetOffset"),
		 address = EXPORTED("StructEntryAddressOffset");
	char owner[NAME_BYTES + 2] = "", name[NAME_BYTES];
	uint64_t owner_address = 0;

	while (next_row(tables, &table, field, name)) {
		if (cell(&table, type) != owner_address) {
			owner_address = cell(&table, type);
			read_name(memory, owner_address, owner);
			memcpy(strchr(owner, 0), "::", sizeof("::"));
		}
		add(tables, owner, name,
		    (int64_t)cell(&table, (uint32_t)cell(&table, is_static) ? address : offset));
	}
}

static void read_sizes(struct vmstructs *tables, struct page_cache *memory,
		       const struct library *library)
{
	struct table table = { memory, EXPORTED("Types"), EXPORTED("TypeEntryArrayStride"), { 0 } };
	uint64_t type = EXPORTED("TypeEntryTypeNameOffset"), size = EXPORTED("TypeEntrySizeOffset");
	char name[NAME_BYTES];

	while (next_row(tables, &table, type, name))
		add(tables, "", name, (int64_t)cell(&table, size));
}

static void read_constants(struct vmstructs *tables, struct page_cache *memory,
			   const struct library *library)
{
	struct table table = {
		memory, EXPORTED("IntConstants"), EXPORTED("IntConstantEntryArrayStride"), { 0 }
	};
	uint64_t constant = EXPORTED("IntConstantEntryNameOffset"),
		 value = EXPORTED("IntConstantEntryValueOffset");
	char name[NAME_BYTES];

	while (next_row(tables, &table, constant, name))
		add(tables, "", name, (int32_t)cell(&table, value));
}

static uint64_t get(const struct vmstructs *tables, const char *names)
{
	return (uint64_t)vmstructs_get(tables, names);
}

static void read_flags(struct vmstructs *tables, struct page_cache *memory)
{
	struct table table = { memory,
			       process_word(memory->process,
					    get(tables, "JVMFlag::flags|Flag::flags")),
			       get(tables, "JVMFlag|Flag"),
			       { 0 } };
	uint64_t left =
		process_word(memory->process, get(tables, "JVMFlag::numFlags|Flag::numFlags"));
	uint64_t flag = get(tables, "JVMFlag::_name|Flag::_name"),
		 address = get(tables, "JVMFlag::_addr|Flag::_addr");
	char name[NAME_BYTES];

	while (left-- && next_row(tables, &table, flag, name))
		add(tables, "-XX:", name, (int64_t)cell(&table, address));
}

int vmstructs_read(const struct process *process, const struct library *library,
		   struct vmstructs **out)
{
	struct vmstructs *tables;
	struct page_cache *memory;

	if (!library_address(library, "gHotSpotVMStructs"))
		return -ENOTSUP;
	tables = malloc(sizeof(*tables));
	memory = malloc(sizeof(*memory));
	if (!tables || !memory) {
		free(tables);
		free(memory);
		return -ENOMEM;
	}
	page_cache_begin(memory, process);
	tables->count = 0;
	read_fields(tables, memory, library);
	read_sizes(tables, memory, library);
	read_constants(tables, memory, library);
	read_flags(tables, memory);
	free(memory);
	/* The tables are filled while the library loads, and are complete once the heap exists. */
	if (!process_word(process, get(tables, "Universe::_collectedHeap"))) {
		free(tables);
		return -EAGAIN;
	}
	*out = tables;
	return 0;
}

void vmstructs_free(struct vmstructs *tables)
{
	free(tables);
}

int64_t vmstructs_get(const struct vmstructs *tables, const char *names)
{
	while (*names) {
		size_t length = strcspn(names, "|");
		uint64_t key = key_of(names, length);

		for (size_t i = 0; i < tables->count; i++) {
			if (tables->entries[i].key == key)
				return tables->entries[i].value;
		}
		names += length + (names[length] == '|');
	}
	return NOT_MEASURED;
}
