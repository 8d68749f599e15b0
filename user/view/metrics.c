#include "view/metrics.h"

#include <inttypes.h>

#include "base/text.h"

/* Below this, each of our formats prints a whole number with all its digits. */
#define MOST_WHOLE 1e9

#define EACH_JVM(jvm) for (const struct exported_jvm *jvm = jvms; jvm; jvm = jvm->next)

/* Clean text has no line ends, so quotes and backslashes are all there is to escape. */
static void print_label(FILE *out, const char *name, const char *value)
{
	fprintf(out, ",%s=\"", name);
	for (; *value; value++)
		fprintf(out, *value == '"' || *value == '\\' ? "\\%c" : "%c", *value);
	fputc('"', out);
}

void metrics_init_jvm(struct exported_jvm *jvm, const struct target_info *target)
{
	FILE *labels = fmemopen(jvm->labels, sizeof(jvm->labels), "w");

	jvm->target = target;
	totals_init(&jvm->totals);
	if (!labels)
		return;
	fprintf(labels, "pid=\"%" PRId64 "\"", target->pid);
	print_label(labels, "name", target->name);
	if (target->container[0])
		print_label(labels, "container", target->container);
	fclose(labels);
}

static void print_heading(FILE *out, const char *name, const char *type, const char *help,
			  const char *more_help)
{
	fprintf(out, "# HELP jvmlag_%s %s%s.\n# TYPE jvmlag_%s %s\n", name, help, more_help, name,
		type);
}

/* Ends a series' line. Most values are whole, and printf() takes far longer over a double. */
static void print_value(FILE *out, const char *format, double value)
{
	if (fabs(value) < MOST_WHOLE && value == trunc(value))
		fprintf(out, "} %" PRId64 "\n", (int64_t)value);
	else
		fprintf(out, format, value);
}

static void print_lengths(FILE *out, const char *name, const char *labels, const char *more_labels,
			  const struct label *bounds, const struct length_counts *counts)
{
	for (size_t i = 0; i <= LENGTH_BOUNDS; i++) {
		fprintf(out, "jvmlag_%s_bucket{%s%s,le=\"%s\"", name, labels, more_labels,
			i < LENGTH_BOUNDS ? bounds[i].text : "+Inf");
		print_value(out, "} %.0f\n", i < LENGTH_BOUNDS ? counts->within[i] : counts->count);
	}
	fprintf(out, "jvmlag_%s_sum{%s%s} %.9f\n", name, labels, more_labels, counts->seconds);
	fprintf(out, "jvmlag_%s_count{%s%s} %.0f\n", name, labels, more_labels, counts->count);
}

static void print_histograms(FILE *out, const struct exported_jvm *jvms)
{
	struct label bounds[LENGTH_BOUNDS];

	for (size_t i = 0; i < LENGTH_BOUNDS; i++)
		bounds[i] = label_printf("%g", value_ratio(length_bounds_ns[i], NS_PER_S));
	print_heading(out, "pause_seconds", "histogram",
		      "The lengths of pauses, by whether they were for garbage collection", "");
	EACH_JVM(jvm)
	{
		if (!target_sees_single_pauses(jvm->target))
			continue;
		print_lengths(out, "pause_seconds", jvm->labels, ",gc=\"false\"", bounds,
			      &jvm->totals.pauses[false]);
		print_lengths(out, "pause_seconds", jvm->labels, ",gc=\"true\"", bounds,
			      &jvm->totals.pauses[true]);
	}
	print_heading(out, "time_to_stop_seconds", "histogram",
		      "The parts of pauses spent waiting for the last thread", "");
	EACH_JVM(jvm)
	{
		if (target_measures(jvm->target, SUBJECT_TIME_TO_STOP))
			print_lengths(out, "time_to_stop_seconds", jvm->labels, "", bounds,
				      &jvm->totals.to_stop);
	}
}

static void print_identities(FILE *out, const struct exported_jvm *jvms, size_t refused)
{
	size_t watched = 0;

	print_heading(out, "jvm_info", "gauge", "Which JVM it is", "");
	EACH_JVM(jvm)
	{
		fprintf(out, "jvmlag_jvm_info{%s", jvm->labels);
		print_label(out, "vm", jvm->target->vm);
		print_label(out, "version", jvm->target->version);
		print_label(out, "collector", jvm->target->collector);
		if (jvm->target->container_id[0])
			print_label(out, "container_id", jvm->target->container_id);
		if (jvm->target->pod_uid[0])
			print_label(out, "pod_uid", jvm->target->pod_uid);
		fputs("} 1\n", out);
		watched++;
	}
	print_heading(out, "heap_max_bytes", "gauge", "The most heap that it may use", "");
	EACH_JVM(jvm)
	{
		if (measured(jvm->target->heap_max_bytes))
			fprintf(out, "jvmlag_heap_max_bytes{%s} %" PRId64 "\n", jvm->labels,
				jvm->target->heap_max_bytes);
	}
	print_heading(out, "jvms", "gauge",
		      "The JVMs that are watched, and those that could not be", "");
	fprintf(out, "jvmlag_jvms{state=\"watched\"} %zu\njvmlag_jvms{state=\"refused\"} %zu\n",
		watched, refused);
}

