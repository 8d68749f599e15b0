/* plan.h: where to probe one JVM and where its values lie: all that capture needs to attach. */
#ifndef JVMLAG_PLAN_H
#define JVMLAG_PLAN_H

#include "abi.h"
#include "event/event.h"
#include "event/target_info.h"
#include "process/library.h"

enum probe_choice {
	PROBES_AUTO,
	PROBES_USDT,
	PROBES_SYMBOLS,
};

enum card_choice {
	CARDS_SAMPLE,
	CARDS_ALL,
	CARDS_OFF,
};

struct plan_options {
	enum probe_choice probes;
	enum card_choice cards;
	bool without_stacks;
	bool is_own_command; /* whose exit must not take its last figures with it */
	int64_t interval_ns; /* of the samples that are wanted now */
	bool is_recorded; /* so that others may be wanted later */
};

struct planned_site {
	enum subject subject;
	const struct library *library;
	struct site site;
};

struct plan {
	struct layout layout;
	struct planned_site sites[MAX_SITES];
	size_t site_count;
	uint64_t mapped_address; /* can be read for as long as the JVM has its memory */
	/* Globs for the kernel names of the GC workers, and the most workers that there can be. */
	const char *const *gc_thread_names;
	size_t gc_thread_count;
	/* The thread that runs every pause, by its id in the JVM's pid namespace. */
	uint32_t pause_thread;
	/* Where that thread keeps its Thread, or 0. Each thread has that place, in its own memory.
	 */
	uint64_t pause_thread_slot;
	/* Objects move outside pauses, so a Java name counts only if the kernel name agrees. */
	bool names_may_be_stale;
	/* The thread that created the JVM, or 0, and the kernel name that it inherited. */
	uint32_t main_tid;
	char launcher_name[KERNEL_NAME_SIZE + 1];
	/* What each of the probes' card phases stands for. */
	enum card_phase card_phases[PROBED_PHASES];
	bool cards_outside_pauses;
	/* No probe fires when a pause begins, so each tick reads the JVM's memory instead. */
	bool pauses_begin_unseen;
	int64_t old_use_bytes; /* for each unit of layout.old_use */
	bool counts_quantum_work; /* the items of work that only Metronome has */
};

#endif
