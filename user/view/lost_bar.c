#include "view/lost_bar.h"

#include "base/units.h"

/* A cause with under a hundredth of all lost time is not named. */
#define NOTABLE_DIVISOR 100

void lost_bar_fill(struct lost_bar *bar, const struct ledger *ledger, int64_t watched_ns, int width)
{
	static const char marks[BAR_PARTS] = { '#', '=', '+', '~' };
	struct lost_time list[CAUSES] = { 0 };
	size_t count = watched_ns > 0 ? ledger_list(ledger, list) : 0;
	int64_t shown_ns = 0;

	while (count && list[count - 1].lost_ns < ledger->total_ns / NOTABLE_DIVISOR)
		count--;
	*bar = (struct lost_bar){ MIN(count, BAR_PARTS), .unlost_cells = width };
	for (size_t i = 0; i < bar->count; i++) {
		bool is_rest = i == BAR_PARTS - 1 && count > BAR_PARTS;
		int64_t ns = is_rest ? ledger->total_ns - shown_ns : list[i].lost_ns;
		struct bar_part *part = &bar->parts[i];

		shown_ns += ns;
		part->mark = marks[i];
		part->cells = (int)lround(width * value_ratio(shown_ns, watched_ns)) -
			      (width - bar->unlost_cells);
		bar->unlost_cells -= part->cells;
		phrase_append(&part->words, "%s %s", is_rest ? "the rest" : list[i].title,
			      units_duration(ns).text);
	}
}

struct phrase lost_words(const struct ledger *ledger, const struct report *report)
{
	struct phrase words = { "" };
	bool has_loss = report_has_loss(report, SUBJECT_STALLS) ||
			report_has_loss(report, SUBJECT_STOPS) ||
			report_has_loss(report, SUBJECT_HANDSHAKES) ||
			!measured(report->figures.pauses.stopped_ns);

	phrase_append(&words, "%s%s of %s (%s)", has_loss ? "at least " : "",
		      units_duration(ledger->total_ns).text,
		      units_duration(report->watched_ns).text,
		      units_percent(100 * value_ratio(ledger->total_ns, report->watched_ns)).text);
	return words;
}
