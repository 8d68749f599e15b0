/*
 * page_cache.h: many small reads of a process's memory, with a system call for each page and not
 * for each read. What is read may be as old as the cache.
 */
#ifndef JVMLAG_PAGE_CACHE_H
#define JVMLAG_PAGE_CACHE_H

#include <stddef.h>

#include "process/process.h"

#define CACHE_PAGE_BYTES 4096
#define CACHED_PAGES 61

struct page_cache {
	const struct process *process;
	uint64_t addresses[CACHED_PAGES];
	char pages[CACHED_PAGES][CACHE_PAGE_BYTES];
};

/* Empties the cache. It writes to none of the pages, so those that stay unused take no memory. */
void page_cache_begin(struct page_cache *cache, const struct process *process);
/* Returns how many of the bytes could be read. */
size_t page_cache_read(struct page_cache *cache, uint64_t address, void *out, size_t size);
/* An unsigned number of up to 8 bytes; 0 if unreadable. */
uint64_t page_cache_number(struct page_cache *cache, uint64_t address, size_t size);

#endif
