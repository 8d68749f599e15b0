#include "view/sections.h"

#include "analysis/schema.h"
#include "base/text.h"
#include "event/flags.h"
#include "view/wording.h"

#define LEAST_FOR_MEDIAN 5

static void add_line(struct table *table, const char *name, struct phrase line)
{
	if (!line.text[0])
		return;
	table_add(table, name);
	table_add(table, line.text);
}

/* With fewer values, a percentile is just the largest of them, or chance. */
static bool tells_percentile(int64_t count, int percent)
{
	return count >= MAX(LEAST_FOR_MEDIAN, 100 / (100 - percent));
}

static struct phrase pauses_line(const struct report *report)
{
	const struct pause_figures *pauses = &report->figures.pauses;
	struct phrase line = { "" };

	phrase_item(&line, "%s", units_count(pauses->count).text);
	phrase_item(&line, "%s in all (%s)", units_duration(pauses->stopped_ns).text,
		    units_percent(100 * value_ratio(pauses->stopped_ns, report->watched_ns)).text);
	if (!target_sees_single_pauses(report->target))
		return line;
	if (tells_percentile(pauses->count, 50))
		phrase_item(&line, "median %s", units_duration(report->p50_ns).text);
	if (tells_percentile(pauses->count, 99))
		phrase_item(&line, "99th percentile %s", units_duration(report->p99_ns).text);
	if (pauses->count != 0)
		phrase_item(&line, "longest %s", units_duration(pauses->max_ns).text);
	if (pauses->in_progress_ns > 0)
		phrase_item(&line, "and one still going on after %s",
			    units_duration(pauses->in_progress_ns).text);
	return line;
}

static struct phrase gc_line(const struct report *report)
{
	const struct gc_figures *gc = &report->figures.gc;
	struct phrase line = { "" };

	phrase_item(&line, "%s", units_percent(gc->percent).text);
	if (gc->band)
		phrase_append(&line, " (%s)", gc->band);
	phrase_append(&line, " in %s",
		      units_counted(report->figures.pauses.gc_count, "pause").text);
	if (!isnan(gc->jvm_percent))
		phrase_item(&line, "by the JVM's own figure %s",
			    units_percent(gc->jvm_percent).text);
	return line;
}

static struct phrase heap_line(const struct report *report)
{
	int64_t used_bytes = report->figures.gc.heap_used_bytes,
		first_bytes = report->details.evidence.first_heap_bytes;
	struct phrase line = { "" };

	if (!measured(used_bytes))
		return line;
	phrase_item(&line, "%s of %s after the last collection", units_bytes(used_bytes).text,
		    units_bytes(report->target->heap_max_bytes).text);
	if (first_bytes > 0 && first_bytes != used_bytes)
		phrase_item(&line, "%s after the first", units_bytes(first_bytes).text);
	if (report->details.full_collections)
		phrase_item(
			&line, "%s",
			units_counted(report->details.full_collections, "full collection").text);
	return line;
}

static struct phrase stalls_line(const struct gc_figures *gc)
{
	struct phrase line = { "" };

	if (measured(gc->stalls))
		phrase_item(&line, "%s", units_count(gc->stalls).text);
	if (gc->stalls > 0 || gc->stalled_ns > 0)
		phrase_item(&line, "%s in all, longest %s", units_duration(gc->stalled_ns).text,
			    units_duration(gc->max_stall_ns).text);
	return line;
}

static struct phrase handshakes_line(const struct handshake_figures *handshakes)
{
	struct phrase line = { "" };

	if (handshakes->count > 0)
		phrase_item(&line, "%s, %s in all, longest %s", units_count(handshakes->count).text,
			    units_duration(handshakes->total_ns).text,
			    units_duration(handshakes->max_ns).text);
	return line;
}

static struct phrase cache_line(const struct code_cache_figures *code)
{
	struct phrase line = { "" };

