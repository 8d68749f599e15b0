#include "analysis/metric_names.h"

#include "base/text.h"

/*
 * A group whose `metric` ends in '=' becomes a label of that name. A group with any other `metric`
 * is a distribution: its count is a counter, and its other members differ by the label `statistic`.
 */
static void name_step(struct metric *metric, const struct figure *figure)
{
	if (figure->members && text_ends(figure->metric, "=")) {
		metric->labels = label_printf(",%s\"%s\"", figure->metric, figure->name);
	} else if (!metric->name.text[0]) {
		metric->name = label_printf("%s", figure->metric);
		metric->help = figure->help;
		metric->scale = unit_to_base(figure->unit);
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
