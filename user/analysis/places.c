#include "analysis/places.h"

#include <inttypes.h>

#include "base/text.h"

/* A thread that is late by less than this share of a pause is merely the last. */
#define LATE_DIVISOR 10

static const char *const role_names[] = {
	[PLACE_REQUESTER] = "requester", [PLACE_LATE_THREAD] = "last_thread",
	[PLACE_STALL] = "stall",	 [PLACE_HOLDER] = "holder",
	[PLACE_HANDSHAKE] = "handshake", [PLACE_DEOPT] = "deopt",
};

static bool is_of_jdk(const struct frame *frame)
{
	static const char *const packages[] = { "java.", "javax.", "jdk.", "sun.", "com.sun." };

	for (size_t i = 0; i < COUNT_OF(packages); i++) {
		if (text_starts(pool_text(frame->method), packages[i]))
			return true;
	}
	return false;
}

const struct frame *application_frame(struct pool_id id)
{
	const struct stack *stack = pool_stack(id);

	if (!stack || !stack->depth)
		return NULL;
	for (size_t i = 0; i < stack->depth; i++) {
		if (!is_of_jdk(&stack->frames[i]))
			return &stack->frames[i];
	}
	return &stack->frames[0];
}

struct phrase frame_words(const struct frame *frame)
{
	struct phrase words = { "" };

	if (!frame)
		return words;
	phrase_append(&words, "%s", pool_text(frame->method));
	if (*pool_text(frame->file) && measured(frame->line))
		phrase_append(&words, "(%s:%" PRId64 ")", pool_text(frame->file), frame->line);
	else if (*pool_text(frame->file))
		phrase_append(&words, "(%s)", pool_text(frame->file));
	return words;
}

struct phrase thread_words(const struct thread *thread)
{
	const struct frame *frame = application_frame(thread->stack);
	struct phrase words = { "" };

	if (*pool_text(thread->name))
		phrase_append(&words, "%s", pool_text(thread->name));
	else if (measured(thread->tid))
		phrase_append(&words, "thread %" PRId64, thread->tid);
	if (frame && words.text[0])
		phrase_append(&words, " in %s", frame_words(frame).text);
	return words;
}

static bool outranks(const struct place *a, const struct place *b)
{
	return a->total_ns != b->total_ns ? a->total_ns > b->total_ns : a->count > b->count;
}

static void add(struct places *places, enum place_role role, const struct frame *frame,
		const struct thread *thread, struct pool_id what, int64_t ns)
{
	struct place *place = places->list, *end = places->list + places->count;

	if (!frame || !pool_holds(frame->method))
		return;
	while (place < end && (place->role != role || place->frame.line != frame->line ||
			       place->frame.method.serial != frame->method.serial))
		place++;
	if (place == end) {
		place = places->count < MAX_PLACES ? &places->list[places->count++] : end - 1;
		*place = (struct place){ role_names[role], role, *frame };
	}
	if (!place->count++ || ns > place->max_ns) {
		place->max_ns = ns;
		place->what = what;
		place->thread = *thread;
	}
	place->total_ns = value_add(place->total_ns, ns);
	for (; place > places->list && outranks(place, place - 1); place--) {
		struct place ahead = place[-1];

		place[-1] = *place;
		*place = ahead;
	}
}

static void add_thread(struct places *places, enum place_role role, const struct thread *thread,
		       struct pool_id what, int64_t ns)
{
	add(places, role, application_frame(thread->stack), thread, what, ns);
}

void places_add(struct places *places, const struct event *event)
{
	const struct pause *pause = &event->pause;
	const struct deopt *deopt = &event->deopt;

	if (event->type == EVENT_PAUSE) {
		add_thread(places, PLACE_REQUESTER, &pause->requester,
			   pool_holds(pause->cause) ? pause->cause : pause->operation,
			   pause->duration_ns);
		if (pause->to_stop_ns >= pause->duration_ns / LATE_DIVISOR)
			add_thread(places, PLACE_LATE_THREAD, &pause->last_thread, pause->operation,
				   pause->to_stop_ns);
	} else if (event->type == EVENT_STALL) {
		add_thread(places, PLACE_HOLDER, &event->stall.holder, event->stall.reason,
			   event->stall.duration_ns);
		add_thread(places, PLACE_STALL, &event->stall.thread, event->stall.reason,
			   event->stall.duration_ns);
	} else if (event->type == EVENT_HANDSHAKE) {
		add_thread(places, PLACE_HANDSHAKE, &event->handshake.thread,
			   event->handshake.operation, event->handshake.duration_ns);
	} else if (event->type == EVENT_DEOPT) {
		add(places, PLACE_DEOPT, &(struct frame){ deopt->method, deopt->file, deopt->line },
		    &(struct thread){ NOT_MEASURED }, deopt->reason, 0);
	}
}

void places_keep(const struct places *places)
{
	for (const struct place *place = places->list; place < places->list + places->count;
	     place++) {
		pool_keep(place->frame.method);
		pool_keep(place->frame.file);
		pool_keep(place->what);
		pool_keep(place->thread.name);
		pool_keep(place->thread.stack);
	}
}

const struct place *places_first(const struct places *places, enum place_role role)
{
	for (size_t i = 0; i < places->count; i++) {
		if (places->list[i].role == role)
			return &places->list[i];
	}
	return NULL;
}
