/* advice.h: which flag to try, on this kind of JVM, with this collector and release. */
#ifndef JVMLAG_ADVICE_H
#define JVMLAG_ADVICE_H

#include "event/target_info.h"

/* A list of these ends with a row that has no `vm`. */
struct flag_advice {
	const char *vm;
	const char *collectors; /* their names, with spaces between; NULL for any */
	int since; /* the first Java release, or 0 */
	const char *text;
	bool only_without_generations;
};

/* The text of the first row that applies. Empty if none does, or there is no list. */
const char *advice_choose(const struct flag_advice *list, const struct target_info *target);

#endif
