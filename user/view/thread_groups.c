#include "view/thread_groups.h"

#include <stdlib.h>

#include "base/text.h"
#include "view/wording.h"

#define NAMED_MEMBERS 6
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* The more urgent a group is, the earlier it is listed. */
enum urgency {
	URGENCY_NOTHING_TO_SHOW,
	URGENCY_USUAL,
	URGENCY_HOLDER,
	URGENCY_BLOCKED,
};

/* Threads without a stack are not known to do the same, so each stands alone. */
static int compare_doings(const struct dumped_thread *a, const struct dumped_thread *b)
{
	if (a->thread.stack.serial != b->thread.stack.serial)
		return COMPARE(a->thread.stack.serial, b->thread.stack.serial);
	if (!pool_holds(a->thread.stack))
		return COMPARE(a->thread.tid, b->thread.tid);
	return a->blocked_by.tid != b->blocked_by.tid
		       ? COMPARE(a->blocked_by.tid, b->blocked_by.tid)
		       : strcmp(a->state, b->state);
}

static int compare_threads(const void *first, const void *second)
{
	const struct dumped_thread *a = *(const struct dumped_thread *const *)first,
				   *b = *(const struct dumped_thread *const *)second;
	int order = compare_doings(a, b);

	return order ? order : COMPARE(a->thread.tid, b->thread.tid);
}

static enum urgency urgency_of(const struct thread_group *group)
{
	if (text_equal(group->threads[0]->state, "blocked"))
		return URGENCY_BLOCKED;
	if (group->holds_others_up)
		return URGENCY_HOLDER;
	return pool_holds(group->threads[0]->thread.stack) || group->cpu_ns > 0
		       ? URGENCY_USUAL
		       : URGENCY_NOTHING_TO_SHOW;
}

static int compare_groups(const void *first, const void *second)
{
	const struct thread_group *a = first, *b = second;

	if (urgency_of(a) != urgency_of(b))
		return COMPARE(urgency_of(b), urgency_of(a));
	if (a->cpu_ns != b->cpu_ns && urgency_of(a) != URGENCY_BLOCKED)
		return COMPARE(b->cpu_ns, a->cpu_ns);
	return a->count != b->count ? COMPARE(b->count, a->count)
				    : COMPARE(a->threads[0]->thread.tid, b->threads[0]->thread.tid);
}

static void mark_holder(struct thread_groups *groups, int64_t tid)
{
	for (struct thread_group *group = groups->list;
	     measured(tid) && group < groups->list + groups->count; group++) {
		for (size_t i = 0; i < group->count; i++)
			group->holds_others_up |= group->threads[i]->thread.tid == tid;
	}
}

bool thread_groups_make(const struct thread_dump *dump, struct thread_groups *groups)
{
	const struct dumped_thread **order =
		(const struct dumped_thread **)calloc(dump->count + 1, sizeof(const void *));

	*groups = (struct thread_groups){ dump, order, 0,
					  calloc(dump->count + 1, sizeof(*groups->list)) };
	if (!order || !groups->list)
		return false;
	for (size_t i = 0; i < dump->count; i++)
		order[i] = &dump->threads[i];
	qsort((void *)order, dump->count, sizeof(const void *), compare_threads);
	for (size_t i = 0; i < dump->count; i++) {
		struct thread_group *group;

		if (!i || compare_doings(order[i - 1], order[i]))
			groups->list[groups->count++].threads = &order[i];
		group = &groups->list[groups->count - 1];
		group->count++;
		group->cpu_ns = value_add(group->cpu_ns, order[i]->cpu_ns);
		group->cpu_wait_ns = value_add(group->cpu_wait_ns, order[i]->cpu_wait_ns);
	}
	for (size_t i = 0; i < groups->count; i++)
		mark_holder(groups, groups->list[i].threads[0]->blocked_by.tid);
	qsort(groups->list, groups->count, sizeof(*groups->list), compare_groups);
	return true;
}

void thread_groups_free(struct thread_groups *groups)
{
	free((void *)groups->order);
	free(groups->list);
}

struct phrase thread_groups_total(const struct thread_groups *groups)
{
	static const char *const states[] = { "running", "native", "blocked", "waiting" };
	struct phrase phrase = { "" };

	phrase_append(&phrase, "%zu Java threads:", groups->dump->count);
	for (size_t state = 0; state < COUNT_OF(states); state++) {
		size_t count = 0;

		for (size_t i = 0; i < groups->dump->count; i++)
			count += text_equal(groups->dump->threads[i].state, states[state]);
		phrase_append(&phrase, "%s %zu %s", state ? "," : "", count, states[state]);
	}
	return phrase;
}

struct phrase thread_group_heading(const struct thread_group *group)
{
	const struct dumped_thread *first = group->threads[0];
	const struct frame *frame = application_frame(first->thread.stack);
	struct phrase phrase = { "" };

	if (group->count > 1)
		phrase_append(&phrase, "%zu threads", group->count);
	else
		phrase_append(&phrase, "%s", or_dash(pool_text(first->thread.name)));
	phrase_append(&phrase, " %s",
		      text_equal(first->state, "native") ? "in native code" : first->state);
	if (frame)
		phrase_append(&phrase, " in %s", pool_text(frame->method));
	if (measured(first->blocked_by.tid))
		phrase_item(&phrase, "held by %s", pool_text(first->blocked_by.name));
	return phrase;
}

struct phrase thread_group_members(const struct thread_groups *groups,
				   const struct thread_group *group)
{
	struct phrase phrase = { "" };

	phrase_append(
		&phrase, "CPU %s, waiting for one %s",
		units_percent(100 * value_ratio(group->cpu_ns, groups->dump->interval_ns)).text,
		units_percent(100 * value_ratio(group->cpu_wait_ns, groups->dump->interval_ns))
			.text);
	if (group->count == 1)
		phrase_item(&phrase, "tid %s", units_plain(group->threads[0]->thread.tid).text);
	for (size_t i = 0; group->count > 1 && i < MIN(group->count, NAMED_MEMBERS); i++)
		phrase_append(&phrase, "%s %s", i ? "," : ":",
			      pool_text(group->threads[i]->thread.name));
	if (group->count > NAMED_MEMBERS)
		phrase_item(&phrase, "and %zu more", group->count - NAMED_MEMBERS);
	return phrase;
}
