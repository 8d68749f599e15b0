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
	bool is_own_command; /* we started the JVM, and want its last figures when it exits */
	int64_t interval_ns; /* of the samples that are wanted now */
	bool is_recorded; /* a recording may be read later with another interval */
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
	/* A read of this address fails only once the JVM has lost its memory. */
	uint64_t mapped_address;
	/* Globs for the kernel names of the GC workers, and the most workers that there can be. */
	const char *const *gc_thread_names;
	size_t gc_thread_count;
	/* The thread that runs every pause, by its id in the JVM's pid namespace. */
	uint32_t pause_thread;
	/*
	 * The address at which that thread keeps the pointer to its Thread, or 0. Every thread
	 * keeps its own at the same distance from its thread pointer.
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
