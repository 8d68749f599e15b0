#include "analysis/schema.h"

#include "analysis/summary.h"

/* clang-format off */
#define FIGURE(name, kind, member, help) { name, FIGURE_##kind, offsetof(OWNER, member), help, NULL }
#define NAMED(member, kind, help) FIGURE(#member, kind, member, help)
#define EXPORTED(name, kind, member, metric, help) { name, FIGURE_##kind, offsetof(OWNER, member), help, NULL, metric }
#define METRIC(member, kind, metric, help) EXPORTED(#member, kind, member, metric, help)
#define GROUP(name, member, members) { name, FIGURE_GROUP, offsetof(OWNER, member), NULL, members }
#define OPTIONAL(name, member, members, metric, help) \
	{ name, FIGURE_OPTIONAL_GROUP, offsetof(OWNER, member), help, members, metric }
#define END { 0 }

#define OWNER struct target_info
const struct figure schema_target[] = {
	NAMED(pid, LEVEL, "The JVM's process id"),
	NAMED(name, TEXT, "Its main class or jar"),
	NAMED(vm, TEXT, "Which JVM it is"),
	NAMED(version, TEXT, "Its Java version"),
	NAMED(collector, TEXT, "Its garbage collector"),
	NAMED(heap_max_bytes, LEVEL, "The most heap that it may use"),
	NAMED(container, TEXT, "The short id of its container"),
	NAMED(inner_pid, LEVEL, "Its process id inside its own pid namespace"),
	END,
};

#undef OWNER
#define OWNER struct pause_figures
static const struct figure pauses[] = {
	METRIC(count, COUNT, "pauses_total",
	       "Pauses that ended"),
	METRIC(gc_count, COUNT, "gc_pauses_total",
	       "Pauses for garbage collection that ended"),
	METRIC(stopped_ns, COUNT, "stopped_seconds_total",
	       "Time for which the application was paused"),
	METRIC(gc_ns, COUNT, "gc_stopped_seconds_total",
	       "Time for which it was paused for garbage collection"),
	METRIC(max_ns, PEAK, "longest_pause_seconds",
	       "The longest pause"),
	METRIC(max_to_stop_ns, PEAK, "longest_time_to_stop_seconds",
	       "The longest wait for the application's threads to stop"),
	METRIC(in_progress_ns, LEVEL, "pause_in_progress_seconds",
	       "The age of a pause that is still going on, else 0"),
	END,
};

#undef OWNER
#define OWNER struct utilization_figures
static const struct figure utilization[] = {
	METRIC(current, REAL, "utilization_ratio",
	       "The share of the last window in which the application was not paused"),
	METRIC(min, TROUGH, "utilization_min_ratio",
	       "The lowest such share"),
	METRIC(budget_ns, LEVEL, "utilization_budget_seconds",
	       "Pause time left before utilization falls to the target"),
	METRIC(next_slice_ns, LEVEL, "utilization_next_slice_seconds",
	       "How long a pause that starts now may last"),
	METRIC(jvm_current, REAL, "utilization_jvm_ratio",
	       "Utilization by Metronome's own tracker"),
	END,
};

#undef OWNER
#define OWNER struct gc_figures
static const struct figure gc[] = {
	METRIC(percent, REAL, "gc_share_ratio",
	       "The share of time in the last three GC pauses"),
	METRIC(band, WORD, "gc_share_band",
	       "Whether that share is low, ok or high"),
	METRIC(jvm_percent, REAL, "gc_share_jvm_ratio",
	       "The GC share by which OpenJ9 resizes its heap"),
	METRIC(heap_used_bytes, LEVEL, "heap_used_bytes",
	       "Heap in use after the latest collection"),
	METRIC(stalls, COUNT, "stalls_total",
	       "Times that a thread waited for a concurrent collector"),
	METRIC(max_stall_ns, PEAK, "longest_stall_seconds",
	       "The longest such wait"),
	END,
};

