/* Threads: the way to a Java thread's name, and which threads do a pause's work. */
#include <string.h>

#include "base/path.h"
#include "hotspot/references.h"
#include "jvm/hotspot/internal.h"

#define MAX_FIELD_OFFSET 1024

uint32_t hotspot_array_length_offset(const struct hotspot *hotspot)
{
	if (hotspot_flag(hotspot, "UseCompactObjectHeaders", 1))
		return 8;
	/* Releases that always compress class pointers no longer have the flag. */
	return hotspot_flag(hotspot, "UseCompressedClassPointers", 1) ||
			       !measured(vmstructs_get(hotspot->vmstructs,
						       "-XX:UseCompressedClassPointers"))
		       ? 12
		       : 16;
}

/*
 * HotSpot works out the offsets of Java fields as it starts, and keeps them in static variables of
 * java_lang_Thread and java_lang_String (javaClasses.hpp).
 */
static uint32_t java_field_offset(const struct hotspot *hotspot, const char *symbol,
				  const char *older_symbol)
{
	uint64_t address = library_address(hotspot->library, symbol);
	int64_t offset;

	if (!address && older_symbol)
		address = library_address(hotspot->library, older_symbol);
	offset = process_number(hotspot->jvm.process, address, 4);
	return offset > 0 && offset < MAX_FIELD_OFFSET ? (uint32_t)offset : 0;
}

static bool plan_references(const struct hotspot *hotspot, struct name_layout *names)
{
	const struct process *process = hotspot->jvm.process;
	int64_t base = vmstructs_get(hotspot->vmstructs,
				     "CompressedOops::_base|CompressedOops::_narrow_oop._base|"
				     "Universe::_narrow_oop._base");
	int64_t shift = vmstructs_get(hotspot->vmstructs,
				      "CompressedOops::_shift|CompressedOops::_narrow_oop._shift|"
				      "Universe::_narrow_oop._shift");

	names->format = hotspot->traits & Z_GENERATIONAL ? REFERENCE_COLORED : REFERENCE_PLAIN;
	if (!hotspot_flag(hotspot, "UseCompressedOops", 1))
		return true;
	shift = process_number(process, (uint64_t)shift, 4);
	names->format = REFERENCE_COMPRESSED;
	names->heap_base = process_word(process, (uint64_t)base);
	names->shift = (uint32_t)shift;
	return measured(base) && shift >= 0 && shift < 32;
}

/*
 * The way from a JavaThread to the characters of its name: _threadObj, Thread.name, String.value.
 * If any step is unknown, threads keep their kernel names. capture/ checks the names that are read.
 */
static void plan_java_names(const struct hotspot *hotspot, struct name_layout *names)
{
	int64_t thread_object = vmstructs_get(hotspot->vmstructs, "JavaThread::_threadObj");

	names->thread_object = (uint32_t)thread_object;
	names->virtual_thread = hotspot_optional(hotspot, "JavaThread::_vthread");
	/* From JDK 16 on, _threadObj is an OopHandle, which points to the reference. */
	names->has_handle = hotspot->release >= 16;
	names->name = java_field_offset(hotspot, "_ZN16java_lang_Thread12_name_offsetE", NULL);
	names->value = java_field_offset(hotspot, "_ZN16java_lang_String13_value_offsetE",
					 "_ZN16java_lang_String12value_offsetE");
	names->coder = java_field_offset(hotspot, "_ZN16java_lang_String13_coder_offsetE",
					 "_ZN16java_lang_String12coder_offsetE");
	names->array_length = hotspot_array_length_offset(hotspot);
	names->array_data = names->array_length + 4;
	/* arrayOopDesc::base_offset_in_bytes() aligns all elements to 8 bytes before JDK 23. */
	if (hotspot->release < 23)
		names->array_data = (names->array_data + 7) & ~7U;
	if (!plan_references(hotspot, names) || !measured(thread_object) || !names->name ||
	    !names->value || (!names->coder && hotspot->release > 8))
		names->format = REFERENCE_NONE;
}

uint64_t hotspot_read_handle(const struct hotspot *hotspot, uint64_t field)
{
	const struct name_layout *names = &hotspot->layout->names;
	uint64_t word = process_word(hotspot->jvm.process, field);

	return decode_root(names,
			   names->has_handle ? process_word(hotspot->jvm.process, word) : word);
}

