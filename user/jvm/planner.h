/* planner.h: turns a JVM's table of sites into a plan, and says why a subject is missing. */
#ifndef JVMLAG_PLANNER_H
#define JVMLAG_PLANNER_H

#include "arch/registers.h"
#include "jvm/plan.h"

#define LATE_VALUES 16

/* `late`, unless 0, names a value of the planner's that is added: an offset or an address. */
struct row_operand {
	struct operand operand;
	unsigned int late;
};

/* clang-format off */
#define CONSTANT(value) { { value, 0, OPERAND_CONSTANT, 8 }, 0 }
#define LATE_CONSTANT(late) { { 0, 0, OPERAND_CONSTANT, 8 }, late }
#define LATE_VARIABLE(late, size) { { 0, 0, OPERAND_VARIABLE, size }, late }
#define ARGUMENT(n, size) { { 0, ARGUMENT_REGISTER_##n, OPERAND_REGISTER, size }, 0 }
#define POINTER(n) ARGUMENT(n, 8)
/* A field of what the nth argument points to. */
#define FIELD(n, offset, size) { { offset, ARGUMENT_REGISTER_##n, OPERAND_INDIRECT, size }, 0 }
#define LATE_FIELD(n, late, size) { { 0, ARGUMENT_REGISTER_##n, OPERAND_INDIRECT, size }, late }
/* clang-format on */

/* In these bytes, ? stands for any. */
struct code_pattern {
	const char *bytes;
	size_t size;
};

/* clang-format off */
#define CODE(bytes) { bytes, sizeof(bytes) - 1 }
#define BYTES(bytes) ((struct code_pattern)CODE(bytes))
/* clang-format on */

/*
 * Neighbouring rows with one subject and kind are alternatives: the first that applies and is
 * found is probed. If some apply and none is found, the subject is missing.
 */
struct site_row {
	enum subject subject;
	enum site_kind kind;
	const char *where; /* a USDT probe's "provider:name", or a pattern for symbols_find() */
	struct row_operand operands[SITE_OPERANDS];
	unsigned int any_of; /* it applies to a JVM with one of these traits; 0 for all */
	int since, until; /* and to these Java releases, both included; 0 for no limit */
	/*
	 * The kernel emulates a push or a branch under a probe, and single-steps the rest at ten
	 * times the cost. So if the function begins with this code, the probe follows it.
	 */
	struct code_pattern after;
	bool also; /* it is needed beside the row before, and is no alternative to it */
};

struct planner {
	const struct plan_options *options;
	struct plan *plan;
	struct target_info *target;
	const struct library *library;
	const char *stripped; /* why the library has no symbols, and the remedy; else NULL */
	unsigned int traits;
	uint64_t late[LATE_VALUES];
	enum subject subject; /* the one being planned, which the calls below may find missing */
};

/* Makes it the subject being planned. It is measured, unless a check from here on fails. */
void planner_begin(struct planner *planner, enum subject subject);

void planner_add_sites(struct planner *planner, const struct site_row *rows, size_t count);

/* Marks the subject as missing because this build lacks `what`, unless `holds`. Returns `holds`. */
bool planner_check(struct planner *planner, bool holds, const char *what);
/* The address of a symbol that the subject needs, or 0. */
uint64_t planner_symbol(struct planner *planner, const char *pattern);

/*
 * Looks in a function's machine code for the bytes `before` with a 32-bit operand after them, from
 * *position on, which starts at 0. This finds, or confirms, an offset that no table gives.
 */
bool planner_next_operand(const struct planner *planner, const char *function,
			  struct code_pattern before, size_t *position, uint32_t *operand);
bool planner_has_operand(const struct planner *planner, const char *function,
			 struct code_pattern before, uint32_t wanted);

#endif
