#include "jvm/census.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/clock.h"
#include "base/value.h"
#include "jvm/discover.h"

#define MAX_SCANS_BETWEEN_LOOKS 300
#define MAX_SCANS_BETWEEN_RETRIES 64

struct census_entry {
	pid_t pid;
	bool is_being_looked_at, lacks_room;
	int64_t first_scan, next_scan, rest_until_ns;
	int64_t retry_scans; /* the present wait between retries; 0 unless the JVM is refused */
	uint64_t refusal_checksum;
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
		known ? *known : (struct census_entry){ .pid = pid, .first_scan = census->scans };
}

static void put_off(const struct census *census, struct census_entry *entry)
{
	int64_t age_scans = census->scans - entry->first_scan;

	entry->next_scan = census->scans + value_clamp(age_scans / 4, 1, MAX_SCANS_BETWEEN_LOOKS);
}

static bool is_due(const struct census *census, const struct census_entry *entry, bool has_room,
		   int64_t now_ns)
{
	if (entry->is_being_looked_at || now_ns < entry->rest_until_ns)
		return false;
	return entry->next_scan <= census->scans || (has_room && entry->lacks_room);
}

void census_scan(struct census *census, bool has_room, census_looker *look, void *context)
{
	struct census_list spare = census->previous;
	int64_t now_ns = clock_now_ns(CLOCK_MONOTONIC);

	census->scans++;
	census->previous = census->present;
	census->present = (struct census_list){ spare.entries, 0, spare.capacity };
	discover_processes(enter, census);
	for (size_t i = 0; i < census->present.count; i++) {
		struct census_entry *entry = &census->present.entries[i];

		if (!is_due(census, entry, has_room, now_ns))
			continue;
		entry->is_being_looked_at = look(context, entry->pid);
		put_off(census, entry);
	}
}

static bool refuse(const struct census *census, struct census_entry *entry, const char *refusal)
{
	uint64_t checksum = crc32_z(0, (const Bytef *)refusal, strlen(refusal));
	bool is_news = !entry->retry_scans || checksum != entry->refusal_checksum;

	entry->refusal_checksum = checksum;
	entry->retry_scans = value_clamp(2 * entry->retry_scans, 1, MAX_SCANS_BETWEEN_RETRIES);
	entry->next_scan = census->scans + entry->retry_scans;
	return is_news;
}

bool census_end_look(struct census *census, pid_t pid, const struct census_result *result)
{
	struct census_entry *entry = find(&census->present, pid);

	if (!entry)
		return false;
	entry->is_being_looked_at = false;
	entry->lacks_room = result->lacks_room;
	entry->rest_until_ns = result->rest_until_ns;
	if (result->refusal)
		return refuse(census, entry, result->refusal);
	entry->retry_scans = 0;
	put_off(census, entry);
	return false;
}

bool census_is_refused(const struct census *census, pid_t pid)
{
	const struct census_entry *entry = find(&census->present, pid);

	return entry && entry->retry_scans;
}

size_t census_count_refused(const struct census *census)
{
	size_t refused = 0;

	for (size_t i = 0; i < census->present.count; i++)
		refused += census->present.entries[i].retry_scans != 0;
	return refused;
}

void census_free(struct census *census)
{
	free(census->present.entries);
	free(census->previous.entries);
}
