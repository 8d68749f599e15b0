#include "cmd/options.h"

#include <argp.h>
#include <errno.h>
#include <stdlib.h>

#include "analysis/schema.h"
#include "base/text.h"
#include "cmd/values.h"

#define DEFAULT_ADDRESS "127.0.0.1:10414"
#define MAX_WINDOW_NS NS_PER_HOUR
/* argp's keys for options without a letter. */
#define FIRST_LONG_KEY 0x100

static const char *const formats[] = { "text", "json", "csv", "html", "trace", NULL };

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

static bool parse_format(const char *text, void *out)
{
	return value_parse_choice(text, formats, out);
}

static bool parse_cards(const char *text, void *out)
{
	return value_parse_choice(text, (const char *const[]){ "sample", "all", "off", NULL }, out);
}

static bool parse_probes(const char *text, void *out)
{
	return value_parse_choice(text, (const char *const[]){ "auto", "usdt", "symbols", NULL },
				  out);
}

static bool parse_types(const char *text, void *out)
{
	unsigned int *types = out;

	for (*types = 0;; text++) {
		size_t length = strcspn(text, ","), i = 0;

		while (i < SHOWN_EVENT_TYPES && !(strlen(schema_events[i].name) == length &&
						  text_starts(text, schema_events[i].name)))
			i++;
		if (i == SHOWN_EVENT_TYPES)
			return false;
		*types |= 1U << schema_events[i].type;
		text += length;
		if (!*text)
			return true;
	}
}

#define A_LENGTH "a duration above 0, such as 250ms, 1.5s or 10m"
#define A_MOMENT "an offset such as 90s, or a time such as 12:04:30 or 2026-05-01T12:04:30"
#define AT(member) offsetof(struct options, member)

