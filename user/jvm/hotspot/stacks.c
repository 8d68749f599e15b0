/* Where the unwinder finds frames, code and classes. It chooses by the fields that this JVM has. */
#include "jvm/hotspot/internal.h"

#define NEED(names) hotspot_offset(hotspot, planner, names)
/*
 * In JDK 21 to 27, ConstMethodFlags::_misc_is_hidden is not in VMStructs. It lies two bits above
 * _misc_has_default_annotations, the last flag that is.
 */
#define HIDDEN_AFTER_ANNOTATIONS 2
#define CLASS_WORDS 40
/*
 * A thread's buffer is at most a fiftieth of the young generation, so a request for a fortieth is
 * surely for one object.
 */
#define BUFFERS_IN_YOUNG 40
#define LARGE_BYTES (1 << 20)

static void plan_methods(const struct hotspot *hotspot, struct planner *planner,
			 struct method_layout *layout)
{
	const struct jit_layout *names = &planner->plan->layout.jit;

	*layout = (struct method_layout){
		.const_method = names->const_method,
		.method_flags = hotspot_optional(hotspot, "Method::_flags"),
		.hidden_method_flag = hotspot_optional(hotspot, "Method::_hidden"),
		.constants = names->constants,
		.name_index = names->name_index,
		.code_size = NEED("ConstMethod::_code_size"),
		.const_flags = NEED("ConstMethod::_flags._flags|ConstMethod::_flags"),
		.hidden_const_flag =
			hotspot_optional(hotspot, "ConstMethodFlags::_misc_has_default_annotations")
			<< HIDDEN_AFTER_ANNOTATIONS,
		.const_method_size = NEED("ConstMethod"),
		.pool_holder = names->pool_holder,
		.pool_entries = names->pool_entries,
		.pool_source_index =
			hotspot_optional(hotspot, "ConstantPool::_source_file_name_index"),
		.class_name = names->class_name,
		.class_source_index = NEED("InstanceKlass::_source_file_name_index|"
					   "ConstantPool::_source_file_name_index"),
		.symbol_length = names->symbol_length,
		.symbol_body = names->symbol_body,
		.number_excess = hotspot->release >= 20,
	};
}

static struct code_place_layout pointer_or_offset(const struct hotspot *hotspot,
						  const char *pointer, const char *offset)
{
	uint32_t field = hotspot_optional(hotspot, pointer);

	return (struct code_place_layout){ field, field ? 0 : hotspot_optional(hotspot, offset) };
}

static void plan_nmethods(const struct hotspot *hotspot, struct planner *planner,
			  struct frame_layout *layout)
{
	uint32_t immutable = hotspot_optional(hotspot, "nmethod::_immutable_data"),
		 mutable = hotspot_optional(hotspot, "CodeBlob::_mutable_data");

	layout->blob_name = NEED("CodeBlob::_name");
	layout->blob_size = NEED("CodeBlob::_size");
	layout->frame_size = NEED("CodeBlob::_frame_size");
	layout->method = NEED("nmethod::_method|CompiledMethod::_method");
	layout->compile_id = NEED("nmethod::_compile_id");
	layout->original_pc = NEED("nmethod::_orig_pc_offset");
	layout->description_size = NEED("PcDesc");
	layout->description_scope = NEED("PcDesc::_scope_decode_offset");
	planner_check(planner, layout->description_size && NEED("PcDesc::_pc_offset") == 0,
		      "the layout of PcDesc");
	layout->code =
		pointer_or_offset(hotspot, "CodeBlob::_code_begin", "CodeBlob::_code_offset");
	layout->deopt_handlers[0] =
		pointer_or_offset(hotspot, "CompiledMethod::_deopt_handler_begin",
				  "nmethod::_deoptimize_offset|nmethod::_deopt_handler_offset|"
				  "nmethod::_deopt_handler_entry_offset");
	layout->deopt_handlers[1] = pointer_or_offset(
		hotspot, "CompiledMethod::_deopt_mh_handler_begin",
		"nmethod::_deoptimize_mh_offset|nmethod::_deopt_mh_handler_offset");
	/*
	 * From JDK 23 on, descriptions and scopes lie outside the code cache, and from 25 on the
	 * metadata too.
	 */
	layout->descriptions =
		(struct code_place_layout){ immutable, NEED("nmethod::_scopes_pcs_offset") };
	layout->descriptions_end = (struct code_place_layout){
		immutable,
		NEED(immutable ? "nmethod::_scopes_data_offset" : "nmethod::_dependencies_offset")
	};
	layout->scopes = immutable
				 ? layout->descriptions_end
				 : pointer_or_offset(hotspot, "CompiledMethod::_scopes_data_begin",
						     "nmethod::_scopes_data_offset");
	if (mutable)
		layout->metadata =
			(struct code_place_layout){ mutable, NEED("CodeBlob::_relocation_size") };
	else if (immutable)
		layout->metadata =
			(struct code_place_layout){ 0, NEED("CodeBlob::_data_offset"),
						    NEED("nmethod::_metadata_offset"), 2 };
	else
		layout->metadata =
			(struct code_place_layout){ 0, NEED("nmethod::_metadata_offset") };
}

