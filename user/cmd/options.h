/* options.h: the command line. The same rows drive parsing, --help and the manual page. */
#ifndef JVMLAG_OPTIONS_H
#define JVMLAG_OPTIONS_H

#include <stdio.h>

#include "cmd/format.h"
#include "session/session.h"

#define MAX_SOURCES 1024

/* The options that several commands take come in these groups. */
enum option_group {
	OPTIONS_PROBES = 1 << 0,
	OPTIONS_LIMITS = 1 << 1,
	OPTIONS_INTERVAL = 1 << 2,
	OPTIONS_LENGTH = 1 << 3,
	OPTIONS_FORMAT = 1 << 4,
	OPTIONS_OUTPUT = 1 << 5,
	OPTIONS_RECORDING = 1 << 6,
	OPTIONS_FOLLOW = 1 << 7,
	OPTIONS_WATCHING = OPTIONS_PROBES | OPTIONS_LIMITS | OPTIONS_INTERVAL | OPTIONS_LENGTH |
			   OPTIONS_RECORDING | OPTIONS_OUTPUT,
};

/*
 * A list of rows ends with a row that has no name. Options may stand before the command's name, so
 * no two rows may have the same name or letter, even in different commands.
 */
struct option_row {
	const char *name;
	int letter; /* 0 if it has none */
	const char *argument; /* its name in --help; NULL for a flag */
	bool (*parse)(const char *text, void *out);
	void *value; /* holds the default until the option is parsed into it */
	const char *expected; /* completes "give ..." in the message about a bad value */
	const char *help;
	unsigned int groups; /* of a shared option */
};

#define A_COUNT "a whole number above 0"
#define A_LENGTH "a duration above 0, such as 250ms, 1.5s or 10m"

/* The shared options. A number that was not given, and has no default, is NOT_MEASURED or NAN. */
struct options {
	struct session_options session; /* until main() takes it, the first name may be a command */
	enum format format;
	bool help, version;
};

struct command;

/* Call once. It also parses each command's options, into the values of that command's rows. */
int options_parse(int argc, char **argv, struct options *options, struct error *error);
/* The long name of an option that was given and that the command does not take, or NULL. */
const char *options_stray(const struct command *command);
/* With NULL, the options of all commands. */
void options_print_help(FILE *out, const struct command *command);

#endif