static const struct row {
	const char *name;
	int letter;
	const char *argument;
	unsigned int group;
	bool (*parse)(const char *text, void *out);
	size_t offset;
	const char *expected, *help;
} rows[] = {
	/* clang-format off */
	{ "interval", 'i', "DURATION", OPTIONS_INTERVAL, parse_interval, AT(settings.interval_ns),
	  "a multiple of 100ms, such as 500ms or 2s", "Length of a sample (default 1s)" },
	{ "count", 'n', "N", OPTIONS_LENGTH, value_parse_count, AT(count),
	  "a whole number above 0", "Stop after this many samples" },
	{ "duration", 'd', "DURATION", OPTIONS_LENGTH, value_parse_length, AT(duration_ns),
	  A_LENGTH, "Stop after this long" },
	{ "format", 'f', "FORMAT", OPTIONS_FORMAT, parse_format, AT(format),
	  "text, json, csv, html or trace",
	  "text, json or csv; for report: text, json, html or trace (default: what the name given to -o implies, else text)" },
	{ "output", 'o', "FILE", OPTIONS_OUTPUT, value_parse_name, AT(output), "a file name", "Write here, not to stdout" },
	{ "record", 0, "FILE", OPTIONS_RECORDING, value_parse_name, AT(record), "a file name", "Also write a recording" },
	{ "force", 0, NULL, OPTIONS_OUTPUT | OPTIONS_RECORDING, value_parse_flag, AT(force), NULL, "Overwrite an existing recording" },
	{ "rotate", 0, "SIZE", OPTIONS_RECORDING, value_parse_size, AT(rotate_bytes), "a size such as 500k, 50M or 1G",
	  "Start a new recording at this size; older ones become FILE.1, FILE.2 and so on" },
	{ "keep", 0, "N", OPTIONS_RECORDING, value_parse_count, AT(keep), "a whole number above 0",
	  "With --rotate, how many files to keep in all (default 10)" },
	{ "window", 0, "DURATION", OPTIONS_LIMITS, parse_window, AT(settings.window_ns),
	  "a duration above 0 and up to 1h, such as 100ms", "Window for utilization (default 1s)" },
	{ "target", 0, "PERCENT", OPTIONS_LIMITS, value_parse_percent, AT(settings.goal_percent),
	  "a number from 0 to 100", "Utilization that the application should get (default 70)" },
	{ "max-slice", 0, "DURATION", OPTIONS_LIMITS, value_parse_length, AT(settings.max_slice_ns),
	  A_LENGTH, "Longest acceptable pause (default 200ms)" },
	{ "gc-band", 0, "LOW:HIGH", OPTIONS_LIMITS, parse_band, AT(settings),
	  "two rising percentages, such as 5:13", "Healthy range of the GC share, in percent (default 5:13)" },
	{ "cards", 0, "WHICH", OPTIONS_PROBES, parse_cards, AT(plan.cards), "sample, all or off",
	  "Card statistics: sample (default), all, which lengthens pauses, or off" },
	{ "probes", 0, "KIND", OPTIONS_PROBES, parse_probes, AT(plan.probes), "auto, usdt or symbols",
	  "Kind of probe site: auto (default), usdt or symbols" },
	{ "type", 0, "LIST", OPTIONS_EVENTS, parse_types, AT(event_types),
	  "some of pause, collection, stall, compile and deopt, with commas between",
	  "Events to show, of pause,collection,stall,compile,deopt (default: the first three)" },
	{ "min", 0, "DURATION", OPTIONS_EVENTS, value_parse_duration, AT(min_ns),
	  "a duration such as 10ms", "Leave out shorter events" },
	{ "from", 0, "WHEN", OPTIONS_RANGE, value_parse_moment, AT(from), A_MOMENT,
	  "Begin at this offset (90s) or time (12:04:30)" },
	{ "to", 0, "WHEN", OPTIONS_RANGE, value_parse_moment, AT(to), A_MOMENT, "End at this offset or time" },
	{ "warm", 0, NULL, OPTIONS_WAIT, value_parse_flag, AT(warm), NULL, "Wait until the JIT has settled" },
	{ "for", 0, "DURATION", OPTIONS_WAIT, value_parse_length, AT(warm_for_ns), A_LENGTH,
	  "How long it must stay settled (default 5s)" },
	{ "timeout", 0, "DURATION", OPTIONS_WAIT, value_parse_length, AT(timeout_ns), A_LENGTH,
	  "Give up after this long, with exit code 3" },
	{ "all", 0, NULL, OPTIONS_SERVE, value_parse_flag, AT(all), NULL, "Serve every JVM on this host, as they come and go" },
	{ "listen", 0, "HOST:PORT", OPTIONS_SERVE, value_parse_address, AT(listen), "an address such as 127.0.0.1:10414",
	  "Where to serve (default " DEFAULT_ADDRESS ")" },
	{ "max-jvms", 0, "N", OPTIONS_SERVE, value_parse_count, AT(max_jvms), "a whole number above 0",
	  "With --all, the most JVMs to watch at once (default 128)" },
	{ "help", 'h', NULL, OPTIONS_ALL, value_parse_flag, AT(help), NULL, "Show this help" },
	{ "version", 'V', NULL, OPTIONS_ALL, value_parse_flag, AT(version), NULL, "Show the version" },
	/* clang-format on */
};

struct parse {
	struct options *options;
	struct error *error;
	bool explained;
};

static int key_of(const struct row *row)
{
	return row->letter ? row->letter : FIRST_LONG_KEY + (int)(row - rows);
}

static void describe_rows(unsigned int groups, struct argp_option described[COUNT_OF(rows) + 1])
{
	int count = 0;

	/* A group for each keeps argp from sorting them by name. */
	for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++) {
		if (row->group & groups) {
			described[count] =
				(struct argp_option){ row->name, key_of(row), row->argument,
						      0,	 row->help,   count + 1 };
			count++;
		}
	}
	described[count] = (struct argp_option){ 0 };
}

