/* options.h: the command line. One table drives both parsing and help. */
#ifndef JVMLAG_OPTIONS_H
#define JVMLAG_OPTIONS_H

#include <stdio.h>

#include "analysis/settings.h"
#include "jvm/plan.h"

#define MAX_SOURCES 1024

enum format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_CSV,
	FORMAT_HTML,
	FORMAT_TRACE,
	FORMAT_RECORDING,
	FORMAT_UNSET,
};

/* A command takes the options of some of these groups. */
enum option_group {
	OPTIONS_PROBES = 1 << 0,
	OPTIONS_LIMITS = 1 << 1,
	OPTIONS_INTERVAL = 1 << 2,
	OPTIONS_LENGTH = 1 << 3,
	OPTIONS_FORMAT = 1 << 4,
	OPTIONS_OUTPUT = 1 << 5,
	OPTIONS_RECORDING = 1 << 6,
	OPTIONS_EVENTS = 1 << 7,
	OPTIONS_RANGE = 1 << 8,
	OPTIONS_WAIT = 1 << 9,
	OPTIONS_SERVE = 1 << 10,
	OPTIONS_ALL = (1 << 11) - 1,
};

/* A number that was not given, and has no default, is NOT_MEASURED or NAN. */
struct options {
	const char *sources[MAX_SOURCES];
	size_t source_count;
	char **launch; /* the command after --, or NULL */

	struct plan_options plan;
	struct settings settings;
	int64_t count, duration_ns;
	enum format format;
	const char *output, *record;
	bool force;
	int64_t rotate_bytes, keep;

	unsigned int event_types; /* a bit for each enum event_type */
	int64_t min_ns;
	const char *from, *to;
	bool warm;
	int64_t warm_for_ns, timeout_ns;
	const char *listen;
	bool all;
	int64_t max_jvms;

	bool help, version;
	uint64_t given; /* a bit for each row of the table */
};

int options_parse(int argc, char **argv, struct options *options, struct error *error);
/* The long name of an option that was given and is in none of these groups, or NULL. */
const char *options_stray(const struct options *options, unsigned int groups);
void options_print_help(FILE *out, unsigned int groups);

const char *format_name(enum format format);
/* FORMAT_UNSET if the file's name implies none. */
enum format format_of_file(const char *path);

#endif
