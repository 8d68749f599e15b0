#include "session/files.h"

#include <errno.h>
#include <sys/stat.h>

static bool same_file(const char *a, const char *b)
{
	struct stat first, second;

	return a && b && stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
	       first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

int files_open(struct files *files, const struct files_options *options, const char *const *inputs,
	       size_t input_count, struct error *error)
{
	const char *recording = options->recording;
	int result = 0;

	for (size_t i = 0; i < input_count; i++) {
		if (same_file(inputs[i], options->output) || same_file(inputs[i], recording))
			return error_set(
				error, -EINVAL,
				"%s is both read and written; choose another name to write to",
				inputs[i]);
	}
	if (recording)
		result = recorder_open(&files->recorder, recording, &options->recorder, error);
	if (result || options->only_records)
		return result;
	if (recording && (same_file(recording, options->output) ||
			  (output_is_stdout(recording) && output_is_stdout(options->output))))
		return error_set(error, -EINVAL,
				 "the output and the recording would be one file; give -o and "
				 "--record a name each");
	return output_open(
		&files->output, options->output,
		options->recorder.force ? OVERWRITE_ANYTHING : OVERWRITE_ALL_BUT_RECORDINGS, error);
}
