#include "capture/thread_names.h"

#include "base/text.h"

#define MAIN_THREAD "main"
/*
 * The kernel keeps 15 bytes of a name. From JDK 26 on, os::set_native_thread_name() cuts a longer
 * name in the middle: "Dispatc..read21".
 */
#define KEPT_BYTES (KERNEL_NAME_SIZE - 1)
#define KEPT_HEAD 7
#define KEPT_TAIL 6

static unsigned int character_at(const struct java_name *name, size_t index)
{
	const unsigned char *bytes = (const unsigned char *)name->characters + index * name->width;

	return name->width == 2 ? (unsigned int)(bytes[0] | bytes[1] << 8) : bytes[0];
}

/*
 * Compares `count` of the kernel's bytes with as many characters, from the start or from the end.
 * The two encodings agree only on ASCII, so the comparison ends at the first other character.
 */
static bool agree(const struct java_name *name, const char *kernel_name, size_t count,
		  bool from_end)
{
	for (size_t i = 0; i < count; i++) {
		unsigned char byte = (unsigned char)kernel_name[from_end ? KEPT_BYTES - 1 - i : i];
		unsigned int character;

		if (i == name->length)
			return false;
		character = character_at(name, from_end ? name->length - 1 - i : i);
		if (byte > SCHAR_MAX && character > SCHAR_MAX)
			return true;
		if (byte != character)
			return false;
	}
	return true;
}

static bool is_shortened_to(const struct java_name *name, const char *kernel_name)
{
	size_t length = strnlen(kernel_name, KEPT_BYTES);
	bool has_its_end = name->length * name->width < JAVA_NAME_BYTES;

	if (length == KEPT_BYTES && text_starts(kernel_name + KEPT_HEAD, "..") &&
	    agree(name, kernel_name, KEPT_HEAD, false))
		return !has_its_end || agree(name, kernel_name, KEPT_TAIL, true);
	return length && agree(name, kernel_name, length, false) &&
	       (length == KEPT_BYTES || name->length <= length);
}

static bool is_first_thread(void *context, const struct java_thread *thread)
{
	struct name_tracker *tracker = context;
	char name[POOL_TEXT_SIZE];

	text_from_java(name, sizeof(name), thread->name.characters, thread->name.length,
		       thread->name.width);
	tracker->java_names_hold =
		text_equal(name, MAIN_THREAD) || text_equal(name, "Reference Handler");
	return !tracker->java_names_hold;
}

/* JDK 8 gives the kernel no names, so there it is the JVM's own threads that prove the offsets. */
static void try_first_threads(struct name_tracker *tracker)
{
	const struct intake *intake = tracker->intake;

	if (tracker->java_names_hold || tracker->has_tried_first_threads ||
	    !intake->jvm->operations->read_threads)
		return;
	tracker->has_tried_first_threads = true;
	intake->jvm->operations->read_threads(intake->jvm, THREADS_NAMES_ONLY, intake->pool,
					      is_first_thread, tracker);
}

/*
 * The way to a Java name rests on offsets that VMStructs does not give. One Java name that agrees
 * with its kernel name shows that the offsets are right. After that, a Java name that differs was
 * set from another thread, which leaves the kernel name as it was. But under a concurrent
 * collector, the name may also have been moved while the probe read it.
 */
static bool is_believable(struct name_tracker *tracker, const struct java_name *name,
			  const char *kernel_name, const char *text)
{
	if (is_shortened_to(name, kernel_name) || text_equal(text, MAIN_THREAD))
		return tracker->java_names_hold = true;
	try_first_threads(tracker);
	return tracker->java_names_hold && !tracker->intake->plan->names_may_be_stale;
}

void thread_names_describe(struct name_tracker *tracker, uint32_t tid,
			   const char kernel_name[KERNEL_NAME_SIZE],
			   const struct java_name *java_name, struct thread *thread)
{
	char name[POOL_TEXT_SIZE];

	thread->tid = tid;
	if (java_name && java_name->length) {
		text_from_java(name, sizeof(name), java_name->characters, java_name->length,
			       java_name->width);
		if (is_believable(tracker, java_name, kernel_name, name)) {
			thread->name = pool_add_text(tracker->intake->pool, name);
			return;
		}
	}
	/*
	 * The JVM names the threads that it starts, but the main thread keeps the launcher's name.
	 */
	if (tid == tracker->intake->plan->main_tid &&
	    strncmp(kernel_name, tracker->intake->plan->launcher_name, KEPT_BYTES) == 0)
		thread->name = pool_add_text(tracker->intake->pool, MAIN_THREAD);
	else
		thread->name = pool_add_bytes(tracker->intake->pool, kernel_name,
					      strnlen(kernel_name, KEPT_BYTES));
}

void thread_names_look_up(struct name_tracker *tracker, uint32_t inner_tid,
			  const struct java_name *java_name, struct thread *thread)
{
	const struct target_info *target = tracker->intake->target;
	char kernel_name[KERNEL_NAME_SIZE] = "";
	uint32_t tid = tracker->find_thread(tracker->context, inner_tid, kernel_name);

	/* Outside a container, a thread that has exited meanwhile had the same id for us. */
	if (!tid && target->inner_pid == target->pid)
		tid = inner_tid;
	if (tid)
		thread_names_describe(tracker, tid, kernel_name, java_name, thread);
}