#undef OWNER
#define OWNER struct work
static const struct figure work[] = {
	EXPORTED("class_loaders_unloaded", COUNT, items[WORK_LOADERS], "class_loaders_unloaded_total",
		 "Class loaders unloaded"),
	EXPORTED("classes_unloaded", COUNT, items[WORK_CLASSES], "classes_unloaded_total",
		 "Classes unloaded, anonymous ones included"),
	EXPORTED("anonymous_classes_unloaded", COUNT, items[WORK_ANONYMOUS_CLASSES], "anonymous_classes_unloaded_total",
		 "Anonymous or hidden classes unloaded"),
	EXPORTED("finalizable", COUNT, items[WORK_FINALIZABLE], "finalizable_total",
		 "Objects queued for finalization"),
	EXPORTED("work_packet_overflows", COUNT, items[WORK_PACKET_OVERFLOWS], "work_packet_overflows_total",
		 "Overflows of the marking work list"),
	EXPORTED("object_overflows", COUNT, items[WORK_OBJECT_OVERFLOWS], "object_overflows_total",
		 "Objects that overflowed it directly"),
	EXPORTED("nondeterministic_sweeps", COUNT, items[WORK_SWEEPS], "nondeterministic_sweeps_total",
		 "Regions swept by allocating threads"),
	EXPORTED("nondeterministic_sweeps_consecutive", PEAK, items[WORK_SWEEPS_CONSECUTIVE], "nondeterministic_sweeps_consecutive",
		 "The most regions swept for one allocation"),
	EXPORTED("nondeterministic_sweep_delay_ns", PEAK, items[WORK_SWEEP_DELAY_NS], "nondeterministic_sweep_delay_seconds",
		 "The longest delay by such a sweep"),
	END,
};

#undef OWNER
#define OWNER struct queue_figures
static const struct figure queue[] = {
	METRIC(added, COUNT, "jit_added_total",
	       "Tasks added to the compile queue"),
	METRIC(removed, COUNT, "jit_removed_total",
	       "Tasks taken off it, to be compiled or as stale"),
	METRIC(added_per_s, REAL, "jit_added_rate",
	       "Tasks added each second"),
	METRIC(removed_per_s, REAL, "jit_removed_rate",
	       "Tasks removed each second"),
	METRIC(size, LEVEL, "jit_queue_size",
	       "Tasks waiting in the queue"),
	METRIC(peak, LEVEL, "jit_queue_peak",
	       "The most tasks that have waited at once"),
	METRIC(total_added, LEVEL, "jit_added_overall",
	       "Tasks added since the JVM's start, or since attaching"),
	METRIC(total_removed, LEVEL, "jit_removed_overall",
	       "Tasks removed since the JVM's start, or since attaching"),
	METRIC(totals_since, WORD, "jit_overall_since",
	       "Whether the overall counts run from the JVM's start or from attaching"),
	METRIC(threads, LEVEL, "jit_threads",
	       "Compiler threads"),
	METRIC(busy, REAL, "jit_busy_ratio",
	       "The share of their time spent compiling"),
	METRIC(max_wait_ns, PEAK, "jit_longest_wait_seconds",
	       "The longest wait of a task in the queue"),
	END,
};

#undef OWNER
#define OWNER struct code_cache_figures
static const struct figure code_cache[] = {
	METRIC(used_bytes, LEVEL, "code_cache_used_bytes",
	       "Code cache in use"),
	METRIC(capacity_bytes, LEVEL, "code_cache_capacity_bytes",
	       "The size that the code cache may reach"),
	METRIC(full_count, LEVEL, "code_cache_times_full",
	       "Times that the code cache has filled up since the JVM's start"),
	METRIC(deopts, COUNT, "deopts_total",
	       "Deoptimizations: times that compiled code met a case it had left out"),
	END,
};

#undef OWNER
#define OWNER struct distribution
static const struct figure distribution[] = {
	NAMED(count, COUNT, "how many values"),
	NAMED(mean, REAL, "mean"),
	NAMED(p50, REAL, "median"),
	NAMED(p90, REAL, "90th percentile"),
	NAMED(p99, REAL, "99th percentile"),
	NAMED(max, REAL, "maximum"),
	END,
};

