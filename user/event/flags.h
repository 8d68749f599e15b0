/*
 * flags.h: the JVM's numeric and boolean options that are not at their default. A target holds them
 * as one text, "UseG1GC=true MaxHeapSize~536870912", where ~ marks a value that the JVM chose
 * itself.
 */
#ifndef JVMLAG_FLAGS_H
#define JVMLAG_FLAGS_H

#include "event/target_info.h"

struct flag {
	char name[64], value[32]; /* the value is "true", "false", or a decimal number */
	bool is_given; /* by whoever runs the JVM */
};

/* A flag that is not as described above, or finds no room, is left out. */
void flags_add(struct target_info *target, const struct flag *flag);
/* Steps through the flags, from *position, which starts at 0. */
bool flags_next(const struct target_info *target, size_t *position, struct flag *flag);
/* False if the flag is at its default, or unknown. */
bool flags_find(const struct target_info *target, const char *name, struct flag *flag);
/* 1 for true and 0 for false; `otherwise` if it is not found. */
int64_t flags_number(const struct target_info *target, const char *name, int64_t otherwise);

#endif
