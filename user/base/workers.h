/*
 * workers.h: runs jobs that another process can block for ever, for example through a file system
 * that it serves. One thread runs the jobs in turn, and another starts only when jobs wait behind
 * one that is stuck. Only the one thread that owns the jobs may call these functions.
 */
#ifndef JVMLAG_WORKERS_H
#define JVMLAG_WORKERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct workers;

/* To prepare a job, zero it and set `run`. */
struct job {
	void (*run)(struct job *job);
	/* If the job is not run again before this time, it takes at most a tenth of a CPU. */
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

/* While a job is pending, only its `run` may touch the data that it works on. */
bool job_is_pending(const struct job *job);
/* For how long its present run has lasted; 0 if it is not running. */
int64_t job_running_ns(const struct job *job);

#endif
