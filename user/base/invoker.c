#include "base/invoker.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

static bool read_id(const char *variable, unsigned int *id)
{
	const char *text = secure_getenv(variable);
	char *end;

	if (!text || !*text)
		return false;
	*id = (unsigned int)strtoul(text, &end, 10);
	return !*end;
}

static bool find_invoker(uid_t *uid, gid_t *gid)
{
	return getuid() == 0 && read_id("SUDO_UID", uid) && read_id("SUDO_GID", gid);
}

int invoker_become(void)
{
	const struct passwd *user;
	uid_t uid;
	gid_t gid;

	if (!find_invoker(&uid, &gid))
		return 0;
	user = getpwuid(uid);
	if ((user ? initgroups(user->pw_name, gid) : setgroups(1, &gid)) || setgid(gid) ||
	    setuid(uid))
		return -errno;
	if (user) {
		setenv("HOME", user->pw_dir, true);
		setenv("USER", user->pw_name, true);
		setenv("LOGNAME", user->pw_name, true);
	}
	return 0;
}

int invoker_create(int directory, const char *path)
{
	int fd = openat(directory, path, O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, 0666);
	uid_t uid;
	gid_t gid;

	if (fd < 0)
		return -errno;
	/* On a file system without owners, the file is still worth having. */
	if (find_invoker(&uid, &gid))
		(void)!fchown(fd, uid, gid);
	return fd;
}
