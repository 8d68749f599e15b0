/* text_table.h: tables as plain text, with aligned columns. */
#ifndef JVMLAG_VIEW_TEXT_TABLE_H
#define JVMLAG_VIEW_TEXT_TABLE_H

#include <stdio.h>

#include "event/target_info.h"
#include "view/table.h"

void text_print_rows(FILE *out, const struct table *table, size_t first_row, const char *indent);
/* With its title, after an empty line. A table that has only headings is left out. */
void text_print_table(FILE *out, const struct table *table);
void text_print_jvms(FILE *out, const struct target_info *jvms, size_t count);

#endif
