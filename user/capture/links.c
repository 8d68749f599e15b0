#include "capture/links.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "capture/cards.h"

#define ANY_SUBJECT SUBJECT_COUNT

static enum site_group group_of(const struct plan *plan, enum subject subject)
{
	if (subject == SUBJECT_DEOPTS)
		return GROUP_DEOPTS;
	if (subject == SUBJECT_HANDSHAKES)
		return GROUP_HANDSHAKES;
	if (subject == SUBJECT_CARDS && cards_have_switch(plan))
		return GROUP_CONCURRENT_CARDS;
	return GROUP_STEADY;
}

/* An address can have only one site, so of two sites there, the later must do the work of both. */
static bool is_wanted(const struct intake *intake, size_t index)
{
	const struct planned_site *sites = intake->plan->sites;

	for (size_t later = index + 1; later < intake->plan->site_count; later++) {
		if (sites[later].site.address == sites[index].site.address &&
		    sites[later].subject != sites[index].subject &&
		    target_measures(intake->target, sites[later].subject))
			return false;
	}
	return target_measures(intake->target, sites[index].subject);
}

static int attach_some(struct links *links, enum site_group group, const struct library *library,
		       enum subject subject)
{
	const struct intake *intake = links->intake;
	struct link_set *set = &links->groups[group];
	uint32_t sites[MAX_SITES];
	size_t count = 0;
	int result;

	for (uint32_t i = 0; i < intake->plan->site_count; i++) {
		const struct planned_site *site = &intake->plan->sites[i];

		if (site->library == library && group_of(intake->plan, site->subject) == group &&
		    (subject == ANY_SUBJECT || site->subject == subject) && is_wanted(intake, i))
			sites[count++] = i;
	}
	if (!count)
		return 0;
	result = probes_attach(links->probes, intake->slot, intake->jvm->process, library, sites,
			       count, &set->links[set->count]);
	set->count += !result;
	return result;
}

static void explain_refusal(struct intake *intake, enum subject subject, int result)
{
	char reason[REASON_SIZE];

	if (!intake->slot->origin_ns && result == -EMFILE) {
		target_lacks(intake->target, subject,
			     "its probes would take too many open files; raise 'ulimit -n'");
	} else if (!intake->slot->origin_ns) {
		target_lacks(intake->target, subject,
			     "the kernel could not place its probe: %s; it needs "
			     "CONFIG_UPROBE_EVENTS, and the JVM must run the code of its "
			     "library's file",
			     strerror(-result));
	} else if (!intake->jvm_is_exiting(intake)) {
		snprintf(reason, sizeof(reason),
			 "its probes were taken off to spare the JVM, and could not be put back: "
			 "%s; attach again",
			 strerror(-result));
		intake_reduce(intake, subject, COVERAGE_PARTIAL, reason);
	}
}

/* A site that the kernel refuses costs only the subject that it belongs to. */
static void attach_library(struct links *links, enum site_group group,
			   const struct library *library)
{
	if (attach_some(links, group, library, ANY_SUBJECT) == 0)
		return;
	for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++) {
		int result = attach_some(links, group, library, subject);

		if (result)
			explain_refusal(links->intake, subject, result);
	}
}

void links_attach(struct links *links, enum site_group group)
{
	const struct plan *plan = links->intake->plan;

	/* A plan lists each library's sites together. */
	for (size_t i = 0; i < plan->site_count; i++) {
		if (i == 0 || plan->sites[i].library != plan->sites[i - 1].library)
			attach_library(links, group, plan->sites[i].library);
	}
}

void links_detach(struct links *links, enum site_group group)
{
	struct link_set *set = &links->groups[group];

	while (set->count)
		probes_detach(set->links[--set->count]);
}

void links_switch(struct links *links, enum site_group group, struct probe_switch *wish)
{
	struct link_set *set = &links->groups[group];

	if (wish->is_wanted != wish->is_on && !tasks_await_map_lock(links->tasks, MAP_LOCK_FREE, 0))
		return;
	if (!wish->is_wanted) {
		links_detach(links, group);
	} else if (!set->count && !set->is_given_up) {
		links_attach(links, group);
		set->is_given_up = !set->count;
	}
	wish->is_on = set->count;
}
