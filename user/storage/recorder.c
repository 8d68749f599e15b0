#include "storage/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"

#define DEFAULT_KEEP 10

static struct path older_path(const struct recorder *recorder, int64_t age)
{
	return path_printf(age ? "%s.%" PRId64 : "%s", recorder->path, age);
}

/* Rotation renames and replaces these names, which must never happen to a device or a pipe. */
static int check_older_files(const struct recorder *recorder, bool may_replace, struct error *error)
{
	for (int64_t age = 1; age < recorder->keep; age++) {
		struct path path = older_path(recorder, age);
		struct stat status;

		if (fstatat(recorder->directory, basename(path.text), &status, AT_SYMLINK_NOFOLLOW))
			continue;
		if (!S_ISREG(status.st_mode))
			return output_refuse_irregular(path.text, error);
		if (!may_replace)
			return error_set(error, -EEXIST,
					 "%s exists, and rotation would replace it; choose another "
					 "name, or allow that with --force",
					 path.text);
	}
	return 0;
}

static int open_rotated(struct recorder *recorder, enum overwrite overwrite, struct error *error)
{
	struct path folder = path_printf("%.*s.", (int)(basename(recorder->path) - recorder->path),
					 recorder->path);
	int result;

	recorder->directory = open(folder.text, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (recorder->directory < 0)
		return error_set(error, -errno, "cannot create %s: %s; choose another place",
				 recorder->path, strerror(errno));
	result = check_older_files(recorder, overwrite == OVERWRITE_ANYTHING, error);
	return result ? result
		      : output_open_regular(&recorder->output, recorder->directory, recorder->path,
					    overwrite, error);
}

int recorder_open(struct recorder *recorder, const char *path,
		  const struct recorder_options *options, struct error *error)
{
	enum overwrite overwrite = options->force ? OVERWRITE_ANYTHING : OVERWRITE_NOTHING;

	*recorder =
		(struct recorder){ .rotate_bytes = options->rotate_bytes,
				   .keep = measured(options->keep) ? options->keep : DEFAULT_KEEP };
	snprintf(recorder->path, sizeof(recorder->path), "%s", path);
	if (output_is_stdout(path) && isatty(STDOUT_FILENO))
		return error_set(error, -EINVAL,
				 "a recording is not text, and stdout is a terminal; name a file, "
				 "or use a pipe");
	return measured(recorder->rotate_bytes)
		       ? open_rotated(recorder, overwrite, error)
		       : output_open(&recorder->output, recorder->path, overwrite, error);
}

void recorder_start(struct recorder *recorder, const struct target_info *target, struct pool *pool)
{
	recorder->target = target;
	recorder->pool = pool;
}

static int begin_file(struct recorder *recorder, const struct event *tick, struct error *error)
{
	int result = output_begin(&recorder->output, error);

	if (!result)
		result = writer_new(fileno(recorder->output.file), recorder->target, recorder->pool,
				    &recorder->writer);
	if (!result)
		result = writer_add(recorder->writer, tick);
	return output_explain(&recorder->output, result, error);
}

static int close_file(struct recorder *recorder, struct error *error)
{
	int finished = output_explain(&recorder->output, writer_finish(recorder->writer), error);
	int closed = output_close(&recorder->output, error);

	recorder->writer = NULL;
	return finished ? finished : closed;
}

/* The new file repeats the old file's last tick, so each opens alone and the two join up. */
static int rotate(struct recorder *recorder, const struct event *tick, struct error *error)
{
	int result = close_file(recorder, error);

	if (!result)
		result = check_older_files(recorder, true, error);
	for (int64_t age = recorder->keep - 1; !result && age > 0; age--) {
		struct path newer = older_path(recorder, age - 1),
			    older = older_path(recorder, age);

		if (renameat(recorder->directory, basename(newer.text), recorder->directory,
			     basename(older.text)) &&
		    errno != ENOENT)
			result = error_set(
				error, -errno,
				"cannot rename %s: %s; rotate in a folder that we may write to",
				newer.text, strerror(errno));
	}
	if (!result)
		result = output_open_regular(&recorder->output, recorder->directory, recorder->path,
					     OVERWRITE_ANYTHING, error);
	return result ? result : begin_file(recorder, tick, error);
}

int recorder_add(struct recorder *recorder, const struct event *event, struct error *error)
{
	int result;

	if (!recorder_is_open(recorder) || !recorder->target)
		return 0;
	if (!recorder->writer)
		return event->type == EVENT_TICK ? begin_file(recorder, event, error) : 0;
	result = output_explain(&recorder->output, writer_add(recorder->writer, event), error);
	if (!result && event->type == EVENT_TICK && measured(recorder->rotate_bytes) &&
	    writer_size(recorder->writer) >= recorder->rotate_bytes)
		result = rotate(recorder, event, error);
	return result;
}

int recorder_close(struct recorder *recorder, struct error *error)
{
	if (recorder->directory > 0)
		close(recorder->directory);
	recorder->directory = 0;
	return close_file(recorder, error);
}