static void plan_code(const struct hotspot *hotspot, struct planner *planner,
		      struct frame_layout *layout)
{
	const struct process *process = hotspot->jvm.process;
	uint64_t interpreter = hotspot_follow(hotspot, planner, 0, "AbstractInterpreter::_code");

	layout->interpreter_start =
		hotspot_follow(hotspot, planner, interpreter, "StubQueue::_stub_buffer");
	layout->interpreter_size = (uint32_t)process_number(
		process, interpreter + NEED("StubQueue::_buffer_limit"), 4);
	layout->wrapper_anchor = NEED("JavaCallWrapper::_anchor");
	layout->block_size = NEED("HeapBlock");
	layout->block_used = NEED("HeapBlock::Header::_used");
	planner_check(planner,
		      NEED("JavaFrameAnchor::_last_Java_pc") == offsetof(struct frame_anchor, pc) &&
			      NEED("JavaFrameAnchor::_last_Java_fp") ==
				      offsetof(struct frame_anchor, fp),
		      "the layout of JavaFrameAnchor");
	for (size_t i = 0; i < hotspot->code_heap_count; i++) {
		uint64_t heap = hotspot->code_heaps[i] - NEED("CodeHeap::_log2_segment_size"),
			 space = heap + NEED("CodeHeap::_memory");

		layout->heaps[i] = (struct code_heap){
			hotspot_follow(hotspot, planner, space, "VirtualSpace::_low_boundary"),
			hotspot_follow(hotspot, planner, space, "VirtualSpace::_high_boundary"),
			hotspot_follow(hotspot, planner, heap + NEED("CodeHeap::_segmap"),
				       "VirtualSpace::_low_boundary"),
			(uint32_t)process_number(process, hotspot->code_heaps[i], 4) % 32,
		};
	}
}

static bool read_known_class(const struct hotspot *hotspot, const char *name,
			     uint64_t words[CLASS_WORDS])
{
	struct path names = path_printf(
		"vmClasses::_klasses[static_cast<int>(vmClassID::%s_klass_knum)]|"
		"SystemDictionary::_well_known_klasses[SystemDictionary::%s_klass_knum]",
		name, name);

	return process_read(hotspot->jvm.process,
			    process_word(hotspot->jvm.process,
					 (uint64_t)vmstructs_get(hotspot->vmstructs, names.text)),
			    words, CLASS_WORDS * sizeof(words[0]));
}

/*
 * No table says where a Klass keeps its JFR id. Object, String and Thread load in that order, so
 * the id is the one word whose value rises from each of them to the next.
 */
static uint32_t find_class_id(const struct hotspot *hotspot, uint64_t counter)
{
	uint64_t object[CLASS_WORDS], string[CLASS_WORDS], thread[CLASS_WORDS],
		last_id = process_word(hotspot->jvm.process, counter);
	uint32_t found = 0, matches = 0;

	if (!read_known_class(hotspot, "Object", object) ||
	    !read_known_class(hotspot, "String", string) ||
	    !read_known_class(hotspot, "Thread", thread))
		return 0;
	for (uint32_t i = 1; i < CLASS_WORDS; i++) {
		uint64_t ids[] = { object[i] >> CLASS_ID_SHIFT, string[i] >> CLASS_ID_SHIFT,
				   thread[i] >> CLASS_ID_SHIFT };

		if (ids[0] && ids[0] < ids[1] && ids[1] < ids[2] && ids[2] <= last_id) {
			found = i * (uint32_t)sizeof(uint64_t);
			matches++;
		}
	}
	return matches == 1 ? found : 0;
}

