#include "process/mounts.h"

#include <linux/magic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>

#include "base/label.h"
#include "base/text.h"

/* A line of mountinfo: id parent major:minor root place options... - type source options. */
static bool is_roots_mount(const char *line, const char *device)
{
	const char *parent = strchr(line, ' '), *third = parent ? strchr(parent + 1, ' ') : NULL;
	const char *type = strstr(line, " - ");

	/* virtiofs is served by the virtual machine's host, which is trusted like root. */
	return third && type && text_starts(third, device) &&
	       (text_starts(type, " - virtiofs ") || strstr(strrchr(line, ' '), ",user_id=0,"));
}

bool mounts_served_by_user(const struct process *process, int fd)
{
	char line[4 * PATH_MAX];
	bool by_root = false, starts_line = true;
	struct statfs system;
	struct label device;
	struct stat status;
	FILE *mounts;

	if (fstatfs(fd, &system) == 0 && system.f_type != FUSE_SUPER_MAGIC)
		return false;
	mounts = fstat(fd, &status) ? NULL
				    : fdopen(process_open_entry(process, "mountinfo", 0), "r");
	if (!mounts)
		return true;
	device = label_printf(" %u:%u ", major(status.st_dev), minor(status.st_dev));
	while (!by_root && fgets(line, sizeof(line), mounts)) {
		bool ends_line = text_ends(line, "\n");

		by_root = starts_line && ends_line && is_roots_mount(line, device.text);
		starts_line = ends_line;
	}
	fclose(mounts);
	return !by_root;
}
