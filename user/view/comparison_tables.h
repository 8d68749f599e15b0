/* comparison_tables.h: the parts of a comparison, for text and HTML. */
#ifndef JVMLAG_VIEW_COMPARISON_TABLES_H
#define JVMLAG_VIEW_COMPARISON_TABLES_H

#include "base/phrase.h"
#include "diagnosis/comparison.h"
#include "view/table.h"

/* "Better: paused, longest pause. Worse: resident memory." */
struct phrase comparison_headline(const struct comparison *comparison);
void comparison_flags_table(struct table *table, const struct comparison *comparison);
void comparison_changes_table(struct table *table, const struct comparison *comparison);

#endif
