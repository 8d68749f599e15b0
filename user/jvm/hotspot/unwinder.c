#include "jvm/hotspot/unwinder.h"

#include "arch/registers.h"
#include "base/text.h"
#include "base/value.h"

#define WORD ((int64_t)sizeof(uint64_t))
/* Slots of an interpreted frame, in words from fp, that all processors share. */
#define SENDER_SP_SLOT (-1)
#define METHOD_SLOT (-3)

#define MAX_STEPS (4 * MAX_FRAMES)
#define MAX_SEGMENT_HOPS 4096
#define FREE_SEGMENT 0xff
#define MAX_LOADERS 16384

struct walk {
	struct page_cache *memory;
	const struct frame_layout *layout;
	const struct stack_head *head;
	const unsigned char *bytes;
	struct pool *pool;
	struct stack *stack;
	struct frame_anchor at;
	int steps;
	bool is_at_anchor, has_left_virtual_thread;
	bool is_lost; /* a word was asked for that the copy does not have */
	uint64_t holders[MAX_FRAMES]; /* the class of each frame */
};

static uint64_t word(const struct walk *walk, uint64_t address)
{
	return page_cache_number(walk->memory, address, sizeof(uint64_t));
}

static int64_t integer(const struct walk *walk, uint64_t address)
{
	return (int32_t)page_cache_number(walk->memory, address, sizeof(int32_t));
}

static uint64_t stack_slot(struct walk *walk, uint64_t base, int64_t slot)
{
	uint64_t within = base + (uint64_t)(slot * WORD) -
			  (walk->head->anchor.sp - BELOW_ANCHOR_BYTES),
		 value = 0;

	if (within < walk->head->bytes && walk->head->bytes - within >= sizeof(value))
		memcpy(&value, walk->bytes + within, sizeof(value));
	else
		walk->is_lost = true;
	return value;
}

/* A bci of NOT_MEASURED gives no line. */
static bool add_frame(struct walk *walk, const struct method *method, int64_t bci)
{
	const struct method_layout *layout = &walk->layout->methods;
	char name[POOL_TEXT_SIZE], file[POOL_TEXT_SIZE];
	struct stack *stack = walk->stack;

	method_name(walk->memory, layout, method, ".", name);
	if (!name[0] || stack->depth == MAX_FRAMES)
		return false;
	/* A virtual thread's own frames end here, and those of its carrier follow. */
	walk->has_left_virtual_thread =
		text_equal(name, "jdk.internal.vm.Continuation.enterSpecial");
	if (walk->has_left_virtual_thread)
		return true;
	if (!walk->layout->shows_hidden && method_is_hidden(walk->memory, layout, method, name))
		return true;
	method_file(walk->memory, layout, method, file);
	walk->holders[stack->depth] = method->holder;
	stack->frames[stack->depth++] =
		(struct frame){ pool_add_text(walk->pool, name), pool_add_text(walk->pool, file),
				measured(bci)
					? method_line(walk->memory, layout, method, (uint64_t)bci)
					: NOT_MEASURED };
	/* If the pool was full, the frame has no name, and the stack ends before it. */
	if (pool_holds(stack->frames[stack->depth - 1].method))
		return true;
	stack->depth--;
	return false;
}

static bool step_interpreted(struct walk *walk)
{
	uint64_t fp = walk->at.fp, bytecode = stack_slot(walk, fp, walk->layout->bytecode_slot);
	struct method method;

	if (!method_read(walk->memory, &walk->layout->methods, stack_slot(walk, fp, METHOD_SLOT),
			 &method) ||
	    walk->is_lost)
		return false;
	/* A native method has no bytecodes. */
	if (method.code_size && bytecode - method.code >= method.code_size)
		return false;
	if (!add_frame(walk, &method,
		       method.code_size ? (int64_t)(bytecode - method.code) : NOT_MEASURED))
		return false;
	walk->at = (struct frame_anchor){ stack_slot(walk, fp, SENDER_SP_SLOT),
					  stack_slot(walk, fp, 1), stack_slot(walk, fp, 0) };
	/*
	 * On arm64 a callee's frame may take up the unused end of an interpreted caller's, and so
	 * lie above the caller's sp: see generate_native_entry() in
	 * templateInterpreterGenerator_aarch64.cpp.
	 */
	return walk->at.sp > fp || walk->at.fp > fp;
}

