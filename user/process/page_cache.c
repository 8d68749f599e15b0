#include "process/page_cache.h"

#include <string.h>

#include "base/value.h"

void page_cache_begin(struct page_cache *cache, const struct process *process)
{
	cache->process = process;
	memset(cache->addresses, 0, sizeof(cache->addresses));
}

size_t page_cache_read(struct page_cache *cache, uint64_t address, void *out, size_t size)
{
	size_t done = 0;

	while (done < size) {
		uint64_t within = (address + done) % CACHE_PAGE_BYTES,
			 page = address + done - within;
		size_t index = page / CACHE_PAGE_BYTES % CACHED_PAGES,
		       length = MIN(size - done, CACHE_PAGE_BYTES - within);

		if (cache->addresses[index] != page)
			cache->addresses[index] =
				process_read(cache->process, page, cache->pages[index],
					     CACHE_PAGE_BYTES)
					? page
					: 0;
		if (!cache->addresses[index])
			break;
		memcpy((char *)out + done, cache->pages[index] + within, length);
		done += length;
	}
	return done;
}

uint64_t page_cache_number(struct page_cache *cache, uint64_t address, size_t size)
{
	uint64_t number = 0;

	return page_cache_read(cache, address, &number, size) == size ? number : 0;
}
