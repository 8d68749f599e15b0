#include "storage/rotation.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "recording/reader.h"
#include "storage/output.h"

static struct path path_at(const struct rotation *rotation, int64_t age)
{
	return path_printf(age ? "%s.%" PRId64 : "%s", rotation->path, age);
}

static bool exists(const struct rotation *rotation, int64_t age)
{
	struct path path = path_at(rotation, age);

	return faccessat(rotation->directory, basename(path.text), F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

/* Rotation renames and replaces these names, which must never happen to a device or a pipe. */
static int check_file(const struct rotation *rotation, const char *path, bool force,
		      struct error *error)
{
	int pinned = openat(rotation->directory, basename(path), O_PATH | O_NOFOLLOW | O_CLOEXEC),
	    result = 0;
	struct stat status;

	if (pinned < 0)
		return 0;
	if (fstat(pinned, &status) || !S_ISREG(status.st_mode))
		result = output_refuse_irregular(path, error);
	else if (!force && !reader_recognises_remains(path_printf("/proc/self/fd/%d", pinned).text))
		result = error_set(error, -EEXIST,
				   "%s is no recording, and rotation would replace it; choose "
				   "another name, or allow that with --force",
				   path);
	close(pinned);
	return result;
}

int rotation_check(const struct rotation *rotation, bool force, struct error *error)
{
	int result = 0;

	for (int64_t age = 1; !result && age < rotation->keep; age++)
		result = check_file(rotation, path_at(rotation, age).text, force, error);
	return result;
}

static int move(const struct rotation *rotation, int64_t age, struct error *error)
{
	struct path from = path_at(rotation, age), to = path_at(rotation, age + 1);
	int failed = rotation->keep == 1 ? unlinkat(rotation->directory, basename(from.text), 0)
					 : renameat(rotation->directory, basename(from.text),
						    rotation->directory, basename(to.text));

	if (!failed || errno == ENOENT)
		return 0;
	return error_set(error, -errno,
			 "cannot rename %s: %s; rotate in a folder that we may write to", from.text,
			 strerror(errno));
}

int rotation_shift(const struct rotation *rotation, struct error *error)
{
	int result = rotation_check(rotation, true, error);
	int64_t free_age = 1;

	while (free_age < rotation->keep - 1 && exists(rotation, free_age))
		free_age++;
	for (int64_t age = free_age - 1; !result && age >= 0; age--)
		result = move(rotation, age, error);
	return result;
}
