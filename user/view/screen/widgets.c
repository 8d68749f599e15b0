#include "view/screen/widgets.h"

#include "base/phrase.h"
#include "base/value.h"

#define SPARK_LEVELS 8
#define COLUMN_GAP 2

void draw_paragraph(struct area *area, enum style style, const char *text)
{
	while (*text && area->height > 0) {
		size_t length = phrase_line_length(text, area->width);

		draw_text(area_take_rows(area, 1), 0, style, "%.*s", (int)length, text);
		text += length + (text[length] == ' ');
	}
}

void draw_sparkline(struct area area, enum style style, const double *values, size_t count,
		    double top)
{
	static const char *const levels[][SPARK_LEVELS] = {
		{ "_", ".", ",", "-", "=", "+", "*", "#" },
		{ "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" },
	};
	size_t shown = MIN(count, (size_t)MAX(area.width, 0));
	bool has_top = top > 0;
	double scale = has_top ? top : 0;

	values += count - shown;
	for (size_t i = 0; !has_top && i < shown; i++)
		scale = fmax(scale, values[i]);
	for (size_t i = 0; i < shown; i++) {
		double fraction = scale > 0 ? fmin(fmax(values[i] / scale, 0), 1) : 0;

		if (!isnan(values[i]))
			draw_text(area, area.width - (int)(shown - i), style, "%s",
				  levels[terminal_has_unicode()]
					[lround(fraction * (SPARK_LEVELS - 1))]);
	}
}

void draw_bar(struct area area, enum style style, double fraction)
{
	for (int column = 0; column < fraction * area.width && column < area.width; column++)
		draw_text(area, column, style, "%s", terminal_has_unicode() ? "■" : "#");
}

int draw_table(struct area *area, const struct table *table, size_t selected)
{
	int widths[TABLE_COLUMNS], left = 0;

	for (size_t column = 0; column < table->columns; column++)
		widths[column] = table_column_width(table, column);
	for (size_t row = 0; row < table->rows && area->height > 0; row++) {
		struct area line = area_take_rows(area, 1);
		enum style style = row == 0	     ? STYLE_STRONG
				   : row == selected ? STYLE_BAR
						     : STYLE_PLAIN;

		if (style == STYLE_BAR)
			draw_fill(line, style);
		left = 0;
		for (size_t column = 0; column < table->columns; column++) {
			const char *text = table_cell(table, row, column);

			draw_text(line,
				  left + (table->alignment[column] == 'r'
						  ? widths[column] - table_text_width(text)
						  : 0),
				  style, "%s", text);
			left += widths[column] + COLUMN_GAP;
		}
	}
	return left;
}
