#include "view/sample_lines.h"

#include "diagnosis/jvm_end.h"
#include "view/wording.h"

#define LINES_BETWEEN_HEADERS 22

struct row {
	FILE *out;
	bool is_header;
};

static void cell(const struct row *row, const char *heading, int width, struct label value)
{
	fprintf(row->out, " %*s", width, row->is_header ? heading : value.text);
}

static struct label megabytes(int64_t bytes)
{
	return units_fixed(value_ratio(bytes, 1 << 20), 0);
}

static void queue_cells(const struct row *row, enum queue queue,
			const struct queue_figures *figures)
{
	const char *name = queue == QUEUE_MAIN ? "jit" : queue_name(queue);

	cell(row, label_printf("%s+/s", name).text, 6, units_fixed(figures->added_per_s, 0));
	cell(row, label_printf("%s-/s", name).text, 6, units_fixed(figures->removed_per_s, 0));
	cell(row, label_printf("%s_q", name).text, 5, units_plain(figures->size));
	cell(row, "busy%", 5, units_fixed(100 * figures->busy, 0));
}

static void process_cells(const struct row *row, const struct process_figures *process)
{
	cell(row, "cpu%", 4, units_fixed(100 * process_cpus(process, process->cpu_ns), 0));
	cell(row, "wait%", 5, units_fixed(100 * process_cpus(process, process->cpu_wait_ns), 0));
	cell(row, "rss_mb", 6, megabytes(process->resident_bytes));
}

static void sample_cells(const struct row *row, const struct sample_lines *lines,
			 const struct sample *sample)
{
	const struct figures *figures = &sample->figures;

	fprintf(row->out, "%-8s", row->is_header ? "time" : units_clock(sample->wall_ns).text);
	cell(row, "run%", 5,
	     units_fixed(100 * sample_running(sample, sample->utilization.current), 1));
	cell(row, "pauses", 6, units_plain(figures->pauses.count));
	cell(row, "stop_ms", 7, units_ms(figures->pauses.stopped_ns, 1));
	cell(row, "max_ms", 7, units_ms(figures->pauses.max_ns, 1));
	cell(row, "gc%", 5, units_fixed(figures->gc.percent, 1));
	cell(row, "heap_mb", 7, megabytes(figures->gc.heap_used_bytes));
	if (lines->subjects & SUBJECT_BIT(SUBJECT_STALLS))
		cell(row, "stalls", 6, units_plain(figures->gc.stalls));
	if (lines->subjects & SUBJECT_BIT(SUBJECT_CARDS))
		cell(row, "dirty%", 6,
		     units_fixed(card_dirty_percent(&figures->cards[CARDS_SCAN]), 1));
	for (enum queue queue = 0; queue < QUEUE_COUNT; queue++) {
		if (lines->queues[queue])
			queue_cells(row, queue, &figures->queues[queue]);
	}
	if (lines->subjects & SUBJECT_BIT(SUBJECT_CODE_CACHE))
		cell(row, "code_mb", 7, megabytes(figures->code_cache.used_bytes));
	if (lines->subjects & SUBJECT_BIT(SUBJECT_DEOPTS))
		cell(row, "deopts", 6, units_plain(figures->code_cache.deopts));
	if (lines->subjects & SUBJECT_BIT(SUBJECT_PROCESS))
		process_cells(row, &figures->process);
	if (lines->subjects & SUBJECT_BIT(SUBJECT_ALLOCATION))
		cell(row, "alloc_mb/s", 10,
		     units_fixed(memory_allocated_per_s(&figures->memory) / (1 << 20), 0));
}

static void choose_columns(struct sample_lines *lines, const struct sample *sample)
{
	for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++)
		lines->subjects |=
			target_measures(lines->target, subject) ? SUBJECT_BIT(subject) : 0;
	for (enum queue queue = 0; queue < QUEUE_COUNT; queue++)
		lines->queues[queue] = measured(sample->figures.queues[queue].added);
}

/* A reason often holds for many lines, and is given on the first. */
static void note_new_reasons(struct sample_lines *lines, const struct reasons *now,
			     struct phrase *notes)
{
	for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++) {
		if (now->reasons[subject] && now->reasons[subject] != lines->said.reasons[subject])
			phrase_append(notes, "%s%s: %s", notes->text[0] ? ". " : "",
				      subject_info(subject)->name, now->reasons[subject]);
	}
	lines->said = *now;
}

void lines_print_sample(struct sample_lines *lines, const struct sample *sample)
{
	struct phrase notes = wording_standstill(&sample->figures);
	FILE *out = lines->out;

	if (!lines->printed)
		choose_columns(lines, sample);
	if (!lines->printed ||
	    (lines->repeats_header && lines->printed % LINES_BETWEEN_HEADERS == 0)) {
		sample_cells(&(struct row){ out, true }, lines, sample);
		fputc('\n', out);
	}
	lines->printed++;
	sample_cells(&(struct row){ out, false }, lines, sample);
	phrase_join(&notes, wording_holds(&sample->figures.process, sample->interval_ns));
	phrase_join(&notes, wording_work(&sample->figures.work));
	if (measured(sample->figures.jvm_ended.end_ns))
		phrase_item(&notes, "the JVM %s", jvm_end_words(&sample->figures.jvm_ended).text);
	if (sample->figures.lost_events > 0)
		phrase_item(&notes, "%s lost",
			    units_counted(sample->figures.lost_events, "event").text);
	note_new_reasons(lines, &sample->figures.not_measured, &notes);
	fprintf(out, "%s%s\n", notes.text[0] ? "  " : "", notes.text);
}