/* As CodeHeap::find_block_for(). 0 if no blob holds the address. */
static uint64_t find_blob(const struct walk *walk, uint64_t pc)
{
	const struct frame_layout *layout = walk->layout;

	for (const struct code_heap *heap = layout->heaps; heap < layout->heaps + CODE_HEAPS;
	     heap++) {
		uint64_t index = (pc - heap->start) >> heap->segment_shift, hop = 1, block;

		if (pc < heap->start || pc >= heap->end)
			continue;
		for (int hops = 0; hop; hops++, index -= hop) {
			hop = page_cache_number(walk->memory, heap->segment_map + index, 1);
			if (hop == FREE_SEGMENT || hop > index || hops == MAX_SEGMENT_HOPS)
				return 0;
		}
		block = heap->start + (index << heap->segment_shift);
		return page_cache_number(walk->memory, block + layout->block_used, 1) == 1 &&
				       pc - block - layout->block_size <
					       (uint64_t)integer(walk, block + layout->block_size +
									       layout->blob_size)
			       ? block + layout->block_size
			       : 0;
	}
	return 0;
}

static uint64_t place_in(const struct walk *walk, uint64_t blob,
			 const struct code_place_layout *place)
{
	uint64_t address = place->pointer ? word(walk, blob + place->pointer) : blob;

	if (place->offset)
		address += (uint64_t)integer(walk, blob + place->offset);
	return address + (place->second_offset
				  ? page_cache_number(walk->memory, blob + place->second_offset,
						      place->second_size)
				  : 0);
}

/*
 * The scope of the PcDesc for exactly this pc, or 0. Taking the nearest PcDesc would give false
 * frames if the code has been replaced.
 */
static int64_t find_scope(const struct walk *walk, uint64_t blob, uint64_t pc)
{
	const struct frame_layout *layout = walk->layout;
	uint64_t first = place_in(walk, blob, &layout->descriptions);
	uint64_t low = 0, high = (place_in(walk, blob, &layout->descriptions_end) - first) /
				 layout->description_size;
	int64_t wanted = (int64_t)(pc - place_in(walk, blob, &layout->code));

	while (low < high) {
		uint64_t middle = low + (high - low) / 2,
			 description = first + middle * layout->description_size;
		int64_t offset = integer(walk, description);

		if (offset == wanted)
			return integer(walk, description + layout->description_scope);
		if (offset < wanted)
			low = middle + 1;
		else
			high = middle;
	}
	return 0;
}

/*
 * A scope holds three packed numbers: the offset of its caller's scope, the index of its method in
 * the metadata, and its bci plus 1. See ScopeDesc.
 */
static bool add_scopes(struct walk *walk, uint64_t blob, int64_t scope)
{
	const struct frame_layout *layout = walk->layout;
	uint64_t scopes = place_in(walk, blob, &layout->scopes),
		 metadata = place_in(walk, blob, &layout->metadata);
	struct method method = { 0 };

	while (scope > 0) {
		uint64_t next = scopes + (uint64_t)scope;
		int64_t caller = read_packed_number(walk->memory, &layout->methods, &next);
		uint64_t index = read_packed_number(walk->memory, &layout->methods, &next);
		int64_t bci =
			(int64_t)read_packed_number(walk->memory, &layout->methods, &next) - 1;

		/* A caller is written before its callee, which also bounds this loop. */
		if (caller >= scope || !index || walk->steps++ > MAX_STEPS ||
		    !method_read(walk->memory, &layout->methods,
				 word(walk, metadata + (index - 1) * sizeof(uint64_t)), &method) ||
		    !add_frame(walk, &method, MAX(bci, 0)))
			return false;
		scope = caller;
	}
	return method.address && method.address == word(walk, blob + layout->method);
}