	if (measured(code->used_bytes))
		phrase_item(&line, "%s of %s, full %s", units_bytes(code->used_bytes).text,
			    units_bytes(code->capacity_bytes).text,
			    units_counted(code->full_count, "time").text);
	if (measured(code->deopts))
		phrase_item(&line, "%s", units_counted(code->deopts, "deoptimization").text);
	if (code->compiled > 0)
		phrase_item(&line, "%s", units_counted(code->compiled, "compile").text);
	if (code->evicted > 0)
		phrase_item(&line, "%s evicted", units_counted(code->evicted, "method").text);
	return line;
}

void section_overview(struct table *table, const struct report *report)
{
	const struct figures *figures = &report->figures;
	struct phrase running = { "" }, lost = { "" },
		      held = wording_holds(&figures->process, report->watched_ns);

	phrase_join(&held, wording_standstill(figures));
	if (target_sees_single_pauses(report->target))
		phrase_append(&running, "%s in the worst %s, against a target of %s",
			      units_percent(100 * report->min_utilization).text,
			      units_duration(report->settings.window_ns).text,
			      units_percent(report->settings.goal_percent).text);
	if (figures->lost_events > 0)
		phrase_item(&lost, "%s events", units_count(figures->lost_events).text);
	table_begin(table, "", "|", "ll");
	add_line(table, "Pauses", pauses_line(report));
	add_line(table,
		 figures->process.stopped_ns > 0 || figures->process.throttled_ns > 0 ? "Not paused"
										      : "Running",
		 running);
	add_line(table, "GC share", gc_line(report));
	add_line(table, "Heap", heap_line(report));
	add_line(table, "Memory", wording_memory(&figures->memory, report->watched_ns));
	add_line(table, "Process", wording_process(&figures->process));
	add_line(table, "Held back", held);
	add_line(table, "Stalls", stalls_line(&figures->gc));
	add_line(table, "Handshakes", handshakes_line(&figures->handshakes));
	add_line(table, "Work", wording_work(&figures->work));
	add_line(table, "Code cache", cache_line(&figures->code_cache));
	add_line(table, "Compiling", wording_compiling(figures));
	add_line(table, "Before", wording_since_start(&report->target->since_start));
	add_line(table, "Missed", lost);
}

/* The columns are `first`, then the listed figures, and then `last` unless it is NULL. */
static void begin_listing(struct table *table, const char *title, const char *first,
			  const struct figure *figures, const char *last)
{
	struct phrase headings = { "" }, alignment = { "l" };

	phrase_append(&headings, "%s", first);
	for (const struct figure *figure = figures; figure->name; figure++) {
		if (!figure->listing)
			continue;
		phrase_append(&headings, "|%s", figure->title);
		phrase_append(&alignment, "r");
	}
	if (last) {
		phrase_append(&headings, "|%s", last);
		phrase_append(&alignment, "r");
	}
	table_begin(table, title, headings.text, alignment.text);
}

static void add_listed(struct table *table, const char *name, const struct figure *figures,
		       const void *object, enum unit group_unit)
{
	table_add(table, name);
	for (const struct figure *figure = figures; figure->name; figure++) {
		if (figure->listing)
			table_add(table, unit_label(figure->unit == UNIT_OF_GROUP ? group_unit
										  : figure->unit,
						    figure_number(figure, object))
						 .text);
	}
}

static struct phrase list_title(const char *title, const struct report *report,
				enum subject subject)
{
	struct phrase phrase = { "" };

	phrase_append(&phrase, "%s%s", title,
		      report_has_loss(report, subject) ? ", without those that were lost" : "");
	return phrase;
}

void section_operations(struct table *table, const struct report *report)
{
	const struct tally *tally = &report->details.operations;

	begin_listing(table, "Pauses by operation", "Operation", schema_tally, NULL);
	for (size_t i = 0; i < tally->count; i++)
		add_listed(table, tally->entries[i].name, schema_tally, &tally->entries[i],
			   UNIT_NONE);
}

