#include "view/wording.h"

#include <inttypes.h>

#include "analysis/schema.h"
#include "base/text.h"
#include "diagnosis/jvm_end.h"

/* A part of a pause is mentioned if it lasts 1 ms and is a tenth of the pause. */
#define NOTABLE_NS NS_PER_MS
#define NOTABLE_DIVISOR 10

static const char *proper_name(const char *name)
{
	static const char *const names[] = {
		"HotSpot", "OpenJ9", "Serial",	   "Parallel", "CMS",
		"G1",	   "ZGC",    "Shenandoah", "Epsilon",  "Metronome",
	};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (strcasecmp(name, names[i]) == 0)
			return names[i];
	}
	return or_dash(name);
}

struct phrase wording_jvm(const struct target_info *target)
{
	struct phrase phrase = { "" };

	phrase_append(&phrase, "%s %s %s", proper_name(target->vm), or_dash(target->version),
		      proper_name(target->collector));
	return phrase;
}

struct phrase wording_target(const struct target_info *target)
{
	struct phrase phrase = { "" };

	phrase_append(&phrase, "%" PRId64 " %s, %s", target->pid, target->name,
		      wording_jvm(target).text);
	return phrase;
}

struct phrase wording_span(const struct report *report)
{
	struct phrase phrase = { "" };

	phrase_append(&phrase, "%s from %s", units_duration(report->duration_ns).text,
		      units_date(report->wall_ns).text);
	if (report->watched_ns < report->duration_ns)
		phrase_item(&phrase, "of which %s were recorded",
			    units_duration(report->watched_ns).text);
	if (measured(report->figures.jvm_ended.end_ns))
		phrase_item(&phrase, "until the JVM %s",
			    jvm_end_words(&report->figures.jvm_ended).text);
	else if (report->ends_at_cut)
		phrase_item(&phrase, "up to where the recording was cut");
	return phrase;
}

struct phrase wording_work(const struct work *work)
{
	struct phrase phrase = { "" };

	for (const struct figure *figure = schema_work; figure->name; figure++) {
		if (figure->listing && figure_number(figure, work) > 0)
			phrase_item(&phrase, "%s %s", figure_label(figure, work).text,
				    figure->title);
	}
	return phrase;
}

static bool is_notable(const struct pause *pause, double part_ns)
{
	return part_ns >= NOTABLE_NS && part_ns >= (double)pause->duration_ns / NOTABLE_DIVISOR;
}

const char *wording_holder(const struct pause *pause)
{
	return is_notable(pause, value_real(pause->to_stop_ns)) ? pool_text(pause->last_thread.name)
								: "";
}

struct phrase wording_pause_details(const struct observation *observation)
{
	const struct pause *pause = &observation->event.pause;
	struct phrase phrase = { "" };

	if (pause->unfinished == 1)
		phrase_item(&phrase, "the JVM ended in it, and was last seen at %s",
			    units_clock_ms(observation->wall_ns + pause->duration_ns).text);
	if (pool_text(pause->cause)[0])
		phrase_item(&phrase, "%s", pool_text(pause->cause));
	if (*wording_holder(pause))
		phrase_item(&phrase, "held up by %s", wording_thread(&pause->last_thread).text);
	if (measured(pause->allocation_bytes))
		phrase_item(&phrase, "for an object of %s",
			    units_bytes(pause->allocation_bytes).text);
	if (measured(pause->requester.tid))
		phrase_item(&phrase, "asked for by %s", wording_thread(&pause->requester).text);
	for (const struct figure *figure = schema_of_event(EVENT_PAUSE)->figures; figure->name;
	     figure++) {
		if (figure->listing == LISTED_AS_PART &&
		    is_notable(pause, figure_number(figure, observation)))
			phrase_item(&phrase, "%s %s", figure_label(figure, observation).text,
				    figure->title);
	}
	if (is_notable(pause, value_real(pause->blocked_ns)))
		phrase_item(&phrase, "%s blocked in %s", units_duration(pause->blocked_ns).text,
			    pool_text(pause->blocked_in));
	phrase_join(&phrase, wording_work(&pause->work));
	return phrase;
}

