/*
 * probes.h: the loaded BPF programs and their maps. One set serves any number of JVMs, each with a
 * slot and a ring. Different threads may use different slots at once.
 */
#ifndef JVMLAG_PROBES_H
#define JVMLAG_PROBES_H

#include "capture/ring_reader.h"
#include "jvm/plan.h"
#include "kernel/tasks.h"

struct probes;
struct link;

/* For the programs, their types, and three sets of the maps: see programs.c. */
#define DESCRIPTORS_TO_LOAD 36

struct probes_options {
	size_t max_jvms;
	/*
	 * Set this if the JVM's first thread has exited: uprobe_multi links depend on that thread.
	 */
	bool perf_only;
};

/* Loads all at once, for any kind of JVM. */
int probes_load(size_t max_jvms, struct probes **out, struct error *error);
/*
 * The same in three steps, while other threads go on loading. After the first, the caller can read
 * the JVM. The second takes a bit for each enum site_kind in the plan, and after it sites can be
 * attached. After the third, they can count. If one fails, the probes can only be freed.
 */
int probes_begin(struct probes_options options, struct probes **out, struct error *error);
int probes_prepare(struct probes *probes, uint64_t site_kinds, struct error *error);
int probes_finish(struct probes *probes, struct error *error);
/* Whether the second step has succeeded. */
bool probes_are_prepared(const struct probes *probes);
void probes_free(struct probes *probes);
/* Whether they attach as perf uprobes, and not by uprobe_multi links. */
bool probes_use_perf(const struct probes *probes);
/* Whether the loaded program reads cards: they were asked for, and the kernel has bpf_loop(). */
bool probes_read_cards(const struct probes *probes);

/* Takes a slot, and gives it the plan's layout and sites. -ENOSPC if all slots are taken. */
int probes_claim(struct probes *probes, const struct plan *plan, struct slot **out);
/* Call once the slot's links are closed. */
void probes_release(struct probes *probes, struct slot *slot);

struct kernel_memory *probes_kernel(struct probes *probes);
/* Tells the probes which process the slot is for. */
int probes_adopt(struct probes *probes, struct slot *slot, const struct kernel_process *process);
/* A probe that wants to wake us signals this descriptor. It stays the probes'. */
int probes_ring_fd(const struct probes *probes, const struct slot *slot);
/* Hands the records that are in the slot's ring now to the handler. */
void probes_drain(struct probes *probes, const struct slot *slot, record_handler *handler,
		  void *context);

/*
 * Puts probes on some of the slot's sites, which all lie in this library, for this process alone,
 * and checks that they have reached its memory.
 */
int probes_attach(struct probes *probes, struct slot *slot, const struct process *process,
		  const struct library *library, const uint32_t *sites, size_t count,
		  struct link **out);
/* The link's sites stop counting at once, and their breakpoints are removed soon after. */
void probes_detach(struct link *link);

#endif
