#include "view/html/html.h"

#include "diagnosis/findings.h"
#include "view/comparison_tables.h"
#include "view/html/charts.h"
#include "view/lost_bar.h"
#include "view/sections.h"
#include "view/wording.h"

#define LISTED_COMPILES 10
#define BAR_THOUSANDTHS 1000

static const char head[] =
	"<!DOCTYPE html>\n<html lang=en><meta charset=utf-8>\n"
	"<meta name=viewport content=\"width=device-width,initial-scale=1\">\n"
	"<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src "
	"'unsafe-inline'\">\n"
	"<style>\n"
	":root{color-scheme:light dark;--ink:#1c2330;--faint:#5b6678;--rule:#dde2ea;--paper:#fff}\n"
	"@media(prefers-color-scheme:dark){:root{--ink:#e4e8ef;--faint:#9aa5b5;--rule:#333b48;--"
	"paper:#14181f}}\n"
	"body{font:15px/1.45 system-ui,sans-serif;color:var(--ink);background:var(--paper);"
	"max-width:1040px;margin:2em auto;padding:0 1em;overflow-wrap:anywhere}\n"
	"h1{font-size:1.5em;margin:0}h1~h1{margin-top:2em;padding-top:1em;border-top:4px solid "
	"var(--rule)}\n"
	"h1+p,.so{color:var(--faint)}h1+p{margin-top:.2em}\n"
	"h2{font-size:1.15em;margin:1.8em 0 .4em;border-bottom:1px solid var(--rule)}\n"
	".finding{--c:#2e9e5b;border-left:5px solid var(--c);background:#8881;padding:.5em "
	"1em;margin:.6em 0}\n"
	".finding p{margin:.15em 0}.finding b{color:var(--c);margin-right:.6em}\n"
	".critical{--c:#d63a3a}.warning{--c:#c77d00}.info{--c:#2f7ed8}\n"
	"table{border-collapse:collapse;margin:1em "
	"0;font-size:.93em;font-variant-numeric:tabular-nums}\n"
	"caption{text-align:left;font-weight:600;padding-bottom:.3em}\n"
	"td,th{padding:.2em 1.2em .2em 0;text-align:left;vertical-align:top;border-bottom:1px "
	"solid var(--rule)}\n"
	"th{color:var(--faint);font-weight:500}.r{text-align:right}.r,td:first-child,th{white-"
	"space:nowrap}\n"
	"figure{margin:1.2em 0 0}figcaption "
	"span{margin-left:1.2em;color:var(--faint);font-size:.9em}\n"
	"figcaption "
	"span::before{content:'';display:inline-block;width:.8em;height:.8em;margin-right:.35em;"
	"background:var(--c)}\n"
	".c0{--c:#2f7ed8}.c1{--c:#e8772e}.c2{--c:#9b59b6}.c3{--c:#8fc0f0}.c4{--c:#f3bb8f}.c5{--c:#"
	"cba6da}\n"
	"svg{width:100%;display:block}svg text{font-size:11px;fill:var(--faint)}\n"
	".grid{stroke:var(--rule)}.limit{stroke:#d63a3a;stroke-dasharray:5 4}.bars{fill:var(--c)}\n"
	".line{fill:none;stroke:var(--c);stroke-width:2;stroke-linejoin:round;stroke-linecap:round}"
	"\n"
	".step rect{fill:transparent}.step text{display:none;fill:var(--ink);font-size:13px}\n"
	".step:hover rect{fill:#8885}.step:hover text{display:block}\n"
	".lost{display:flex;height:1.4em;margin-top:.4em;background:#8882}.lost "
	"i{background:var(--c)}\n"
	".dots{stroke:var(--ink);stroke-width:7;stroke-linecap:round}figcaption "
	".dots{--c:var(--ink)}\n"
	"summary{cursor:pointer}pre{margin:.3em 0 .8em 1.2em;white-space:pre-wrap}\n"
	"</style>\n";

static void print_element(FILE *out, const char *open, const char *text, const char *close)
{
	fputs(open, out);
	for (; *text; text++) {
		if (*text == '<' || *text == '>' || *text == '&' || *text == '"' || *text == '\'')
			fprintf(out, "&#%d;", *text);
		else
			fputc(*text, out);
	}
	fputs(close, out);
}

static void print_table(FILE *out, const struct table *table)
{
	if (table->rows < 2)
		return;
	print_element(out, "<table><caption>", table->title, "</caption>\n");
	for (size_t row = *table_cell(table, 0, 0) ? 0 : 1; row < table->rows; row++) {
		fputs("<tr>", out);
		for (size_t column = 0; column < table->columns; column++)
			print_element(
				out,
				label_printf("<t%c%s>", row ? 'd' : 'h',
					     table->alignment[column] == 'r' ? " class=r" : "")
					.text,
				table_cell(table, row, column), row ? "</td>" : "</th>");
		fputs("</tr>\n", out);
	}
	fputs("</table>\n", out);
}

static void print_lost_time(FILE *out, const struct ledger *ledger, const struct report *report)
{
	struct lost_bar bar;

	lost_bar_fill(&bar, ledger, report->watched_ns, BAR_THOUSANDTHS);
	fprintf(out, "<figure><figcaption><b>Time lost: %s</b>", lost_words(ledger, report).text);
	for (size_t i = 0; i < bar.count; i++)
		fprintf(out, "<span class=c%zu>%s</span>", i, bar.parts[i].words.text);
	fputs("</figcaption><div class=lost>", out);
	for (size_t i = 0; i < bar.count; i++)
		fprintf(out, "<i class=c%zu style=\"width:%.1f%%\"></i>", i,
			100.0 * bar.parts[i].cells / BAR_THOUSANDTHS);
	fputs("</div></figure>\n", out);
}

