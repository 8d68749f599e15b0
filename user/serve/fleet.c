/*
 * A process can make any read of its memory or its files wait for ever. So the fleet's thread reads
 * neither: it hands each tick of a member to a worker, as looks.c does with each look.
 */
#include "serve/fleet.h"

#include <errno.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "serve/looks.h"
#include "serve/stuck.h"
#include "view/wording.h"

#define TICKS_PER_SCAN 10
#define EXIT_PATIENCE_NS (300 * NS_PER_MS)
#define FIRST_SCAN_PATIENCE_NS (20 * NS_PER_S)
#define LOOKS_POLL_NS (5 * NS_PER_MS)

struct fleet {
	struct commons commons;
	size_t max_jvms;
	struct workers *tickers;
	struct looks *looks;
	struct member *members;
	bool discovers;
	int64_t ticks_until_scan;
	int64_t next_waiting_tick_ns; /* while we wait for looks, before the caller's timer runs */
};

int fleet_new(const struct fleet_options *options, struct fleet **out, struct error *error)
{
	struct fleet *fleet = calloc(1, sizeof(*fleet));

	if (!fleet)
		return error_no_memory(error);
	fleet->commons.plan = options->plan;
	/* No metric shows a stack. */
	fleet->commons.plan.without_stacks = true;
	fleet->commons.settings = options->settings;
	fleet->commons.metric_count = metrics_list(fleet->commons.metrics);
	pthread_mutex_init(&fleet->commons.scrape_lock, NULL);
	fleet->max_jvms = options->max_jvms;
	fleet->commons.seats = seats_new(options->max_jvms);
	fleet->tickers = workers_new(options->max_jvms, TICK_NS / 2);
	fleet->looks = looks_new(&fleet->commons);
	if (!fleet->commons.seats || !fleet->tickers || !fleet->looks) {
		fleet_free(fleet);
		return error_no_memory(error);
	}
	*out = fleet;
	return 0;
}

int fleet_load_probes(struct fleet *fleet, struct error *error)
{
	return shared_probes_load(&fleet->commons.probes, fleet->max_jvms, error);
}

static void enlist(struct fleet *fleet, struct member *member)
{
	member->next = fleet->members;
	fleet->members = member;
}

int fleet_add_guest(struct fleet *fleet, const struct target_info *target,
		    struct observer *observer, struct error *error)
{
	struct member *member = member_new_guest(&fleet->commons, target);

	if (!member)
		return error_no_memory(error);
	enlist(fleet, member);
	*observer = member_observer(member);
	return 0;
}

static void enlist_new_members(struct fleet *fleet, bool announce)
{
	for (struct member *member = looks_collect(fleet->looks), *next; member; member = next) {
		next = member->next;
		enlist(fleet, member);
		if (announce)
			console_say("attached to %s", wording_target(&member->target).text);
	}
}

static void tick_members(struct fleet *fleet)
{
	int64_t now_ns = clock_now_ns(CLOCK_MONOTONIC);

	for (struct member **link = &fleet->members, *member; (member = *link);) {
		if (job_is_pending(&member->tick)) {
			say_once_if_stuck(&member->tick, member->target.pid, &member->said_stuck);
		} else if (member->has_exited) {
			console_say("%" PRId64 " %s has exited", member->target.pid,
				    member->target.name);
			*link = member->next;
			/* A JVM may be waiting for the seat. */
			if (!seats_have_room(fleet->commons.seats))
				fleet->ticks_until_scan = 0;
			member_free(member);
			continue;
		} else if (now_ns >= member->tick.rest_until_ns) {
			workers_submit(fleet->tickers, &member->tick);
		}
		link = &member->next;
	}
	workers_dispatch(fleet->tickers);
}

/* The members go on ticking meanwhile, so that their rings do not overflow. */
static void await_looks(struct fleet *fleet, int64_t deadline_ns)
{
	for (;; clock_sleep(LOOKS_POLL_NS)) {
		int64_t now_ns = clock_now_ns(CLOCK_MONOTONIC);

		enlist_new_members(fleet, false);
		if (!looks_are_busy(fleet->looks) || now_ns > deadline_ns || interrupt_received())
			return;
		if (now_ns >= fleet->next_waiting_tick_ns) {
			fleet->next_waiting_tick_ns = now_ns + TICK_NS;
			tick_members(fleet);
		}
	}
}

int fleet_add(struct fleet *fleet, const char *name, struct error *error)
{
	int result = looks_begin_named(fleet->looks, name, error);

	if (result)
		return result;
	await_looks(fleet, INT64_MAX);
	return looks_named_failure(fleet->looks, error);
}

static void scan(struct fleet *fleet)
{
	fleet->ticks_until_scan = TICKS_PER_SCAN;
	looks_scan(fleet->looks);
}

void fleet_discover(struct fleet *fleet)
{
	fleet->discovers = true;
	scan(fleet);
	await_looks(fleet, clock_now_ns(CLOCK_MONOTONIC) + FIRST_SCAN_PATIENCE_NS);
}

void fleet_tick(struct fleet *fleet)
{
	if (fleet->discovers && --fleet->ticks_until_scan <= 0)
		scan(fleet);
	enlist_new_members(fleet, true);
	tick_members(fleet);
}

size_t fleet_size(const struct fleet *fleet)
{
	size_t size = 0;

	for (const struct member *member = fleet->members; member; member = member->next)
		size++;
	return size;
}

void fleet_print_metrics(struct fleet *fleet, FILE *out)
{
	struct exported_jvm *current = NULL, **last_link = &current;
	size_t refused = looks_count_refused(fleet->looks);

	for (struct member *member = fleet->members; member; member = member->next) {
		/* A stuck member's figures are out of date, so it counts as refused instead. */
		if (job_is_stuck(&member->tick)) {
			refused++;
			continue;
		}
		*last_link = &member->exported;
		last_link = &member->exported.next;
	}
	*last_link = NULL;
	pthread_mutex_lock(&fleet->commons.scrape_lock);
	metrics_print(out, fleet->commons.metrics, fleet->commons.metric_count, current, refused);
	pthread_mutex_unlock(&fleet->commons.scrape_lock);
}

void fleet_free(struct fleet *fleet)
{
	bool workers_ended;

	if (!fleet)
		return;
	workers_ended = looks_free(fleet->looks, EXIT_PATIENCE_NS, &fleet->members);
	workers_ended &= workers_free(fleet->tickers, EXIT_PATIENCE_NS);
	shared_probes_prepare_exit(&fleet->commons.probes);
	for (struct member *member = fleet->members; member; member = member->next) {
		if (member->source && !job_is_pending(&member->tick))
			source_prepare_exit(member->source);
	}
	/* A stuck worker may yet wake and use the fleet, so our exit must free it. */
	if (!workers_ended)
		return;
	for (struct member *member; (member = fleet->members);) {
		fleet->members = member->next;
		member_free(member);
	}
	shared_probes_free(&fleet->commons.probes);
	seats_free(fleet->commons.seats);
	free(fleet);
}
