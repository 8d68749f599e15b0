/* lost_bar.h: where the time went, as one bar by cause, for the text report and the screen. */
#ifndef JVMLAG_VIEW_LOST_BAR_H
#define JVMLAG_VIEW_LOST_BAR_H

#include "base/phrase.h"
#include "diagnosis/ledger.h"

/* If there are more causes than parts, the last part stands for all the smaller ones. */
#define BAR_PARTS 4
#define UNLOST_MARK '.'

/* Each part has a mark of its own, so the bar needs no colour. */
struct lost_bar {
	size_t count;
	struct bar_part {
		char mark;
		int cells;
		struct phrase words; /* "collections 1.2 s" */
	} parts[BAR_PARTS];
	int unlost_cells;
};

void lost_bar_fill(struct lost_bar *bar, const struct ledger *ledger, int64_t watched_ns,
		   int width);
/* "1.2 s of 5 s (24 %)" */
struct phrase lost_words(const struct ledger *ledger, const struct report *report);

#endif