#undef OWNER
#define OWNER struct card_figures
const struct figure schema_cards[] = {
	METRIC(chunks, COUNT, "card_chunks_total",
	       "Chunks of the card table that the collector scanned"),
	METRIC(chunks_sampled, COUNT, "card_chunks_sampled_total",
	       "Chunks that were read"),
	METRIC(cards, COUNT, "cards_sampled_total",
	       "Cards in the chunks read"),
	METRIC(dirty_cards, COUNT, "cards_dirty_total",
	       "Dirty cards in the chunks read"),
	METRIC(chunk_cards, LEVEL, "card_chunk_size",
	       "Cards in a whole chunk"),
	OPTIONAL("dirty_run_pct", statistics[CARD_DIRTY_RUN], distribution, "card_dirty_run_ratio",
		 "Dirty run"),
	OPTIONAL("clean_run_pct", statistics[CARD_CLEAN_RUN], distribution, "card_clean_run_ratio",
		 "Clean run"),
	OPTIONAL("dirty_cards_pct", statistics[CARD_DIRTY_SHARE], distribution, "card_dirty_cards_ratio",
		 "Dirty cards"),
	OPTIONAL("clean_cards_pct", statistics[CARD_CLEAN_SHARE], distribution, "card_clean_cards_ratio",
		 "Clean cards"),
	OPTIONAL("max_dirty_run_pct", statistics[CARD_MAX_DIRTY_RUN], distribution, "card_max_dirty_run_ratio",
		 "Longest dirty run"),
	OPTIONAL("max_clean_run_pct", statistics[CARD_MAX_CLEAN_RUN], distribution, "card_max_clean_run_ratio",
		 "Longest clean run"),
	OPTIONAL("dirty_scan_objects", statistics[CARD_OBJECTS], distribution, "card_dirty_scan_objects",
		 "Objects scanned"),
	OPTIONAL("alternations", statistics[CARD_ALTERNATIONS], distribution, "card_alternations",
		 "Runs per chunk"),
	END,
};

#undef OWNER
#define OWNER struct figures
static const struct figure jit[] = {
	OPTIONAL("c1", queues[QUEUE_C1], queue, "queue=", NULL),
	OPTIONAL("c2", queues[QUEUE_C2], queue, "queue=", NULL),
	OPTIONAL("main", queues[QUEUE_MAIN], queue, "queue=", NULL),
	END,
};

static const struct figure cards[] = {
	OPTIONAL("scan", cards[CARDS_SCAN], schema_cards, "phase=", NULL),
	OPTIONAL("update_refs", cards[CARDS_UPDATE_REFS], schema_cards, "phase=", NULL),
	OPTIONAL("update_rs", cards[CARDS_UPDATE_RS], schema_cards, "phase=", NULL),
	END,
};

#define COMMON_FIGURES \
	GROUP("gc", figures.gc, gc), GROUP("work", figures.work, work), GROUP("jit", figures, jit), \
	GROUP("code_cache", figures.code_cache, code_cache), GROUP("cards", figures, cards), \
	EXPORTED("lost_events", COUNT, figures.lost_events, "lost_events_total", \
		 "Single events that were lost; totals include them")

#undef OWNER
#define OWNER struct sample
const struct figure schema_sample[] = {
	FIGURE("time", TIME, wall_ns, NULL),
	NAMED(end_ns, LEVEL, NULL),
	NAMED(interval_ns, LEVEL, NULL),
	GROUP("pauses", figures.pauses, pauses),
	GROUP("utilization", utilization, utilization),
	COMMON_FIGURES,
	END,
};

#undef OWNER
#define OWNER struct report
const struct figure schema_report[] = {
	FIGURE("time", TIME, wall_ns, NULL),
	NAMED(start_ns, LEVEL, NULL),
	NAMED(duration_ns, LEVEL, NULL),
	NAMED(truncated, FLAG, NULL),
	GROUP("pauses", figures.pauses, pauses),
	NAMED(min_utilization, REAL, NULL),
	COMMON_FIGURES,
	END,
};

#undef OWNER
#define OWNER struct tally_entry
const struct figure schema_tally[] = {
	NAMED(count, COUNT, NULL), NAMED(gc_count, COUNT, NULL), FIGURE("stopped_ns", COUNT, total_ns, NULL),
	NAMED(max_ns, LEVEL, NULL), END,
};

#undef OWNER
#define OWNER struct mmu_point
const struct figure schema_mmu_point[] = { NAMED(window_ns, LEVEL, NULL), NAMED(utilization, REAL, NULL), END };

#undef OWNER
#define OWNER struct thread
static const struct figure thread[] = { NAMED(tid, LEVEL, NULL), NAMED(name, POOLED_TEXT, NULL), END };

#undef OWNER
#define OWNER struct quantum
static const struct figure quantum[] = {
	NAMED(delay_ns, LEVEL, NULL), NAMED(duration_ns, LEVEL, NULL), NAMED(to_stop_ns, LEVEL, NULL),
	NAMED(utilization_ppm, LEVEL, NULL), END,
};

