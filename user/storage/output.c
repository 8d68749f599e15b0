#include "storage/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/descriptors.h"
#include "base/invoker.h"
#include "base/path.h"
#include "base/text.h"
#include "recording/reader.h"

struct opening {
	int directory;
	const char *name;
	enum overwrite overwrite;
	bool only_regular;
};

bool output_is_stdout(const char *path)
{
	return !path || text_equal(path, "-") || text_equal(path, "/dev/stdout");
}

/* Opening with O_PATH never blocks or wakes a device. A descriptor, or a negative errno. */
static int pin(int directory, const char *name, int flags, struct stat *status)
{
	int fd = openat(directory, name, O_PATH | O_CLOEXEC | flags);

	if (fd < 0)
		return -errno;
	if (fstat(fd, status) == 0)
		return fd;
	close(fd);
	return -EIO;
}

static bool may_overwrite(int pinned, const struct stat *status, enum overwrite overwrite)
{
	struct path path = path_printf("/proc/self/fd/%d", pinned);

	switch (overwrite) {
	case OVERWRITE_NOTHING:
		return false;
	case OVERWRITE_EMPTY_FILES:
		return !status->st_size;
	case OVERWRITE_ONLY_RECORDINGS:
		return reader_recognises_remains(path.text);
	case OVERWRITE_ALL_BUT_RECORDINGS:
		return !reader_recognises(path.text);
	case OVERWRITE_ANYTHING:
		break;
	}
	return true;
}

/* Anyone who may read a file can take a read lock, so only a write lock shows another writer. */
static bool lock_as_writer(int fd)
{
	struct flock other = { .l_type = F_RDLCK };
	struct stat status;

	return fstat(fd, &status) || !S_ISREG(status.st_mode) ||
	       fcntl(fd, F_OFD_SETLK, &(struct flock){ .l_type = F_WRLCK }) == 0 ||
	       fcntl(fd, F_OFD_GETLK, &other) || other.l_type == F_UNLCK;
}

/* We are root, and another user may have made a link: follow it only to a device or a pipe. */
static int check_existing(int pinned, const struct stat *status, bool linked,
			  const struct opening *opening)
{
	mode_t mode = status->st_mode;

	if (opening->only_regular && !S_ISREG(mode))
		return -ENOTSUP;
	if (S_ISBLK(mode))
		return -EPERM;
	if (!S_ISREG(mode))
		return 0;
	if (!may_overwrite(pinned, status, opening->overwrite))
		return -EEXIST;
	return linked ? -ELOOP : 0;
}

/* Opens the same file that it checks, even if the path is changed in between. */
static int open_existing(const struct opening *opening)
{
	struct stat status = { 0 };
	int pinned = pin(opening->directory, opening->name, O_NOFOLLOW, &status), result;
	bool linked = pinned >= 0 && S_ISLNK(status.st_mode);

	if (linked) {
		close(pinned);
		pinned = pin(opening->directory, opening->name, 0, &status);
	}
	if (pinned < 0)
		return linked ? -ELOOP : pinned;
	result = check_existing(pinned, &status, linked, opening);
	if (!result)
		result = descriptor_reopen(pinned, O_WRONLY);
	close(pinned);
	return result;
}

static int open_file(struct output *output, const char *path, const struct opening *opening,
		     struct error *error)
{
	int fd = invoker_create(opening->directory, opening->name);

	*output = (struct output){ path, NULL, fd >= 0 };
	if (fd == -EEXIST)
		fd = open_existing(opening);
	if (fd == -ENOTSUP)
		return output_refuse_irregular(path, error);
	if (fd == -EEXIST)
		return error_set(error, fd,
				 "%s exists; choose another name, or overwrite it with --force",
				 path);
	if (fd == -ELOOP)
		return error_set(error, fd, "%s is a symbolic link; name the file itself", path);
	if (fd == -EMFILE)
		return descriptors_explain_limit(error);
	if (fd < 0)
		return error_set(error, fd, "cannot create %s: %s; choose another place", path,
				 strerror(-fd));
	if (!lock_as_writer(fd)) {
		close(fd);
		return error_set(
			error, -EBUSY,
			"another jvmlag is writing to %s; stop that one, or choose another name",
			path);
	}
	output->is_terminal = isatty(fd);
	/* If someone empties the file, appending leaves no hole of its old size. */
	output->file = fdopen(fd, "a");
	return output->file ? 0 : error_no_memory(error);
}

int output_open(struct output *output, const char *path, enum overwrite overwrite,
		struct error *error)
{
	if (!output_is_stdout(path))
		return open_file(output, path, &(struct opening){ AT_FDCWD, path, overwrite },
				 error);
	*output = (struct output){ "stdout", stdout, .is_terminal = isatty(STDOUT_FILENO) };
	return 0;
}

int output_open_regular(struct output *output, int directory, const char *path,
			enum overwrite overwrite, struct error *error)
{
	return open_file(output, path,
			 &(struct opening){ directory, basename(path), overwrite, true }, error);
}

int output_refuse_irregular(const char *path, struct error *error)
{
	return error_set(error, -ENOTSUP,
			 "%s is not a regular file, and --rotate would replace it; name a file, or "
			 "leave out --rotate",
			 path);
}

int output_explain(const struct output *output, int result, struct error *error)
{
	/* A signal has interrupted a write to a full pipe. We are ending, so say nothing. */
	if (result == -EINTR)
		result = -EPIPE;
	/* A terminal that has hung up counts as a closed pipe. */
	if (result == -EIO && output->is_terminal)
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

int output_unblock(struct output *output, struct error *error)
{
	if (!output->file || output->spool)
		return 0;
	output->spool = spool_new(fileno(output->file));
	return output->spool ? 0 : error_no_memory(error);
}

FILE *output_stream(const struct output *output)
{
	return output->spool ? spool_stream(output->spool) : output->file;
}

int output_flush(struct output *output, struct error *error)
{
	FILE *stream = output_stream(output);

	if (!output->failure && stream && (fflush(stream) || ferror(stream)))
		output->failure = errno ? -errno : -EIO;
	return output_explain(output, output->failure, error);
}

static bool still_has_its_name(const struct output *output)
{
	struct stat ours, named;

	return output->file && fstat(fileno(output->file), &ours) == 0 &&
	       lstat(output->name, &named) == 0 && ours.st_dev == named.st_dev &&
	       ours.st_ino == named.st_ino;
}

int output_close(struct output *output, struct error *error)
{
	int result = output->spool ? output_explain(output, spool_close(output->spool), error)
				   : output_flush(output, error);

	if (output->remove_if_unused && still_has_its_name(output))
		unlink(output->name);
	if (output->file && output->file != stdout && fclose(output->file) && !result)
		result = output_explain(output, -errno, error);
	*output = (struct output){ 0 };
	return result;
}
