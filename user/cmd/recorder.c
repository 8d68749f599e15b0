#include "cmd/recorder.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_KEEP 10

struct path {
	char text[PATH_MAX + 24];
};

static struct path older_path(const struct recorder *recorder, int64_t age)
{
	struct path path;

	snprintf(path.text, sizeof(path.text), age ? "%s.%" PRId64 : "%s", recorder->path, age);
	return path;
}

int recorder_open(struct recorder *recorder, const char *path, const struct options *options,
		  struct error *error)
{
	*recorder =
		(struct recorder){ .rotate_bytes = options->rotate_bytes,
				   .keep = measured(options->keep) ? options->keep : DEFAULT_KEEP };
	snprintf(recorder->path, sizeof(recorder->path), "%s", path);
	if (output_is_stdout(path) && isatty(STDOUT_FILENO))
		return error_set(error, -EINVAL,
				 "a recording is not text, and stdout is a terminal; name a file, "
				 "or use a pipe");
	for (int64_t age = 1;
	     measured(recorder->rotate_bytes) && !options->force && age < recorder->keep; age++) {
		if (access(older_path(recorder, age).text, F_OK) == 0)
			return error_set(error, -EEXIST,
					 "%s exists, and rotation would replace it; choose another "
					 "name, or allow that with --force",
					 older_path(recorder, age).text);
	}
	return output_open(&recorder->output, recorder->path,
			   options->force ? OVERWRITE_ANYTHING : OVERWRITE_NOTHING, error);
}

void recorder_start(struct recorder *recorder, const struct target_info *target)
{
	recorder->target = target;
}

static int begin_file(struct recorder *recorder, const struct event *tick, struct error *error)
{
	int result = output_begin(&recorder->output, error);

	if (!result)
		result = writer_new(fileno(recorder->output.file), recorder->target,
				    &recorder->writer);
	if (!result)
		result = writer_add(recorder->writer, tick);
	return output_explain(&recorder->output, result, error);
}

/* The new file begins with the tick that ended the old one, so each opens alone and they join up.
 */
static int rotate(struct recorder *recorder, const struct event *tick, struct error *error)
{
	int result = recorder_close(recorder, error);

	for (int64_t age = recorder->keep - 1; !result && age > 0; age--) {
		if (rename(older_path(recorder, age - 1).text, older_path(recorder, age).text) &&
		    errno != ENOENT)
			result = error_set(
				error, -errno,
				"cannot rename %s: %s; rotate in a folder that we may write to",
				older_path(recorder, age - 1).text, strerror(errno));
	}
	if (!result)
		result = output_open(&recorder->output, recorder->path, OVERWRITE_ANYTHING, error);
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
	int finished = output_explain(&recorder->output, writer_finish(recorder->writer), error);
	int closed = output_close(&recorder->output, error);

	recorder->writer = NULL;
	return finished ? finished : closed;
}
