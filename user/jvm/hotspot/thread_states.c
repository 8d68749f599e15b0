/* What each Java thread is doing, read from memory while the JVM runs on. */
#include <stdlib.h>
#include <string.h>

#include "jvm/hotspot/internal.h"

/* enum JavaThreadState (globalDefinitions.hpp). Each value plus 1 is the transition out of it. */
#define IN_NATIVE 4
#define IN_JAVA 8
#define BLOCKED 10
#define MAX_COPY_BYTES (256 << 10)
/*
 * ObjectMonitor::ANONYMOUS_OWNER: the owner has the object on its LockStack, and has not claimed
 * the monitor.
 */
#define ANONYMOUS_OWNER 1
#define LOCK_STACK_CAPACITY 8

struct reading {
	struct hotspot *hotspot;
	enum thread_choice choice;
	struct pool *pool;
	java_thread_reader *take;
	void *context;
	bool was_stopped; /* by `take` */
	/* Offsets, or NOT_MEASURED. */
	int64_t pending_monitor, monitor_owner, monitor_object, owner_id, lock_stack_top,
		lock_stack_base;
	/* The last search for an owner is kept, since many threads often wait for one monitor. */
	uint64_t last_monitor, last_owner_word, last_owner;
	unsigned char copies[2][MAX_COPY_BYTES];
};

static uint64_t field(const struct reading *reading, uint64_t object, int64_t offset)
{
	return measured(offset)
		       ? process_word(reading->hotspot->jvm.process, object + (uint64_t)offset)
		       : 0;
}

static int64_t state_of(const struct hotspot *hotspot, uint64_t thread)
{
	return process_number(hotspot->jvm.process, thread + (uint64_t)hotspot->threads.state, 4) &
	       ~INT64_C(1);
}

static bool copy_stack(const struct reading *reading, uint64_t thread, struct stack_head *head,
		       void *bytes)
{
	const struct java_thread_layout *layout = &reading->hotspot->layout->threads;
	const struct process *process = reading->hotspot->jvm.process;
	uint64_t base = field(reading, thread, layout->stack_base);

	if (state_of(reading->hotspot, thread) == IN_JAVA ||
	    !process_read(process, thread + layout->anchor, &head->anchor, sizeof(head->anchor)) ||
	    base - head->anchor.sp >= field(reading, thread, layout->stack_size))
		return false;
	head->bytes = MIN(base - head->anchor.sp + BELOW_ANCHOR_BYTES, MAX_COPY_BYTES);
	return process_read(process, head->anchor.sp - BELOW_ANCHOR_BYTES, bytes, head->bytes);
}

/*
 * The stack is copied before and after it is unwound. If the copies are equal, its code and classes
 * were alive in between.
 */
static struct pool_id read_stack(struct reading *reading, uint64_t thread)
{
	struct hotspot *hotspot = reading->hotspot;
	struct stack_head head = { .compile_id = INT32_MAX, .class_id = STACK_IS_STILL },
			  after = head;
	struct pool_id stack;

	head.saved_exception_pc =
		field(reading, thread, hotspot->layout->threads.saved_exception_pc);
	if (!copy_stack(reading, thread, &head, reading->copies[0]))
		return (struct pool_id){ 0 };
	stack = hotspot_unwind(&hotspot->jvm, &head, reading->copies[0], reading->pool);
	return copy_stack(reading, thread, &after, reading->copies[1]) &&
			       after.anchor.sp == head.anchor.sp &&
			       after.anchor.pc == head.anchor.pc && after.bytes == head.bytes &&
			       memcmp(reading->copies[0], reading->copies[1], head.bytes) == 0
		       ? stack
		       : (struct pool_id){ 0 };
}

static bool has_on_lock_stack(const struct reading *reading, uint64_t thread, uint64_t object)
{
	/* _top is an offset in the thread. */
	uint64_t top = (uint32_t)field(reading, thread, reading->lock_stack_top);

	for (int64_t i = 0; object && measured(reading->lock_stack_base) && i < LOCK_STACK_CAPACITY;
	     i++) {
		int64_t offset = reading->lock_stack_base + i * (int64_t)sizeof(uint64_t);

		if ((uint64_t)offset < top && field(reading, thread, offset) == object)
			return true;
	}
	return false;
}

struct owner_search {
	const struct reading *reading;
	uint64_t owner, object, found;
};

