/* memory.h: what the allocator does with freed memory, while we attach and afterwards. */
#ifndef JVMLAG_MEMORY_H
#define JVMLAG_MEMORY_H

#include <malloc.h>

/*
 * Attaching reads symbols, and then megabytes of kernel types. If freed memory is kept, the second
 * step can reuse the pages of the first.
 */
static inline void memory_keep_freed(void)
{
	mallopt(M_MMAP_THRESHOLD, 32 << 20);
	mallopt(M_TRIM_THRESHOLD, 32 << 20);
}

/* From here on, large blocks get pages of their own, which take no memory until they are used. */
static inline void memory_return_freed(void)
{
	/* Otherwise each thread would keep its own pool of freed memory. */
	mallopt(M_ARENA_MAX, 1);
	mallopt(M_MMAP_THRESHOLD, 64 << 10);
	mallopt(M_TRIM_THRESHOLD, 128 << 10);
	malloc_trim(0);
}

#endif
