#include "view/table.h"

#include "base/text.h"
#include "base/value.h"

static void add_cell(struct table *table, const char *text, size_t length)
{
	if (table->cell_count == TABLE_ROWS * table->columns ||
	    table->used + length >= sizeof(table->text))
		return;
	table->cells[table->cell_count++] = (unsigned int)table->used;
	memcpy(table->text + table->used, text, length);
	table->text[table->used + length] = '\0';
	table->used += length + 1;
	table->rows = table->cell_count / table->columns;
}

void table_begin(struct table *table, const char *title, const char *headings,
		 const char *alignment)
{
	TEXT_SET(table->title, title);
	TEXT_SET(table->alignment, alignment);
	table->columns = strlen(table->alignment);
	table->rows = table->used = table->cell_count = 0;
	for (size_t i = 0; i < table->columns; i++) {
		size_t length = strcspn(headings, "|");

		add_cell(table, headings, length);
		headings += length + (headings[length] == '|');
	}
}

void table_add(struct table *table, const char *text)
{
	add_cell(table, text, strlen(text));
}

const char *table_cell(const struct table *table, size_t row, size_t column)
{
	return table->text + table->cells[row * table->columns + column];
}

int table_text_width(const char *text)
{
	int width = 0;

	for (; *text; text++)
		width += (*text & 0xc0) != 0x80;
	return width;
}

int table_column_width(const struct table *table, size_t column)
{
	int width = 0;

	for (size_t row = 0; row < table->rows; row++)
		width = MAX(width, table_text_width(table_cell(table, row, column)));
	return width;
}
