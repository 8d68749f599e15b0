/* descriptors.h: file descriptors, and how many we may have. */
#ifndef JVMLAG_DESCRIPTORS_H
#define JVMLAG_DESCRIPTORS_H

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>

#include "base/path.h"

/* Opens the very file that `fd` stands for, whatever its path names by now. Or a negative errno. */
static inline int descriptor_reopen(int fd, int flags)
{
	int reopened = open(path_printf("/proc/self/fd/%d", fd).text, flags | O_CLOEXEC | O_NOCTTY);

	return reopened < 0 ? -errno : reopened;
}

/* A command that we start afterwards would inherit this. */
static inline void descriptors_raise_limit(void)
{
	struct rlimit files;

	if (getrlimit(RLIMIT_NOFILE, &files) == 0)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
}

#endif