struct phrase wording_standstill(const struct figures *figures)
{
	const struct pause_figures *pauses = &figures->pauses;
	struct phrase phrase = { "" };

	if (figures->process.stopped_for_ns > 0)
		phrase_item(&phrase, "STOPPED for %s by %s",
			    units_duration(figures->process.stopped_for_ns).text,
			    figures->process.stopped_by);
	if (pauses->in_progress_ns >= TICK_NS)
		phrase_item(&phrase, "FROZEN for %s in %s",
			    units_duration(pauses->in_progress_ns).text,
			    pauses->in_progress_operation[0] ? pauses->in_progress_operation
							     : "a pause");
	if (pauses->in_progress_ns >= TICK_NS && pauses->in_progress_blocked_in[0])
		phrase_item(&phrase, "blocked in %s", pauses->in_progress_blocked_in);
	return phrase;
}

struct phrase wording_holds(const struct process_figures *process, int64_t length_ns)
{
	struct phrase phrase = { "" };

	if (process->stopped_ns > MAX(process->stopped_for_ns, 0))
		phrase_item(&phrase, "stopped for %s by %s",
			    units_duration(process->stopped_ns).text, process->stopped_by);
	if (process->throttled_ns > 0)
		phrase_item(
			&phrase, "throttled %s",
			units_percent(100 * value_ratio(process->throttled_ns, length_ns)).text);
	if (process->major_faults > 0)
		phrase_item(&phrase, "%s",
			    units_counted(process->major_faults, "major fault").text);
	return phrase;
}

struct phrase wording_process(const struct process_figures *process)
{
	struct phrase phrase = { "" };

	if (!measured(process->resident_bytes))
		return phrase;
	phrase_item(&phrase, "CPUs %s",
		    units_fixed(process_cpus(process, process->cpu_ns), 2).text);
	if (!isnan(process->cpu_limit))
		phrase_append(&phrase, " of %s", units_real(process->cpu_limit).text);
	phrase_item(&phrase, "waiting for %s more",
		    units_fixed(process_cpus(process, process->cpu_wait_ns), 2).text);
	phrase_item(&phrase, "resident %s", units_bytes(process->resident_bytes).text);
	if (measured(process->memory_limit_bytes))
		phrase_append(&phrase, " of %s", units_bytes(process->memory_limit_bytes).text);
	if (process->swapped_bytes > 0)
		phrase_item(&phrase, "swapped %s", units_bytes(process->swapped_bytes).text);
	return phrase;
}

struct phrase wording_thread(const struct thread *thread)
{
	const struct frame *frame = application_frame(thread->stack);
	struct phrase phrase = { "" };

	phrase_append(&phrase, "%s (tid %s)",
		      pool_holds(thread->name) ? pool_text(thread->name) : "a thread",
		      units_plain(thread->tid).text);
	if (frame)
		phrase_append(&phrase, " at %s", frame_words(frame).text);
	return phrase;
}

struct phrase wording_memory(const struct memory_figures *memory, int64_t length_ns)
{
	struct phrase phrase = { "" };

	if (measured(memory->allocated_bytes))
		phrase_item(&phrase, "allocating %s/s",
			    unit_label(UNIT_BYTES, memory_allocated_per_s(memory)).text);
	if (memory->promoted_bytes > 0)
		phrase_item(&phrase, "promoting %s/s",
			    unit_label(UNIT_BYTES,
				       value_ratio(memory->promoted_bytes, length_ns) * NS_PER_S)
				    .text);
	if (measured(memory->young_used_bytes) && measured(memory->old_used_bytes))
		phrase_item(&phrase, "old %s", units_bytes(memory->old_used_bytes).text);
	if (measured(memory->metaspace_used_bytes))
		phrase_item(&phrase, "metaspace %s",
			    units_bytes(memory->metaspace_used_bytes).text);
	if (measured(memory->metaspace_used_bytes) && measured(memory->metaspace_max_bytes))
		phrase_append(&phrase, " of %s", units_bytes(memory->metaspace_max_bytes).text);
	if (measured(memory->classes_loaded))
		phrase_item(&phrase, "%s classes", units_count(memory->classes_loaded).text);
	return phrase;
}

