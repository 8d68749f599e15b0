#include "storage/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/descriptors.h"

#define DEFAULT_KEEP 10
/* Someone who gives --follow without --rotate does not expect old files to be deleted. */
#define DEFAULT_KEEP_WHEN_FOLLOWING 1000

/* What has happened to the file since we last wrote to it. */
enum fate {
	FATE_UNTOUCHED,
	FATE_EMPTIED,
	FATE_REMOVED,
	FATE_RENAMED,
};

static struct stat status_of(const struct recorder *recorder)
{
	struct stat status = { 0 };

	fstat(fileno(recorder->output.file), &status);
	return status;
}

static int hold_directory(struct recorder *recorder, struct error *error)
{
	const struct recorder_options *options = &recorder->options;
	struct path folder = path_printf("%.*s.", (int)(basename(recorder->path) - recorder->path),
					 recorder->path);
	int directory = open(folder.text, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (directory < 0 && errno == EMFILE)
		return descriptors_explain_limit(error);
	if (directory < 0)
		return error_set(error, -errno, "cannot create %s: %s; choose another place",
				 recorder->path, strerror(errno));
	recorder->rotation = (struct rotation){ recorder->path, directory, options->keep };
	if (!measured(options->keep))
		recorder->rotation.keep = measured(options->rotate_bytes)
						  ? DEFAULT_KEEP
						  : DEFAULT_KEEP_WHEN_FOLLOWING;
	return 0;
}

/* Takes whatever file has the name now, or creates one. */
static int open_by_name(struct recorder *recorder, struct error *error)
{
	enum overwrite overwrite = OVERWRITE_EMPTY_FILES;

	if (recorder_options_rotate(&recorder->options))
		overwrite =
			recorder->options.force ? OVERWRITE_ANYTHING : OVERWRITE_ONLY_RECORDINGS;
	output_close(&recorder->output, error);
	return output_open_regular(&recorder->output, recorder->rotation.directory, recorder->path,
				   overwrite, error);
}

int recorder_open(struct recorder *recorder, const char *path,
		  const struct recorder_options *options, struct error *error)
{
	int result;

	*recorder = (struct recorder){ .options = *options };
	snprintf(recorder->path, sizeof(recorder->path), "%s", path);
	if (output_is_stdout(path) && isatty(STDOUT_FILENO))
		return error_set(error, -EINVAL,
				 "a recording is not text, and stdout is a terminal; name a file, "
				 "or use a pipe");
	if (recorder_options_rotate(options)) {
		result = hold_directory(recorder, error);
		if (!result)
			result = rotation_check(&recorder->rotation, options->force, error);
		return result ? result : open_by_name(recorder, error);
	}
	result = output_open(&recorder->output, recorder->path,
			     options->force ? OVERWRITE_ANYTHING : OVERWRITE_NOTHING, error);
	if (result || output_is_stdout(path) || !S_ISREG(status_of(recorder).st_mode))
		return result;
	return hold_directory(recorder, error);
}

void recorder_start(struct recorder *recorder, const struct target_info *target, struct pool *pool)
{
	recorder->target = target;
	recorder->pool = pool;
}

static enum fate fate_of_file(const struct recorder *recorder)
{
	struct stat ours, named;

	if (!recorder->rotation.path)
		return FATE_UNTOUCHED;
	ours = status_of(recorder);
	if (!ours.st_nlink)
		return FATE_REMOVED;
	if (recorder->writer && ours.st_size != writer_size(recorder->writer))
		return FATE_EMPTIED;
	/* Without rotation the name is never needed again, so we keep writing to a renamed file. */
	if (recorder_options_rotate(&recorder->options) &&
	    (fstatat(recorder->rotation.directory, basename(recorder->path), &named,
		     AT_SYMLINK_NOFOLLOW) ||
	     named.st_dev != ours.st_dev || named.st_ino != ours.st_ino))
		return FATE_RENAMED;
	return FATE_UNTOUCHED;
}

static int begin_file(struct recorder *recorder, const struct event *tick, struct error *error)
{
	int result = fate_of_file(recorder) == FATE_UNTOUCHED ? 0 : open_by_name(recorder, error);

	if (!result && recorder_options_rotate(&recorder->options) && status_of(recorder).st_size) {
		result = rotation_shift(&recorder->rotation, error);
		if (!result)
			result = open_by_name(recorder, error);
	}
	if (!result)
		result = output_begin(&recorder->output, error);
	if (result)
		return result;
	result = writer_new(fileno(recorder->output.file), recorder->target, recorder->pool,
			    &recorder->writer);
	if (!result)
		result = writer_add(recorder->writer, tick);
	/* On a full disk, not even the first byte may have been written. */
	recorder->output.remove_if_unused =
		result && recorder->rotation.path && !status_of(recorder).st_size;
	return output_explain(&recorder->output, result, error);
}

static int finish_file(struct recorder *recorder, struct error *error)
{
	int result = writer_finish(recorder->writer);

	recorder->writer = NULL;
	return output_explain(&recorder->output, result, error);
}

/*
 * What the writer still holds cannot be read without the bytes that are gone, so it is dropped. The
 * writer may have written since the file was emptied, so the file is emptied again.
 */
static int abandon_file(struct recorder *recorder, struct error *error)
{
	writer_free(recorder->writer);
	recorder->writer = NULL;
	return output_begin(&recorder->output, error);
}

static void note_fate(struct recorder *recorder, enum fate fate)
{
	static const char *const verbs[] = { [FATE_EMPTIED] =
						     "was emptied or written to by another program",
					     [FATE_REMOVED] = "was removed",
					     [FATE_RENAMED] = "was renamed" };

	recorder->warning = (struct phrase){ "" };
	phrase_append(&recorder->warning, "%s %s; the recording goes on in a new file of that name",
		      recorder->path, verbs[fate]);
}

/* A new file repeats the old file's last tick, so each opens alone and the two join up. */
static int add_tick(struct recorder *recorder, const struct event *tick, struct error *error)
{
	enum fate fate = fate_of_file(recorder);
	int result;

	if (fate == FATE_EMPTIED) {
		result = abandon_file(recorder, error);
	} else {
		result = output_explain(&recorder->output, writer_add(recorder->writer, tick),
					error);
		if (result || (fate == FATE_UNTOUCHED &&
			       (!measured(recorder->options.rotate_bytes) ||
				writer_size(recorder->writer) < recorder->options.rotate_bytes)))
			return result;
		result = finish_file(recorder, error);
	}
	if (!result)
		result = begin_file(recorder, tick, error);
	if (!result && fate != FATE_UNTOUCHED)
		note_fate(recorder, fate);
	return result;
}

int recorder_add(struct recorder *recorder, const struct event *event, struct error *error)
{
	if (!recorder_is_open(recorder) || !recorder->target)
		return 0;
	if (event->type == EVENT_TICK)
		return recorder->writer ? add_tick(recorder, event, error)
					: begin_file(recorder, event, error);
	return recorder->writer ? output_explain(&recorder->output,
						 writer_add(recorder->writer, event), error)
				: 0;
}

int recorder_stop(struct recorder *recorder, struct error *error)
{
	recorder->target = NULL;
	return finish_file(recorder, error);
}

int recorder_close(struct recorder *recorder, struct error *error)
{
	int stopped = recorder_stop(recorder, error),
	    closed = output_close(&recorder->output, error);

	if (recorder->rotation.path)
		close(recorder->rotation.directory);
	recorder->rotation.path = NULL;
	return stopped ? stopped : closed;
}
