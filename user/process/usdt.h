/* usdt.h: the notes that describe a library's USDT probes, parsed as untrusted bytes. */
#ifndef JVMLAG_USDT_H
#define JVMLAG_USDT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "abi.h"

/* The strings point into the section. */
struct usdt_note {
	uint64_t address, semaphore;
	const char *provider, *name, *arguments;
};

/* Steps through a .note.stapsdt section from *position, which starts at 0. False at its end. */
bool usdt_next(const void *section, size_t size, size_t *position, struct usdt_note *note);

/* Where a note's first argument lies. False for a form that the probes cannot read. */
bool usdt_first_argument(const char *arguments, struct operand *operand);

#endif
