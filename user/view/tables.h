/* tables.h: fills a table with one part of a report. With nothing to show, it has only headings. */
#ifndef JVMLAG_VIEW_TABLES_H
#define JVMLAG_VIEW_TABLES_H

#include "analysis/summary.h"
#include "view/table.h"

/* Has no headings: each row is a name and a sentence. */
void tables_overview(struct table *table, const struct report *report);
void tables_operations(struct table *table, const struct report *report);
void tables_longest_pauses(struct table *table, const struct report *report, size_t limit);
void tables_collections(struct table *table, const struct report *report);
void tables_queues(struct table *table, const struct figures *figures);
void tables_compiles(struct table *table, const char *title, const struct ranking *compiles,
		     size_t limit);
void tables_deopts(struct table *table, const struct report *report);
void tables_cards(struct table *table, const struct figures *figures, enum card_phase phase);
void tables_missing(struct table *table, const struct target_info *target);
void tables_jvms(struct table *table, const struct target_info *jvms, size_t count);

#endif