void section_collections(struct table *table, const struct report *report)
{
	const struct tally *tally = &report->details.collections;

	table_begin(table, list_title("Collections", report, SUBJECT_COLLECTIONS).text,
		    "Collection|Cause|Count|Paused|Longest", "llrrr");
	for (const struct tally_entry *entry = tally->entries;
	     entry < tally->entries + tally->count; entry++) {
		table_add(table, entry->name);
		add_listed(table, or_dash(entry->cause), schema_collections, entry, UNIT_NONE);
	}
}

void section_places(struct table *table, const struct report *report, size_t limit)
{
	const struct places *places = &report->details.places;

	table_begin(table, "Places in the code, among the events that have a stack",
		    "Count|Total|What|Place", "rrll");
	for (const struct place *place = places->list;
	     place < places->list + MIN(places->count, limit); place++) {
		struct phrase what = { "" };

		phrase_append(&what, "%s, %s %s", or_dash(pool_text(place->what)),
			      wording_role(place->role), pool_text(place->thread.name));
		table_add(table, units_count(place->count).text);
		table_add(table, units_duration(place->role == PLACE_DEOPT ? NOT_MEASURED
									   : place->total_ns)
					 .text);
		table_add(table, what.text);
		table_add(table, frame_words(&place->frame).text);
	}
}

void section_flags(struct table *table, const struct target_info *target)
{
	struct flag flag;

	table_begin(table, "Flags that were given", "Flag|Value", "lr");
	for (size_t position = 0; flags_next(target, &position, &flag);) {
		if (!flag.is_given)
			continue;
		table_add(table, flag.name);
		table_add(table, flag.value);
	}
}

void section_longest_pauses(struct table *table, const struct report *report, size_t limit)
{
	table_begin(table, list_title("Longest pauses", report, SUBJECT_PAUSES).text,
		    "Time|Pause|To stop|Operation|Details", "lrrll");
	for (size_t i = 0; i < MIN(report->details.longest_pauses.count, limit); i++) {
		const struct observation *observation = &report->details.longest_pauses.entries[i];
		const struct pause *pause = &observation->event.pause;

		table_add(table, units_clock_ms(observation->wall_ns).text);
		table_add(table, units_duration(pause->duration_ns).text);
		table_add(table, units_duration(pause->to_stop_ns).text);
		table_add(table, or_dash(pool_text(pause->operation)));
		table_add(table, wording_pause_details(observation).text);
	}
}

void section_queues(struct table *table, const struct figures *figures)
{
	begin_listing(table, "Compile queues", "JIT", schema_queue, NULL);
	for (enum queue queue = 0; queue < QUEUE_COUNT; queue++) {
		if (measured(figures->queues[queue].added))
			add_listed(table, wording_queue(queue), schema_queue,
				   &figures->queues[queue], UNIT_NONE);
	}
}

void section_compiles(struct table *table, const char *title, const struct ranking *compiles,
		      size_t limit)
{
	table_begin(table, title, "Waited|Compile|Tier|Method", "rrll");
	for (size_t i = 0; i < MIN(compiles->count, limit); i++) {
		const struct compile *compile = &compiles->entries[i].event.compile;

		table_add(table, units_duration(compile->wait_ns).text);
		table_add(table, units_duration(compile->duration_ns).text);
		table_add(table, label_printf("%s%s", units_plain(compile->tier).text,
					      compile->osr == 1 ? " OSR" : "")
					 .text);
		table_add(table, or_dash(pool_text(compile->method)));
	}
}

void section_deopts(struct table *table, const struct report *report)
{
	table_begin(table, list_title("Deoptimizations", report, SUBJECT_DEOPTS).text,
		    "Reason|Count", "lr");
	for (size_t i = 0; i < report->details.deopt_reasons.count; i++) {
		table_add(table, report->details.deopt_reasons.entries[i].name);
		table_add(table, units_count(report->details.deopt_reasons.entries[i].count).text);
	}
}

