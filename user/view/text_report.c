#include "view/text_report.h"

#include "diagnosis/findings.h"
#include "view/comparison_tables.h"
#include "view/lost_bar.h"
#include "view/sections.h"
#include "view/text_table.h"
#include "view/wording.h"

#define LINE_WIDTH 96
#define LABEL_WIDTH 12
#define BAR_WIDTH 50
#define LISTED_PAUSES 10
#define LISTED_COMPILES 5
#define LISTED_PLACES 10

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

/* With a label, the text stands to its right. */
static void print_wrapped(FILE *out, const char *label, const char *text)
{
	int indent = label ? LABEL_WIDTH : 0;

	for (; *text; label = "") {
		size_t length = phrase_line_length(text, LINE_WIDTH - indent);

		fprintf(out, "%-*s%.*s\n", indent, label ? label : "", (int)length, text);
		text += length + (text[length] == ' ');
	}
}

static void print_lost_time(FILE *out, const struct ledger *ledger, const struct report *report)
{
	struct phrase legend = { "" };
	struct lost_bar bar;

	lost_bar_fill(&bar, ledger, report->watched_ns, BAR_WIDTH);
	fprintf(out, "%-*s[", LABEL_WIDTH, "Time lost");
	for (const struct bar_part *part = bar.parts; part < bar.parts + bar.count; part++) {
		for (int cell = 0; cell < part->cells; cell++)
			fputc(part->mark, out);
		phrase_item(&legend, "%c %s", part->mark, part->words.text);
	}
	for (int cell = 0; cell < bar.unlost_cells; cell++)
		fputc(UNLOST_MARK, out);
	fprintf(out, "] %s\n", lost_words(ledger, report).text);
	print_wrapped(out, "", legend.text);
}

static void print_findings(FILE *out, const struct report *report)
{
	const struct finding *order[MAX_FINDINGS];
	struct findings findings;

	findings_judge(report, &findings);
	if (!findings.count)
		print_wrapped(out, NULL, findings.verdict.sentence.text);
	for (size_t i = 0, count = findings_fold(&findings, order); i < count; i++) {
		print_wrapped(out,
			      order[i]->explained_by ? "  so" : severity_name(order[i]->severity),
			      order[i]->summary.text);
		print_wrapped(out, "  to try", order[i]->advice.text);
	}
	fputc('\n', out);
	print_lost_time(out, &findings.ledger, report);
	fputc('\n', out);
}

void text_print_report(FILE *out, const struct report *report)
{
	struct table table;

	fprintf(out, "%s\n%s\n\n", wording_target(report->target).text, wording_span(report).text);
	print_findings(out, report);
	section_overview(&table, report);
	text_print_rows(out, &table, 1, "");
	section_places(&table, report, LISTED_PLACES);
	text_print_table(out, &table);
	section_gaps(&table, report);
	text_print_table(out, &table);
	if (target_sees_single_pauses(report->target))
		print_mmu(out, report);
	section_operations(&table, report);
	text_print_table(out, &table);
	section_longest_pauses(&table, report, LISTED_PAUSES);
	text_print_table(out, &table);
	section_collections(&table, report);
	text_print_table(out, &table);
	for (enum card_phase phase = 0; phase < CARD_PHASES; phase++) {
		section_cards(&table, &report->figures, phase);
		text_print_table(out, &table);
	}
	section_queues(&table, &report->figures);
	text_print_table(out, &table);
	section_compiles(&table, "Slowest compiles", &report->details.longest_compiles,
			 LISTED_COMPILES);
	text_print_table(out, &table);
	section_deopts(&table, report);
	text_print_table(out, &table);
	section_flags(&table, report->target);
	text_print_table(out, &table);
	section_not_measured(&table, report);
	text_print_table(out, &table);
}

static void print_side(FILE *out, const char *label, const struct report *report)
{
	struct findings findings;

	findings_judge(report, &findings);
	fputc('\n', out);
	print_wrapped(out, label, wording_target(report->target).text);
	print_wrapped(out, "", wording_span(report).text);
	print_wrapped(out, "", findings.verdict.sentence.text);
	print_lost_time(out, &findings.ledger, report);
}

void text_print_comparison(FILE *out, const struct comparison *comparison)
{
	struct table table;

	print_wrapped(out, NULL, comparison_headline(comparison).text);
	print_side(out, "Before", comparison->before);
	print_side(out, "After", comparison->after);
	comparison_flags_table(&table, comparison);
	text_print_table(out, &table);
	comparison_changes_table(&table, comparison);
	text_print_table(out, &table);
}

void text_print_divider(FILE *out)
{
	fputs("\n================================================================================"
	      "\n\n",
	      out);
}
