#include "process/library.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/capabilities.h"
#include "base/path.h"
#include "base/text.h"
#include "process/debug_file.h"
#include "process/mounts.h"

struct library {
	const struct process *process;
	struct mapping mapping;
	struct elf_file *file;
	/* The process can choose its debug file, so the symbols are not kept in `file`. */
	struct elf_file *debug_file;
	const struct symbols *symbols;
	bool sought_symbols;
	uint64_t bias; /* from an address in the file to one in the process */
};

static int open_mapped_file(const struct process *process, const struct mapping *mapping)
{
	struct path entry =
		path_printf("map_files/%" PRIx64 "-%" PRIx64, mapping->start, mapping->end);
	int fd = process_open_entry(process, entry.text, 0);
	struct stat status;

	if (fd >= 0)
		return fd;
	/* map_files needs a further capability. The path will do if it names the same file. */
	fd = process_open_file(process, mapping->path);
	if (fd < 0 || (fstat(fd, &status) == 0 && status.st_ino == mapping->inode))
		return fd;
	close(fd);
	return -ESTALE;
}

static int open_file(struct library *library, const char *name, struct error *error)
{
	const struct mapping *mapping = &library->mapping;
	uint64_t needed = CAPABILITY(SYS_PTRACE) | CAPABILITY(DAC_READ_SEARCH);
	pid_t pid = process_pid(library->process);
	int fd, result = process_find_library(library->process, name, &library->mapping);

	if (result == -ENOENT)
		return result;
	if (result == -ESRCH)
		return error_set(error, result,
				 "process %d has exited; 'jvmlag list' shows the running JVMs",
				 pid);
	if (result)
		return error_set(error, result, "cannot look into process %d: %s; %s", pid,
				 strerror(-result), capabilities_remedy(needed).text);
	fd = open_mapped_file(library->process, mapping);
	/* CAP_CHECKPOINT_RESTORE is needed only for a file that is no longer at its path. */
	if (capabilities_held(needed))
		needed = CAPABILITY(CHECKPOINT_RESTORE);
	if (fd < 0)
		return error_set(error, -EACCES, "cannot open %s as process %d mapped it; %s",
				 mapping->path, pid, capabilities_remedy(needed).text);
	/*
	 * The kernel reads the file while it places a probe, and no process on the host can fork
	 * meanwhile: see register_for_each_vma() in kernel/events/uprobes.c.
	 */
	if (mounts_served_by_user(library->process, fd)) {
		close(fd);
		return error_set(
			error, -ENOTSUP,
			"%s in process %d lies on a user's FUSE mount, which could hang the "
			"host while it is probed; run the JVM from another file system",
			mapping->path, pid);
	}
	library->file = elf_file_get(fd);
	if (!library->file || !library->file->code.size)
		return error_set(
			error, -ENOEXEC,
			"%s in process %d is not a 64-bit library; only 64-bit JVMs can be watched",
			mapping->path, pid);
	library->bias = mapping->start - mapping->file_offset + library->file->code.offset -
			library->file->code.address;
	return 0;
}

int library_open(const struct process *process, const char *name, struct library **out,
		 struct error *error)
{
	struct library *library = calloc(1, sizeof(*library));
	int result;

	if (!library)
		return error_no_memory(error);
	library->process = process;
	result = open_file(library, name, error);
	if (result)
		library_close(library);
	else
		*out = library;
	return result;
}

void library_close(struct library *library)
{
	if (!library)
		return;
	elf_file_put(library->debug_file);
	elf_file_put(library->file);
	free(library);
}

int library_fd(const struct library *library)
{
	return library->file->fd;
}

const char *library_path(const struct library *library)
{
	return library->mapping.path;
}

bool library_load_symbols(struct library *library)
{
	if (library->sought_symbols)
		return library->symbols;
	library->sought_symbols = true;
	if (!elf_file_symbols(library->file))
		library->debug_file =
			debug_file_find(library->process, library->file, library->mapping.path);
	library->symbols =
		elf_file_symbols(library->debug_file ? library->debug_file : library->file);
	return library->symbols;
}

bool library_symbol(const struct library *library, const char *pattern, struct symbol *out)
{
	if (!symbols_find(library->file->exported, pattern, out) &&
	    !symbols_find(library->symbols, pattern, out))
		return false;
	out->address += library->bias;
	return true;
}

uint64_t library_address(const struct library *library, const char *pattern)
{
	struct symbol symbol;

	return library_symbol(library, pattern, &symbol) ? symbol.address : 0;
}

bool library_name_at(const struct library *library, uint64_t address, char *out, size_t size)
{
	return symbols_name_at(library->symbols, address - library->bias, out, size);
}

static bool read_code(const void *library, uint64_t address, void *out, size_t size)
{
	return library_read(library, address, out, size);
}

struct code library_code(const struct library *library, struct symbol function)
{
	return (struct code){ function.address, function.size, read_code, library };
}

bool library_next_usdt(const struct library *library, const char *probe, size_t *position,
		       struct usdt_note *note)
{
	while (usdt_next(library->file->usdt_notes, library->file->usdt_size, position, note)) {
		size_t length = strlen(note->provider);
		struct code site;

		if (!text_starts(probe, note->provider) || probe[length] != ':' ||
		    !text_equal(probe + length + 1, note->name))
			continue;
		note->address += library->bias;
		site = library_code(library, (struct symbol){ note->address });
		/* A probe with a semaphore would need a write to the process's memory. */
		if (!note->semaphore && code_is_usdt_nop(&site))
			return true;
	}
	return false;
}

bool library_code_offset(const struct library *library, uint64_t address, uint64_t *file_offset)
{
	uint64_t within = address - library->bias - library->file->code.address;

	*file_offset = library->file->code.offset + within;
	return within < library->file->code.size;
}

bool library_read(const struct library *library, uint64_t address, void *out, size_t size)
{
	return elf_file_read(library->file, address - library->bias, out, size);
}

bool library_string(const struct library *library, uint64_t address, char *out, size_t size)
{
	char bytes[128];

	if (!library_read(library, address, bytes, sizeof(bytes)))
		return false;
	text_clean(out, size, bytes, strnlen(bytes, sizeof(bytes)));
	return true;
}
