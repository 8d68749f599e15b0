#include "cmd/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/invoker.h"
#include "base/text.h"
#include "recording/reader.h"

bool output_is_stdout(const char *path)
{
	return !path || text_equal(path, "-") || text_equal(path, "/dev/stdout");
}

static int open_existing(const char *path, enum overwrite overwrite)
{
	struct stat status = { 0 };
	int fd;

	/* A link is followed only to a device or a pipe: we are root, and someone else may have
	 * made it. */
	if (stat(path, &status) == 0 && S_ISBLK(status.st_mode))
		return -EPERM;
	if (status.st_mode && !S_ISREG(status.st_mode))
		fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	else if (overwrite == OVERWRITE_NOTHING ||
		 (overwrite == OVERWRITE_ALL_BUT_RECORDINGS && reader_recognises(path)))
		return -EEXIST;
	else
		fd = open(path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW);
	return fd < 0 ? -errno : fd;
}

int output_open(struct output *output, const char *path, enum overwrite overwrite,
		struct error *error)
{
	int fd;

	if (output_is_stdout(path)) {
		*output = (struct output){ "stdout", stdout, false };
		return 0;
	}
	fd = invoker_create(path);
	*output = (struct output){ path, NULL, fd >= 0 };
	if (fd == -EEXIST)
		fd = open_existing(path, overwrite);
	if (fd == -EEXIST)
		return error_set(error, fd,
				 "%s exists; choose another name, or overwrite it with --force",
				 path);
	if (fd == -ELOOP)
		return error_set(error, fd, "%s is a symbolic link; name the file itself", path);
	if (fd < 0)
		return error_set(error, fd, "cannot create %s: %s; choose another place", path,
				 strerror(-fd));
	output->file = fdopen(fd, "w");
	return output->file ? 0 : error_no_memory(error);
}

int output_explain(const struct output *output, int result, struct error *error)
{
	/* A signal has ended a write to a full pipe, and the command ends anyway. */
	if (result == -EINTR)
		result = -EPIPE;
	if (result)
		error_describe(error,
			       "cannot write to %s: %s; what is there so far stays readable, so "
			       "make room or write elsewhere",
			       output->name, strerror(-result));
	return result;
}

int output_begin(struct output *output, struct error *error)
{
	output->remove_if_unused = false;
	if (!output->file || output->file == stdout || ftruncate(fileno(output->file), 0) == 0 ||
	    errno == EINVAL)
		return 0;
	return output_explain(output, -errno, error);
}

int output_flush(struct output *output, struct error *error)
{
	if (!output->file || (fflush(output->file) == 0 && !ferror(output->file)))
		return 0;
	return output_explain(output, errno ? -errno : -EIO, error);
}

int output_close(struct output *output, struct error *error)
{
	int result = output_flush(output, error);

	if (output->file && output->file != stdout && fclose(output->file) && !result)
		result = output_explain(output, -errno, error);
	if (output->remove_if_unused)
		unlink(output->name);
	*output = (struct output){ 0 };
	return result;
}