struct phrase wording_since_start(const struct since_start *totals)
{
	struct phrase phrase = { "" };

	if (!measured(totals->pauses))
		return phrase;
	if (measured(totals->full_collections))
		phrase_item(&phrase, "%s full and %s young GCs",
			    units_count(totals->full_collections).text,
			    units_count(totals->young_collections).text);
	else
		phrase_item(&phrase, "%s", units_counted(totals->pauses, "pause").text);
	phrase_item(&phrase, "paused %s of %s", units_duration(totals->stopped_ns).text,
		    units_duration(totals->uptime_ns).text);
	if (totals->last_gc_cause[0])
		phrase_item(&phrase, "last %s", totals->last_gc_cause);
	return phrase;
}

const char *wording_role(enum place_role role)
{
	static const char *const words[] = {
		[PLACE_REQUESTER] = "asked for by", [PLACE_LATE_THREAD] = "held up by",
		[PLACE_STALL] = "stalled",	    [PLACE_HOLDER] = "held by",
		[PLACE_HANDSHAKE] = "handshake by", [PLACE_DEOPT] = "deoptimized",
	};

	return words[role];
}

static void add_thread(struct event_threads *threads, enum place_role role,
		       const struct thread *thread)
{
	threads->list[threads->count].role = wording_role(role);
	threads->list[threads->count].thread = thread;
	threads->count += pool_holds(thread->stack);
}

struct event_threads wording_event_threads(const struct event *event)
{
	struct event_threads threads = { 0 };

	if (event->type == EVENT_PAUSE) {
		add_thread(&threads, PLACE_LATE_THREAD, &event->pause.last_thread);
		add_thread(&threads, PLACE_REQUESTER, &event->pause.requester);
	} else if (event->type == EVENT_STALL) {
		add_thread(&threads, PLACE_HOLDER, &event->stall.holder);
		add_thread(&threads, PLACE_STALL, &event->stall.thread);
	} else if (event->type == EVENT_HANDSHAKE) {
		add_thread(&threads, PLACE_HANDSHAKE, &event->handshake.thread);
	}
	return threads;
}

struct phrase wording_compiling(const struct figures *figures)
{
	struct phrase phrase = { "" };

	for (enum queue queue = 0; queue < QUEUE_COUNT; queue++) {
		const struct compiling_figures *compiling = &figures->queues[queue].compiling;

		if (compiling->elapsed_ns >= TICK_NS)
			phrase_item(&phrase, "%s on %s for %s", wording_queue(queue),
				    compiling->method, units_duration(compiling->elapsed_ns).text);
	}
	return phrase;
}

struct label wording_sampling(const struct card_figures *cards)
{
	if (cards->chunks == cards->chunks_sampled)
		return label_printf("all");
	return label_printf("1 in %s",
			    units_real(value_ratio(cards->chunks, cards->chunks_sampled)).text);
}

const char *wording_queue(enum queue queue)
{
	static const char *const names[] = {
		[QUEUE_C1] = "C1", [QUEUE_C2] = "C2", [QUEUE_MAIN] = "JIT"
	};
	_Static_assert(COUNT_OF(names) == QUEUE_COUNT, "each queue needs a name");

	return names[queue];
}

const char *wording_card_phase(enum card_phase phase)
{
	static const char *const names[] = { [CARDS_SCAN] = "scan",
					     [CARDS_UPDATE_REFS] = "update refs",
					     [CARDS_UPDATE_RS] = "update RS" };
	_Static_assert(COUNT_OF(names) == CARD_PHASES, "each phase needs a name");

	return names[phase];
}
