/* The list of Java threads, and which of them a safepoint is waiting for. */
#include "jvm/hotspot/internal.h"

#define MAX_LISTED_THREADS 131072
#define THREADS_PER_READ 256
#define DESCRIPTOR_WORDS 256
/* enum JavaThread::TerminatedTypes. */
#define JDK8_NOT_TERMINATED (0xDEAD - 2)
#define EXIT_STEPS 4

/* SafepointSynchronize::_synchronizing and _synchronized (safepoint.hpp). */
#define STOPPING_THREADS 1
#define THREADS_STOPPED 2
/* enum JavaThreadState (globalDefinitions.hpp): from _thread_in_vm to _thread_in_Java_trans. */
#define FIRST_UNSAFE_STATE 6
#define LAST_UNSAFE_STATE 9

/*
 * A thread keeps the pointer to its Thread under pthread key 0, which glibc stores in the thread's
 * own descriptor.
 */
static uint64_t find_own_slot(const struct hotspot *hotspot, uint64_t vm_thread)
{
	const struct process *process = hotspot->jvm.process;
	uint64_t os_thread =
			 process_word(process, vm_thread + (uint64_t)hotspot->threads.os_thread),
		 words[DESCRIPTOR_WORDS];
	uint64_t descriptor =
		process_word(process, os_thread + (uint64_t)vmstructs_get(hotspot->vmstructs,
									  "OSThread::_pthread_id"));

	if (!process_read(process, descriptor, words, sizeof(words)))
		return 0;
	/*
	 * A key's value follows its sequence number, which is 1. That tells it apart from the
	 * thread's start argument, which is the same pointer.
	 */
	for (size_t i = 1; i < DESCRIPTOR_WORDS; i++) {
		if (words[i] == vm_thread && words[i - 1] == 1)
			return descriptor + i * sizeof(words[0]);
	}
	return 0;
}

static bool note_first(void *context, uint64_t thread)
{
	*(uint64_t *)context = thread;
	return false;
}

static void plan_java_threads(const struct hotspot *hotspot, struct java_thread_layout *layout)
{
	const struct vmstructs *tables = hotspot->vmstructs;
	int64_t saved_pc = vmstructs_get(tables, "JavaThread::_saved_exception_pc");
	/* JDK 8's tables lack _terminated, which follows _saved_exception_pc in all releases. */
	int64_t terminated = MAX(vmstructs_get(tables, "JavaThread::_terminated"),
				 value_add(saved_pc, sizeof(uint64_t)));
	int64_t alive = MAX(vmstructs_get(tables, "JavaThread::_not_terminated"),
			    hotspot->release <= 8 ? JDK8_NOT_TERMINATED : 0);
	uint64_t thread = 0;

	hotspot_visit_threads(hotspot, note_first, &thread);
	*layout = (struct java_thread_layout){
		.not_terminated = (uint32_t)alive,
		.anchor = (uint32_t)vmstructs_get(tables, "JavaThread::_anchor"),
		.stack_base = (uint32_t)vmstructs_get(tables, "JavaThread::_stack_base"),
		.stack_size = (uint32_t)vmstructs_get(tables, "JavaThread::_stack_size"),
		.saved_exception_pc = (uint32_t)saved_pc,
		.os_thread = (uint32_t)hotspot->threads.os_thread,
		.os_thread_id = (uint32_t)hotspot->threads.tid,
	};
	/*
	 * The offset is checked on the first thread of the list. That thread may just be exiting,
	 * which makes its value a little higher.
	 */
	if ((uint64_t)value_subtract(
		    process_number(hotspot->jvm.process, thread + (uint64_t)terminated, 4),
		    alive) <= EXIT_STEPS)
		layout->terminated = (uint32_t)terminated;
}

void hotspot_plan_thread_list(struct hotspot *hotspot, struct planner *planner)
{
	const struct vmstructs *tables = hotspot->vmstructs;
	struct thread_layout *layout = &hotspot->threads;

	*layout = (struct thread_layout){
		.array = vmstructs_get(tables, "ThreadsSMRSupport::_java_thread_list"),
		.array_length = vmstructs_get(tables, "ThreadsList::_length"),
		.array_threads = vmstructs_get(tables, "ThreadsList::_threads"),
		.first = vmstructs_get(tables, "Threads::_thread_list"),
		.next = vmstructs_get(tables, "JavaThread::_next"),
		.state = vmstructs_get(tables, "JavaThread::_thread_state"),
		.os_thread = vmstructs_get(tables, "JavaThread::_osthread|Thread::_osthread"),
		.tid = vmstructs_get(tables, "OSThread::_thread_id"),
	};
	planner_begin(planner, SUBJECT_BLOCKED);
	/* _osthread belongs to the class Thread, so the VM thread has it in the same place. */
	layout->vm_thread = process_word(hotspot->jvm.process,
					 planner_symbol(planner, "_ZN8VMThread10_vm_threadE"));
	planner->plan->pause_thread = hotspot_thread_id(hotspot, layout->vm_thread);
	planner->plan->pause_thread_slot = find_own_slot(hotspot, layout->vm_thread);
	plan_java_threads(hotspot, &planner->plan->layout.threads);
	planner_check(planner,
		      hotspot->pauses.safepoint_state && measured(layout->state) &&
			      (measured(layout->array) || measured(layout->next)),
		      "the list of threads");
}

