#include "capture/thread_dump.h"

#include <stdlib.h>

#include "base/clock.h"
#include "capture/thread_names.h"
#include "process/thread_table.h"

/*
 * Beside room for many methods. If that runs out, frames have no names, and so stacks are left out.
 */
#define POOL_ENTRIES_PER_THREAD 8

struct taking {
	struct intake intake; /* with the dump's pool */
	struct name_tracker names;
	struct thread_table table;
	struct thread_dump *dump;
	uint64_t pool_turns;
	struct link_of_thread {
		uint64_t address, blocker;
	} * links; /* one for each of the dump's threads */
};

/* Called after each thread, which adds too few entries to make the pool turn twice. */
static void keep_all(struct taking *taking)
{
	const struct thread_dump *dump = taking->dump;

	for (size_t i = 0; taking->pool_turns != pool_turns(dump->pool) && i < dump->count; i++) {
		pool_keep(dump->threads[i].thread.name);
		pool_keep(dump->threads[i].thread.stack);
	}
	taking->pool_turns = pool_turns(dump->pool);
}

static bool take_thread(void *context, const struct java_thread *java)
{
	struct taking *taking = context;
	const struct thread_row *row = thread_table_find(&taking->table, java->inner_tid);
	struct thread_dump *dump = taking->dump;
	struct dumped_thread *thread = &dump->threads[dump->count];

	if (!row || dump->count == taking->table.count)
		return true;
	*thread = (struct dumped_thread){ .thread.stack = java->stack,
					  .state = java->state,
					  .cpu_ns = NOT_MEASURED,
					  .cpu_wait_ns = NOT_MEASURED,
					  .blocked_by.tid = NOT_MEASURED,
					  .life_cpu_ns = row->cpu_ns,
					  .life_cpu_wait_ns = row->cpu_wait_ns };
	thread_names_describe(&taking->names, row->tid, row->name, &java->name, &thread->thread);
	taking->links[dump->count++] = (struct link_of_thread){ java->address, java->blocker };
	keep_all(taking);
	return true;
}

static void name_blockers(const struct taking *taking)
{
	struct thread_dump *dump = taking->dump;

	for (size_t blocked = 0; blocked < dump->count; blocked++) {
		for (size_t i = 0; taking->links[blocked].blocker && i < dump->count; i++) {
			if (i != blocked &&
			    taking->links[i].address == taking->links[blocked].blocker)
				dump->threads[blocked].blocked_by =
					(struct thread){ dump->threads[i].thread.tid,
							 dump->threads[i].thread.name };
		}
	}
}

/* Both dumps are in the order of the JVM's list, so the search seldom has far to go. */
static void subtract_times(struct thread_dump *dump, const struct thread_dump *before)
{
	size_t next = 0;

	dump->interval_ns = dump->taken_ns - before->taken_ns;
	for (struct dumped_thread *thread = dump->threads; thread < dump->threads + dump->count;
	     thread++) {
		const struct dumped_thread *earlier = NULL;

		for (size_t i = 0; i < before->count && !earlier;
		     i++, next = (next + 1) % before->count)
			earlier = before->threads[next].thread.tid == thread->thread.tid
					  ? &before->threads[next]
					  : NULL;
		thread->cpu_ns =
			value_rise(earlier ? earlier->life_cpu_ns : 0, thread->life_cpu_ns);
		thread->cpu_wait_ns = value_rise(earlier ? earlier->life_cpu_wait_ns : 0,
						 thread->life_cpu_wait_ns);
	}
}

static const char *fill(struct taking *taking, enum thread_choice choice)
{
	struct jvm *jvm = taking->intake.jvm;
	struct thread_dump *dump = taking->dump;

	if (!jvm->operations->read_threads)
		return "only HotSpot's are read; on OpenJ9, use its jcmd Thread.print";
	if (!dump || !thread_table_read(jvm->process, &taking->table))
		return "it has exited, or we are out of memory; 'jvmlag list' shows the running "
		       "JVMs";
	dump->taken_ns = clock_now_ns(CLOCK_MONOTONIC);
	dump->interval_ns = NOT_MEASURED;
	taking->intake.pool = dump->pool =
		pool_new(2 * POOL_ENTRIES + POOL_ENTRIES_PER_THREAD * taking->table.count);
	dump->threads = calloc(taking->table.count + 1, sizeof(*dump->threads));
	taking->links = calloc(taking->table.count + 1, sizeof(*taking->links));
	if (!dump->pool || !dump->threads || !taking->links)
		return "we are out of memory; raise our limit";
	if (!jvm->operations->read_threads(jvm, choice, dump->pool, take_thread, taking))
		return "the JVM's list of them could not be read to its end; try again";
	name_blockers(taking);
	return NULL;
}

struct thread_dump *thread_dump_take(const struct intake *intake, const struct thread_dump *before,
				     enum dump_depth depth, struct error *error)
{
	struct taking taking = { *intake, .dump = calloc(1, sizeof(*taking.dump)) };
	const char *failure;

	taking.names.intake = &taking.intake;
	failure = fill(&taking, depth == DUMP_WITH_STACKS ? THREADS_ALL : THREADS_NAMES_ONLY);
	free(taking.table.rows);
	free(taking.links);
	if (failure) {
		error_describe(error, "cannot read the threads of process %d: %s",
			       process_pid(intake->jvm->process), failure);
		thread_dump_free(taking.dump);
		return NULL;
	}
	if (before)
		subtract_times(taking.dump, before);
	return taking.dump;
}
