/* library.h: a shared library as one process really mapped it. Addresses are that process's. */
#ifndef JVMLAG_LIBRARY_H
#define JVMLAG_LIBRARY_H

#include "arch/code.h"
#include "process/process.h"
#include "process/symbols.h"
#include "process/usdt.h"

struct library;

/* -ENOENT, with no message, if the process maps no library whose file name begins with `name`. */
int library_open(const struct process *process, const char *name, struct library **out,
		 struct error *error);
void library_close(struct library *library);

/* A descriptor of the file that is mapped, even if its path has since been deleted or replaced. */
int library_fd(const struct library *library);
/* The path in the process's root. It is not cleaned, so it may hold control characters. */
const char *library_path(const struct library *library);

/* Until this is called, only exported symbols are found. False if the library is stripped. */
bool library_load_symbols(struct library *library);
/* See symbols_find() for patterns. */
bool library_symbol(const struct library *library, const char *pattern, struct symbol *out);
/* 0 if there is no such symbol. */
uint64_t library_address(const struct library *library, const char *pattern);
bool library_name_at(const struct library *library, uint64_t address, char *out, size_t size);

/* Steps through the sites of the probe "provider:name", from *position, which starts at 0. */
bool library_next_usdt(const struct library *library, const char *probe, size_t *position,
		       struct usdt_note *note);

/* False if the address is not in the library's code. */
bool library_code_offset(const struct library *library, uint64_t address, uint64_t *file_offset);
/*
 * Reads code or constants from the file. Unlike the process's memory, the file holds no
 * breakpoints, and can still be read after the process has exited.
 */
bool library_read(const struct library *library, uint64_t address, void *out, size_t size);
/* A C string from the file, cleaned and cut to fit. */
bool library_string(const struct library *library, uint64_t address, char *out, size_t size);
/* A function, for the questions in arch/code.h. */
struct code library_code(const struct library *library, struct symbol function);

#endif
