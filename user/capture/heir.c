#include "capture/heir.h"

#include <dirent.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"

/* We may stay on to wait for a command that we started, and its probes must not stay that long. */
#define HANDOVER_MS 200

enum descriptor_kind {
	/* Someone may wait until it is closed: a terminal, a pipe or a port. */
	DESCRIPTOR_AWAITED,
	DESCRIPTOR_PROBES,
	/* Closing one of the JVM's files may block, if it lies on a FUSE mount. */
	DESCRIPTOR_FILE,
};

/* The names of the probes come from kernel/bpf/syscall.c and kernel/events/core.c. */
static enum descriptor_kind kind_of(int fd, const char *name)
{
	if (text_starts(name, "anon_inode:bpf") || text_starts(name, "anon_inode:[perf_event]"))
		return DESCRIPTOR_PROBES;
	return fd > STDERR_FILENO && name[0] == '/' && !text_starts(name, "/dev/")
		       ? DESCRIPTOR_FILE
		       : DESCRIPTOR_AWAITED;
}

static void close_all(DIR *descriptors, enum descriptor_kind kind, int spared_fd)
{
	rewinddir(descriptors);
	for (const struct dirent *entry; (entry = readdir(descriptors));) {
		int fd = (int)strtol(entry->d_name, NULL, 10);
		char name[32] = "";

		if (readlinkat(dirfd(descriptors), entry->d_name, name, sizeof(name) - 1) > 0 &&
		    kind_of(fd, name) == kind && fd != spared_fd && fd != dirfd(descriptors))
			close(fd);
	}
}

void heir_start(void)
{
	int parent_lives[2];
	DIR *descriptors;

	if (pipe(parent_lives) || fork())
		return;
	descriptors = opendir("/proc/self/fd");
	if (!descriptors || chdir("/"))
		_exit(EXIT_FAILURE);
	close_all(descriptors, DESCRIPTOR_AWAITED, parent_lives[0]);
	poll(&(struct pollfd){ .fd = parent_lives[0], .events = POLLIN }, 1, HANDOVER_MS);
	close_all(descriptors, DESCRIPTOR_PROBES, -1);
	_exit(EXIT_SUCCESS);
}
