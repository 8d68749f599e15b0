/* commands.h: the list of commands. Each is defined in a file of its name, with its options. */
#ifndef JVMLAG_COMMANDS_H
#define JVMLAG_COMMANDS_H

#include "cmd/options.h"

struct command {
	const char *name;
	const char *arguments, *summary, *examples; /* for --help */
	size_t min_sources, max_sources;
	unsigned int formats; /* a FORMAT_BIT() for each format that it can write */
	unsigned int groups; /* the shared options that it takes: see enum option_group */
	const struct option_row *rows; /* the options that no other command takes, or NULL */
	int (*run)(const struct options *options); /* returns the exit code */
};

/* In the order of --help. */
#define FOR_EACH_COMMAND(DO) \
	DO(top_command)      \
	DO(stat_command)     \
	DO(events_command)   \
	DO(record_command)   \
	DO(report_command)   \
	DO(compare_command)  \
	DO(threads_command)  \
	DO(wait_command)     \
	DO(serve_command)    \
	DO(list_command)     \
	DO(doctor_command)

#define DECLARE_COMMAND(name) extern const struct command name;
FOR_EACH_COMMAND(DECLARE_COMMAND)

/* Ends with NULL. */
extern const struct command *const commands[];

#endif
