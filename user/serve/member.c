#include "serve/member.h"

#include <errno.h>
#include <stdlib.h>

#define TICKS_PER_EXIT_CHECK 8
/* Nothing that is served holds on to a text. */
#define MEMBER_POOL_ENTRIES 512

static void on_observation(void *context, const struct observation *observation)
{
	struct member *member = context;

	pthread_mutex_lock(&member->commons->totals_lock);
	totals_observe(&member->exported.totals, observation);
	pthread_mutex_unlock(&member->commons->totals_lock);
}

static void on_sample(void *context, const struct sample *sample)
{
	struct member *member = context;
	struct commons *commons = member->commons;

	pthread_mutex_lock(&commons->totals_lock);
	totals_add_sample(&member->exported.totals, commons->metrics, commons->metric_count,
			  sample);
	pthread_mutex_unlock(&commons->totals_lock);
}

struct observer member_observer(struct member *member)
{
	return (struct observer){ on_observation, on_sample, member };
}

static void on_event(void *context, const struct event *event)
{
	monitor_add(context, event);
}

void member_detach(struct member *member)
{
	capture_free(member->capture);
	member->capture = NULL;
}

static void let_go(struct member *member)
{
	member_detach(member);
	jvm_close(member->jvm);
	member->jvm = NULL;
}

static void tick(struct job *job)
{
	struct member *member = (struct member *)job;

	capture_tick(member->capture);
	if (++member->ticks % TICKS_PER_EXIT_CHECK == 0 && process_exited(member->jvm->process))
		let_go(member);
}

void member_free(struct member *member)
{
	let_go(member);
	monitor_free(member->monitor);
	pool_free(member->pool);
	free(member);
}

static int attach(struct member *member, struct error *error)
{
	const struct commons *commons = member->commons;
	struct settings settings;
	int result;

	jvm_describe(member->jvm, &member->target);
	member->pool = pool_new(MEMBER_POOL_ENTRIES);
	if (member->pool)
		member->capture = capture_new(member->jvm, &commons->options->plan, &member->target,
					      member->pool);
	if (!member->capture)
		return error_no_memory(error);
	result = capture_attach(member->capture, commons->probes, error);
	if (result)
		return result;
	settings = settings_complete(commons->options->settings, &member->target);
	member->monitor =
		monitor_new(&member->target, member->pool, &settings, member_observer(member));
	if (!member->monitor)
		return error_no_memory(error);
	metrics_init_jvm(&member->exported, &member->target);
	capture_start(member->capture);
	capture_deliver(member->capture, (struct event_sink){ on_event, member->monitor });
	return 0;
}

int member_attach(struct commons *commons, struct jvm *jvm, struct member **out,
		  struct error *error)
{
	struct member *member = calloc(1, sizeof(*member));
	int result;

	if (!member) {
		jvm_close(jvm);
		return error_no_memory(error);
	}
	member->tick.run = tick;
	member->commons = commons;
	member->jvm = jvm;
	result = attach(member, error);
	if (result)
		member_free(member);
	else
		*out = member;
	return result;
}

struct member *member_new_guest(struct commons *commons, const struct target_info *target)
{
	struct member *member = calloc(1, sizeof(*member));

	if (!member)
		return NULL;
	member->commons = commons;
	member->target = *target;
	metrics_init_jvm(&member->exported, &member->target);
	return member;
}
