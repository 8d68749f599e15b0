#include "serve/member.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "session/console.h"

#define TICKS_PER_EXIT_CHECK 8

static void on_observation(void *context, const struct observation *observation)
{
	struct member *member = context;
	const struct event *event = &observation->event;
	struct phrase warning;
	bool is_judged = judge_observe(&member->judge, observation);

	pthread_mutex_lock(&member->commons->scrape_lock);
	if (event->type == EVENT_COVERAGE)
		target_apply_coverage(&member->target, &event->coverage);
	totals_observe(&member->exported.totals, observation);
	if (is_judged)
		member->exported.standing = member->judge.standing;
	pthread_mutex_unlock(&member->commons->scrape_lock);
	if (warnings_word(&member->warnings, event, &warning))
		console_warn("process %" PRId64 ": %s", member->target.pid, warning.text);
}

static void on_sample(void *context, const struct sample *sample)
{
	struct member *member = context;
	struct commons *commons = member->commons;

	pthread_mutex_lock(&commons->scrape_lock);
	totals_add_sample(&member->exported.totals, commons->metrics, commons->metric_count,
			  sample);
	pthread_mutex_unlock(&commons->scrape_lock);
}

struct observer member_observer(struct member *member)
{
	return (struct observer){ on_observation, on_sample, member };
}

static void on_event(void *context, const struct event *event)
{
	monitor_add(context, event);
}

/* Closing a JVM's files can block too, so the worker does that and not the fleet's thread. */
static void tick(struct job *job)
{
	struct member *member = (struct member *)job;

	source_tick(member->source);
	member->has_exited =
		++member->ticks % TICKS_PER_EXIT_CHECK == 0 && source_check_exit(member->source);
	if (member->has_exited)
		source_detach(member->source);
}

void member_free(struct member *member)
{
	monitor_free(member->monitor);
	judge_free(&member->judge);
	source_free(member->source);
	if (member->seated_pid)
		seats_give_back(member->commons->seats, member->seated_pid);
	free(member);
}

static void export_target(struct member *member, const struct target_info *target)
{
	member->target = *target;
	member->judge = (struct judge){ &member->target,
					settings_complete(member->commons->settings, target) };
	metrics_init_jvm(&member->exported, &member->target);
}

static int explain_seating(int result, pid_t pid, struct error *error)
{
	if (result == -ENOSPC)
		error_describe(error, "no room to watch process %d as well; raise --max-jvms", pid);
	return result;
}

/*
 * Planning reads the JVM's debug files, which can block for ever, so the seat is taken only
 * afterwards. The check beforehand saves planning for a JVM that would get no seat.
 */
static int plan_and_take_seat(struct member *member, struct error *error)
{
	struct commons *commons = member->commons;
	pid_t pid = source_pid(member->source);
	int result = explain_seating(seats_check(commons->seats, pid), pid, error);

	if (!result)
		result = source_plan(member->source, &commons->plan, error);
	if (!result)
		result = explain_seating(seats_take(commons->seats, pid), pid, error);
	if (!result)
		member->seated_pid = pid;
	return result;
}

static int attach(struct member *member, struct error *error)
{
	const struct target_info *target = source_target(member->source);
	int result = plan_and_take_seat(member, error);

	if (!result)
		result = source_attach(member->source, &member->commons->probes, error);
	if (result)
		return result;
	export_target(member, target);
	member->monitor = monitor_new(target, source_pool(member->source), &member->judge.settings,
				      member_observer(member));
	if (!member->monitor)
		return error_no_memory(error);
	source_start(member->source, (struct event_sink){ on_event, member->monitor });
	source_defer_idle_ticks(member->source, INT64_MAX);
	return 0;
}

int member_attach(struct commons *commons, struct source *source, struct member **out,
		  struct error *error)
{
	struct member *member = calloc(1, sizeof(*member));
	int result;

	if (!member) {
		source_free(source);
		return error_no_memory(error);
	}
	member->tick.run = tick;
	member->commons = commons;
	member->source = source;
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
	export_target(member, target);
	return member;
}