static void plan_probes(const struct hotspot *hotspot, struct planner *planner)
{
	struct stack_layout *layout = &planner->plan->layout.stacks;

	layout->compile_id = planner_symbol(planner, "_ZN13CompileBroker15_compilation_idE");
	layout->operation = planner_symbol(planner, "_ZN8VMThread17_cur_vm_operationE");
	layout->redefinition =
		planner_symbol(planner, "_ZTV18VM_RedefineClasses") + VTABLE_HEADER_BYTES;
	layout->allocation_words =
		planner_find_field(planner, "_ZN23VM_CollectForAllocationC2EmjN7GCCause5CauseE",
				   (struct field_use){ FIELD_STORE_OF_ARGUMENT, 0, sizeof(uint64_t),
						       FIELD_ANY_OFFSET });
	layout->large_words =
		(uint64_t)MAX(hotspot->traits & PARALLEL
				      ? 0
				      : hotspot_flag(hotspot, "MaxNewSize", 8) / BUFFERS_IN_YOUNG,
			      LARGE_BYTES) /
		sizeof(uint64_t);
	layout->is_wanted = target_measures(planner->target, SUBJECT_STACKS);
}

void hotspot_plan_stacks(struct hotspot *hotspot, struct planner *planner)
{
	struct frame_layout *layout = &hotspot->frames;
	struct stack_layout *probed = &planner->plan->layout.stacks;

	planner_begin(planner, SUBJECT_STACKS);
	target_depends(planner->target, SUBJECT_STACKS, SUBJECT_CODE_CACHE);
	planner_check(planner, planner->plan->layout.threads.terminated,
		      "the layout of JavaThread");
	plan_methods(hotspot, planner, &layout->methods);
	plan_nmethods(hotspot, planner, layout);
	plan_code(hotspot, planner, layout);
	layout->bytecode_slot = INTERPRETER_BYTECODE_SLOT(hotspot->release);
	layout->shows_hidden = hotspot_flag(hotspot, "ShowHiddenFrames", 1);
	layout->classes_unloaded = planner->plan->layout.classes_unloaded;
	layout->first_loader = hotspot_need(hotspot, planner, "ClassLoaderDataGraph::_head");
	layout->class_loader = NEED("Klass::_class_loader_data|InstanceKlass::_class_loader_data");
	layout->next_loader = NEED("ClassLoaderData::_next");
	probed->class_id =
		library_address(hotspot->library, "_ZZL13next_class_idvE16class_id_counter");
	layout->class_id = find_class_id(hotspot, probed->class_id);
	if (planner->options->without_stacks)
		target_lacks(planner->target, SUBJECT_STACKS,
			     "they were turned off; leave out --stacks off");
	/*
	 * This is decided before plan_probes(), which needs symbols. A stack that is read from a
	 * waiting thread needs none, since that thread keeps its code and classes alive.
	 */
	hotspot->can_unwind = target_measures(planner->target, SUBJECT_STACKS);
	plan_probes(hotspot, planner);
}

/* Most runs never take a stack, so the stubs are looked up only for the first one. */
static void find_stubs(struct hotspot *hotspot)
{
	struct frame_layout *layout = &hotspot->frames;

	layout->call_stub_return =
		process_word(hotspot->jvm.process,
			     (uint64_t)vmstructs_get(hotspot->vmstructs,
						     "StubRoutines::_call_stub_return_address"));
	layout->return_barrier =
		hotspot_variable(hotspot, "_ZN12StubRoutines19_cont_returnBarrierE");
	layout->return_poll_blob =
		hotspot_variable(hotspot, "_ZN13SharedRuntime33_polling_page_return_handler_blobE");
}

struct pool_id hotspot_unwind(struct jvm *jvm, const struct stack_head *head, const void *bytes,
			      struct pool *pool)
{
	struct hotspot *hotspot = hotspot_of(jvm);
	struct page_cache *cache =
		hotspot->can_unwind && head->bytes ? hotspot_cache(hotspot) : NULL;
	struct stack stack;

	if (!cache)
		return (struct pool_id){ 0 };
	if (!hotspot->frames.call_stub_return)
		find_stubs(hotspot);
	unwind(cache, &hotspot->frames, head, bytes, pool, &stack);
	return stack.depth ? pool_add_stack(pool, &stack) : (struct pool_id){ 0 };
}
