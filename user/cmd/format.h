/* format.h: the formats in which commands write. */
#ifndef JVMLAG_CMD_FORMAT_H
#define JVMLAG_CMD_FORMAT_H

#include <stdbool.h>

enum format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_CSV,
	FORMAT_HTML,
	FORMAT_TRACE,
	FORMAT_RECORDING,
	FORMAT_UNSET,
};

#define FORMAT_BIT(format) (1U << (format))
#define TEXT_OR_JSON (FORMAT_BIT(FORMAT_TEXT) | FORMAT_BIT(FORMAT_JSON))
#define LINE_FORMATS (TEXT_OR_JSON | FORMAT_BIT(FORMAT_CSV))

/* For an option row: `out` points to an enum format. */
bool format_parse(const char *text, void *out);
/* Takes only a format that has a name, so neither FORMAT_RECORDING nor FORMAT_UNSET. */
const char *format_name(enum format format);
/* FORMAT_UNSET if the file's name implies none. */
enum format format_of_file(const char *path);

#endif
