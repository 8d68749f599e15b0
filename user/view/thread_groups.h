/* thread_groups.h: groups the threads of a dump that do the same, and describes each group. */
#ifndef JVMLAG_VIEW_THREAD_GROUPS_H
#define JVMLAG_VIEW_THREAD_GROUPS_H

#include "base/phrase.h"
#include "event/thread_dump.h"

/* Threads with the same state, stack and holder. */
struct thread_group {
	const struct dumped_thread *const *threads;
	size_t count;
	int64_t cpu_ns, cpu_wait_ns;
	bool holds_others_up;
};

/* Blocked threads come first, then those that hold them up, and then the busiest. */
struct thread_groups {
	const struct thread_dump *dump;
	const struct dumped_thread **order;
	size_t count;
	struct thread_group *list;
};

/* False if out of memory. Free the groups either way. */
bool thread_groups_make(const struct thread_dump *dump, struct thread_groups *groups);
void thread_groups_free(struct thread_groups *groups);

/* "52 Java threads: 2 running, 1 native, 31 blocked, 18 waiting" */
struct phrase thread_groups_total(const struct thread_groups *groups);
/* "31 threads blocked in Ledger.post, held by exec-7" */
struct phrase thread_group_heading(const struct thread_group *group);
/* "CPU 2.1 %, waiting for one 0.3 %: exec-1, exec-2, and 29 more" */
struct phrase thread_group_members(const struct thread_groups *groups,
				   const struct thread_group *group);

#endif
