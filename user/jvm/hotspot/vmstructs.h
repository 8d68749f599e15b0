/*
 * vmstructs.h: the tables in which HotSpot describes itself to debuggers (vmStructs.cpp), read from
 * its memory as untrusted input. They are exported, so a stripped JVM has them too.
 */
#ifndef JVMLAG_VMSTRUCTS_H
#define JVMLAG_VMSTRUCTS_H

#include "process/library.h"

struct vmstructs;

/* -ENOTSUP if the library has no tables, -EAGAIN if they are not filled in, or -ENOMEM. */
int vmstructs_read(const struct process *process, const struct library *library,
		   struct vmstructs **out);
void vmstructs_free(struct vmstructs *tables);

/*
 * "Type::field" gives an offset, or the address of a static field; "Type" a size; a constant's
 * name its value; and "-XX:Flag" the address of that flag. Where JDKs differ, list the names with
 * '|' between them. NOT_MEASURED if the JVM has none of them.
 */
int64_t vmstructs_get(const struct vmstructs *tables, const char *names);

#endif
