/* widgets.h: paragraphs, sparklines, bars and tables, drawn as text on the terminal. */
#ifndef JVMLAG_WIDGETS_H
#define JVMLAG_WIDGETS_H

#include "view/screen/terminal.h"
#include "view/table.h"

/* Wraps at spaces, and takes the rows that it uses off the area. */
void draw_paragraph(struct area *area, enum style style, const char *text);
/* Scales the last values that fit to `top`, or if that is 0 or NAN, to the largest of them. */
void draw_sparkline(struct area area, enum style style, const double *values, size_t count,
		    double top);
void draw_bar(struct area area, enum style style, double fraction);
/* Takes its rows off the area, and returns its width. `selected` is a row, or 0 for none. */
int draw_table(struct area *area, const struct table *table, size_t selected);

#endif
