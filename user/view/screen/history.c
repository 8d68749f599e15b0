#include "view/screen/history.h"

#include <stdlib.h>
#include <string.h>

/* A new summary begins this often. We show the one before, which covers up to twice as long. */
#define TURN_NS (15 * NS_PER_S)

struct history {
	const struct target_info *target;
	struct settings settings;
	struct summary *whole, *older, *newer;
	int64_t next_turn_ns;
	size_t samples, pauses; /* ever added */
	int64_t full_collections; /* in the sample that is being made */
	struct sample sample;
	double trends[HISTORY_SAMPLES][TRENDS];
	struct observation latest_pauses[HISTORY_PAUSES];
};

static struct summary *new_summary(const struct history *history)
{
	return summary_new(history->target, &history->settings, 0, INT64_MAX);
}

struct history *history_new(const struct target_info *target, const struct settings *settings)
{
	struct history *history = calloc(1, sizeof(*history));

	if (!history)
		return NULL;
	history->target = target;
	history->settings = *settings;
	history->whole = new_summary(history);
	if (history->whole)
		return history;
	free(history);
	return NULL;
}

void history_free(struct history *history)
{
	if (history) {
		summary_free(history->whole);
		summary_free(history->older);
		summary_free(history->newer);
	}
	free(history);
}

static void keep_pauses(const struct observation *pauses, size_t count)
{
	for (size_t i = 0; i < count; i++)
		event_keep(&pauses[i].event);
}

void history_observe(struct history *history, const struct observation *observation)
{
	const struct event *event = &observation->event;

	if (observation->pool_turned)
		keep_pauses(history->latest_pauses, MIN(history->pauses, HISTORY_PAUSES));
	if (event->type == EVENT_PAUSE)
		history->latest_pauses[history->pauses++ % HISTORY_PAUSES] = *observation;
	history->full_collections +=
		event->type == EVENT_COLLECTION && collection_is_full(&event->collection);
	if (event->type == EVENT_TICK && event->tick.time_ns >= history->next_turn_ns) {
		summary_free(history->older);
		history->older = history->newer;
		history->newer = new_summary(history);
		history->next_turn_ns = event->tick.time_ns + TURN_NS;
	}
	summary_add(history->whole, observation);
	if (history->older)
		summary_add(history->older, observation);
	if (history->newer)
		summary_add(history->newer, observation);
}

static void note_memory_and_process(double trends[TRENDS], const struct sample *sample)
{
	const struct memory_figures *memory = &sample->figures.memory;
	const struct process_figures *process = &sample->figures.process;

	trends[TREND_HEAP] = value_real(sample->figures.gc.heap_used_bytes);
	trends[TREND_YOUNG] = value_real(memory->young_used_bytes);
	trends[TREND_OLD] = value_real(memory->old_used_bytes);
	trends[TREND_ALLOCATED] = memory_allocated_per_s(memory);
	trends[TREND_PROMOTED] = value_ratio(memory->promoted_bytes, sample->interval_ns);
	trends[TREND_METASPACE] = value_real(memory->metaspace_used_bytes);
	trends[TREND_CLASSES] = value_real(memory->classes_loaded);
	trends[TREND_CPU] = process_cpus(process, process->cpu_ns);
	trends[TREND_CPU_WAIT] = process_cpus(process, process->cpu_wait_ns);
	trends[TREND_THROTTLED] = value_ratio(process->throttled_ns, sample->interval_ns);
	trends[TREND_STOPPED] = value_ratio(process->stopped_ns, sample->interval_ns);
	trends[TREND_RESIDENT] = value_real(process->resident_bytes);
	trends[TREND_SWAPPED] = value_real(process->swapped_bytes);
	trends[TREND_FAULTS] = value_real(process->major_faults);
}

void history_add_sample(struct history *history, const struct sample *sample)
{
	double *trends = history->trends[history->samples++ % HISTORY_SAMPLES];

	history->sample = *sample;
	trends[TREND_RUNNING] = sample_running(sample, sample->utilization.min);
	trends[TREND_GC_SHARE] = sample->figures.gc.percent;
	trends[TREND_FULL_COLLECTIONS] = history->full_collections ? 1 : NAN;
	history->full_collections = 0;
	note_memory_and_process(trends, sample);
	for (size_t queue = 0; queue < QUEUE_COUNT; queue++) {
		trends[TREND_QUEUED + queue] = value_real(sample->figures.queues[queue].size);
		trends[TREND_ADDED + queue] = sample->figures.queues[queue].added_per_s;
		trends[TREND_BUSY + queue] = sample->figures.queues[queue].busy;
	}
}

static void copy_pauses(const struct history *history, struct snapshot *snapshot)
{
	const struct ranking *longest = &snapshot->whole.details.longest_pauses;
	const struct observation *oldest =
		&history->latest_pauses[history->pauses % HISTORY_PAUSES];

	snapshot->pause_count = MIN(history->pauses, HISTORY_PAUSES);
	memcpy(snapshot->pauses, history->latest_pauses,
	       snapshot->pause_count * sizeof(snapshot->pauses[0]));
	for (size_t i = 0; history->pauses > HISTORY_PAUSES && i < longest->count; i++) {
		if (longest->entries[i].event.pause.start_ns < oldest->event.pause.start_ns)
			snapshot->pauses[snapshot->pause_count++] = longest->entries[i];
	}
}

bool history_snapshot(const struct history *history, struct snapshot *snapshot)
{
	if (!summary_report(history->whole, &snapshot->whole))
		return false;
	summary_report(history->older ? history->older : history->whole, &snapshot->recent);
	snapshot->recent.details.evidence.heap = snapshot->whole.details.evidence.heap;
	findings_judge(&snapshot->recent, &snapshot->findings);
	snapshot->has_sample = history->samples;
	snapshot->sample = history->sample;
	snapshot->trend_length = MIN(history->samples, HISTORY_SAMPLES);
	for (size_t i = 0; i < snapshot->trend_length; i++) {
		for (size_t trend = 0; trend < TRENDS; trend++)
			snapshot->trends[trend][i] =
				history->trends[(history->samples - snapshot->trend_length + i) %
						HISTORY_SAMPLES][trend];
	}
	copy_pauses(history, snapshot);
	return true;
}

void snapshot_keep(const struct snapshot *snapshot)
{
	report_keep(&snapshot->whole.details);
	report_keep(&snapshot->recent.details);
	keep_pauses(snapshot->pauses, snapshot->pause_count);
}

static int64_t sort_key(const struct pause *pause, enum pause_order order)
{
	return order == BY_TIME	    ? pause->start_ns
	       : order == BY_LENGTH ? pause->duration_ns
				    : pause->to_stop_ns;
}

static int compare_pauses(const void *a, const void *b, void *order)
{
	int64_t first =
		sort_key(&((const struct observation *)a)->event.pause, *(enum pause_order *)order);
	int64_t second =
		sort_key(&((const struct observation *)b)->event.pause, *(enum pause_order *)order);

	return (first < second) - (first > second);
}

void snapshot_sort_pauses(struct snapshot *snapshot, enum pause_order order)
{
	qsort_r(snapshot->pauses, snapshot->pause_count, sizeof(snapshot->pauses[0]),
		compare_pauses, &order);
}
