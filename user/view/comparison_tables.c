#include "view/comparison_tables.h"

#include <ctype.h>

#include "base/text.h"

static void add_titles(struct phrase *headline, const struct comparison *comparison,
		       const char *verdict, const char *opening)
{
	struct phrase titles = { "" };

	for (const struct change *change = comparison->changes;
	     change < comparison->changes + comparison->change_count; change++) {
		if (text_equal(change->verdict, verdict))
			phrase_item(&titles, "%c%s", tolower(change->title[0]), change->title + 1);
	}
	if (titles.text[0])
		phrase_append(headline, "%s%s: %s.", headline->text[0] ? " " : "", opening,
			      titles.text);
}

struct phrase comparison_headline(const struct comparison *comparison)
{
	struct phrase headline = { "" };

	add_titles(&headline, comparison, "better", "Better");
	add_titles(&headline, comparison, "worse", "Worse");
	if (!headline.text[0])
		phrase_append(&headline, "No figure differs by more than its noise.");
	if (!comparison->knows_flags)
		phrase_append(&headline, " The flags are not known for both.");
	return headline;
}

void comparison_flags_table(struct table *table, const struct comparison *comparison)
{
	table_begin(table, "Flags that differ", "Flag|Before|After", "lrr");
	for (const struct flag_change *flag = comparison->flags;
	     flag < comparison->flags + comparison->flag_count; flag++) {
		table_add(table, flag->name);
		table_add(table, flag->before[0] ? flag->before : "default");
		table_add(table, flag->after[0] ? flag->after : "default");
	}
}

static struct label label_of(const struct change *change, double value)
{
	if (!change->is_rate)
		return unit_label(change->unit, value);
	if (change->unit == UNIT_NS)
		return units_percent(100 * value / NS_PER_S);
	return label_printf("%s/s", (change->unit == UNIT_BYTES ? unit_label(UNIT_BYTES, value)
								: units_real(value))
					    .text);
}

void comparison_changes_table(struct table *table, const struct comparison *comparison)
{
	table_begin(table, "Figures that both have", "Figure|Before|After|Change", "lrrl");
	for (const struct change *change = comparison->changes;
	     change < comparison->changes + comparison->change_count; change++) {
		table_add(table, change->title);
		table_add(table, label_of(change, change->before).text);
		table_add(table, label_of(change, change->after).text);
		table_add(table, change->verdict);
	}
}
