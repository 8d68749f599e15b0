/*
 * code.h: questions about a function's machine code, for the facts that no table of a JVM gives.
 * They are the same for each processor: see machine.h. The code is untrusted, and is never run. An
 * answer of false means "unknown", so the caller must leave its subject unmeasured.
 */
#ifndef JVMLAG_CODE_H
#define JVMLAG_CODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "abi.h"

/* No more than this is read of a function. */
#define CODE_MAX_BYTES 4096

/* A function. `read` gives the bytes of the library that holds it: code, and constant data. */
struct code {
	uint64_t address, size;
	bool (*read)(const void *library, uint64_t address, void *out, size_t size);
	const void *library;
};

/* ---- Questions about a single instruction, which take no decoder ---- */

/* Whether the code begins with the no-op that marks a USDT probe. */
bool code_is_usdt_nop(const struct code *code);
/* False if the code begins with an instruction whose probe can harm some kernels. */
bool code_is_safe_to_probe(const struct code *code);
/*
 * The function's first instruction after any landing pad. A pad costs ten times as much to probe.
 */
uint64_t code_after_landing_pad(const struct code *function);

/* ---- Questions that take a decoder. With a decoder of NULL, each answer is "unknown". ---- */

struct decoder;

/*
 * An open decoder may hold 5 MB, so close it soon. One thread may use it at a time. On failure
 * the result is NULL, and *reason is a constant text with the cause and any remedy.
 */
struct decoder *code_open_decoder(const char **reason);
/* Takes NULL. */
void code_close_decoder(struct decoder *decoder);

/*
 * What the function returns for this first argument, if that follows from the argument and from
 * constant data alone: a constant, or the address of the string that a switch chooses.
 */
bool code_result(struct decoder *decoder, const struct code *function, uint32_t argument,
		 uint64_t *result);

enum field_action {
	FIELD_READ,
	FIELD_WRITE,
	FIELD_STORE_OF_ARGUMENT, /* a write of the second argument */
	FIELD_INCREMENT, /* by 1, in place */
	FIELD_DECREMENT,
};

#define FIELD_ANY_OFFSET UINT32_MAX

struct field_use {
	enum field_action action;
	/*
	 * How many pointers lie between the function's first argument and the field's object: 0 for
	 * this->field, and 2 for this->a->b->field.
	 */
	unsigned int depth;
	uint32_t size, offset;
};

/*
 * Whether the function uses a field in this way. An offset of FIELD_ANY_OFFSET is replaced by the
 * offset of the first such use. At a branch, the search first follows the path that does not jump.
 */
bool code_find_field(struct decoder *decoder, const struct code *function, struct field_use *use);

/* Whether the function adds or multiplies by this constant, as it would by an array's stride. */
bool code_steps_by(struct decoder *decoder, const struct code *function, uint32_t stride);

#define CODE_MAX_PLACES 8

enum code_place {
	PLACE_ENTRY = 0,
	PLACE_EXITS, /* each return, and each tail call */
	PLACE_CALLS, /* each call of some other function */
	PLACE_AFTER_CALLS, /* the instruction that follows each such call */
};

/* Lists the instructions of that kind. Returns how many; 0 also if there are too many. */
size_t code_find_places(struct decoder *decoder, const struct code *function, enum code_place kind,
			uint64_t callee, uint64_t places[CODE_MAX_PLACES]);

/*
 * Under a probe, the kernel emulates a few kinds of instruction, and single-steps all others at ten
 * times the cost. This finds the first emulated instruction, if each call reaches it exactly once,
 * and with the operands as they were on entry.
 */
bool code_find_cheap_place(struct decoder *decoder, const struct code *function,
			   const struct operand operands[SITE_OPERANDS], uint64_t *address);

#endif