/*
 * From JDK 24 on, ObjectMonitor::_owner is a thread's id. Before that it is the address of the
 * thread, or of a lock on the thread's stack.
 */
static bool note_if_owner(void *context, uint64_t thread)
{
	struct owner_search *search = context;
	const struct reading *reading = search->reading;
	const struct java_thread_layout *layout = &reading->hotspot->layout->threads;
	bool owns;

	if (search->owner == ANONYMOUS_OWNER)
		owns = has_on_lock_stack(reading, thread, search->object);
	else if (measured(reading->owner_id))
		owns = field(reading, thread, reading->owner_id) == search->owner;
	else
		owns = thread == search->owner ||
		       field(reading, thread, layout->stack_base) - search->owner <
			       field(reading, thread, layout->stack_size);
	search->found = owns ? thread : 0;
	return !owns;
}

static uint64_t find_owner(struct reading *reading, uint64_t monitor)
{
	struct owner_search search = { reading, field(reading, monitor, reading->monitor_owner) };

	if (monitor == reading->last_monitor && search.owner == reading->last_owner_word)
		return reading->last_owner;
	search.object =
		hotspot_read_handle(reading->hotspot, monitor + (uint64_t)reading->monitor_object);
	if (search.owner)
		hotspot_visit_threads(reading->hotspot, note_if_owner, &search);
	reading->last_monitor = monitor;
	reading->last_owner_word = search.owner;
	return reading->last_owner = search.found;
}

static bool read_thread(void *context, uint64_t address)
{
	struct reading *reading = context;
	const struct hotspot *hotspot = reading->hotspot;
	const struct java_thread_layout *layout = &hotspot->layout->threads;
	struct java_thread thread = { address };
	uint64_t monitor;
	int64_t state;

	if (reading->choice == THREADS_IN_CRITICAL_REGIONS &&
	    (int32_t)field(reading, address, hotspot->threads.in_critical) <= 0)
		return true;
	thread.inner_tid = hotspot_thread_id(hotspot, address);
	hotspot_read_thread_name(hotspot, address, &thread.name);
	if (reading->choice != THREADS_NAMES_ONLY)
		thread.stack = read_stack(reading, address);
	state = state_of(hotspot, address);
	monitor = field(reading, address, reading->pending_monitor);
	thread.state = state == IN_NATIVE ? "native"
		       : state != BLOCKED ? "running"
		       : monitor	  ? "blocked"
					  : "waiting";
	thread.blocker = state == BLOCKED && monitor ? find_owner(reading, monitor) : 0;
	/* A thread that has exited meanwhile is left out, since its memory may be anything. */
	if (!thread.inner_tid ||
	    (uint32_t)field(reading, address, layout->terminated) != layout->not_terminated)
		return true;
	reading->was_stopped = !reading->take(reading->context, &thread);
	return !reading->was_stopped;
}

bool hotspot_read_threads(struct jvm *jvm, enum thread_choice choice, struct pool *pool,
			  java_thread_reader *take, void *context)
{
	struct hotspot *hotspot = hotspot_of(jvm);
	const struct vmstructs *tables = hotspot->vmstructs;
	int64_t lock_stack = vmstructs_get(tables, "JavaThread::_lock_stack");
	struct reading *reading;
	bool is_whole;

	if (!hotspot->layout->threads.terminated ||
	    (choice == THREADS_IN_CRITICAL_REGIONS && !hotspot->threads.in_critical))
		return false;
	reading = calloc(1, sizeof(*reading));
	if (!reading)
		return false;
	reading->hotspot = hotspot;
	reading->choice = choice;
	reading->pool = pool;
	reading->take = take;
	reading->context = context;
	reading->pending_monitor = vmstructs_get(
		tables, "JavaThread::_current_pending_monitor|Thread::_current_pending_monitor");
	reading->monitor_owner = vmstructs_get(tables, "ObjectMonitor::_owner");
	reading->monitor_object = vmstructs_get(tables, "ObjectMonitor::_object");
	reading->owner_id = vmstructs_get(tables, "JavaThread::_monitor_owner_id");
	reading->lock_stack_top = value_add(lock_stack, vmstructs_get(tables, "LockStack::_top"));
	reading->lock_stack_base =
		value_add(lock_stack, vmstructs_get(tables, "LockStack::_base[0]"));
	is_whole = hotspot_visit_threads(hotspot, read_thread, reading) || reading->was_stopped;
	free(reading);
	return is_whole;
}
