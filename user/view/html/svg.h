/* svg.h: a chart in SVG. Hovering over a step shows its values, by style sheet alone. */
#ifndef JVMLAG_VIEW_SVG_H
#define JVMLAG_VIEW_SVG_H

#include <stdio.h>

#include "analysis/series.h"
#include "base/units.h"

#define CHART_LINES 6
#define CHART_MARKS 16

struct chart_line {
	struct label name;
	double values[SERIES_STEPS]; /* NAN where there is none */
	bool is_dots; /* for single events, which no line joins */
};

/* All its text is our own, and is not escaped. */
struct chart {
	const char *title, *unit;
	bool bars;
	double top; /* of the axis; 0 to fit the values */
	double limit; /* drawn as a dashed line, unless 0 */
	const char *limit_name;
	size_t steps, line_count, mark_count;
	struct chart_line lines[CHART_LINES];
	struct label step_names[SERIES_STEPS];
	struct {
		double step;
		struct label name;
	} marks[CHART_MARKS];
};

/* Prints nothing if no line has a value. */
void svg_print_chart(FILE *out, const struct chart *chart);

#endif
