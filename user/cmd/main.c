#include <errno.h>
#include <unistd.h>

#include "base/text.h"
#include "cmd/commands.h"
#include "session/console.h"
#include "storage/output.h"

#define WATCHING                                                                                   \
	(OPTIONS_PROBES | OPTIONS_LIMITS | OPTIONS_INTERVAL | OPTIONS_LENGTH | OPTIONS_RECORDING | \
	 OPTIONS_OUTPUT)
#define TEXT_OR_JSON (1 << FORMAT_TEXT | 1 << FORMAT_JSON)
#define LINE_FORMATS (TEXT_OR_JSON | 1 << FORMAT_CSV)

static const struct command {
	const char *name;
	int (*run)(const struct options *options);
	size_t min_sources, max_sources;
	unsigned int groups, formats;
	const char *arguments, *summary, *examples;
} commands[] = {
	/* clang-format off */
	{ "top", command_top, 0, 1, WATCHING | OPTIONS_FORMAT, LINE_FORMATS, "[SOURCE]",
	  "The live screen; acts as stat without a terminal",
	  "  sudo jvmlag 4242\n"
	  "  sudo jvmlag Kafka --record incident.jlag\n" },
	{ "stat", command_stat, 1, 1, WATCHING | OPTIONS_FORMAT, LINE_FORMATS, "SOURCE",
	  "One line for each interval, like vmstat",
	  "  sudo jvmlag stat 4242 -i 500ms -n 20\n" },
	{ "events", command_events, 1, 1, WATCHING | OPTIONS_FORMAT | OPTIONS_EVENTS, LINE_FORMATS, "SOURCE",
	  "One line for each pause or other event",
	  "  sudo jvmlag events 4242 --min 50ms\n"
	  "  sudo jvmlag events --type compile -f json -- java -jar app.jar\n" },
	{ "record", command_record, 1, 1, WATCHING, 1 << FORMAT_RECORDING, "SOURCE -o FILE",
	  "Write a recording, to read later or elsewhere",
	  "  sudo jvmlag record 4242 -o incident.jlag -d 10m\n" },
	{ "report", command_report, 1, MAX_SOURCES, WATCHING | OPTIONS_FORMAT | OPTIONS_RANGE,
	  TEXT_OR_JSON | 1 << FORMAT_HTML | 1 << FORMAT_TRACE, "SOURCE",
	  "One summary of the whole source",
	  "  jvmlag report incident.jlag -o incident.html\n"
	  "  jvmlag report incident.jlag --from 12:04:30 --to 12:04:35\n" },
	{ "wait", command_wait, 1, 1, OPTIONS_PROBES | OPTIONS_INTERVAL | OPTIONS_RECORDING | OPTIONS_WAIT,
	  1 << FORMAT_TEXT, "--warm SOURCE", "Return once the JIT has settled",
	  "  sudo jvmlag wait --warm 4242 --timeout 5m\n" },
	{ "serve", command_serve, 0, MAX_SOURCES, OPTIONS_PROBES | OPTIONS_LIMITS | OPTIONS_INTERVAL | OPTIONS_RECORDING | OPTIONS_SERVE,
	  1 << FORMAT_TEXT, "[SOURCE...]", "Prometheus metrics, for the JVMs named or for --all",
	  "  sudo jvmlag serve --all\n" },
	{ "list", command_list, 0, 0, OPTIONS_FORMAT | OPTIONS_OUTPUT, TEXT_OR_JSON, "",
	  "The JVMs on this host; attaches to nothing",
	  "  sudo jvmlag list\n" },
	{ "doctor", command_doctor, 0, 1, OPTIONS_PROBES | OPTIONS_FORMAT | OPTIONS_OUTPUT, TEXT_OR_JSON, "[SOURCE]",
	  "What can be measured here, and why the rest cannot",
	  "  sudo jvmlag doctor 4242\n" },
	/* clang-format on */
};

static const char sources_help[] =
	"A SOURCE is a pid, a name that matches one JVM's main class or jar, a recording\n"
	"(- is stdin), or -- COMMAND..., which starts the command and watches its JVM.\n";