static void print_findings(FILE *out, const struct report *report)
{
	const struct finding *order[MAX_FINDINGS];
	struct findings findings;

	findings_judge(report, &findings);
	if (!findings.count)
		print_element(out,
			      findings.verdict.is_all_clear ? "<div class=finding><p>"
							    : "<div class=\"finding info\"><p>",
			      findings.verdict.sentence.text, "</p></div>\n");
	for (size_t i = 0, count = findings_fold(&findings, order); i < count; i++) {
		const char *severity = severity_name(order[i]->severity);

		if (order[i]->explained_by)
			fprintf(out, "<p class=so id=%s>So: ", order[i]->id);
		else
			fprintf(out, "<div class=\"finding %s\" id=%s><p><b>%s</b>", severity,
				order[i]->id, severity);
		print_element(out, "", order[i]->summary.text, "</p>");
		if (order[i]->advice.text[0])
			print_element(out, "<p>To try: ", order[i]->advice.text, "</p>");
		if (i + 1 == count || !order[i + 1]->explained_by)
			fputs("</div>\n", out);
	}
	print_lost_time(out, &findings.ledger, report);
}

static void print_stack(FILE *out, const char *summary, struct pool_id id)
{
	const struct stack *stack = pool_stack(id);

	if (!stack)
		return;
	print_element(out, "<details><summary>", summary, "</summary><pre>");
	for (size_t i = 0; i < stack->depth; i++)
		print_element(out, "at ", frame_words(&stack->frames[i]).text, "\n");
	fprintf(out, "%s</pre></details>\n", stack->cut == 1 ? CUT_STACK_WORDS : "");
}

static void print_places(FILE *out, const struct report *report, struct table *table)
{
	const struct places *places = &report->details.places;

	fputs("<h2>Code</h2>\n", out);
	section_places(table, report, MAX_PLACES);
	print_table(out, table);
	for (const struct place *place = places->list; place < places->list + places->count;
	     place++) {
		struct phrase summary = { "" };

		phrase_append(&summary, "%s, %s %s", pool_text(place->what),
			      wording_role(place->role), thread_words(&place->thread).text);
		print_stack(out, summary.text, place->thread.stack);
	}
}

static void print_jit(FILE *out, const struct report *report, const struct series *series,
		      struct table *table)
{
	fputs("<h2>JIT</h2>\n", out);
	charts_print_queues(out, report, series);
	section_queues(table, &report->figures);
	print_table(out, table);
	section_compiles(table, "Slowest compiles", &report->details.longest_compiles,
			 LISTED_COMPILES);
	print_table(out, table);
	section_deopts(table, report);
	print_table(out, table);
}

static void print_cards(FILE *out, const struct report *report, const struct series *series,
			struct table *table)
{
	fputs("<h2>Cards</h2>\n", out);
	charts_print_cards(out, report, series);
	for (enum card_phase phase = 0; phase < CARD_PHASES; phase++) {
		section_cards(table, &report->figures, phase);
		print_table(out, table);
	}
}

void html_begin(FILE *out, const struct target_info *target)
{
	fputs(head, out);
	print_element(out, "<title>jvmlag: ", wording_target(target).text, "</title>\n");
}

void html_end(FILE *out)
{
	fputs("</html>\n", out);
}

void html_print_report(FILE *out, const struct report *report, const struct series *series)
{
	struct phrase target = wording_target(report->target);
	struct table table;

	print_element(out, "<h1>", target.text, "</h1>\n");
	print_element(out, "<p>", wording_span(report).text,
		      ". Hover over a chart for its values.</p>\n");
	print_findings(out, report);
	section_overview(&table, report);
	print_table(out, &table);
	section_gaps(&table, report);
	print_table(out, &table);
	if (report->details.collections.count)
		fputs("<h2>Heap</h2>\n", out);
	charts_print_heap(out, report, series);
	section_collections(&table, report);
	print_table(out, &table);
	if (target_measures(report->target, SUBJECT_PROCESS))
		fputs("<h2>Process</h2>\n", out);
	charts_print_process(out, report, series);
	fputs("<h2>Pauses</h2>\n", out);
	charts_print_pauses(out, report, series);
	section_operations(&table, report);
	print_table(out, &table);
	if (report->details.places.count)
		print_places(out, report, &table);
	if (target_measures(report->target, SUBJECT_JIT))
		print_jit(out, report, series, &table);
	if (report->figures.cards[CARDS_SCAN].chunks > 0)
		print_cards(out, report, series, &table);
	fputs("<h2>Details</h2>\n", out);
	section_longest_pauses(&table, report, RANKING_SIZE);
	print_table(out, &table);
	section_flags(&table, report->target);
	print_table(out, &table);
	section_not_measured(&table, report);
	print_table(out, &table);
}

static void print_side(FILE *out, const char *heading, const struct report *report)
{
	print_element(out, "<h2>", heading, "</h2>\n");
	print_element(out, "<p>", wording_target(report->target).text, ", ");
	print_element(out, "", wording_span(report).text, "</p>\n");
	print_findings(out, report);
}

void html_print_comparison(FILE *out, const struct comparison *comparison)
{
	struct table table;

	html_begin(out, comparison->after->target);
	print_element(out, "<h1>Before and after</h1><p>", comparison_headline(comparison).text,
		      "</p>\n");
	comparison_flags_table(&table, comparison);
	print_table(out, &table);
	comparison_changes_table(&table, comparison);
	print_table(out, &table);
	print_side(out, "Before", comparison->before);
	print_side(out, "After", comparison->after);
	html_end(out);
}
