#include "analysis/totals.h"

#include "base/text.h"

#define WORST_PERIOD_NS (10 * NS_PER_S)

const double length_bounds_s[LENGTH_BOUNDS] = { 0.0001, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05,
						0.1,	0.2,   0.5,   1,     5,	   30 };

static double scale_of(const char *name)
{
	return text_ends(name, "_ns")				       ? 1e-9
	       : text_ends(name, "percent") || text_ends(name, "_pct") ? 0.01
								       : 1;
}

/* A group whose metric ends in '=' becomes that label. One with another metric is a distribution.
 */
static void name_step(struct metric *metric, const struct figure *figure)
{
	if (figure->members && text_ends(figure->metric, "=")) {
		metric->labels = label_printf(",%s\"%s\"", figure->metric, figure->name);
	} else if (!metric->name.text[0]) {
		metric->name = label_printf("%s", figure->metric);
		metric->help = figure->help;
		metric->scale = scale_of(figure->name);
	} else if (figure->kind == FIGURE_COUNT) {
		metric->name =
			label_printf("%.*s_values_total",
				     (int)strlen(metric->name.text) -
					     (text_ends(metric->name.text, "_ratio") ? 6 : 0),
				     metric->name.text);
		metric->scale = 1;
	} else {
		metric->labels =
			label_printf("%s,statistic=\"%s\"", metric->labels.text, figure->name);
	}
}

static size_t add_metrics(struct metric *metrics, size_t count, const struct figure *figures,
			  const struct metric *outer)
{
	for (const struct figure *figure = figures; figure->name && count < MAX_METRICS; figure++) {
		struct metric metric = *outer;

		metric.path[metric.depth++] = figure;
		if (figure->metric || outer->name.text[0])
			name_step(&metric, figure);
		if (figure->members)
			count = add_metrics(metrics, count, figure->members, &metric);
		else if (metric.name.text[0])
			metrics[count++] = metric;
	}
	return count;
}

size_t metrics_list(struct metric metrics[MAX_METRICS])
{
	return add_metrics(metrics, 0, schema_sample, &(struct metric){ 0 });
}

static void clear_worst(struct totals *totals, int64_t period)
{
	for (size_t i = 0; i < MAX_METRICS; i++)
		totals->worst[period % WORST_PERIODS][i] = NAN;
}

void totals_init(struct totals *totals)
{
	*totals = (struct totals){ 0 };
	for (size_t i = 0; i < MAX_METRICS; i++)
		totals->values[i] = NAN;
	for (int64_t period = 0; period < WORST_PERIODS; period++)
		clear_worst(totals, period);
}

static void count_lengths(struct length_counts *counts, int64_t count, int64_t total_ns,
			  int64_t longest_ns)
{
	counts->count += (double)count;
	counts->seconds += value_ratio(total_ns, NS_PER_S);
	for (size_t i = 0; i < LENGTH_BOUNDS; i++)
		counts->within[i] +=
			value_ratio(longest_ns, NS_PER_S) <= length_bounds_s[i] ? (double)count : 0;
}

void totals_observe(struct totals *totals, const struct observation *observation)
{
	const struct pause *pause = &observation->event.pause;
	const struct lost_pauses *lost = &observation->event.lost_pauses;

	if (observation->event.type == EVENT_LOST_PAUSES)
		count_lengths(&totals->pauses[lost->gc], lost->count, lost->durations.total_ns,
			      lost->durations.max_ns);
	if (observation->event.type != EVENT_PAUSE)
		return;
	count_lengths(&totals->pauses[pause->gc], 1, pause->duration_ns, pause->duration_ns);
	if (measured(pause->to_stop_ns))
		count_lengths(&totals->to_stop, 1, pause->to_stop_ns, pause->to_stop_ns);
}

static struct value value_of(const struct metric *metric, const struct sample *sample)
{
	struct value value = { VALUE_GROUP, .group = sample };
	struct label buffer;

	for (size_t i = 0; i < metric->depth; i++)
		value = figure_value(metric->path[i], value.group, &buffer);
	return value;
}

static double worst_of_minute(struct totals *totals, size_t index, double value,
			      double (*worse)(double, double))
{
	double *newest = &totals->worst[totals->period % WORST_PERIODS][index];

	*newest = worse(*newest, value);
	for (size_t period = 0; period < WORST_PERIODS; period++)
		value = worse(value, totals->worst[period][index]);
	return value;
}

void totals_add_sample(struct totals *totals, const struct metric *metrics, size_t count,
		       const struct sample *sample)
{
	int64_t period = sample->end_ns / WORST_PERIOD_NS;

	for (int64_t passed = MAX(totals->period + 1, period - WORST_PERIODS); passed <= period;
	     passed++)
		clear_worst(totals, passed);
	totals->period = period;
	for (size_t i = 0; i < count; i++) {
		enum figure_kind kind = metric_figure(&metrics[i])->kind;
		struct value value = value_of(&metrics[i], sample);
		double number =
			metrics[i].scale * (value.type == VALUE_INTEGER ? (double)value.integer
					    : value.type == VALUE_REAL	? value.real
									: NAN);

		totals->words[i] = value.text;
		if (kind == FIGURE_COUNT)
			number += isnan(totals->values[i]) ? 0 : totals->values[i];
		else if (kind == FIGURE_PEAK || kind == FIGURE_TROUGH)
			number = worst_of_minute(totals, i, number,
						 kind == FIGURE_PEAK ? fmax : fmin);
		/* A distribution stays as it was at the last scan. */
		if (!isnan(number) || metrics[i].depth < COUNT_OF(metrics[i].path))
			totals->values[i] = value.text ? 1 : number;
	}
}
