#include "view/csv.h"

#include <inttypes.h>

#include "analysis/schema.h"
#include "base/text.h"

static void print_text(FILE *out, const char *text)
{
	/* A spreadsheet takes these for the start of a formula, even in quotes. */
	bool formula = strchr("=+-@", text[strspn(text, " ")]);

	if (!formula && !text[strcspn(text, "\",;")]) {
		fputs(text, out);
		return;
	}
	fputs(formula ? "\"'" : "\"", out);
	for (; *text; text++) {
		if (*text == '"')
			fputc('"', out);
		fputc(*text, out);
	}
	fputc('"', out);
}

static void print_names(FILE *out, const char *path, const struct figure *figure)
{
	char name[128];

	snprintf(name, sizeof(name), "%s%s%s", path, *path ? "_" : "", figure->name);
	if (!figure->members)
		fprintf(out, ",%s", name);
	for (const struct figure *member = figure->members; member && member->name; member++)
		print_names(out, name, member);
}

static void print_values(FILE *out, const struct figure *figure, const void *object)
{
	struct label buffer;
	struct value value = figure_value(figure, object, &buffer);

	if (!figure->members)
		fputc(',', out);
	for (const struct figure *member = figure->members; member && member->name; member++)
		print_values(out, member, value.group);
	if (value.type == VALUE_INTEGER)
		fprintf(out, "%" PRId64, value.integer);
	else if (value.type == VALUE_REAL)
		fprintf(out, "%.12g", value.real);
	else if (value.type == VALUE_BOOLEAN)
		fputs(value.integer ? "true" : "false", out);
	else if (value.type == VALUE_TEXT)
		print_text(out, value.text);
}

void csv_print_sample_header(FILE *out)
{
	fputs("type", out);
	for (const struct figure *figure = schema_sample; figure->name; figure++)
		print_names(out, "", figure);
	fputc('\n', out);
}

void csv_print_sample(FILE *out, const struct sample *sample)
{
	fputs("sample", out);
	for (const struct figure *figure = schema_sample; figure->name; figure++)
		print_values(out, figure, sample);
	fputc('\n', out);
}

static const struct figure *find(const struct figure *figures, const char *name)
{
	while (figures->name && !text_equal(figures->name, name))
		figures++;
	return figures->name ? figures : NULL;
}

/* Prints each name once, where it first occurs; with an observation, its values instead. */
static void print_event_columns(FILE *out, const struct observation *observation)
{
	for (size_t type = 0; type < SHOWN_EVENT_TYPES; type++) {
		for (const struct figure *figure = schema_events[type].figures; figure->name;
		     figure++) {
			const struct figure *present;
			size_t first_type = 0;

			while (!find(schema_events[first_type].figures, figure->name))
				first_type++;
			if (first_type < type)
				continue;
			if (!observation) {
				print_names(out, "", figure);
				continue;
			}
			present = find(schema_of_event(observation->event.type)->figures,
				       figure->name);
			print_values(out, present ? present : figure, present ? observation : NULL);
		}
	}
	fputc('\n', out);
}

void csv_print_event_header(FILE *out)
{
	fputs("type", out);
	print_event_columns(out, NULL);
}

void csv_print_event(FILE *out, const struct observation *observation)
{
	fputs(schema_of_event(observation->event.type)->name, out);
	print_event_columns(out, observation);
}
