#include "serve/census.h"

#include <stdlib.h>

#include "base/value.h"
#include "jvm/discover.h"

#define MAX_SCANS_BETWEEN_LOOKS 300
#define BEING_LOOKED_AT (INT64_MAX - 1)
#define REFUSED INT64_MAX

struct census_entry {
	pid_t pid;
	int64_t first_scan, next_scan;
};

static int by_pid(const void *pid, const void *entry)
{
	return *(const pid_t *)pid - ((const struct census_entry *)entry)->pid;
}

static struct census_entry *find(const struct census_list *list, pid_t pid)
{
	return list->count
		       ? bsearch(&pid, list->entries, list->count, sizeof(*list->entries), by_pid)
		       : NULL;
}

static void enter(void *context, pid_t pid)
{
	struct census *census = context;
	struct census_list *list = &census->present;
	const struct census_entry *known = find(&census->previous, pid);

	if (list->count == list->capacity) {
		size_t capacity = 2 * list->capacity + 256;
		struct census_entry *grown = reallocarray(list->entries, capacity, sizeof(*grown));

		if (!grown)
			return;
		*list = (struct census_list){ grown, list->count, capacity };
	}
	list->entries[list->count++] =
		known ? *known : (struct census_entry){ pid, census->scans, census->scans };
}

static void put_off(const struct census *census, struct census_entry *entry, int64_t least_scans)
{
	int64_t usual =
		value_clamp((census->scans - entry->first_scan) / 4, 1, MAX_SCANS_BETWEEN_LOOKS);

	entry->next_scan = census->scans + MAX(usual, least_scans);
}

void census_scan(struct census *census, census_looker *look, void *context)
{
	struct census_list spare = census->previous;

	census->scans++;
	census->previous = census->present;
	census->present = (struct census_list){ spare.entries, 0, spare.capacity };
	discover_processes(enter, census);
	for (size_t i = 0; i < census->present.count; i++) {
		struct census_entry *entry = &census->present.entries[i];

		if (entry->next_scan > census->scans)
			continue;
		if (look(context, entry->pid))
			entry->next_scan = BEING_LOOKED_AT;
		else
			put_off(census, entry, 0);
	}
}

void census_put_off(struct census *census, pid_t pid, int64_t least_scans)
{
	struct census_entry *entry = find(&census->present, pid);

	if (entry)
		put_off(census, entry, least_scans);
}

void census_refuse(struct census *census, pid_t pid)
{
	struct census_entry *entry = find(&census->present, pid);

	if (entry)
		entry->next_scan = REFUSED;
}

size_t census_refused(const struct census *census)
{
	size_t refused = 0;

	for (size_t i = 0; i < census->present.count; i++)
		refused += census->present.entries[i].next_scan == REFUSED;
	return refused;
}

void census_free(struct census *census)
{
	free(census->present.entries);
	free(census->previous.entries);
}
