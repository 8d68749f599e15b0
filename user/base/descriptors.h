/* descriptors.h: file descriptors, and how many we may have. */
#ifndef JVMLAG_DESCRIPTORS_H
#define JVMLAG_DESCRIPTORS_H

#include <errno.h>
#include <fcntl.h>

#include "base/error.h"
#include "base/path.h"

/*
 * Opens the file that `fd` stands for once more, whatever its path names by now. Returns a
 * descriptor, or a negative errno.
 */
static inline int descriptor_reopen(int fd, int flags)
{
	int reopened = open(path_printf("/proc/self/fd/%d", fd).text, flags | O_CLOEXEC | O_NOCTTY);

	return reopened < 0 ? -errno : reopened;
}

/* Raises the limit as far as allowed. A command that we start afterwards would inherit it. */
void descriptors_raise_limit(void);
/*
 * -EMFILE unless `count` more files can be opened. Ask before work that opens many, since libraries
 * report a file that they could not open as a feature that the kernel or the JVM lacks.
 */
int descriptors_check_room(int count, struct error *error);
/* Says that we have too many files open, and returns -EMFILE. */
int descriptors_explain_limit(struct error *error);

#endif
