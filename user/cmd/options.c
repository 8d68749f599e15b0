#include "cmd/options.h"

#include <argp.h>
#include <errno.h>
#include <stdlib.h>

#include "base/text.h"
#include "cmd/commands.h"
#include "cmd/values.h"

#define MAX_WINDOW_NS NS_PER_HOUR
/* The most options that all commands may have together. Any more are left out. */
#define MAX_ROWS 128
/* argp's keys for options without a letter. */
#define FIRST_LONG_KEY 0x100

struct row_list {
	const struct option_row *rows[MAX_ROWS];
	size_t count;
};

static const char *words[MAX_SOURCES];
static bool was_given[MAX_ROWS]; /* for each row of list_rows(NULL) */
static struct options given = {
	.session = {
		.source.names = words,
		.files.recorder = { .rotate_bytes = NOT_MEASURED, .keep = NOT_MEASURED },
		.settings = { NS_PER_S, NOT_MEASURED, NOT_MEASURED, NAN, NAN, NAN },
		.count = NOT_MEASURED,
		.duration_ns = NOT_MEASURED,
	},
	.format = FORMAT_UNSET,
};

static bool parse_interval(const char *text, void *out)
{
	return value_parse_length(text, out) && *(int64_t *)out % TICK_NS == 0;
}

static bool parse_window(const char *text, void *out)
{
	return value_parse_length(text, out) && *(int64_t *)out <= MAX_WINDOW_NS;
}

static bool parse_band(const char *text, void *out)
{
	struct settings *settings = out;
	const char *colon = strchr(text, ':');

	return colon &&
	       value_parse_percent(strndupa(text, (size_t)(colon - text)),
				   &settings->band_low_percent) &&
	       value_parse_percent(colon + 1, &settings->band_high_percent) &&
	       settings->band_low_percent <= settings->band_high_percent;
}

static bool parse_cards(const char *text, void *out)
{
	static const char *const names[] = {
		[CARDS_SAMPLE] = "sample", [CARDS_ALL] = "all", [CARDS_OFF] = "off"
	};

	return value_parse_choice(text, names, COUNT_OF(names), out);
}

static bool parse_probes(const char *text, void *out)
{
	static const char *const names[] = {
		[PROBES_AUTO] = "auto", [PROBES_USDT] = "usdt", [PROBES_SYMBOLS] = "symbols"
	};

	return value_parse_choice(text, names, COUNT_OF(names), out);
}

static bool parse_stacks(const char *text, void *out)
{
	*(bool *)out = strcasecmp(text, "off") == 0;
	return *(bool *)out || strcasecmp(text, "on") == 0;
}

