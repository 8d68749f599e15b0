#include "view/html/svg.h"

#define WIDTH 1000
#define HEIGHT 200
#define LEFT 64
#define RIGHT 960
#define TOP 30
#define BOTTOM 174
#define GRID_LINES 4

/* Rounds up to 1, 2, 4, 6 or 8 times a power of ten, so that the grid lines are round too. */
static double round_up(double value)
{
	double power = pow(10, floor(log10(value)));

	return value <= power ? power : 2 * power * ceil(value / (2 * power));
}

static double largest_of(const struct chart_line *line, size_t steps)
{
	double largest = NAN;

	for (size_t step = 0; step < steps; step++)
		largest = fmax(largest, line->values[step]);
	return largest;
}

static double x_of(const struct chart *chart, double step)
{
	return LEFT + (RIGHT - LEFT) * step / (double)chart->steps;
}

static double y_of(double value, double top)
{
	return BOTTOM - (BOTTOM - TOP) * fmin(value / top, 1);
}

static void print_axes(FILE *out, const struct chart *chart, double top)
{
	for (int line = 0; line <= GRID_LINES; line++) {
		double value = top * line / GRID_LINES, y = y_of(value, top);

		fprintf(out,
			"<path class=grid d=\"M%d %.1fH%d\"/><text x=%d y=%.1f text-anchor=end>%g "
			"%s</text>",
			LEFT, y, RIGHT, LEFT - 6, y + 4, value, chart->unit);
	}
	for (size_t i = 0; i < chart->mark_count; i++) {
		double x = x_of(chart, chart->marks[i].step);

		fprintf(out,
			"<path class=grid d=\"M%.1f %dv5\"/><text x=%.1f y=%d "
			"text-anchor=middle>%s</text>",
			x, BOTTOM, x, BOTTOM + 18, chart->marks[i].name.text);
	}
	if (chart->limit > 0 && chart->limit <= top)
		fprintf(out, "<path class=limit d=\"M%d %.1fH%d\"/><text x=%d y=%.1f>%s</text>",
			LEFT, y_of(chart->limit, top), RIGHT, RIGHT + 3,
			y_of(chart->limit, top) + 4, chart->limit_name);
}

static void print_line(FILE *out, const struct chart *chart, size_t index, double top)
{
	double width = fmin(fmax(x_of(chart, 0.8) - LEFT, 2), 24);
	bool begun = false;

	fprintf(out, "<path class=\"%s c%zu\" d=\"",
		chart->bars		      ? "bars"
		: chart->lines[index].is_dots ? "dots"
					      : "line",
		index);
	for (size_t step = 0; step < chart->steps; step++) {
		double value = chart->lines[index].values[step],
		       x = x_of(chart, (double)step + 0.5);

		if (isnan(value))
			continue;
		if (chart->bars)
			fprintf(out, "M%.1f %dV%.1fh%.1fV%dz", x - width / 2, BOTTOM,
				fmin(y_of(value, top), BOTTOM - 1), width, BOTTOM);
		else
			fprintf(out, "%c%.1f %.1f%s", begun ? 'L' : 'M', x, y_of(value, top),
				begun ? "" : "h0");
		begun = !chart->lines[index].is_dots;
	}
	fputs("\"/>\n", out);
}

static void print_readout(FILE *out, const struct chart *chart, size_t step)
{
	bool begun = false;

	for (const struct chart_line *line = chart->lines; line < chart->lines + chart->line_count;
	     line++) {
		if (isnan(line->values[step]))
			continue;
		if (!begun)
			fprintf(out,
				"<g class=step><rect x=%.1f y=%d width=%.1f height=%d /><text x=%d "
				"y=16 text-anchor=end>%s:",
				x_of(chart, (double)step), TOP, x_of(chart, 1) - LEFT, BOTTOM - TOP,
				RIGHT, chart->step_names[step].text);
		fprintf(out, "%s %s %s %s", begun ? "," : "", line->name.text,
			units_real(line->values[step]).text, chart->unit);
		begun = true;
	}
	if (begun)
		fputs("</text></g>\n", out);
}

void svg_print_chart(FILE *out, const struct chart *chart)
{
	double largest = NAN, top;

	for (size_t i = 0; i < chart->line_count; i++)
		largest = fmax(largest, largest_of(&chart->lines[i], chart->steps));
	if (isnan(largest))
		return;
	top = chart->top > 0 ? chart->top : round_up(largest > 0 ? largest : 4);
	fprintf(out, "<figure><figcaption><b>%s</b>", chart->title);
	for (size_t i = 0; i < chart->line_count; i++) {
		if (!isnan(largest_of(&chart->lines[i], chart->steps)))
			fprintf(out, "<span class=\"c%zu%s\">%s</span>", i,
				chart->lines[i].is_dots ? " dots" : "", chart->lines[i].name.text);
	}
	fprintf(out, "</figcaption><svg viewBox=\"0 0 %d %d\" role=img aria-label=\"%s\">\n", WIDTH,
		HEIGHT, chart->title);
	print_axes(out, chart, top);
	for (size_t i = chart->line_count; i-- > 0;)
		print_line(out, chart, i, top);
	for (size_t step = 0; step < chart->steps; step++)
		print_readout(out, chart, step);
	fputs("</svg></figure>\n", out);
}
