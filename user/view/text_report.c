#include "view/text_report.h"

#include "diagnosis/findings.h"
#include "view/sections.h"
#include "view/wording.h"

#define LINE_WIDTH 96
#define LABEL_WIDTH 12
#define LISTED_PAUSES 10
#define LISTED_COMPILES 5

static void print_rows(FILE *out, const struct table *table, size_t first_row, const char *indent)
{
	for (size_t row = first_row; row < table->rows; row++) {
		int owed = 0; /* spaces, printed only if text follows them */

		fputs(indent, out);
		for (size_t column = 0; column < table->columns; column++) {
			const char *text = table_cell(table, row, column);
			int padding = table_column_width(table, column) - table_text_width(text);

			if (table->alignment[column] == 'r')
				owed += padding;
			if (*text) {
				fprintf(out, "%*s%s", owed, "", text);
				owed = 0;
			}
			owed += 2 + (table->alignment[column] == 'l' ? padding : 0);
		}
		fputc('\n', out);
	}
}

static void print_table(FILE *out, const struct table *table)
{
	if (table->rows < 2)
		return;
	fprintf(out, "\n%s\n", table->title);
	print_rows(out, table, 0, "  ");
}

static void print_mmu(FILE *out, const struct report *report)
{
	fprintf(out, "\nLeast share of any window that was running (MMU)\n");
	for (size_t i = 0; i < MMU_WINDOWS; i++) {
		fprintf(out, "  %6s %7s", units_duration(report->mmu[i].window_ns).text,
			units_percent(100 * report->mmu[i].utilization).text);
		if (i % 5 == 4)
			fputc('\n', out);
	}
}

static void print_wrapped(FILE *out, const char *label, const char *text)
{
	for (; *text; label = "") {
		size_t length = phrase_line_length(text, LINE_WIDTH - LABEL_WIDTH);

		fprintf(out, "%-*s%.*s\n", LABEL_WIDTH, label, (int)length, text);
		text += length + (text[length] == ' ');
	}
}

static void print_findings(FILE *out, const struct report *report)
{
	struct findings findings;

	findings_judge(report, &findings);
	if (!findings.count)
		fprintf(out, "%s\n", findings_all_clear(report).text);
	for (const struct finding *finding = findings.list;
	     finding < findings.list + findings.count; finding++) {
		print_wrapped(out, severity_name(finding->severity), finding->summary.text);
		print_wrapped(out, "", finding->advice.text);
	}
	fputc('\n', out);
}

void text_print_report(FILE *out, const struct report *report)
{
	struct table table;

	fprintf(out, "%s\n%s\n\n", wording_target(report->target).text, wording_span(report).text);
	print_findings(out, report);
	section_overview(&table, report);
	print_rows(out, &table, 1, "");
	print_mmu(out, report);
	section_operations(&table, report);
	print_table(out, &table);
	section_longest_pauses(&table, report, LISTED_PAUSES);
	print_table(out, &table);
	section_collections(&table, report);
	print_table(out, &table);
	for (enum card_phase phase = 0; phase < CARD_PHASES; phase++) {
		section_cards(&table, &report->figures, phase);
		print_table(out, &table);
	}
	section_queues(&table, &report->figures);
	print_table(out, &table);
	section_compiles(&table, "Slowest compiles", &report->details.longest_compiles,
			 LISTED_COMPILES);
	print_table(out, &table);
	section_deopts(&table, report);
	print_table(out, &table);
	section_missing(&table, report->target);
	print_table(out, &table);
}

void text_print_jvms(FILE *out, const struct target_info *jvms, size_t count)
{
	struct table table;

	/* A table has room for so many, and a host may have more. */
	for (size_t first = 0; first < count; first += table.rows - 1) {
		section_jvms(&table, jvms + first, count - first);
		print_rows(out, &table, 0, "");
	}
}

void text_print_check(FILE *out, bool ok, const char *what, const char *detail)
{
	fprintf(out, "  %-4s%s%s%s\n", ok ? "ok" : "no", what, *detail ? ": " : "", detail);
}

void text_print_coverage(FILE *out, const struct target_info *target)
{
	fprintf(out, "%s\n", wording_target(target).text);
	for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++) {
		const struct coverage *coverage = &target->coverage[subject];
		struct label probes = coverage->probes[0] ? label_printf("by %s", coverage->probes)
							  : (struct label){ "" };

		text_print_check(out, !coverage->missing[0], subject_figures(subject),
				 coverage->missing[0] ? coverage->missing : probes.text);
	}
}