static const struct option_row shared_rows[] = {
	{ "interval", 'i', "DURATION", parse_interval, &given.session.settings.interval_ns,
	  "a multiple of 100ms, such as 500ms or 2s", "Length of a sample (default 1s)",
	  OPTIONS_INTERVAL },
	{ "count", 'n', "N", value_parse_count, &given.session.count, A_COUNT,
	  "Stop after this many samples", OPTIONS_LENGTH },
	{ "duration", 'd', "DURATION", value_parse_length, &given.session.duration_ns, A_LENGTH,
	  "Stop after this long", OPTIONS_LENGTH },
	{ "format", 'f', "FORMAT", format_parse, &given.format, "text, json, csv, html or trace",
	  "text or json; also csv for top, stat and events, html for report and compare, and trace "
	  "for report (default: what the name given to -o implies, else text)",
	  OPTIONS_FORMAT },
	{ "output", 'o', "FILE", value_parse_name, &given.session.files.output, "a file name",
	  "Write here, not to stdout", OPTIONS_OUTPUT },
	{ "record", 0, "FILE", value_parse_name, &given.session.files.recording, "a file name",
	  "Also write a recording", OPTIONS_RECORDING },
	{ "force", 0, NULL, value_parse_flag, &given.session.files.recorder.force, NULL,
	  "Overwrite an existing recording", OPTIONS_OUTPUT | OPTIONS_RECORDING },
	{ "rotate", 0, "SIZE", value_parse_size, &given.session.files.recorder.rotate_bytes,
	  "a size such as 500k, 50M or 1G",
	  "Start a new recording at this size; older ones become FILE.1, FILE.2 and so on",
	  OPTIONS_RECORDING },
	{ "keep", 0, "N", value_parse_count, &given.session.files.recorder.keep, A_COUNT,
	  "With --rotate, how many files to keep in all (default 10)", OPTIONS_RECORDING },
	{ "follow", 0, NULL, value_parse_flag, &given.session.files.recorder.follows, NULL,
	  "When the JVM ends, wait for the next one of that name, and go on in a new file",
	  OPTIONS_FOLLOW },
	{ "window", 0, "DURATION", parse_window, &given.session.settings.window_ns,
	  "a duration above 0 and up to 1h, such as 100ms", "Window for utilization (default 1s)",
	  OPTIONS_LIMITS },
	{ "target", 0, "PERCENT", value_parse_percent, &given.session.settings.goal_percent,
	  "a number from 0 to 100", "Utilization that the application should get (default 70)",
	  OPTIONS_LIMITS },
	{ "max-slice", 0, "DURATION", value_parse_length, &given.session.settings.max_slice_ns,
	  A_LENGTH, "Longest acceptable pause (default 200ms)", OPTIONS_LIMITS },
	{ "gc-band", 0, "LOW:HIGH", parse_band, &given.session.settings,
	  "two rising percentages, such as 5:13",
	  "Healthy range of the GC share, in percent (default 5:13)", OPTIONS_LIMITS },
	{ "cards", 0, "WHICH", parse_cards, &given.session.source.plan.cards, "sample, all or off",
	  "Card statistics: sample (default), all, which lengthens pauses, or off",
	  OPTIONS_PROBES },
	{ "stacks", 0, "on|off", parse_stacks, &given.session.source.plan.without_stacks,
	  "on or off", "Java stacks in events (default on)", OPTIONS_PROBES },
	{ "probes", 0, "KIND", parse_probes, &given.session.source.plan.probes,
	  "auto, usdt or symbols", "Kind of probe site: auto (default), usdt or symbols",
	  OPTIONS_PROBES },
	{ NULL },
};

static const struct option_row universal_rows[] = {
	{ "help", 'h', NULL, value_parse_flag, &given.help, NULL, "Show this help" },
	{ "version", 'V', NULL, value_parse_flag, &given.version, NULL, "Show the version" },
	{ NULL },
};

static void append_rows(struct row_list *list, const struct option_row *rows, unsigned int groups)
{
	for (const struct option_row *row = rows; row && row->name && list->count < MAX_ROWS;
	     row++) {
		if (!row->groups || row->groups & groups)
			list->rows[list->count++] = row;
	}
}

/* The options that a command takes, or with NULL those of all commands, in the order of --help. */
static struct row_list list_rows(const struct command *command)
{
	struct row_list list = { .count = 0 };

	append_rows(&list, shared_rows, command ? command->groups : ~0U);
	for (const struct command *const *listed = commands; *listed; listed++) {
		if (!command || command == *listed)
			append_rows(&list, (*listed)->rows, 0);
	}
	append_rows(&list, universal_rows, 0);
	return list;
}

struct parse {
	struct row_list list;
	struct error *error;
	bool explained;
};

static int key_of(const struct row_list *list, size_t index)
{
	return list->rows[index]->letter ? list->rows[index]->letter : FIRST_LONG_KEY + (int)index;
}