uint32_t hotspot_thread_id(const struct hotspot *hotspot, uint64_t thread)
{
	const struct process *process = hotspot->jvm.process;
	uint64_t os_thread = process_word(process, thread + (uint64_t)hotspot->threads.os_thread);
	int64_t tid = process_number(process, os_thread + (uint64_t)hotspot->threads.tid, 4);

	return (uint32_t)MAX(tid, 0);
}

static bool visit_array(const struct hotspot *hotspot, java_thread_visitor *visit, void *context)
{
	const struct thread_layout *layout = &hotspot->threads;
	const struct process *process = hotspot->jvm.process;
	uint64_t list = process_word(process, (uint64_t)layout->array);
	uint64_t array = process_word(process, list + (uint64_t)layout->array_threads),
		 threads[THREADS_PER_READ];
	int64_t length = process_number(process, list + (uint64_t)layout->array_length, 4);

	if (length < 0 || length > MAX_LISTED_THREADS)
		return false;
	for (size_t i = 0; i < (size_t)length; i++) {
		if (i % THREADS_PER_READ == 0 &&
		    !process_read(process, array + i * sizeof(array), threads,
				  MIN((size_t)length - i, THREADS_PER_READ) * sizeof(array)))
			return false;
		if (!visit(context, threads[i % THREADS_PER_READ]))
			return false;
	}
	return true;
}

/* JDK 8 and 11 have a linked list in place of the array. */
bool hotspot_lists_newest_first(const struct hotspot *hotspot)
{
	return !measured(hotspot->threads.array);
}

bool hotspot_visit_threads(const struct hotspot *hotspot, java_thread_visitor *visit, void *context)
{
	const struct process *process = hotspot->jvm.process;
	uint64_t thread;

	if (measured(hotspot->threads.array))
		return visit_array(hotspot, visit, context);
	thread = process_word(process, (uint64_t)hotspot->threads.first);
	for (int left = MAX_LISTED_THREADS; thread; left--) {
		if (!left || !visit(context, thread) ||
		    !process_read(process, thread + (uint64_t)hotspot->threads.next, &thread,
				  sizeof(thread)))
			return false;
	}
	return true;
}

/* A thread in native code, or one that is blocked, counts as stopped: see safepoint_safe_with(). */
static bool is_unsafe(const struct hotspot *hotspot, uint64_t thread)
{
	int64_t state =
		process_number(hotspot->jvm.process, thread + (uint64_t)hotspot->threads.state, 4);

	return state >= FIRST_UNSAFE_STATE && state <= LAST_UNSAFE_STATE;
}

struct late_search {
	const struct hotspot *hotspot;
	struct late_threads *late;
};

static bool add_if_late(void *context, uint64_t thread)
{
	struct late_search *search = context;
	struct late_threads *late = search->late;

	if (!is_unsafe(search->hotspot, thread))
		return true;
	if (late->count == MAX_LATE_THREADS)
		return false;
	late->list[late->count++] =
		(struct late_thread){ thread, hotspot_thread_id(search->hotspot, thread) };
	return true;
}

/*
 * While threads are being stopped, none that has stopped runs again. So a list that was whole can
 * only shrink.
 */
void hotspot_find_late_threads(const struct jvm *jvm, struct late_threads *late)
{
	const struct hotspot *hotspot = (const struct hotspot *)jvm;
	int64_t state = process_number(jvm->process, hotspot->pauses.safepoint_state, 4);
	size_t known = late->count;

	late->count = 0;
	late->have_all_stopped = state == THREADS_STOPPED;
	if (state != STOPPING_THREADS) {
		late->is_whole = false;
	} else if (!late->is_whole) {
		late->is_whole = hotspot_visit_threads(hotspot, add_if_late,
						       &(struct late_search){ hotspot, late });
	} else {
		for (size_t i = 0; i < known; i++) {
			if (is_unsafe(hotspot, late->list[i].address))
				late->list[late->count++] = late->list[i];
		}
	}
}
