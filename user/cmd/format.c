#include "cmd/format.h"

#include "base/text.h"
#include "base/value.h"
#include "cmd/values.h"

static const char *const names[] = {
	[FORMAT_TEXT] = "text", [FORMAT_JSON] = "json",	  [FORMAT_CSV] = "csv",
	[FORMAT_HTML] = "html", [FORMAT_TRACE] = "trace",
};

bool format_parse(const char *text, void *out)
{
	return value_parse_choice(text, names, COUNT_OF(names), out);
}

const char *format_name(enum format format)
{
	return names[format];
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
