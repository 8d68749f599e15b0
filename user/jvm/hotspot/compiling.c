/*
 * The compiles in progress. CompilerThread::_env leads to a ciEnv, and its _task to the compile.
 * VMStructs has both offsets.
 */
#include "jvm/hotspot/internal.h"
#include "jvm/hotspot/methods.h"

void hotspot_plan_compiling(struct hotspot *hotspot, struct planner *planner)
{
	planner_begin(planner, SUBJECT_COMPILING);
	target_depends(planner->target, SUBJECT_COMPILING, SUBJECT_JIT);
	hotspot->compiler_thread_table =
		planner_symbol(planner, "_ZTV14CompilerThread") + VTABLE_HEADER_BYTES;
	hotspot->compile_environment = hotspot_offset(hotspot, planner, "CompilerThread::_env");
	hotspot->environment_task = hotspot_offset(hotspot, planner, "ciEnv::_task");
}

static bool is_compiler_thread(const struct hotspot *hotspot, uint64_t thread)
{
	return process_word(hotspot->jvm.process, thread) == hotspot->compiler_thread_table;
}

static bool note_if_compiler(void *context, uint64_t thread)
{
	struct hotspot *hotspot = context;

	if (is_compiler_thread(hotspot, thread))
		hotspot->compiler_threads[hotspot->compiler_thread_count++] = thread;
	return hotspot->compiler_thread_count < MAX_LISTED_COMPILES;
}

static uint64_t task_of(const struct hotspot *hotspot, uint64_t thread)
{
	const struct process *process = hotspot->jvm.process;
	uint64_t environment = process_word(process, thread + hotspot->compile_environment);

	return environment ? process_word(process, environment + hotspot->environment_task) : 0;
}

size_t hotspot_list_compiles(struct jvm *jvm, bool has_new_threads,
			     struct compile_in_progress list[MAX_LISTED_COMPILES])
{
	struct hotspot *hotspot = hotspot_of(jvm);
	const struct jit_layout *layout = &hotspot->layout->jit;
	size_t count = 0;

	if (has_new_threads) {
		hotspot->compiler_thread_count = 0;
		hotspot_visit_threads(hotspot, note_if_compiler, hotspot);
	}
	for (size_t i = 0; i < hotspot->compiler_thread_count; i++) {
		uint64_t thread = hotspot->compiler_threads[i], task = task_of(hotspot, thread);

		if (!task || !is_compiler_thread(hotspot, thread))
			continue;
		list[count] = (struct compile_in_progress){
			task, process_number(jvm->process, task + layout->task_id, 4),
			process_number(jvm->process, task + layout->task_tier, 1) == TIER_C2
				? QUEUE_C2
				: QUEUE_C1
		};
		count += list[count].id > 0 && task_of(hotspot, thread) == task;
	}
	return count;
}

/*
 * A task keeps its method alive, and gets another id when it is used again. So the name holds only
 * if the id is still the same after the name has been read.
 */
void hotspot_name_compile(struct jvm *jvm, const struct compile_in_progress *compile,
			  char name[POOL_TEXT_SIZE])
{
	struct hotspot *hotspot = hotspot_of(jvm);
	const struct jit_layout *layout = &hotspot->layout->jit;
	struct page_cache *cache = hotspot_cache(hotspot);
	struct method method;

	name[0] = '\0';
	if (!cache)
		return;
	if (method_read(cache, &hotspot->frames.methods,
			process_word(jvm->process, compile->task + layout->task_method), &method))
		method_name(cache, &hotspot->frames.methods, &method, "::", name);
	if (process_number(jvm->process, compile->task + layout->task_id, 4) != compile->id)
		name[0] = '\0';
}
