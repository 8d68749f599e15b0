/*
 * unwinder.h: from a copy of a thread's stack to its Java frames. The copy may be a tick old, and
 * freed code or classes give plausible false frames, so a stack is cut at the first doubt. All that
 * is read is untrusted.
 */
#ifndef JVMLAG_HOTSPOT_UNWINDER_H
#define JVMLAG_HOTSPOT_UNWINDER_H

#include "abi.h"
#include "jvm/hotspot/methods.h"

#define CODE_HEAPS 4
/* JFR keeps a class's id above its tags. */
#define CLASS_ID_SHIFT 16

/* A place that a field of an nmethod gives: either as a pointer, or as an offset from something. */
struct code_place_layout {
	uint32_t pointer; /* the offset of a pointer to begin from; 0 to begin from the nmethod */
	uint32_t offset, second_offset; /* the offsets of numbers to add; 0 for none */
	uint32_t second_size;
};

/* stacks.c fills this in, and shows the field of the JVM that each member stands for. */
struct frame_layout {
	struct method_layout methods;
	bool shows_hidden;
	int32_t bytecode_slot;

	uint64_t interpreter_start, interpreter_size, call_stub_return, return_barrier,
		return_poll_blob;
	uint32_t wrapper_anchor;

	struct code_heap {
		uint64_t start, end, segment_map;
		uint32_t segment_shift;
	} heaps[CODE_HEAPS];
	uint32_t block_size, block_used;
	uint32_t blob_name, blob_size, frame_size;
	uint32_t method, compile_id, original_pc;
	struct code_place_layout code, descriptions, descriptions_end, scopes, metadata,
		deopt_handlers[2];
	uint32_t description_size, description_scope;

	uint64_t classes_unloaded; /* the address of that count, or 0 if the JVM keeps none */
	uint64_t first_loader; /* the address of ClassLoaderDataGraph::_head */
	uint32_t class_id, class_loader, next_loader; /* class_id is 0 if it could not be found */
};

/* The cache must be empty. A stack whose depth is 0 says nothing. */
void unwind(struct page_cache *memory, const struct frame_layout *layout,
	    const struct stack_head *head, const void *bytes, struct pool *pool,
	    struct stack *stack);

#endif
