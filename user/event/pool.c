#include "event/pool.h"

#include <stdlib.h>

#include "base/text.h"
#include "base/value.h"

#define MAX_ENTRIES_PER_TURN 2048
#define FNV_PRIME UINT64_C(0x100000001b3)

struct pool_entry {
	uint64_t serial; /* 0 while the entry is free */
	struct pool_entry *next; /* in its bucket, or among the free entries */
	void *bytes;
	uint32_t size;
	bool is_stack, is_kept;
};

struct pool {
	uint64_t last_serial, turns;
	size_t capacity, ever_used;
	size_t entries_per_turn, added_this_turn;
	struct pool_entry *free_entries;
	struct pool_entry **buckets; /* as many as entries_per_turn */
	struct pool_entry entries[];
};

struct pool *pool_new(size_t max_entries)
{
	struct pool *pool = calloc(1, sizeof(*pool) + max_entries * sizeof(pool->entries[0]));

	if (!pool)
		return NULL;
	pool->capacity = max_entries;
	/* Two turns' worth are alive at once, which leaves at least half for what is kept. */
	pool->entries_per_turn = MIN(max_entries / 4, MAX_ENTRIES_PER_TURN);
	pool->buckets = calloc(pool->entries_per_turn, sizeof(struct pool_entry *));
	if (pool->buckets)
		return pool;
	free(pool);
	return NULL;
}

void pool_free(struct pool *pool)
{
	if (!pool)
		return;
	for (size_t i = 0; i < pool->ever_used; i++)
		free(pool->entries[i].bytes);
	free(pool->buckets);
	free(pool);
}

/* The pool's address is the seed, so that a file cannot choose texts that all share a bucket. */
static struct pool_entry **bucket_of(const struct pool *pool, const uint8_t *bytes, size_t size)
{
	uint64_t hash = (uintptr_t)pool;

	for (size_t i = 0; i < size; i++)
		hash = (hash ^ bytes[i]) * FNV_PRIME;
	return &pool->buckets[(uint32_t)(hash ^ hash >> 32) % (uint32_t)pool->entries_per_turn];
}

static void take_turn(struct pool *pool)
{
	for (size_t i = 0; i < pool->entries_per_turn; i++) {
		for (struct pool_entry **link = &pool->buckets[i], *entry; (entry = *link);) {
			if (entry->is_kept) {
				entry->is_kept = false;
				link = &entry->next;
				continue;
			}
			*link = entry->next;
			free(entry->bytes);
			*entry = (struct pool_entry){ .next = pool->free_entries };
			pool->free_entries = entry;
		}
	}
	pool->added_this_turn = 0;
	pool->turns++;
}

static struct pool_entry *take_entry(struct pool *pool)
{
	struct pool_entry *entry = pool->free_entries;

	if (!entry)
		return pool->ever_used < pool->capacity ? &pool->entries[pool->ever_used++] : NULL;
	pool->free_entries = entry->next;
	return entry;
}

static struct pool_id kept_id(struct pool_entry *entry)
{
	struct pool_id id = { entry, entry->serial };

	pool_keep(id);
	return id;
}

static struct pool_id add(struct pool *pool, const void *bytes, size_t size, bool is_stack)
{
	struct pool_entry **bucket = bucket_of(pool, bytes, size), *entry;
	void *copy;

	for (entry = *bucket; entry; entry = entry->next) {
		if (entry->size == size && entry->is_stack == is_stack &&
		    memcmp(entry->bytes, bytes, size) == 0)
			return kept_id(entry);
	}
	/* A deep stack counts as several entries, so that the bound is on memory too. */
	pool->added_this_turn += 1 + size / POOL_TEXT_SIZE;
	if (pool->added_this_turn > pool->entries_per_turn)
		take_turn(pool);
	copy = malloc(MAX(size, 1));
	entry = copy ? take_entry(pool) : NULL;
	if (!entry) {
		free(copy);
		return (struct pool_id){ 0 };
	}
	*entry = (struct pool_entry){ ++pool->last_serial, *bucket, memcpy(copy, bytes, size),
				      (uint32_t)size, is_stack };
	*bucket = entry;
	return kept_id(entry);
}

struct pool_id pool_add_bytes(struct pool *pool, const char *bytes, size_t length)
{
	char clean[POOL_TEXT_SIZE];

	if (!length)
		return (struct pool_id){ 0 };
	text_clean(clean, sizeof(clean), bytes, length);
	return add(pool, clean, strlen(clean) + 1, false);
}

struct pool_id pool_add_text(struct pool *pool, const char *text)
{
	return pool_add_bytes(pool, text, strlen(text));
}

struct pool_id pool_add_stack(struct pool *pool, const struct stack *stack)
{
	return add(pool, stack,
		   offsetof(struct stack, frames) + stack->depth * sizeof(struct frame), true);
}

bool pool_holds(struct pool_id id)
{
	return id.entry && id.entry->serial == id.serial;
}

const char *pool_text(struct pool_id id)
{
	return pool_holds(id) && !id.entry->is_stack ? id.entry->bytes : "";
}

const struct stack *pool_stack(struct pool_id id)
{
	return pool_holds(id) && id.entry->is_stack ? id.entry->bytes : NULL;
}

uint64_t pool_turns(const struct pool *pool)
{
	return pool->turns;
}

void pool_keep(struct pool_id id)
{
	const struct stack *stack;

	if (!pool_holds(id) || id.entry->is_kept)
		return;
	id.entry->is_kept = true;
	stack = pool_stack(id);
	for (size_t i = 0; stack && i < stack->depth; i++) {
		pool_keep(stack->frames[i].method);
		pool_keep(stack->frames[i].file);
	}
}

size_t pool_index(const struct pool *pool, struct pool_id id)
{
	return (size_t)(id.entry - pool->entries);
}