static uint64_t read_field(const struct hotspot *hotspot, uint64_t object, uint32_t offset)
{
	return object ? decode_field(&hotspot->layout->names,
				     process_word(hotspot->jvm.process, object + offset))
		      : 0;
}

static uint64_t find_name_array(const struct hotspot *hotspot, uint64_t thread,
				struct java_name *name)
{
	const struct name_layout *names = &hotspot->layout->names;
	uint64_t object = hotspot_read_handle(hotspot, thread + names->thread_object);
	uint64_t carried = names->virtual_thread
				   ? hotspot_read_handle(hotspot, thread + names->virtual_thread)
				   : 0;
	uint64_t string = read_field(hotspot, carried ? carried : object, names->name);

	name->is_virtual = carried && carried != object;
	name->width =
		names->coder && process_number(hotspot->jvm.process, string + names->coder, 1) == 0
			? 1
			: 2;
	return read_field(hotspot, string, names->value);
}

/*
 * As read_java_name() in bpf/hotspot/java_names.h. But here a collection may move the name while it
 * is read, so its address is looked up again afterwards.
 */
void hotspot_read_thread_name(const struct hotspot *hotspot, uint64_t thread,
			      struct java_name *name)
{
	const struct name_layout *names = &hotspot->layout->names;
	const struct process *process = hotspot->jvm.process;
	uint64_t array =
		names->format == REFERENCE_NONE ? 0 : find_name_array(hotspot, thread, name);
	int64_t claimed = process_number(process, array + names->array_length, 4);
	int64_t length = MAX(claimed, 0);
	size_t bytes = (size_t)MIN(names->coder ? length : 2 * length, JAVA_NAME_BYTES);

	name->length = 0;
	if (array && process_read(process, array + names->array_data, name->characters, bytes) &&
	    find_name_array(hotspot, thread, name) == array)
		name->length = (uint8_t)(bytes / name->width);
}

struct oldest {
	uint64_t thread;
	bool comes_last;
};

static bool note_oldest(void *context, uint64_t thread)
{
	struct oldest *oldest = context;

	oldest->thread = thread;
	return oldest->comes_last;
}

/* Threads::create_vm() makes its caller the first Java thread. */
static void find_main_thread(const struct hotspot *hotspot, struct plan *plan)
{
	const struct process *process = hotspot->jvm.process;
	struct oldest oldest = { .comes_last = !measured(hotspot->threads.array) };

	hotspot_visit_threads(hotspot, note_oldest, &oldest);
	plan->main_tid = (uint32_t)process_outer_tid(
		process, (pid_t)hotspot_thread_id(hotspot, oldest.thread));
	process_read_entry(process, path_printf("task/%d/comm", process_pid(process)).text,
			   plan->launcher_name, sizeof(plan->launcher_name));
	*strchrnul(plan->launcher_name, '\n') = '\0';
}

void hotspot_plan_threads(struct hotspot *hotspot, struct planner *planner)
{
	static const char *const gc_threads[] = {
		"GC Thread#*",
		"ParGC Thread#*",
		"Shenandoah GC T*",
		"ShenWorker#*",
		"RuntimeWorker#*",
		/* From JDK 26 on, a long name is cut in the middle. */
		"Shenand..*ds#*",
		"Runtime..*r#*",
		NULL,
	};
	int64_t workers = hotspot_flag(hotspot, "ParallelGCThreads", 4);

	hotspot_plan_thread_list(hotspot, planner);
	/* These two subjects use the probes for pauses, and what the kernel keeps of threads. */
	planner_begin(planner, SUBJECT_CPU_WAIT);
	planner_begin(planner, SUBJECT_THROTTLING);
	planner_begin(planner, SUBJECT_LAST_THREAD);
	planner_check(planner, hotspot->pauses.safepoint_state, "SafepointSynchronize::_state");
	plan_java_names(hotspot, &planner->plan->layout.names);
	find_main_thread(hotspot, planner->plan);
	planner->plan->names_may_be_stale = !(hotspot->traits & (STOP_THE_WORLD | EPSILON));
	planner->plan->gc_thread_names = gc_threads;
	planner->plan->gc_thread_count = hotspot->traits & (SERIAL | EPSILON)
						 ? 0
						 : (size_t)value_clamp(workers, 0, GC_THREADS);
}
