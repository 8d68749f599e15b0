/* sections.h: each part of a report as a table. With nothing to show, a table has only headings. */
#ifndef JVMLAG_VIEW_SECTIONS_H
#define JVMLAG_VIEW_SECTIONS_H

#include "analysis/summary.h"
#include "view/table.h"

/* Has no headings: each row is a name and a sentence. */
void section_overview(struct table *table, const struct report *report);
void section_operations(struct table *table, const struct report *report);
void section_longest_pauses(struct table *table, const struct report *report, size_t limit);
void section_collections(struct table *table, const struct report *report);
void section_places(struct table *table, const struct report *report, size_t limit);
/* Only the flags that were given, not those that the JVM chose. */
void section_flags(struct table *table, const struct target_info *target);
void section_queues(struct table *table, const struct figures *figures);
void section_compiles(struct table *table, const char *title, const struct ranking *compiles,
		      size_t limit);
void section_deopts(struct table *table, const struct report *report);
void section_cards(struct table *table, const struct figures *figures, enum card_phase phase);
void section_gaps(struct table *table, const struct report *report);
void section_not_measured(struct table *table, const struct report *report);
void section_jvms(struct table *table, const struct target_info *jvms, size_t count);

#endif