static bool add_own_method(struct walk *walk, uint64_t blob)
{
	struct method method;

	return method_read(walk->memory, &walk->layout->methods,
			   word(walk, blob + walk->layout->method), &method) &&
	       add_frame(walk, &method, NOT_MEASURED);
}

/*
 * Whether this nmethod existed when the stack was copied, and still does. Its block may be freed
 * and reused while we read it, so the id is read again without the cache.
 */
static bool has_lasted(const struct walk *walk, uint64_t blob)
{
	const struct process *process = walk->memory->process;
	int64_t id = integer(walk, blob + walk->layout->compile_id);

	return id >= 0 && (uint64_t)id <= walk->head->compile_id &&
	       process_number(process, blob + walk->layout->compile_id, 4) == id &&
	       process_number(process, blob - walk->layout->block_size + walk->layout->block_used,
			      1) == 1;
}

static bool is_named(const struct walk *walk, uint64_t blob, const char *name)
{
	char text[16] = "";

	page_cache_read(walk->memory, word(walk, blob + walk->layout->blob_name), text,
			strlen(name) + 1);
	return memcmp(text, name, strlen(name) + 1) == 0;
}

static uint64_t pc_before_deopt(struct walk *walk, uint64_t blob)
{
	const struct frame_layout *layout = walk->layout;

	for (size_t i = 0; i < COUNT_OF(layout->deopt_handlers); i++) {
		if (walk->at.pc == place_in(walk, blob, &layout->deopt_handlers[i]))
			return stack_slot(walk,
					  walk->at.sp + (uint64_t)integer(
								walk, blob + layout->original_pc),
					  0) &
			       CODE_ADDRESS_MASK;
	}
	return walk->at.pc;
}

/*
 * A method whose loop has no safepoint poll stops only as it returns, when its frame is already
 * gone. The JVM's own thread dump misses that method.
 */
static bool add_returning_method(struct walk *walk)
{
	uint64_t blob = find_blob(walk, walk->head->saved_exception_pc);

	return blob && is_named(walk, blob, "nmethod") && add_own_method(walk, blob) &&
	       has_lasted(walk, blob);
}

static bool add_blob(struct walk *walk, uint64_t blob)
{
	if (is_named(walk, blob, "nmethod"))
		return add_scopes(walk, blob,
				  find_scope(walk, blob, pc_before_deopt(walk, blob))) &&
		       has_lasted(walk, blob);
	if (is_named(walk, blob, "native nmethod"))
		return add_own_method(walk, blob) && has_lasted(walk, blob);
	/*
	 * Any other blob is a stub, which has no Java frame. Java code enters a stub only on its
	 * way into the JVM, so a stub can lie only at an anchor.
	 */
	if (!walk->is_at_anchor)
		return false;
	return blob != walk->layout->return_poll_blob || walk->stack->depth ||
	       add_returning_method(walk);
}

static bool step_compiled(struct walk *walk)
{
	uint64_t blob = find_blob(walk, walk->at.pc), sp;
	int64_t words = integer(walk, blob + walk->layout->frame_size);
	size_t depth = walk->stack->depth;

	if (!blob || words <= 0 || !add_blob(walk, blob)) {
		walk->stack->depth = depth;
		return false;
	}
	sp = walk->at.sp + (uint64_t)(words * WORD);
	walk->at = (struct frame_anchor){ sp, stack_slot(walk, sp, -1), stack_slot(walk, sp, -2) };
	return true;
}

