/* schema_rows.h: the notation of the schema's lists. OWNER is the struct that a list describes. */
#ifndef JVMLAG_SCHEMA_ROWS_H
#define JVMLAG_SCHEMA_ROWS_H

#include "analysis/schema.h"

/* clang-format off */
/* The title may be followed by further members of struct figure, given by name. */
#define RENAMED(name, member, kind, unit, worse, ...) \
	{ name, offsetof(OWNER, member), FIGURE_##kind, UNIT_##unit, WORSE_##worse, __VA_ARGS__ }
#define NUMBER(member, ...) RENAMED(#member, member, __VA_ARGS__)
/* For what is no quantity: a text, a flag, a time, an id or a group. */
#define OTHER(name, member, kind, ...) RENAMED(name, member, kind, NONE, NEITHER, __VA_ARGS__)
#define METRIC(name, text) .metric = (name), .help = (text)
#define END { 0 }
/* clang-format on */

#endif
