/* rotation.h: the names FILE, FILE.1, FILE.2 and so on, and the moving of files along them. */
#ifndef JVMLAG_ROTATION_H
#define JVMLAG_ROTATION_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

struct rotation {
	const char *path; /* of the newest file */
	int directory; /* held open, so that a swapped-in link cannot redirect the rotation */
	int64_t keep; /* how many files, in all */
};

/* Fails if an older name holds no regular file, or, without `force`, no recording. */
int rotation_check(const struct rotation *rotation, bool force, struct error *error);
/* Frees the newest name. The oldest file is lost only if every name is in use. */
int rotation_shift(const struct rotation *rotation, struct error *error);

#endif
