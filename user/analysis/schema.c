#include "analysis/schema.h"

#include "analysis/summary.h"

/* clang-format off */
#define FIGURE(name, kind, member, help) { name, FIGURE_##kind, offsetof(OWNER, member), help, NULL }
#define NAMED(member, kind, help) FIGURE(#member, kind, member, help)
#define GROUP(name, member, members) { name, FIGURE_GROUP, offsetof(OWNER, member), NULL, members }
#define OPTIONAL(name, member, members, help) { name, FIGURE_OPTIONAL_GROUP, offsetof(OWNER, member), help, members }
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
	NAMED(count, COUNT, "Pauses that ended"),
	NAMED(gc_count, COUNT, "Pauses for garbage collection that ended"),
	NAMED(stopped_ns, COUNT, "Time for which the application was paused"),
	NAMED(gc_ns, COUNT, "Time for which it was paused for garbage collection"),
	NAMED(max_ns, LEVEL, "The longest pause"),
	NAMED(max_to_stop_ns, LEVEL, "The longest wait for the application's threads to stop"),
	NAMED(in_progress_ns, LEVEL, "The age of a pause that is still going on, else 0"),
	END,
};

#undef OWNER
#define OWNER struct utilization_figures
static const struct figure utilization[] = {
	NAMED(current, REAL, "The share of the last window in which the application was not paused"),
	NAMED(min, REAL, "The lowest such share"),
	NAMED(budget_ns, LEVEL, "Pause time left before utilization falls to the target"),
	NAMED(next_slice_ns, LEVEL, "How long a pause that starts now may last"),
	NAMED(jvm_current, REAL, "Utilization by Metronome's own tracker"),
	END,
};

#undef OWNER
#define OWNER struct gc_figures
static const struct figure gc[] = {
	NAMED(percent, REAL, "The share of time in the last three GC pauses"),
	NAMED(band, WORD, "Whether that share is low, ok or high"),
	NAMED(jvm_percent, REAL, "The GC share by which OpenJ9 resizes its heap"),
	NAMED(heap_used_bytes, LEVEL, "Heap in use after the latest collection"),
	NAMED(stalls, COUNT, "Times that a thread waited for a concurrent collector"),
	NAMED(max_stall_ns, LEVEL, "The longest such wait"),
	END,
};

#undef OWNER
#define OWNER struct work
static const struct figure work[] = {
	FIGURE("class_loaders_unloaded", COUNT, items[WORK_LOADERS], "Class loaders unloaded"),
	FIGURE("classes_unloaded", COUNT, items[WORK_CLASSES], "Classes unloaded, anonymous ones included"),
	FIGURE("anonymous_classes_unloaded", COUNT, items[WORK_ANONYMOUS_CLASSES], "Anonymous or hidden classes unloaded"),
	FIGURE("finalizable", COUNT, items[WORK_FINALIZABLE], "Objects queued for finalization"),
	FIGURE("work_packet_overflows", COUNT, items[WORK_PACKET_OVERFLOWS], "Overflows of the marking work list"),
	FIGURE("object_overflows", COUNT, items[WORK_OBJECT_OVERFLOWS], "Objects that overflowed it directly"),
	FIGURE("nondeterministic_sweeps", COUNT, items[WORK_SWEEPS], "Regions swept by allocating threads"),
	FIGURE("nondeterministic_sweeps_consecutive", LEVEL, items[WORK_SWEEPS_CONSECUTIVE], "The most regions swept for one allocation"),
	FIGURE("nondeterministic_sweep_delay_ns", LEVEL, items[WORK_SWEEP_DELAY_NS], "The longest delay by such a sweep"),
	END,
};

#undef OWNER
#define OWNER struct queue_figures
static const struct figure queue[] = {
	NAMED(added, COUNT, "Tasks added to the compile queue"),
	NAMED(removed, COUNT, "Tasks taken off it, to be compiled or as stale"),
	NAMED(added_per_s, REAL, "Tasks added each second"),
	NAMED(removed_per_s, REAL, "Tasks removed each second"),
	FIGURE("size", LEVEL, size, "Tasks waiting in the queue"),
	NAMED(peak, LEVEL, "The most tasks that have waited at once"),
	NAMED(total_added, LEVEL, "Tasks added since the JVM's start, or since attaching"),
	NAMED(total_removed, LEVEL, "Tasks removed since the JVM's start, or since attaching"),
	NAMED(totals_since, WORD, "Which of the two"),
	NAMED(threads, LEVEL, "Compiler threads"),
	NAMED(busy, REAL, "The share of their time spent compiling"),
	NAMED(max_wait_ns, LEVEL, "The longest wait of a task in the queue"),
	END,
};

