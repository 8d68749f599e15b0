/* table.h: a report's tables as cells of text, for the text report, the HTML one and the screen. */
#ifndef JVMLAG_VIEW_TABLE_H
#define JVMLAG_VIEW_TABLE_H

#include <stddef.h>

#define TABLE_COLUMNS 10
#define TABLE_ROWS 66

/* Row 0 holds the headings. */
struct table {
	char title[160];
	size_t columns, rows;
	char alignment[TABLE_COLUMNS + 1]; /* 'l' or 'r' for each column */
	size_t used, cell_count;
	unsigned int cells[TABLE_ROWS * TABLE_COLUMNS]; /* offsets in text */
	char text[32768];
};

/* `headings` has '|' between them, and `alignment` a letter for each. */
void table_begin(struct table *table, const char *title, const char *headings,
		 const char *alignment);
/* Cells fill the rows from the left. What finds no room is left out. */
void table_add(struct table *table, const char *text);
const char *table_cell(const struct table *table, size_t row, size_t column);
/* In characters. */
int table_column_width(const struct table *table, size_t column);
/* How many characters a clean text has. */
int table_text_width(const char *text);

#endif
