#include "view/csv.h"

#include <inttypes.h>

#include "analysis/places.h"
#include "analysis/schema.h"
#include "base/text.h"
#include "event/coverage.h"

static void print_text(FILE *out, const char *text)
{
	/* A spreadsheet takes these for the start of a formula, even in quotes. */
	bool formula = strspn(text + strspn(text, " "), "=+-@") > 0;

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

static void print_reasons(FILE *out, const struct reasons *not_measured)
{
	char text[SUBJECT_COUNT * (REASON_SIZE + NAME_SIZE)] = "";
	size_t used = 0;

	for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++) {
		if (not_measured->reasons[subject])
			used += (size_t)snprintf(text + used, sizeof(text) - used, "%s%s: %.*s",
						 used ? " | " : "", subject_info(subject)->name,
						 REASON_SIZE, not_measured->reasons[subject]);
	}
	if (used)
		print_text(out, text);
}

static void print_stack(FILE *out, const struct stack *stack)
{
	char text[MAX_FRAMES * (sizeof(struct phrase) + sizeof(" < "))] = "";
	size_t used = 0;

	for (size_t i = 0; i < stack->depth; i++)
		used += (size_t)snprintf(text + used, sizeof(text) - used, "%s%s", i ? " < " : "",
					 frame_words(&stack->frames[i]).text);
	if (used)
		print_text(out, text);
}

static void print_value(FILE *out, struct value value)
{
	switch (value.type) {
	case VALUE_INTEGER:
		fprintf(out, "%" PRId64, value.integer);
		break;
	case VALUE_REAL:
		fprintf(out, "%.12g", value.real);
		break;
	case VALUE_BOOLEAN:
		fputs(value.integer ? "true" : "false", out);
		break;
	case VALUE_TEXT:
		print_text(out, value.text);
		break;
	case VALUE_STACK:
		print_stack(out, value.stack);
		break;
	case VALUE_REASONS:
		print_reasons(out, value.reasons);
		break;
	case VALUE_NULL:
	case VALUE_GROUP:
		break;
	}
}

/* A line is printed in one pass for each edition, so that a new column never moves an old one. */
struct pass {
	FILE *out;
	bool is_header;
	int edition;
};

static void print_columns(const struct pass *pass, const struct figure *figure, const void *object,
			  const char *path, int group_edition)
{
	int edition = MAX(figure->edition, group_edition);
	struct label buffer;
	struct value value;
	char name[128] = "";

	if (edition > pass->edition || (!figure->members && edition != pass->edition))
		return;
	value = figure_value(figure, object, &buffer);
	if (pass->is_header)
		snprintf(name, sizeof(name), "%s%s%s", path, *path ? "_" : "", figure->name);
	for (const struct figure *member = figure->members; member && member->name; member++)
		print_columns(pass, member, value.group, name, edition);
	if (figure->members)
		return;
	fputc(',', pass->out);
	fputs(name, pass->out);
	print_value(pass->out, value);
}

/* Without a sample, the header. */
static void print_sample_columns(FILE *out, const struct sample *sample)
{
	for (struct pass pass = { out, !sample }; pass.edition <= SCHEMA_EDITION; pass.edition++) {
		for (const struct figure *figure = schema_sample; figure->name; figure++)
			print_columns(&pass, figure, sample, "", 0);
	}
	fputc('\n', out);
}

void csv_print_sample_header(FILE *out)
{
	fputs("type", out);
	print_sample_columns(out, NULL);
}

void csv_print_sample(FILE *out, const struct sample *sample)
{
	fputs("sample", out);
	print_sample_columns(out, sample);
}

static const struct figure *find(const struct figure *figures, const char *name)
{
	while (figures->name && !text_equal(figures->name, name))
		figures++;
	return figures->name ? figures : NULL;
}

/*
 * Events share the column of a field that they have in common. The event that had the field in the
 * earliest edition places it, and among several the first in the schema.
 */
static bool gives_the_column(size_t type, const struct figure *figure)
{
	for (size_t other = 0; other < SHOWN_EVENT_TYPES; other++) {
		const struct figure *namesake =
			other == type ? NULL : find(schema_events[other].figures, figure->name);

		if (namesake &&
		    (namesake->edition != figure->edition ? namesake->edition < figure->edition
							  : other < type))
			return false;
	}
	return true;
}

static void print_event_pass(const struct pass *pass, const struct observation *observation)
{
	for (size_t type = 0; type < SHOWN_EVENT_TYPES; type++) {
		for (const struct figure *column = schema_events[type].figures; column->name;
		     column++) {
			const struct figure *present;
			struct figure printed;

			if ((!column->members && column->edition != pass->edition) ||
			    !gives_the_column(type, column))
				continue;
			present = observation
					  ? find(schema_of_event(observation->event.type)->figures,
						 column->name)
					  : NULL;
			printed = present ? *present : *column;
			printed.edition = column->edition;
			print_columns(pass, &printed, present ? observation : NULL, "", 0);
		}
	}
}

/* Without an observation, the header. */
static void print_event_columns(FILE *out, const struct observation *observation)
{
	for (struct pass pass = { out, !observation }; pass.edition <= SCHEMA_EDITION;
	     pass.edition++)
		print_event_pass(&pass, observation);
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