#undef OWNER
#define OWNER struct code_cache_figures
static const struct figure code_cache[] = {
	NAMED(used_bytes, LEVEL, "Code cache in use"),
	NAMED(capacity_bytes, LEVEL, "The size that the code cache may reach"),
	NAMED(full_count, LEVEL, "Times that the code cache has filled up since the JVM's start"),
	NAMED(deopts, COUNT, "Deoptimizations: times that compiled code met a case it had left out"),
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
	NAMED(chunks, COUNT, "Chunks of the card table that the collector scanned"),
	NAMED(chunks_sampled, COUNT, "Chunks that were read"),
	NAMED(cards, COUNT, "Cards in the chunks read"),
	NAMED(dirty_cards, COUNT, "Dirty cards in the chunks read"),
	NAMED(chunk_cards, LEVEL, "Cards in a whole chunk"),
	OPTIONAL("dirty_run_pct", statistics[CARD_DIRTY_RUN], distribution, "Dirty run"),
	OPTIONAL("clean_run_pct", statistics[CARD_CLEAN_RUN], distribution, "Clean run"),
	OPTIONAL("dirty_cards_pct", statistics[CARD_DIRTY_SHARE], distribution, "Dirty cards"),
	OPTIONAL("clean_cards_pct", statistics[CARD_CLEAN_SHARE], distribution, "Clean cards"),
	OPTIONAL("max_dirty_run_pct", statistics[CARD_MAX_DIRTY_RUN], distribution, "Longest dirty run"),
	OPTIONAL("max_clean_run_pct", statistics[CARD_MAX_CLEAN_RUN], distribution, "Longest clean run"),
	OPTIONAL("dirty_scan_objects", statistics[CARD_OBJECTS], distribution, "Objects scanned"),
	OPTIONAL("alternations", statistics[CARD_ALTERNATIONS], distribution, "Runs per chunk"),
	END,
};

#undef OWNER
#define OWNER struct figures
static const struct figure jit[] = {
	OPTIONAL("c1", queues[QUEUE_C1], queue, NULL),
	OPTIONAL("c2", queues[QUEUE_C2], queue, NULL),
	OPTIONAL("main", queues[QUEUE_MAIN], queue, NULL),
	END,
};

static const struct figure cards[] = {
	OPTIONAL("scan", cards[CARDS_SCAN], schema_cards, NULL),
	OPTIONAL("update_refs", cards[CARDS_UPDATE_REFS], schema_cards, NULL),
	OPTIONAL("update_rs", cards[CARDS_UPDATE_RS], schema_cards, NULL),
	END,
};

#define COMMON_FIGURES \
	GROUP("gc", figures.gc, gc), GROUP("work", figures.work, work), GROUP("jit", figures, jit), \
	GROUP("code_cache", figures.code_cache, code_cache), GROUP("cards", figures, cards), \
	FIGURE("lost_events", COUNT, figures.lost_events, "Single events that were lost; totals include them")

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
static const struct figure thread[] = { NAMED(tid, LEVEL, NULL), NAMED(name, TEXT, NULL), END };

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
	WHEN(pause), OF(pause, duration_ns, LEVEL), OF(pause, to_stop_ns, LEVEL), OF(pause, operation, TEXT),
	OF(pause, gc, FLAG), OF(pause, cause, TEXT), NAMED(gc_percent, REAL, NULL), NAMED(slice_left_ns, LEVEL, NULL),
	OPTIONAL("last_thread", event.pause.last_thread, thread, NULL), OF(pause, cpu_wait_ns, LEVEL),
	OF(pause, throttled_ns, LEVEL), GROUP("work", event.pause.work, work),
	OPTIONAL("quantum", event.pause.own, quantum, NULL), END,
};

static const struct figure collection[] = {
	WHEN(collection), OF(collection, duration_ns, LEVEL), OF(collection, id, LEVEL), OF(collection, name, TEXT),
	OF(collection, cause, TEXT), OF(collection, concurrent, FLAG), OF(collection, heap_before_bytes, LEVEL),
	OF(collection, heap_after_bytes, LEVEL), GROUP("work", event.collection.work, work), END,
};

static const struct figure stall[] = {
	WHEN(stall), OF(stall, duration_ns, LEVEL), OF(stall, reason, TEXT),
	OPTIONAL("thread", event.stall.thread, thread, NULL), END,
};

static const struct figure compile[] = {
	WHEN(compile), OF(compile, duration_ns, LEVEL), OF(compile, id, LEVEL), OF(compile, queue, QUEUE),
	OF(compile, tier, LEVEL), OF(compile, osr, FLAG), OF(compile, method, TEXT), OF(compile, wait_ns, LEVEL), END,
};

static const struct figure deopt[] = { WHEN(deopt), OF(deopt, reason, TEXT), OF(deopt, action, TEXT), END };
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
	case FIGURE_WORD:
		return text_value(*(const char *const *)place);
	case FIGURE_REAL:
		return (struct value){ isfinite(*(const double *)place) ? VALUE_REAL : VALUE_NULL,
				       .real = *(const double *)place };
	default:
		return number_value(figure, place, buffer);
	}
}
