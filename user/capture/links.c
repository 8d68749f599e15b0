/* Attaching a plan with as few links as can be, since each takes long to close. */
#include <string.h>

#include "capture/internal.h"

#define ANY_SUBJECT SUBJECT_COUNT

static enum site_group group_of(const struct plan *plan, enum subject subject)
{
	if (subject == SUBJECT_DEOPTS)
		return GROUP_DEOPTS;
	if (subject == SUBJECT_CARDS && plan->cards_outside_pauses && !plan->layout.cards.read_all)
		return GROUP_CONCURRENT_CARDS;
	return GROUP_STEADY;
}

static int attach_some(struct capture *capture, enum site_group group,
		       const struct library *library, enum subject subject)
{
	uint32_t sites[MAX_SITES];
	struct link_set *set = &capture->groups[group];
	size_t count = 0;
	int result;

	for (uint32_t i = 0; i < capture->plan.site_count; i++) {
		const struct planned_site *site = &capture->plan.sites[i];

		if (site->library == library && group_of(&capture->plan, site->subject) == group &&
		    (subject == ANY_SUBJECT || site->subject == subject) &&
		    target_measures(capture->target, site->subject))
			sites[count++] = i;
	}
	if (!count)
		return 0;
	result = probes_attach(capture->probes, capture->slot, capture->jvm->process, library,
			       sites, count, &set->links[set->count]);
	set->count += !result;
	return result;
}

/* A site that the kernel refuses costs its own subject, and no other. */
static void attach_library(struct capture *capture, enum site_group group,
			   const struct library *library)
{
	if (attach_some(capture, group, library, ANY_SUBJECT) == 0)
		return;
	for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++) {
		int result = attach_some(capture, group, library, subject);

		if (result && !capture->slot->origin_ns)
			target_lacks(capture->target, subject,
				     "the kernel could not place its probe: %s; it needs "
				     "CONFIG_UPROBE_EVENTS, and the JVM must run the code of its "
				     "library's file",
				     strerror(-result));
	}
}

void capture_attach_group(struct capture *capture, enum site_group group)
{
	const struct planned_site *sites = capture->plan.sites;

	/* A plan lists each library's sites together. */
	for (size_t i = 0; i < capture->plan.site_count; i++) {
		if (i == 0 || sites[i].library != sites[i - 1].library)
			attach_library(capture, group, sites[i].library);
	}
}

void capture_detach_group(struct capture *capture, enum site_group group)
{
	struct link_set *set = &capture->groups[group];

	while (set->count)
		probes_detach(set->links[--set->count]);
}
