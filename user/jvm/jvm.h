/* jvm.h: all knowledge of JVMs lies behind this. Each kind of JVM implements the operations. */
#ifndef JVMLAG_JVM_H
#define JVMLAG_JVM_H

#include "jvm/plan.h"

struct jvm {
	const struct jvm_operations *operations;
	struct process *process;
};

/* What a probe's token for a pause stands for. */
struct pause_kind {
	char operation[NAME_SIZE];
	bool gc;
	bool ends_jvm; /* the JVM stops its threads for good, which is no pause */
	const char *takes_over; /* if set, the open concurrent cycle is in fact this collection */
};

/* A pause as the JVM's own memory tells it. */
struct pause_reading {
	bool in_progress;
	uint64_t begin_ns, operation;
};

struct deopt_kind {
	char reason[NAME_SIZE], action[NAME_SIZE];
};

struct collection_kind {
	const char *name;
	char cause[NAME_SIZE];
	int64_t id;
	bool requested; /* by the application or an operator */
	bool concurrent;
	bool may_skip_id; /* the number before its own may have gone to a collection that was given
			     up */
	bool started_by_previous; /* its cause is that of the collection before it */
	bool heap_follows_end; /* its heap after is reported after its end */
	bool does_no_work; /* what is counted meanwhile belongs to a cycle that overlaps it */
};

/* What cannot be read, or the JVM does not keep, is NOT_MEASURED. */
struct queue_gauges {
	int64_t size, threads;
	int64_t peak, total_added; /* since the JVM's start */
};

struct jvm_operations {
	/* -ENOENT if the process is not of this kind; -EAGAIN while its library is being loaded. */
	int (*open)(struct process *process, struct jvm **out, struct error *error);
	void (*close)(struct jvm *jvm);
	void (*describe)(struct jvm *jvm, struct target_info *target);
	/* Whether it is far enough into its start to be planned for. */
	bool (*started)(struct jvm *jvm);
	/* Fills a zeroed plan, and tells the target what is measured and what is not. */
	void (*plan)(struct jvm *jvm, const struct plan_options *options, struct plan *plan,
		     struct target_info *target);

	void (*name_pause)(struct jvm *jvm, uint64_t operation, bool collected,
			   struct pause_kind *kind);
	void (*name_collection)(struct jvm *jvm, const struct collection_record *start,
				struct collection_kind *kind);
	void (*name_deopt)(struct jvm *jvm, int32_t request, struct deopt_kind *kind);

	/* False if the JVM's memory does not tell. */
	bool (*read_pause)(struct jvm *jvm, struct pause_reading *reading);
	void (*read_queue)(struct jvm *jvm, enum queue queue, struct queue_gauges *gauges);
	/* These are called only for what the plan measures, and may be NULL otherwise. */
	/* Whether the GC share that the JVM last worked out still holds. */
	bool (*has_gc_history)(struct jvm *jvm);
	/* The JVM's own count, which wraps at 32 bits. */
	int64_t (*count_deopts)(struct jvm *jvm);
	/* Updates the tick's code cache. False, with the tick as it was, if that cannot be read. */
	bool (*read_code_cache)(struct jvm *jvm, struct tick *tick);
};

/* -ENOENT if the process is no JVM, -EAGAIN if it is only just becoming one. */
int jvm_open(pid_t id, struct jvm **out, struct error *error);
/* Gives a JVM that is being launched a few seconds to start. */
int jvm_open_started(pid_t id, struct jvm **out, struct error *error);
void jvm_close(struct jvm *jvm);

/* Who it is: all of the target but its coverage. */
void jvm_describe(struct jvm *jvm, struct target_info *target);

#endif
