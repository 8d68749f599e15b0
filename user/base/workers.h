/*
 * workers.h: runs jobs that another process can block for ever, as by a file system that it serves.
 * One thread runs them in turn, and another starts only when jobs wait behind one that is stuck.
 * All these calls are for the one thread that owns the jobs.
 */
#ifndef JVMLAG_WORKERS_H
#define JVMLAG_WORKERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct workers;

/* Zeroed but for `run`, it is ready to be submitted. */
struct job {
	void (*run)(struct job *job);
	/* Until when it should rest after a run, so as to take at most a tenth of a CPU. */
	int64_t rest_until_ns;

	/* The rest is for workers.c alone. */
	bool pending;
	int64_t started_ns;
	struct job *next;
};

/* A thread counts as stuck after `patience_ns` on one job. NULL without memory. */
struct workers *workers_new(size_t max_threads, int64_t patience_ns);
/*
 * Drops the jobs that have not begun, and waits a while for the others. Returns whether they have
 * all ended; if not, nothing that they use may be freed. Takes NULL.
 */
bool workers_free(struct workers *workers, int64_t wait_ns);

/* The job must not be pending. It runs after the next call of workers_dispatch(). */
void workers_submit(struct workers *workers, struct job *job);
/* Call often: it also notices that all threads are stuck. */
void workers_dispatch(struct workers *workers);

/* While it is, only `run` may touch what the job works on. */
bool job_is_pending(const struct job *job);
/* For how long its present run has lasted; 0 if it is not running. */
int64_t job_running_ns(const struct job *job);

#endif
