/* files.h: what a command writes to: its output, and a recording if one is asked for. */
#ifndef JVMLAG_FILES_H
#define JVMLAG_FILES_H

#include "storage/recorder.h"

struct files_options {
	const char *output; /* NULL for stdout */
	const char *recording; /* NULL for none */
	bool only_records; /* so there is no output */
	struct recorder_options recorder; /* its `force` holds for the output too */
};

/* Closed when zeroed. */
struct files {
	struct output output;
	struct recorder recorder;
};

/* Refuses to write to any of the `inputs`. Close the output and the recorder even if it fails. */
int files_open(struct files *files, const struct files_options *options, const char *const *inputs,
	       size_t input_count, struct error *error);

#endif