static void describe_rows(const struct row_list *list, struct argp_option described[MAX_ROWS + 1])
{
	for (size_t i = 0; i < list->count; i++) {
		const struct option_row *row = list->rows[i];

		/* argp sorts the options of a group by name, so each option is a group. */
		described[i] = (struct argp_option){ .name = row->name,
						     .key = key_of(list, i),
						     .arg = row->argument,
						     .doc = row->help,
						     .group = (int)i + 1 };
	}
	described[list->count] = (struct argp_option){ 0 };
}

static error_t take_option(struct parse *parse, size_t index, const char *argument)
{
	const struct option_row *row = parse->list.rows[index];

	was_given[index] = true;
	parse->explained = !row->parse(argument, row->value);
	return parse->explained ? error_set(parse->error, EINVAL, "--%s cannot be '%s'; give %s",
					    row->name, argument, row->expected)
				: 0;
}

static void explain_unknown(struct parse *parse, const char *word)
{
	for (size_t i = 0; i < parse->list.count; i++) {
		const struct option_row *row = parse->list.rows[i];
		bool named = (text_starts(word, "--") && text_equal(word + 2, row->name)) ||
			     (word[0] == '-' && word[1] && word[1] == row->letter && !word[2]);

		if (named && row->argument) {
			error_describe(parse->error, "%s needs a value; give %s", word,
				       row->expected);
			return;
		}
	}
	error_describe(parse->error, "unknown option '%s'; 'jvmlag --help' lists the options",
		       word);
}

static error_t on_argument(int key, char *argument, struct argp_state *state)
{
	struct parse *parse = state->input;
	size_t *word_count = &given.session.source.name_count;

	for (size_t i = 0; i < parse->list.count; i++) {
		if (key == key_of(&parse->list, i))
			return take_option(parse, i, argument);
	}
	if (key == ARGP_KEY_ERROR && !parse->explained) {
		/* getopt is past the bad word, unless that is a cluster such as -xyz. */
		const char *last = state->argv[state->next - 1];

		explain_unknown(parse, last[0] == '-' || state->next == state->argc
					       ? last
					       : state->argv[state->next]);
	}
	if (key != ARGP_KEY_ARG)
		return ARGP_ERR_UNKNOWN;
	parse->explained = *word_count == MAX_SOURCES;
	if (parse->explained)
		return error_set(parse->error, EINVAL, "too many sources; give at most %d",
				 MAX_SOURCES);
	words[(*word_count)++] = argument;
	return 0;
}

int options_parse(int argc, char **argv, struct options *options, struct error *error)
{
	struct argp_option described[MAX_ROWS + 1];
	struct parse parse = { list_rows(NULL), error, false };
	int ours = 1, result;

	while (ours < argc && !text_equal(argv[ours], "--"))
		ours++;
	if (ours == argc - 1)
		return error_set(error, -EINVAL,
				 "nothing follows --; give a command, as in: -- java -jar app.jar");
	given.session.source.command = ours < argc ? argv + ours + 1 : NULL;
	describe_rows(&parse.list, described);
	result = -argp_parse(&(struct argp){ .options = described, .parser = on_argument }, ours,
			     argv, ARGP_SILENT | ARGP_IN_ORDER, NULL, &parse);
	*options = given;
	return result;
}

static bool is_listed(const struct row_list *list, const struct option_row *row)
{
	for (size_t i = 0; i < list->count; i++) {
		if (list->rows[i] == row)
			return true;
	}
	return false;
}

const char *options_stray(const struct command *command)
{
	struct row_list all = list_rows(NULL), taken = list_rows(command);

	for (size_t i = 0; i < all.count; i++) {
		if (was_given[i] && !is_listed(&taken, all.rows[i]))
			return all.rows[i]->name;
	}
	return NULL;
}

void options_print_help(FILE *out, const struct command *command)
{
	struct row_list list = list_rows(command);
	struct argp_option described[MAX_ROWS + 1];

	describe_rows(&list, described);
	argp_help(&(struct argp){ .options = described }, out, ARGP_HELP_LONG, "jvmlag");
}
