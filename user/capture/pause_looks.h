/*
 * pause_looks.h: what the looks into one long pause add up to, and what that makes of the pause's
 * waits. Times are on the probes' clock. pause_watch.h takes the looks.
 */
#ifndef JVMLAG_CAPTURE_PAUSE_LOOKS_H
#define JVMLAG_CAPTURE_PAUSE_LOOKS_H

#include "capture/thread_names.h"
#include "kernel/sleep.h"

/* From this length on, a pause says how long it was blocked. */
#define LOOKED_PAUSE_NS (20 * NS_PER_MS)
#define BLOCKED_PLACES 4

struct blocked_place {
	char text[SLEEP_PLACE_SIZE];
	struct kernel_thread thread;
	int64_t total_ns;
};

struct late_wait {
	struct kernel_thread thread;
	uint64_t first_run_delay_ns, last_run_delay_ns;
	int64_t last_seen_ns; /* late */
};

/* Ready when zeroed but for its first three members. */
struct pause_looks {
	/* The pause's start, as the probe noted it; 0 for a pause from before attaching. */
	uint64_t key;
	int64_t begin_ns;
	int64_t last_look_ns; /* before the first look, the pause's start */
	int64_t blocked_ns;
	int64_t unseen_ns; /* between looks that were too far apart */
	struct blocked_place places[BLOCKED_PLACES];
	size_t place_now; /* 1 more than an index; 0 unless it was blocked at the last look */
	/* The VM thread's wait for a CPU while other threads were late anyway. */
	uint64_t polling_wait_ns;
	size_t late_count;
	struct late_wait late[MAX_LATE_THREADS];
};

/* `blocked` is the pause's thread that has been blocked longest, or NULL. */
void pause_looks_add(struct pause_looks *looks, int64_t now_ns, const struct sleeper *blocked);
void pause_looks_add_late(struct pause_looks *looks, int64_t now_ns, const struct sleeper *late);

/*
 * A thread that wakes just as the late thread arrives can pass the probe after it. This takes the
 * probe's last thread out of the record if the looks saw another as the only late one.
 */
void pause_looks_correct(const struct pause_looks *looks, struct pause_record *record);
/* Fills in the pause's blocked time and CPU wait. `looks` is NULL if none were taken. */
void pause_looks_explain(const struct pause_looks *looks, const struct pause_record *record,
			 struct name_tracker *names, struct pause *pause);

#endif
