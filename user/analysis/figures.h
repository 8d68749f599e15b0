/* figures.h: what analysis makes of events. docs/figures.md defines each; schema.c names them. */
#ifndef JVMLAG_FIGURES_H
#define JVMLAG_FIGURES_H

#include "event/event.h"
#include "event/subject.h"

struct pause_figures {
	int64_t count, gc_count, stopped_ns, gc_ns, max_ns, max_to_stop_ns, in_progress_ns;
	bool in_progress_is_gc;
	char in_progress_operation[NAME_SIZE];
	char in_progress_blocked_in[POOL_TEXT_SIZE];
};

struct utilization_figures {
	double current, min;
	int64_t budget_ns, next_slice_ns;
	double jvm_current;
};

struct gc_figures {
	double percent;
	const char *band;
	double jvm_percent;
	int64_t heap_used_bytes, stalls, max_stall_ns, stalled_ns;
};

struct memory_figures {
	int64_t allocated_bytes;
	int64_t counted_ns; /* the part of the period that the allocation is of */
	int64_t promoted_bytes, young_used_bytes, old_used_bytes, old_capacity_bytes;
	int64_t metaspace_used_bytes, metaspace_max_bytes, classes_loaded;
};

struct handshake_figures {
	int64_t count, total_ns, max_ns;
};

/* Absent if its first member is NOT_MEASURED. */
struct compiling_figures {
	int64_t elapsed_ns;
	char method[POOL_TEXT_SIZE];
};

/* This and the next two are absent as a whole if their first member is NOT_MEASURED. */
struct queue_figures {
	int64_t added, removed;
	double added_per_s, removed_per_s;
	int64_t size, peak, total_added, total_removed;
	const char *totals_since;
	int64_t threads;
	double busy;
	int64_t max_wait_ns;
	struct compiling_figures compiling;
};

struct distribution {
	int64_t count;
	double mean, p50, p90, p99, max;
};

struct card_figures {
	int64_t chunks, chunks_sampled, cards, dirty_cards, chunk_cards;
	struct distribution statistics[CARD_STATISTICS];
};

struct code_cache_figures {
	int64_t used_bytes, capacity_bytes, full_count, deopts, evicted, compiled;
};

struct process_figures {
	int64_t cpu_ns, cpu_wait_ns, major_faults;
	int64_t counted_ns; /* the part of the period that those three are of */
	double cpu_limit;
	int64_t throttled_ns, stopped_ns;
	int64_t stopped_for_ns; /* the age of a stop that is still going on, else 0 */
	char stopped_by[NAME_SIZE]; /* of the latest stop */
	int64_t resident_bytes, swapped_bytes, memory_limit_bytes;
};

/* Absent if its first member is NOT_MEASURED. */
struct end_figures {
	int64_t end_ns, wall_ns, within_ns;
	int64_t pause_ns; /* of the pause that the JVM ended in, if any was seen */
	char operation[NAME_SIZE];
};

/* For each subject, why some or all of its figures are null or incomplete; else NULL. */
struct reasons {
	const char *reasons[SUBJECT_COUNT];
};

/* What samples and reports have in common. */
struct figures {
	struct pause_figures pauses;
	struct gc_figures gc;
	struct work work;
	struct queue_figures queues[QUEUE_COUNT];
	struct code_cache_figures code_cache;
	struct card_figures cards[CARD_PHASES];
	int64_t lost_events;
	struct reasons not_measured;
	struct end_figures jvm_ended;
	struct process_figures process;
	struct memory_figures memory;
	struct handshake_figures handshakes;
};

struct sample {
	int64_t wall_ns, end_ns, interval_ns;
	struct utilization_figures utilization;
	struct figures figures;
};

/* An event, with what the events before it add. */
struct observation {
	int64_t wall_ns; /* of its start */
	double gc_percent; /* at a pause's start, or at a tick */
	double utilization; /* at a pause's end, or at a tick */
	int64_t slice_left_ns;
	bool pool_turned; /* since the last observation: whoever holds events must now keep them */
	struct event event;
};

/* A time that is summed over threads, as a number of CPUs. */
static inline double process_cpus(const struct process_figures *process, int64_t ns)
{
	return value_ratio(ns, process->counted_ns);
}

/*
 * The share of a sample in which the application was neither paused nor held by the kernel, at
 * most.
 */
static inline double sample_running(const struct sample *sample, double utilization)
{
	const struct process_figures *process = &sample->figures.process;
	double free = 1 - value_ratio(MAX(process->throttled_ns, 0) + MAX(process->stopped_ns, 0),
				      sample->interval_ns);

	return free < utilization ? fmax(free, 0) : utilization;
}

static inline double memory_allocated_per_s(const struct memory_figures *memory)
{
	return value_ratio(memory->allocated_bytes, memory->counted_ns) * NS_PER_S;
}

static inline double card_dirty_percent(const struct card_figures *cards)
{
	return 100 * value_ratio(cards->dirty_cards, cards->cards);
}

/* From a share of a chunk, in percent, to a number of cards. */
static inline double card_run_length(const struct card_figures *cards, double percent)
{
	return percent / 100 * value_real(cards->chunk_cards);
}

#endif