#undef OWNER
#define OWNER struct observation
#define OF(type, member, kind) FIGURE(#member, kind, event.type.member, NULL)
#define WHEN(type) FIGURE("time", TIME, wall_ns, NULL), OF(type, start_ns, LEVEL)

static const struct figure pause[] = {
	WHEN(pause), OF(pause, duration_ns, LEVEL), OF(pause, to_stop_ns, LEVEL), OF(pause, operation, POOLED_TEXT),
	OF(pause, gc, FLAG), OF(pause, cause, POOLED_TEXT), NAMED(gc_percent, REAL, NULL), NAMED(slice_left_ns, LEVEL, NULL),
	OPTIONAL("last_thread", event.pause.last_thread, thread, NULL, NULL), OF(pause, cpu_wait_ns, LEVEL),
	OF(pause, throttled_ns, LEVEL), GROUP("work", event.pause.work, work),
	OPTIONAL("quantum", event.pause.quantum, quantum, NULL, NULL), END,
};

static const struct figure collection[] = {
	WHEN(collection), OF(collection, duration_ns, LEVEL), OF(collection, id, LEVEL), OF(collection, name, POOLED_TEXT),
	OF(collection, cause, POOLED_TEXT), OF(collection, concurrent, FLAG), OF(collection, heap_before_bytes, LEVEL),
	OF(collection, heap_after_bytes, LEVEL), GROUP("work", event.collection.work, work), END,
};

static const struct figure stall[] = {
	WHEN(stall), OF(stall, duration_ns, LEVEL), OF(stall, reason, POOLED_TEXT),
	OPTIONAL("thread", event.stall.thread, thread, NULL, NULL), END,
};

static const struct figure compile[] = {
	WHEN(compile), OF(compile, duration_ns, LEVEL), OF(compile, id, LEVEL), OF(compile, queue, QUEUE),
	OF(compile, tier, LEVEL), OF(compile, osr, FLAG), OF(compile, method, POOLED_TEXT), OF(compile, wait_ns, LEVEL), END,
};

static const struct figure deopt[] = { WHEN(deopt), OF(deopt, reason, POOLED_TEXT), OF(deopt, action, POOLED_TEXT), END };
/* clang-format on */

const struct event_schema schema_events[SHOWN_EVENT_TYPES] = {
	{ "pause", EVENT_PAUSE, pause }, { "collection", EVENT_COLLECTION, collection },
	{ "stall", EVENT_STALL, stall }, { "compile", EVENT_COMPILE, compile },
	{ "deopt", EVENT_DEOPT, deopt },
};

const struct event_schema *schema_of_event(enum event_type type)
{
	for (size_t i = 0; i < SHOWN_EVENT_TYPES; i++) {
		if (schema_events[i].type == type)
			return &schema_events[i];
	}
	return NULL;
}

static struct value text_value(const char *text)
{
	return (struct value){ text && *text ? VALUE_TEXT : VALUE_NULL, .text = text };
}

static struct value number_value(const struct figure *figure, const void *place,
				 struct label *buffer)
{
	int64_t number = *(const int64_t *)place;

	if (!measured(number))
		return (struct value){ VALUE_NULL };
	switch (figure->kind) {
	case FIGURE_OPTIONAL_GROUP:
		return (struct value){ VALUE_GROUP, .group = place };
	case FIGURE_TIME:
		*buffer = units_rfc3339(number);
		return text_value(buffer->text);
	case FIGURE_QUEUE:
		return text_value(queue_name((enum queue)number));
	default:
		return (struct value){ figure->kind == FIGURE_FLAG ? VALUE_BOOLEAN : VALUE_INTEGER,
				       .integer = number };
	}
}

struct value figure_value(const struct figure *figure, const void *object, struct label *buffer)
{
	const void *place;

	if (!object)
		return (struct value){ VALUE_NULL };
	place = (const char *)object + figure->offset;
	switch (figure->kind) {
	case FIGURE_GROUP:
		return (struct value){ VALUE_GROUP, .group = place };
	case FIGURE_TEXT:
		return text_value(place);
	case FIGURE_POOLED_TEXT:
		return text_value(pool_text(*(const struct pool_id *)place));
	case FIGURE_WORD:
		return text_value(*(const char *const *)place);
	case FIGURE_REAL:
	case FIGURE_TROUGH:
		return (struct value){ isfinite(*(const double *)place) ? VALUE_REAL : VALUE_NULL,
				       .real = *(const double *)place };
	default:
		return number_value(figure, place, buffer);
	}
}