static void print_not_measured(FILE *out, const struct exported_jvm *jvms)
{
	print_heading(out, "not_measured", "gauge",
		      "A subject that is not wholly measured, or was not in the last minute", "");
	EACH_JVM(jvm)
	{
		for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++) {
			enum coverage_state state = jvm->target->coverage[subject].state;

			if (totals_lack(&jvm->totals, subject) ||
			    (state != COVERAGE_MEASURED && state != COVERAGE_NO_SUCH_THING))
				fprintf(out, "jvmlag_not_measured{%s,subject=\"%s\"} 1\n",
					jvm->labels, subject_info(subject)->name);
		}
	}
}

static void print_standings(FILE *out, const struct exported_jvm *jvms)
{
	print_heading(out, "lost_seconds_total", "counter",
		      "Time that the application lost, charged once to its cause", "");
	EACH_JVM(jvm)
	{
		/* Full collections count under `gc`, or under the cause that explains them. */
		for (enum cause cause = 0; cause < CAUSES; cause++) {
			if (cause == CAUSE_FULL_GC || !cause_is_measured(cause, jvm->target))
				continue;
			fprintf(out, "jvmlag_lost_seconds_total{%s,cause=\"%s\"", jvm->labels,
				cause_id(cause));
			print_value(out, "} %.9g\n", jvm->standing.lost_seconds[cause]);
		}
	}
	print_heading(out, "finding", "gauge", "A finding of the last 30 to 60 seconds", "");
	EACH_JVM(jvm)
	{
		const struct raised *findings = &jvm->standing.findings;

		for (size_t i = 0; i < findings->count; i++)
			fprintf(out, "jvmlag_finding{%s,id=\"%s\",severity=\"%s\"} 1\n",
				jvm->labels, findings->list[i].id,
				severity_name(findings->list[i].severity));
	}
}

static void print_collections(FILE *out, const struct exported_jvm *jvms)
{
	print_heading(out, "collections_total", "counter", "Collections, by their kind and cause",
		      "");
	EACH_JVM(jvm)
	{
		const struct tally *tally = &jvm->totals.collections;

		for (size_t i = 0;
		     i < tally->count && !totals_lack(&jvm->totals, SUBJECT_COLLECTIONS); i++) {
			fprintf(out, "jvmlag_collections_total{%s", jvm->labels);
			print_label(out, "collection", tally->entries[i].name);
			print_label(out, "cause", tally->entries[i].cause);
			fprintf(out, "} %" PRId64 "\n", tally->entries[i].count);
		}
	}
}

static void print_series(FILE *out, const struct metric *metric, size_t index,
			 const struct exported_jvm *jvms)
{
	EACH_JVM(jvm)
	{
		if (isnan(jvm->totals.values[index]))
			continue;
		fprintf(out, "jvmlag_%s{%s%s", metric->name.text, jvm->labels, metric->labels.text);
		if (jvm->totals.words[index])
			print_label(out, metric_figure(metric)->name, jvm->totals.words[index]);
		print_value(out, "} %.14g\n", jvm->totals.values[index]);
	}
}

void metrics_print(FILE *out, const struct metric *metrics, size_t count,
		   const struct exported_jvm *jvms, size_t refused)
{
	bool printed[MAX_METRICS] = { false };

	print_identities(out, jvms, refused);
	print_not_measured(out, jvms);
	print_standings(out, jvms);
	print_collections(out, jvms);
	print_histograms(out, jvms);
	/* All the series of one name must stand together. */
	for (size_t first = 0; first < count; first++) {
		const struct figure *figure = metric_figure(&metrics[first]);

		if (printed[first])
			continue;
		print_heading(out, metrics[first].name.text,
			      figure->kind == FIGURE_COUNT ? "counter" : "gauge",
			      metrics[first].help,
			      figure_is_worst(figure) ? ", in the last minute" : "");
		for (size_t i = first; i < count; i++) {
			if (text_equal(metrics[i].name.text, metrics[first].name.text)) {
				print_series(out, &metrics[i], i, jvms);
				printed[i] = true;
			}
		}
	}
}
