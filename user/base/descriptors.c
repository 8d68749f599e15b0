#include "base/descriptors.h"

#include <stdint.h>
#include <sys/resource.h>

void descriptors_raise_limit(void)
{
	struct rlimit files;

	if (getrlimit(RLIMIT_NOFILE, &files) == 0)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
}

static rlim_t limit(void)
{
	struct rlimit files = { 0 };

	getrlimit(RLIMIT_NOFILE, &files);
	return files.rlim_cur;
}

int descriptors_explain_limit(struct error *error)
{
	return error_set(error, -EMFILE,
			 "too many open files for the limit of %ju; raise it with 'ulimit -n', or "
			 "with LimitNOFILE= in a systemd unit",
			 (uintmax_t)limit());
}

/* The kernel gives out the lowest descriptor first, so the free ones lie at the top. */
int descriptors_check_room(int count, struct error *error)
{
	for (int fd = (int)limit() - 1; fd >= 0 && count > 0; fd--)
		count -= fcntl(fd, F_GETFD) < 0;
	return count > 0 ? descriptors_explain_limit(error) : 0;
}
