/*
 * output.h: a file to write to. It is opened before attaching, so that a bad name fails early, and
 * emptied only after, so that a failure to attach destroys nothing.
 */
#ifndef JVMLAG_OUTPUT_H
#define JVMLAG_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"
#include "storage/spool.h"

enum overwrite {
	OVERWRITE_NOTHING,
	OVERWRITE_EMPTY_FILES,
	OVERWRITE_ONLY_RECORDINGS,
	OVERWRITE_ALL_BUT_RECORDINGS,
	OVERWRITE_ANYTHING,
};

/* Closed when zeroed. */
struct output {
	const char *name;
	FILE *file;
	bool remove_if_unused;
	struct spool *spool; /* see output_unblock() */
	bool is_terminal;
	int failure; /* the first error in writing, which errno would lose by the next flush */
};

/* NULL and "-" are stdout. A regular file is locked, and refused if another jvmlag holds it. */
int output_open(struct output *output, const char *path, enum overwrite overwrite,
		struct error *error);
/* For a file that will be renamed. Opens the basename of `path` in `directory`, if regular. */
int output_open_regular(struct output *output, int directory, const char *path,
			enum overwrite overwrite, struct error *error);
int output_refuse_irregular(const char *path, struct error *error);
/* Empties the file. If this is never called, closing removes a file that opening created. */
int output_begin(struct output *output, struct error *error);
/* From here on, writing to output_stream() never waits for a reader: see spool.h. */
int output_unblock(struct output *output, struct error *error);
/* Where to write. NULL if the output is closed. */
FILE *output_stream(const struct output *output);
/* 0, or what writing has failed with. -EPIPE, if the reader has left, needs no message. */
int output_flush(struct output *output, struct error *error);
/* Puts a failure to write into words. */
int output_explain(const struct output *output, int result, struct error *error);
int output_close(struct output *output, struct error *error);

bool output_is_stdout(const char *path);

#endif
