/*
 * The flags that are not at their default, from HotSpot's own table (jvmFlag.hpp; globals.hpp in
 * JDK 8).
 */
#include "event/flags.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "jvm/hotspot/internal.h"

#define MAX_FLAGS 4096
#define MAX_FLAG_BYTES 64
/* The low bits of _flags say where the value came from: enum JVMFlagOrigin. */
#define ORIGIN_MASK 15
#define ORIGIN_DEFAULT 0
#define ORIGIN_ERGONOMIC 5
#define ORIGIN_INTERNAL 7

/*
 * In the order of JVMFlag::FlagType from JDK 17 on. Its types for text come last, and are never
 * read.
 */
static const struct flag_type {
	const char *name;
	size_t size;
	enum {
		TRUTH,
		SIGNED,
		UNSIGNED,
		REAL
	} form;
} types[] = {
	{ "bool", 1, TRUTH },	   { "int", 4, SIGNED },     { "uint", 4, UNSIGNED },
	{ "intx", 8, SIGNED },	   { "uintx", 8, UNSIGNED }, { "uint64_t", 8, UNSIGNED },
	{ "size_t", 8, UNSIGNED }, { "double", 8, REAL },
};

static const struct flag_type *type_of(const struct hotspot *hotspot, uint64_t field)
{
	const struct process *process = hotspot->jvm.process;
	char name[16];
	uint64_t index;

	/* Before JDK 16, _type is the type's name. */
	if (!measured(vmstructs_get(hotspot->vmstructs, "JVMFlagOrigin::DEFAULT"))) {
		process_string(process, process_word(process, field), name, sizeof(name));
		for (size_t i = 0; i < COUNT_OF(types); i++) {
			if (text_equal(name, types[i].name))
				return &types[i];
		}
		return NULL;
	}
	index = (uint64_t)process_number(process, field, 4);
	return index < COUNT_OF(types) ? &types[index] : NULL;
}

static void read_value(const struct process *process, uint64_t address,
		       const struct flag_type *type, struct flag *flag)
{
	union {
		uint64_t bits;
		double real;
	} value = { 0 };

	if (!process_read(process, address, &value, type->size))
		return;
	if (type->form == TRUTH)
		TEXT_SET(flag->value, value.bits ? "true" : "false");
	else if (type->form == REAL)
		snprintf(flag->value, sizeof(flag->value), "%.12g", value.real);
	else if (type->form == UNSIGNED)
		snprintf(flag->value, sizeof(flag->value), "%" PRIu64, value.bits);
	else
		snprintf(flag->value, sizeof(flag->value), "%" PRId64,
			 type->size == 4 ? (int32_t)value.bits : (int64_t)value.bits);
}

void hotspot_read_flags(const struct hotspot *hotspot, struct planner *planner)
{
	const struct process *process = hotspot->jvm.process;
	uint64_t table, count, size, origin, name, address, type;
	unsigned char *rows;

	planner_begin(planner, SUBJECT_FLAGS);
	table = hotspot_follow(hotspot, planner, 0, "JVMFlag::flags|Flag::flags");
	count = hotspot_follow(hotspot, planner, 0, "JVMFlag::numFlags|Flag::numFlags");
	size = hotspot_need(hotspot, planner, "JVMFlag|Flag");
	origin = hotspot_need(hotspot, planner, "JVMFlag::_flags|Flag::_flags");
	name = hotspot_need(hotspot, planner, "JVMFlag::_name|Flag::_name");
	address = hotspot_need(hotspot, planner, "JVMFlag::_addr|Flag::_addr");
	type = hotspot_need(hotspot, planner, "JVMFlag::_type|Flag::_type");
	rows = count && count <= MAX_FLAGS && size <= MAX_FLAG_BYTES && origin < size
		       ? malloc(count * size)
		       : NULL;
	if (!planner_check(planner, rows && process_read(process, table, rows, count * size),
			   "the table of flags"))
		count = 0;
	for (uint64_t i = 0; rows && i < count; i++) {
		unsigned int from = rows[i * size + origin] & ORIGIN_MASK;
		uint64_t row = table + i * size;
		const struct flag_type *kind =
			from == ORIGIN_DEFAULT ? NULL : type_of(hotspot, row + type);
		struct flag flag = { .is_given =
					     from != ORIGIN_ERGONOMIC && from != ORIGIN_INTERNAL };

		if (!kind)
			continue;
		process_string(process, process_word(process, row + name), flag.name,
			       sizeof(flag.name));
		read_value(process, process_word(process, row + address), kind, &flag);
		flags_add(planner->target, &flag);
	}
	free(rows);
}