static void enter_anchor(struct walk *walk, struct frame_anchor anchor)
{
	walk->at = anchor;
	if (anchor.sp && !anchor.pc)
		walk->at.pc = stack_slot(walk, anchor.sp, -1);
}

/*
 * The JVM called Java code here. Its JavaCallWrapper holds the anchor of the Java frames further
 * out.
 */
static bool step_entry(struct walk *walk)
{
	uint64_t anchor = stack_slot(walk, walk->at.fp, ENTRY_WRAPPER_SLOT) +
			  walk->layout->wrapper_anchor,
		 sp = walk->at.sp;

	enter_anchor(walk, (struct frame_anchor){ stack_slot(walk, anchor, 0),
						  stack_slot(walk, anchor, 1),
						  stack_slot(walk, anchor, 2) });
	return !walk->at.sp || walk->at.sp > sp;
}

/* Returns whether it got to the outermost frame. */
static bool walk_frames(struct walk *walk)
{
	const struct frame_layout *layout = walk->layout;

	enter_anchor(walk, walk->head->anchor);
	for (walk->is_at_anchor = true;
	     walk->at.sp && !walk->is_lost && walk->steps++ < MAX_STEPS;) {
		uint64_t pc = walk->at.pc &= CODE_ADDRESS_MASK;
		bool is_entry = pc == layout->call_stub_return;

		/*
		 * After a virtual thread has parked, its older frames lie in the heap, behind this
		 * barrier.
		 */
		if (pc == layout->return_barrier ||
		    !(is_entry ? step_entry(walk)
		      : pc - layout->interpreter_start < layout->interpreter_size
			      ? step_interpreted(walk)
			      : step_compiled(walk)))
			return false;
		if (walk->has_left_virtual_thread)
			return true;
		walk->is_at_anchor = is_entry;
	}
	return !walk->at.sp && !walk->is_lost;
}

static bool is_live_loader(const struct walk *walk, uint64_t wanted)
{
	uint64_t loader = word(walk, walk->layout->first_loader);

	for (int left = MAX_LOADERS; loader && loader != wanted && left; left--)
		loader = word(walk, loader + walk->layout->next_loader);
	return loader && loader == wanted;
}

/*
 * Whether the class existed when the stack was copied, and still does. Its memory may belong to
 * another class by now.
 */
static bool class_has_lasted(const struct walk *walk, uint64_t holder, uint64_t *known_loader)
{
	const struct frame_layout *layout = walk->layout;
	uint64_t id = word(walk, holder + layout->class_id) >> CLASS_ID_SHIFT,
		 loader = word(walk, holder + layout->class_loader);

	if (!layout->class_id || !id || id > walk->head->class_id || !loader ||
	    (loader != *known_loader && !is_live_loader(walk, loader)))
		return false;
	*known_loader = loader;
	return true;
}

/* Runs after the frames have been read, so that it also notices a class unloaded meanwhile. */
static void cut_at_unloaded_class(struct walk *walk)
{
	const struct frame_layout *layout = walk->layout;
	const struct process *process = walk->memory->process;
	uint64_t known_loader = 0;
	size_t kept = 0;

	if (walk->head->class_id == STACK_IS_STILL ||
	    process_number(process, layout->classes_unloaded, 8) ==
		    (int64_t)walk->head->classes_unloaded)
		return;
	page_cache_begin(walk->memory, process);
	while (kept < walk->stack->depth &&
	       class_has_lasted(walk, walk->holders[kept], &known_loader))
		kept++;
	walk->stack->cut |= kept < walk->stack->depth;
	walk->stack->depth = kept;
}

void unwind(struct page_cache *memory, const struct frame_layout *layout,
	    const struct stack_head *head, const void *bytes, struct pool *pool,
	    struct stack *stack)
{
	struct walk walk = { memory, layout, head, bytes, pool, stack };

	stack->depth = 0;
	stack->cut = !walk_frames(&walk);
	cut_at_unloaded_class(&walk);
}
