#include "analysis/ranking.h"

#include "base/text.h"

void ranking_add(struct ranking *ranking, int64_t score, const struct observation *observation)
{
	size_t place = ranking->count;

	if (place == RANKING_SIZE && score <= ranking->scores[--place])
		return;
	ranking->count = place + 1;
	for (; place > 0 && ranking->scores[place - 1] < score; place--) {
		ranking->scores[place] = ranking->scores[place - 1];
		ranking->entries[place] = ranking->entries[place - 1];
	}
	ranking->scores[place] = score;
	ranking->entries[place] = *observation;
}

void ranking_keep(const struct ranking *ranking)
{
	for (size_t i = 0; i < ranking->count; i++)
		event_keep(&ranking->entries[i].event);
}

static struct tally_entry *find(struct tally *tally, const char *name, const char *cause)
{
	for (size_t i = 0; i < tally->count; i++) {
		if (text_equal(tally->entries[i].name, name) &&
		    text_equal(tally->entries[i].cause, cause))
			return &tally->entries[i];
	}
	return NULL;
}

static bool outranks(const struct tally_entry *a, const struct tally_entry *b)
{
	return a->total_ns != b->total_ns ? a->total_ns > b->total_ns : a->count > b->count;
}

static void add(struct tally *tally, const char *name, const char *cause, int64_t count,
		int64_t total_ns, int64_t max_ns, int64_t gc)
{
	struct tally_entry *entry;
	char shortened[NAME_SIZE];

	if (strlen(name) >= sizeof(shortened)) {
		TEXT_SET(shortened, name);
		name = shortened;
	}
	name = *name ? name : "(unknown)";
	entry = find(tally, name, cause);
	if (!entry && tally->count >= TALLY_SIZE - 1) {
		name = "(other)";
		cause = "";
		entry = find(tally, name, cause);
	}
	if (!entry) {
		entry = &tally->entries[tally->count++];
		*entry = (struct tally_entry){ 0 };
		TEXT_SET(entry->name, name);
		TEXT_SET(entry->cause, cause);
	}
	entry->count = value_add(entry->count, count);
	entry->gc_count = value_add(entry->gc_count, !measured(gc) ? NOT_MEASURED : gc ? count : 0);
	entry->total_ns = value_add(entry->total_ns, total_ns);
	entry->max_ns = value_max(entry->max_ns, max_ns);
	for (; entry > tally->entries && outranks(entry, entry - 1); entry--) {
		struct tally_entry ahead = entry[-1];

		entry[-1] = *entry;
		*entry = ahead;
	}
}

void tally_add(struct tally *tally, const char *name, int64_t count, int64_t total_ns,
	       int64_t max_ns, int64_t gc)
{
	add(tally, name, "", count, total_ns, max_ns, gc);
}

void tally_add_collection(struct tally *tally, const struct collection *collection)
{
	int64_t stopped_ns = collection->concurrent == 1 || measured(collection->stopped_ns)
				     ? collection->stopped_ns
				     : collection->duration_ns;
	char cause[NAME_SIZE];

	TEXT_SET(cause, pool_text(collection->cause));
	add(tally, pool_text(collection->name), cause, 1, stopped_ns, stopped_ns, true);
}

void tally_add_earlier_collections(struct tally *tally, const struct counted_pauses *counted)
{
	if (counted->earlier_collections)
		add(tally, pool_text(counted->collection), "", counted->earlier_collections,
		    counted->earlier_collection_ns, NOT_MEASURED, true);
}