static void add_distribution(struct table *table, const struct card_figures *cards,
			     const struct figure *figure)
{
	struct distribution told =
		*(const struct distribution *)((const char *)cards + figure->offset);
	bool is_share = figure->unit == UNIT_PERCENT;

	told.p50 = tells_percentile(told.count, 50) ? told.p50 : NAN;
	told.p90 = tells_percentile(told.count, 90) ? told.p90 : NAN;
	told.p99 = tells_percentile(told.count, 99) ? told.p99 : NAN;
	/* UNIT_OF_GROUP keeps the fraction that the mean of a count may have. */
	add_listed(table, figure->title, figure->members, &told,
		   is_share ? UNIT_PERCENT : UNIT_OF_GROUP);
	table_add(table, is_share ? units_real(card_run_length(cards, told.p50)).text : "");
}

void section_cards(struct table *table, const struct figures *figures, enum card_phase phase)
{
	const struct card_figures *cards = &figures->cards[phase];
	struct phrase title = { "" };

	phrase_append(&title, "Cards, %s: %s dirty, chunks of %s cards, sampled %s",
		      wording_card_phase(phase), units_percent(card_dirty_percent(cards)).text,
		      units_count(cards->chunk_cards).text, wording_sampling(cards).text);
	begin_listing(table, title.text, "Of a chunk", schema_distribution, "p50 cards");
	for (const struct figure *figure = schema_cards;
	     figure->name && measured(cards->chunks) && cards->chunks_sampled > 0; figure++) {
		if (figure->listing)
			add_distribution(table, cards, figure);
	}
}

void section_gaps(struct table *table, const struct report *report)
{
	const struct gaps *gaps = &report->details.gaps;

	table_begin(table, "Gaps", "From|Length|Why", "lrl");
	for (const struct gap_figures *gap = gaps->list; gap < gaps->list + gaps->count; gap++) {
		table_add(table, units_date(gap->wall_ns).text);
		table_add(table, units_duration(gap->duration_ns).text);
		table_add(table, gap->reason);
	}
}

static bool share_reason(const char *const *reasons, enum subject one, enum subject other)
{
	return reasons[other] && text_equal(reasons[one], reasons[other]);
}

/* Subjects with the same reason stand together, and only the first row gives it. */
void section_not_measured(struct table *table, const struct report *report)
{
	const char *const *reasons = report->figures.not_measured.reasons;
	uint64_t listed = 0;

	table_begin(table, "Not measured", "What|Why", "ll");
	for (enum subject first = 0; first < SUBJECT_COUNT; first++) {
		if (!reasons[first] || listed & SUBJECT_BIT(first))
			continue;
		for (enum subject subject = first; subject < SUBJECT_COUNT; subject++) {
			if (!share_reason(reasons, first, subject))
				continue;
			listed |= SUBJECT_BIT(subject);
			table_add(table, subject_info(subject)->figures);
			table_add(table, subject == first ? reasons[first] : "the same");
		}
	}
}

void section_jvms(struct table *table, const struct target_info *jvms, size_t count)
{
	table_begin(table, "", "PID|JVM|HEAP|CONTAINER|INNER PID|NAME", "rlrlrl");
	for (const struct target_info *jvm = jvms; jvm < jvms + count; jvm++) {
		table_add(table, units_plain(jvm->pid).text);
		table_add(table, jvm->vm[0] ? wording_jvm(jvm).text : "-");
		table_add(table, units_bytes(jvm->heap_max_bytes).text);
		table_add(table, or_dash(jvm->container));
		table_add(table,
			  units_plain(jvm->inner_pid == jvm->pid ? NOT_MEASURED : jvm->inner_pid)
				  .text);
		table_add(table, jvm->name);
	}
}
