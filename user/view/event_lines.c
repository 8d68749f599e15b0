#include "view/event_lines.h"

#include "analysis/schema.h"
#include "view/wording.h"

void lines_print_event_header(FILE *out)
{
	fprintf(out, "%-12s  %-10s %10s  %s\n", "time", "event", "ms", "what");
}

static struct phrase describe_pause(const struct observation *observation)
{
	const struct pause *pause = &observation->event.pause;
	struct phrase phrase = { "" };

	phrase_item(&phrase, "%s", or_dash(pool_text(pause->operation)));
	if (measured(pause->to_stop_ns))
		phrase_item(&phrase, "%s to stop", units_duration(pause->to_stop_ns).text);
	phrase_join(&phrase, wording_pause_details(observation));
	return phrase;
}

static struct phrase describe_collection(const struct collection *collection)
{
	struct phrase phrase = { "" };

	if (measured(collection->id))
		phrase_append(&phrase, "GC(%s) ", units_plain(collection->id).text);
	phrase_append(&phrase, "%s", or_dash(pool_text(collection->name)));
	phrase_item(&phrase, "%s", or_dash(pool_text(collection->cause)));
	if (measured(collection->heap_before_bytes))
		phrase_item(&phrase, "heap %s to %s",
			    units_bytes(collection->heap_before_bytes).text,
			    units_bytes(collection->heap_after_bytes).text);
	else
		phrase_item(&phrase, "heap %s after",
			    units_bytes(collection->heap_after_bytes).text);
	if (collection->evacuation_failed == 1)
		phrase_item(&phrase, "evacuation failed");
	if (collection->promoted_bytes > 0)
		phrase_item(&phrase, "%s promoted", units_bytes(collection->promoted_bytes).text);
	if (collection->reference_ns >= NS_PER_MS)
		phrase_item(&phrase, "%s on references",
			    units_duration(collection->reference_ns).text);
	phrase_join(&phrase, wording_work(&collection->work));
	return phrase;
}

static struct phrase describe_wait(struct pool_id what, const struct thread *thread)
{
	struct phrase phrase = { "" };

	phrase_append(&phrase, "%s in %s", or_dash(pool_text(what)), wording_thread(thread).text);
	return phrase;
}

static struct phrase describe(const struct observation *observation)
{
	const struct event *event = &observation->event;
	const struct compile *compile = &event->compile;
	struct phrase phrase = { "" };

	switch (event->type) {
	case EVENT_PAUSE:
		return describe_pause(observation);
	case EVENT_COLLECTION:
		return describe_collection(&event->collection);
	case EVENT_STALL:
		phrase = describe_wait(event->stall.reason, &event->stall.thread);
		if (measured(event->stall.holder.tid))
			phrase_item(&phrase, "held by %s",
				    wording_thread(&event->stall.holder).text);
		return phrase;
	case EVENT_HANDSHAKE:
		return describe_wait(event->handshake.operation, &event->handshake.thread);
	case EVENT_COMPILE:
		phrase_append(&phrase, "%s, %s tier %s%s, id %s, waited %s",
			      or_dash(pool_text(compile->method)),
			      wording_queue((enum queue)compile->queue),
			      units_plain(compile->tier).text, compile->osr == 1 ? " OSR" : "",
			      units_plain(compile->id).text, units_duration(compile->wait_ns).text);
		return phrase;
	case EVENT_DEOPT:
		phrase_append(&phrase, "%s, %s", or_dash(pool_text(event->deopt.reason)),
			      or_dash(pool_text(event->deopt.action)));
		if (pool_holds(event->deopt.method))
			phrase_item(
				&phrase, "at %s",
				frame_words(&(struct frame){ event->deopt.method, event->deopt.file,
							     event->deopt.line })
					.text);
		return phrase;
	case EVENT_TICK:
	case EVENT_LOST_PAUSES:
	case EVENT_COUNTED_PAUSES:
	case EVENT_CARD_SCAN:
	case EVENT_CARD_VALUE:
	case EVENT_COVERAGE:
	case EVENT_LOSS:
	case EVENT_JVM_END:
	case EVENT_GAP:
		break;
	}
	return phrase;
}

void lines_print_event(FILE *out, const struct observation *observation)
{
	const struct event *event = &observation->event;

	fprintf(out, "%s  %-10s %10s  %s\n", units_clock_ms(observation->wall_ns).text,
		schema_of_event(event->type)->name,
		units_ms(event->type == EVENT_DEOPT ? NOT_MEASURED : event_duration_ns(event), 3)
			.text,
		describe(observation).text);
}

void lines_print_stack(FILE *out, struct pool_id id)
{
	const struct stack *stack = pool_stack(id);

	for (size_t i = 0; stack && i < stack->depth; i++)
		fprintf(out, "        at %s\n", frame_words(&stack->frames[i]).text);
	if (stack && stack->cut == 1)
		fputs("        " CUT_STACK_WORDS "\n", out);
}

void lines_print_stacks(FILE *out, const struct event *event)
{
	struct event_threads threads = wording_event_threads(event);

	for (size_t i = 0; i < threads.count; i++) {
		fprintf(out, "    %s %s:\n", threads.list[i].role,
			pool_text(threads.list[i].thread->name));
		lines_print_stack(out, threads.list[i].thread->stack);
	}
}
