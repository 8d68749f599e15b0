/*
 * card_objects.h: an estimate of the objects in a chunk's dirty cards, for generational Shenandoah
 * in JDK 25 and later. A few dirty cards, evenly spread, are walked from their first object to
 * their last.
 */
#ifndef JVMLAG_BPF_HOTSPOT_CARD_OBJECTS_H
#define JVMLAG_BPF_HOTSPOT_CARD_OBJECTS_H

#include "probe.h"

#include "hotspot/card_runs.h"

#define WALKED_CARDS 8
#define MAX_OBJECTS_PER_CARD 128
/*
 * ShenandoahCardCluster::crossing_info has two bytes for each card: where its first object starts,
 * with this flag, and where its last object starts. Both count words from the start of the card.
 */
#define HAS_START 0x80
#define ARRAY_HEADER_SHIFT 16 /* Klass::_lh_header_size_shift */

struct card_walk {
	const struct object_layout *layout;
	__u64 object, last;
	__u32 objects;
};

/* As oopDesc::size_given_klass(), for objects whose size follows from the layout helper. */
static __always_inline __u64 object_bytes(const struct object_layout *layout, __u64 object)
{
	__u64 class = READ_USER(__u64, object + layout->class_offset) >> layout->header_shift;
	__s32 helper;
	__u64 bytes;

	if (layout->class_size == sizeof(__u32))
		class = layout->class_base + ((class & 0xffffffff) << layout->class_shift);
	helper = READ_USER(__s32, class + layout->layout_helper);
	/* The helper holds the size of an instance, or an array's header size and element size. */
	if (helper >= 0)
		return (__u64)helper & ~7ULL;
	bytes = READ_USER(__u32, object + layout->array_length);
	bytes = (bytes << (helper & 0x3f)) + ((__u32)helper >> ARRAY_HEADER_SHIFT & 0xff);
	return (bytes + layout->alignment - 1) & ~((__u64)layout->alignment - 1);
}

static long step_over_object(__u32 index, struct card_walk *walk)
{
	__u64 bytes = walk->object < walk->last ? object_bytes(walk->layout, walk->object) : 0;

	walk->objects = index + 1;
	walk->object += bytes;
	return !bytes;
}

/* Twice the objects that start in the card, plus 1 if an object reaches into it. -1 if unknown. */
__noinline int walk_card(__u32 slot_index, __u64 starts, __u64 card)
{
	struct slot *slot = slot_at(slot_index);
	struct card_walk walk = { 0 };
	__u8 entry[2];
	__u64 base;

	if (!slot ||
	    bpf_probe_read_user(entry, sizeof(entry), (void *)(starts + sizeof(entry) * card)))
		return -1;
	if (!(entry[0] & HAS_START))
		return 1;
	base = slot->layout.cards.heap_start + (card << slot->layout.cards.shift);
	walk = (struct card_walk){ &slot->layout.cards.objects,
				   base + 8ULL * (entry[0] - HAS_START), base + 8ULL * entry[1],
				   0 };
	bpf_loop(MAX_OBJECTS_PER_CARD, step_over_object, &walk, 0);
	/* A walk that misses the last start has met a size that it does not understand. */
	return walk.object == walk.last ? (int)(2 * walk.objects + (entry[0] != HAS_START)) : -1;
}

struct object_search {
	__u64 table, first_card, starts, dirty;
	__u32 slot, cards, next_card;
	__u32 stride, skip; /* in dirty cards */
	__u32 walked, started, entered;
};

/* Each step either walks the next card that is due, or reads the next word. */
static long search_step(__u32 index, struct object_search *search)
{
	__u32 count = (__u32)count_bits(search->dirty);
	int found;

	(void)index;
	if (search->skip >= count) {
		__u32 start = search->next_card;

		search->skip -= count;
		search->next_card += WORD_CARDS;
		return start >= search->cards ||
		       !read_dirty_mask(search->table + search->first_card + start,
					search->cards - start, CARD_RULE_EQUAL(0xff, 0),
					&search->dirty);
	}
	found = walk_card(search->slot, search->starts,
			  search->first_card + search->next_card - WORD_CARDS +
				  nth_bit(search->dirty, search->skip));
	search->skip += search->stride;
	if (found >= 0) {
		search->walked++;
		search->started += (__u32)found / 2;
		search->entered += (__u32)found % 2;
	}
	return 0;
}

/* The objects that start in dirty cards or reach into a dirty run from its left. -1 if unknown. */
static __always_inline __s64 estimate_objects(struct object_search *search, __u32 dirty_cards,
					      __u32 dirty_runs)
{
	search->stride = (dirty_cards + WALKED_CARDS - 1) / WALKED_CARDS;
	search->skip = bpf_get_prandom_u32() % search->stride;
	bpf_loop(search->cards / WORD_CARDS + 2 + WALKED_CARDS, search_step, search, 0);
	if (!search->walked)
		return -1;
	return (__s64)(((__u64)search->started * dirty_cards + (__u64)search->entered * dirty_runs +
			search->walked / 2) /
		       search->walked);
}

#endif
