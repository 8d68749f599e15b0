/* wording.h: words that several views share. */
#ifndef JVMLAG_VIEW_WORDING_H
#define JVMLAG_VIEW_WORDING_H

#include "analysis/summary.h"
#include "base/phrase.h"
#include "base/units.h"
#include "event/target_info.h"

#define CUT_STACK_WORDS "(cut here: the rest is not known for certain)"

/* The threads of an event that have a stack. */
struct event_threads {
	size_t count;
	struct {
		const char *role;
		const struct thread *thread;
	} list[2];
};

static inline const char *or_dash(const char *text)
{
	return text && *text ? text : "-";
}

/* "HotSpot 21.0.10 G1" */
struct phrase wording_jvm(const struct target_info *target);
/* "4242 kafka.Kafka, HotSpot 21.0.10 G1" */
struct phrase wording_target(const struct target_info *target);
/* "2m10s from 2026-05-01 12:02:21 CEST" */
struct phrase wording_span(const struct report *report);
/* "130 classes unloaded, 5,000 finalizable": only what is above 0. */
struct phrase wording_work(const struct work *work);
/* The last thread to stop, if the wait for it is worth a mention; else empty. */
const char *wording_holder(const struct pause *pause);
/* The cause, the holder, the wait for a CPU and the work, where they are worth a mention. */
struct phrase wording_pause_details(const struct observation *observation);
/* "FROZEN for 2 s in G1CollectFull", "STOPPED for 4 s by a signal", or empty if it runs now. */
struct phrase wording_standstill(const struct figures *figures);
/* "throttled 45 %, 4,526 major faults": only what held the process back in this time. */
struct phrase wording_holds(const struct process_figures *process, int64_t length_ns);
/* Its CPU and its memory, beside their limits. */
struct phrase wording_process(const struct process_figures *process);
/* "exec-7 (tid 4251) at Ledger.post(Ledger.java:42)" */
struct phrase wording_thread(const struct thread *thread);
/* Allocation and promotion, and what the generations and the metaspace hold. */
struct phrase wording_memory(const struct memory_figures *memory, int64_t length_ns);
/* The JVM's own totals from before attaching. Empty if it keeps none. */
struct phrase wording_since_start(const struct since_start *totals);
/* "C2 on Parser::read for 12 s": only compiles that have lasted. */
struct phrase wording_compiling(const struct figures *figures);
/* "1 in 8", or "all" */
struct label wording_sampling(const struct card_figures *cards);

struct event_threads wording_event_threads(const struct event *event);
const char *wording_role(enum place_role role);
const char *wording_queue(enum queue queue);
const char *wording_card_phase(enum card_phase phase);

#endif
