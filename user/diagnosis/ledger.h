/*
 * ledger.h: the time that the application lost, with each stretch charged once, to the thing that
 * one would have to change. docs/findings.md gives the rules.
 */
#ifndef JVMLAG_LEDGER_H
#define JVMLAG_LEDGER_H

#include "diagnosis/heap_state.h"

#define LEAST_CONTENTION_NS (2 * NS_PER_S - TICK_NS)
#define LEAST_FAULTS 200

struct ledger {
	struct heap_state heap;
	bool stands[CAUSES]; /* it would raise a finding even if it had never waited for a CPU */
	bool keeps_waits[CAUSES]; /* so those waits only made it worse */
	enum cause heirs[CAUSES]; /* what each cause's time is charged to: mostly itself */
	enum cause heir_of_waits;
	struct charges open_pause;
	int64_t settled_ns[CAUSES]; /* without the pause in progress, whose cause may yet change */
	int64_t lost_ns[CAUSES], total_ns;
};

struct lost_time {
	const char *cause; /* a finding's id, or "gc" */
	const char *title;
	int64_t lost_ns;
};

void ledger_draw_up(const struct report *report, struct ledger *ledger);
/* Who gets most of these charges; CAUSES if they are empty. */
enum cause ledger_main_cause(const struct ledger *ledger, const struct charges *charges);
/* Largest first. Returns how many causes cost any time. */
size_t ledger_list(const struct ledger *ledger, struct lost_time list[CAUSES]);

const char *cause_id(enum cause cause);
/* False if no time could ever be charged to it on this JVM. */
bool cause_is_measured(enum cause cause, const struct target_info *target);
/* Whether some of its time may be missing, since events were lost. */
bool cause_has_loss(enum cause cause, const struct report *report);

#endif
