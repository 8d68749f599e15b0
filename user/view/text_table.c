#include "view/text_table.h"

#include "view/sections.h"

void text_print_rows(FILE *out, const struct table *table, size_t first_row, const char *indent)
{
	for (size_t row = first_row; row < table->rows; row++) {
		int owed = 0; /* spaces, printed only if text follows them */

		fputs(indent, out);
		for (size_t column = 0; column < table->columns; column++) {
			const char *text = table_cell(table, row, column);
			int padding = table_column_width(table, column) - table_text_width(text);

			if (table->alignment[column] == 'r')
				owed += padding;
			if (*text) {
				fprintf(out, "%*s%s", owed, "", text);
				owed = 0;
			}
			owed += 2 + (table->alignment[column] == 'l' ? padding : 0);
		}
		fputc('\n', out);
	}
}

void text_print_table(FILE *out, const struct table *table)
{
	if (table->rows < 2)
		return;
	fprintf(out, "\n%s\n", table->title);
	text_print_rows(out, table, 0, "  ");
}

void text_print_jvms(FILE *out, const struct target_info *jvms, size_t count)
{
	struct table table;

	/* A host may have more JVMs than one table has rows. */
	for (size_t first = 0; first < count; first += table.rows - 1) {
		section_jvms(&table, jvms + first, count - first);
		text_print_rows(out, &table, 0, "");
	}
}
