/* Reading flags, offsets and names out of a running HotSpot. */
#include <fnmatch.h>
#include <stdlib.h>

#include "base/label.h"
#include "base/text.h"
#include "jvm/hotspot/internal.h"

int64_t hotspot_flag(const struct hotspot *hotspot, const char *name, size_t size)
{
	int64_t address = vmstructs_get(hotspot->vmstructs, label_printf("-XX:%s", name).text);
	int64_t value = process_number(hotspot->jvm.process, (uint64_t)address, size);

	return measured(value) ? value : 0;
}

void hotspot_static_string(const struct hotspot *hotspot, const char *name, char *out, size_t size)
{
	const struct process *process = hotspot->jvm.process;

	process_string(process,
		       process_word(process, (uint64_t)vmstructs_get(hotspot->vmstructs, name)),
		       out, size);
}

uint64_t hotspot_need(const struct hotspot *hotspot, struct planner *planner, const char *names)
{
	int64_t value = vmstructs_get(hotspot->vmstructs, names);

	return planner_check(planner, measured(value), names) ? (uint64_t)value : 0;
}

uint32_t hotspot_offset(const struct hotspot *hotspot, struct planner *planner, const char *names)
{
	return (uint32_t)hotspot_need(hotspot, planner, names);
}

uint32_t hotspot_optional(const struct hotspot *hotspot, const char *names)
{
	int64_t value = vmstructs_get(hotspot->vmstructs, names);

	return (uint32_t)MAX(value, 0);
}

uint64_t hotspot_follow(const struct hotspot *hotspot, struct planner *planner, uint64_t base,
			const char *names)
{
	uint64_t pointer =
		process_word(hotspot->jvm.process, base + hotspot_need(hotspot, planner, names));

	planner_check(planner, pointer, names);
	return pointer;
}

uint64_t hotspot_heap(const struct hotspot *hotspot, struct planner *planner)
{
	return hotspot_follow(hotspot, planner, 0, "Universe::_collectedHeap");
}

uint64_t hotspot_variable(const struct hotspot *hotspot, const char *symbol)
{
	return process_word(hotspot->jvm.process, library_address(hotspot->library, symbol));
}

bool hotspot_read_names(const struct hotspot *hotspot, const char *symbol, struct name_list *list)
{
	struct symbol array = { 0 };

	library_symbol(hotspot->library, symbol, &array);
	list->count = MIN(array.size / sizeof(list->strings[0]), COUNT_OF(list->strings));
	if (!process_read(hotspot->jvm.process, array.address, list->strings,
			  list->count * sizeof(list->strings[0])))
		list->count = 0;
	return list->count;
}

bool hotspot_listed_name(const struct hotspot *hotspot, const struct name_list *list,
			 uint64_t index, char name[NAME_SIZE])
{
	return index < list->count &&
	       library_string(hotspot->library, list->strings[index], name, NAME_SIZE);
}

bool hotspot_class_name(const struct hotspot *hotspot, uint64_t first_word, char name[NAME_SIZE])
{
	char symbol[2 * NAME_SIZE];
	const char *length = symbol + strlen("_ZTV");

	if (!library_name_at(hotspot->library, first_word - VTABLE_HEADER_BYTES, symbol,
			     sizeof(symbol)) ||
	    !text_starts(symbol, "_ZTV"))
		return false;
	text_copy(name, NAME_SIZE, length + strspn(length, "0123456789"));
	return true;
}

bool hotspot_is_instance(const struct hotspot *hotspot, uint64_t object, const char *pattern)
{
	char name[NAME_SIZE];

	return hotspot_class_name(hotspot, process_word(hotspot->jvm.process, object), name) &&
	       fnmatch(pattern, name, 0) == 0;
}

struct page_cache *hotspot_cache(struct hotspot *hotspot)
{
	if (!hotspot->cache)
		hotspot->cache = malloc(sizeof(*hotspot->cache));
	if (hotspot->cache)
		page_cache_begin(hotspot->cache, hotspot->jvm.process);
	return hotspot->cache;
}

const char *hotspot_token_name(struct hotspot *hotspot, struct token_names *names, uint64_t token,
			       name_finder *find)
{
	size_t free_entry = MIN(names->count, COUNT_OF(names->known) - 1);

	for (size_t i = 0; i < names->count; i++) {
		if (names->known[i].token == token)
			return names->known[i].name;
	}
	names->count = free_entry;
	if (!find(hotspot, token, names->known[free_entry].name))
		return "";
	names->known[free_entry].token = token;
	names->count++;
	return names->known[free_entry].name;
}