static void print_help(const struct command *command)
{
	if (command) {
		printf("Usage: jvmlag %s %s [OPTION...]\n%s.\n\n", command->name,
		       command->arguments, command->summary);
	} else {
		printf("Usage: jvmlag [COMMAND] [SOURCE] [OPTION...]\n"
		       "Why is this JVM lagging right now? No agent, flag or restart "
		       "needed.\n\nCommands (default: top):\n");
		for (const struct command *listed = commands;
		     listed < commands + COUNT_OF(commands); listed++)
			printf("  %s %-*s %s\n", listed->name, 22 - (int)strlen(listed->name),
			       listed->arguments, listed->summary);
		printf("\n");
	}
	printf("%s%sOptions:\n", command && !command->max_sources ? "" : sources_help,
	       command && !command->max_sources ? "" : "\n");
	options_print_help(stdout, command ? command->groups : OPTIONS_ALL);
	printf("\nExamples:\n");
	for (const struct command *listed = commands; listed < commands + COUNT_OF(commands);
	     listed++)
		fputs(!command || listed == command ? listed->examples : "", stdout);
}

/* The first word that is no option names the command, or else is the source for top. */
static const struct command *take_command(struct options *options)
{
	options->help |= options->source_count && text_equal(options->sources[0], "help");
	for (size_t i = 0; options->source_count && i < COUNT_OF(commands); i++) {
		if (text_equal(options->sources[0], commands[i].name)) {
			memmove(options->sources, options->sources + 1,
				--options->source_count * sizeof(options->sources[0]));
			return &commands[i];
		}
	}
	return NULL;
}

static int choose_format(const struct command *command, struct options *options,
			 struct error *error)
{
	enum format implied = format_of_file(options->output);

	if (command->formats == 1 << FORMAT_RECORDING) {
		options->format = FORMAT_RECORDING;
		if (!options->output == !options->record)
			return error_set(error, -EINVAL,
					 "record needs one file to write to; give -o FILE");
		options->output = options->output ? options->output : options->record;
		options->record = NULL;
		return 0;
	}
	if (options->format == FORMAT_UNSET)
		options->format = implied == FORMAT_UNSET ? FORMAT_TEXT : implied;
	if (command->formats & 1U << options->format)
		return 0;
	return error_set(
		error, -EINVAL,
		"%s cannot write %s; 'jvmlag %s --help' lists its formats, and -f chooses one",
		command->name, format_name(options->format), command->name);
}

static int check_rotation(const struct options *options, struct error *error)
{
	const char *recording =
		options->format == FORMAT_RECORDING ? options->output : options->record;

	if (measured(options->keep) &&
	    (!measured(options->rotate_bytes) || options->keep > MAX_SOURCES))
		return error_set(error, -EINVAL,
				 "--keep is the number of rotated files; give at most %d, and "
				 "--rotate SIZE too",
				 MAX_SOURCES);
	if (measured(options->rotate_bytes) && output_is_stdout(recording))
		return error_set(error, -EINVAL,
				 "--rotate needs a recording in a file; give --record FILE, or use "
				 "'jvmlag record -o FILE'");
	return 0;
}

static int check_usage(const struct command *command, bool named, struct options *options,
		       struct error *error)
{
	size_t sources = options->source_count + (options->launch != NULL);
	const char *stray = options_stray(options, command->groups);
	int result;

	if (!named && sources > 1)
		return error_set(error, -EINVAL,
				 "unknown command '%s'; 'jvmlag --help' lists the commands",
				 options->sources[0]);
	if (stray)
		return error_set(error, -EINVAL,
				 "%s does not take --%s; 'jvmlag %s --help' lists its options",
				 command->name, stray, command->name);
	if (sources < command->min_sources || (options->source_count && !*options->sources[0]))
		return error_set(error, -EINVAL,
				 "%s needs a source; give a pid, a name, a recording or -- COMMAND",
				 command->name);
	if (sources > command->max_sources || (options->launch && sources > 1))
		return error_set(error, -EINVAL, "too many sources for %s; see 'jvmlag %s --help'",
				 command->name, command->name);
	result = choose_format(command, options, error);
	return result ? result : check_rotation(options, error);
}

int main(int argc, char **argv)
{
	const struct command *named = NULL;
	struct options options;
	struct error error;
	int result = options_parse(argc, argv, &options, &error);

	if (!result)
		named = take_command(&options);
	if (!result && (options.help || options.version)) {
		if (options.help)
			print_help(named);
		else
			printf("jvmlag " JVMLAG_VERSION "\n");
		return EXIT_DONE;
	}
	if (result || check_usage(named ? named : commands, named, &options, &error)) {
		console_fail(&error);
		return EXIT_USAGE;
	}
	console_catch_signals();
	return (named ? named : commands)->run(&options);
}
