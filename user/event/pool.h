/*
 * pool.h: the texts and stacks of one stream of events. Each is stored once, and events hold its
 * id.
 *
 * The pool is bounded. After every so many new entries it takes a turn, and drops each entry that
 * has been neither added again nor kept since the turn before. So whoever holds an id for longer
 * than a few events calls pool_keep() on it after each turn. The id of a dropped entry reads as
 * unknown, and never as another entry.
 */
#ifndef JVMLAG_POOL_H
#define JVMLAG_POOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define POOL_TEXT_SIZE 256
#define MAX_FRAMES 128

/* Enough for all that a report or the screen holds on to. */
#define POOL_ENTRIES 32768

struct pool;

/* Stands for nothing when zeroed. It must not be read after its pool is freed. */
struct pool_id {
	struct pool_entry *entry;
	uint64_t serial; /* no two entries of a pool ever have the same */
};

struct frame {
	struct pool_id method, file;
	int64_t line;
};

/* Innermost first. The pool stores only the frames that are in use. */
struct stack {
	int64_t cut; /* it is known to be incomplete */
	size_t depth;
	struct frame frames[MAX_FRAMES];
};

/* NULL if out of memory. */
struct pool *pool_new(size_t max_entries);
void pool_free(struct pool *pool);

/* These clean the text and cut it to POOL_TEXT_SIZE. A full pool gives the id of nothing. */
struct pool_id pool_add_bytes(struct pool *pool, const char *bytes, size_t length);
struct pool_id pool_add_text(struct pool *pool, const char *text);
struct pool_id pool_add_stack(struct pool *pool, const struct stack *stack);

/* Empty if there is none. The pointer holds until the pool's next turn. */
const char *pool_text(struct pool_id id);
/* NULL if there is none. Only its first `depth` frames may be read. */
const struct stack *pool_stack(struct pool_id id);

/* Rises by one at each turn. */
uint64_t pool_turns(const struct pool *pool);
/* Lets the entry, and the texts of a stack, outlast the next turn. */
void pool_keep(struct pool_id id);

/* False for the id of nothing, or of a dropped entry. */
bool pool_holds(struct pool_id id);
/* For an id that the pool holds: a number below `max_entries` that no other such id has. */
size_t pool_index(const struct pool *pool, struct pool_id id);

#endif