static error_t take_option(struct parse *parse, const struct row *row, const char *argument)
{
	parse->options->given |= UINT64_C(1) << (row - rows);
	parse->explained = !row->parse(argument, (char *)parse->options + row->offset);
	return parse->explained ? error_set(parse->error, EINVAL, "--%s cannot be '%s'; give %s",
					    row->name, argument, row->expected)
				: 0;
}

static void explain_unknown(struct parse *parse, const char *word)
{
	for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++) {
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
	struct options *options = parse->options;

	for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++) {
		if (key == key_of(row))
			return take_option(parse, row, argument);
	}
	if (key == ARGP_KEY_ERROR && !parse->explained) {
		/* getopt has moved on, unless it is in the middle of a cluster such as -xyz. */
		const char *last = state->argv[state->next - 1];

		explain_unknown(parse, last[0] == '-' || state->next == state->argc
					       ? last
					       : state->argv[state->next]);
	}
	if (key != ARGP_KEY_ARG)
		return ARGP_ERR_UNKNOWN;
	parse->explained = options->source_count == MAX_SOURCES;
	if (parse->explained)
		return error_set(parse->error, EINVAL, "too many sources; give at most %d",
				 MAX_SOURCES);
	options->sources[options->source_count++] = argument;
	return 0;
}

int options_parse(int argc, char **argv, struct options *options, struct error *error)
{
	struct argp_option described[COUNT_OF(rows) + 1];
	struct parse parse = { options, error, false };
	int ours = 1;

	*options = (struct options){
		.settings = { NS_PER_S, NOT_MEASURED, NOT_MEASURED, NAN, NAN, NAN },
		.count = NOT_MEASURED,
		.duration_ns = NOT_MEASURED,
		.format = FORMAT_UNSET,
		.rotate_bytes = NOT_MEASURED,
		.keep = NOT_MEASURED,
		.event_types = 1 << EVENT_PAUSE | 1 << EVENT_COLLECTION | 1 << EVENT_STALL,
		.warm_for_ns = 5 * NS_PER_S,
		.timeout_ns = NOT_MEASURED,
		.listen = DEFAULT_ADDRESS,
	};
	while (ours < argc && !text_equal(argv[ours], "--"))
		ours++;
	if (ours == argc - 1)
		return error_set(error, -EINVAL,
				 "nothing follows --; give a command, as in: -- java -jar app.jar");
	options->launch = ours < argc ? argv + ours + 1 : NULL;
	describe_rows(OPTIONS_ALL, described);
	return -argp_parse(&(struct argp){ .options = described, .parser = on_argument }, ours,
			   argv, ARGP_SILENT | ARGP_IN_ORDER, NULL, &parse);
}

const char *options_stray(const struct options *options, unsigned int groups)
{
	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		if (options->given >> i & 1 && !(rows[i].group & groups))
			return rows[i].name;
	}
	return NULL;
}

void options_print_help(FILE *out, unsigned int groups)
{
	struct argp_option described[COUNT_OF(rows) + 1];

	describe_rows(groups, described);
	argp_help(&(struct argp){ .options = described }, out, ARGP_HELP_LONG, "jvmlag");
}

const char *format_name(enum format format)
{
	return formats[format];
}

enum format format_of_file(const char *path)
{
	static const struct {
		const char *ending;
		enum format format;
	} endings[] = {
		{ ".trace.json", FORMAT_TRACE }, { ".trace", FORMAT_TRACE },
		{ ".json", FORMAT_JSON },	 { ".jsonl", FORMAT_JSON },
		{ ".ndjson", FORMAT_JSON },	 { ".csv", FORMAT_CSV },
		{ ".html", FORMAT_HTML },	 { ".htm", FORMAT_HTML },
	};

	for (size_t i = 0; path && i < COUNT_OF(endings); i++) {
		if (text_ends(path, endings[i].ending))
			return endings[i].format;
	}
	return FORMAT_UNSET;
}
