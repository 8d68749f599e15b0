#include "base/workers.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/value.h"

#define REST_PER_WORK 9
#define BRIEF_NS NS_PER_MS

struct workers {
	pthread_mutex_t lock;
	pthread_cond_t has_jobs, thread_ended;
	struct job *first, **last_link;
	size_t threads, max_threads;
	bool has_idle_thread, stopping;
	int64_t patience_ns, last_start_ns;
};

struct workers *workers_new(size_t max_threads, int64_t patience_ns)
{
	struct workers *workers = malloc(sizeof(*workers));

	if (workers)
		*workers = (struct workers){
			PTHREAD_MUTEX_INITIALIZER,  PTHREAD_COND_INITIALIZER,
			PTHREAD_COND_INITIALIZER,   .last_link = &workers->first,
			.max_threads = max_threads, .patience_ns = patience_ns,
		};
	return workers;
}

static struct job *dequeue(struct workers *workers)
{
	struct job *job = workers->first;

	workers->first = job->next;
	if (!workers->first)
		workers->last_link = &workers->first;
	return job;
}

/* Call with the lock. NULL if this thread should end: one idle thread is enough. */
static struct job *await_job(struct workers *workers)
{
	if (!workers->first && workers->has_idle_thread)
		return NULL;
	while (!workers->first && !workers->stopping) {
		workers->has_idle_thread = true;
		pthread_cond_wait(&workers->has_jobs, &workers->lock);
		workers->has_idle_thread = false;
	}
	return workers->stopping ? NULL : dequeue(workers);
}

/*
 * Reading the CPU time costs about as much as a brief job, so the time of brief jobs is charged to
 * the next long one.
 */
static int64_t rest_until_ns(int64_t start_ns, int64_t *charged_ns)
{
	int64_t end_ns = clock_now_ns(CLOCK_MONOTONIC), before_ns = *charged_ns;

	if (end_ns - start_ns < BRIEF_NS)
		return 0;
	*charged_ns = clock_now_ns(CLOCK_THREAD_CPUTIME_ID);
	return end_ns + REST_PER_WORK * MIN(*charged_ns - before_ns, end_ns - start_ns);
}

static void *work(void *context)
{
	struct workers *workers = context;
	int64_t charged_ns = 0;

	pthread_mutex_lock(&workers->lock);
	for (struct job *job; (job = await_job(workers));) {
		int64_t start_ns = clock_now_ns(CLOCK_MONOTONIC);

		workers->last_start_ns = start_ns;
		__atomic_store_n(&job->started_ns, start_ns, __ATOMIC_RELAXED);
		pthread_mutex_unlock(&workers->lock);
		job->run(job);
		job->rest_until_ns = rest_until_ns(start_ns, &charged_ns);
		__atomic_store_n(&job->started_ns, 0, __ATOMIC_RELAXED);
		__atomic_store_n(&job->pending, false, __ATOMIC_RELEASE);
		pthread_mutex_lock(&workers->lock);
	}
	workers->threads--;
	pthread_cond_signal(&workers->thread_ended);
	pthread_mutex_unlock(&workers->lock);
	return NULL;
}

/* Signals stay with the owner's thread, so that they cut none of a job's system calls short. */
static void start_thread(struct workers *workers)
{
	sigset_t all, before;
	pthread_t thread;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	if (pthread_create(&thread, NULL, work, workers) == 0) {
		pthread_detach(thread);
		workers->threads++;
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void workers_submit(struct workers *workers, struct job *job)
{
	pthread_mutex_lock(&workers->lock);
	job->pending = true;
	job->next = NULL;
	*workers->last_link = job;
	workers->last_link = &job->next;
	pthread_mutex_unlock(&workers->lock);
}

void workers_dispatch(struct workers *workers)
{
	int64_t now_ns = clock_now_ns(CLOCK_MONOTONIC);

	pthread_mutex_lock(&workers->lock);
	if (workers->first && workers->has_idle_thread) {
		pthread_cond_signal(&workers->has_jobs);
	} else if (workers->first && workers->threads < workers->max_threads &&
		   (!workers->threads || now_ns - workers->last_start_ns >= workers->patience_ns)) {
		workers->last_start_ns = now_ns;
		start_thread(workers);
	}
	pthread_mutex_unlock(&workers->lock);
}

bool workers_free(struct workers *workers, int64_t wait_ns)
{
	struct timespec deadline = clock_timespec(clock_now_ns(CLOCK_MONOTONIC) + wait_ns);
	bool ended;

	if (!workers)
		return true;
	pthread_mutex_lock(&workers->lock);
	workers->stopping = true;
	while (workers->first)
		dequeue(workers)->pending = false;
	pthread_cond_broadcast(&workers->has_jobs);
	while (workers->threads && pthread_cond_clockwait(&workers->thread_ended, &workers->lock,
							  CLOCK_MONOTONIC, &deadline) == 0)
		;
	ended = !workers->threads;
	pthread_mutex_unlock(&workers->lock);
	if (ended)
		free(workers);
	return ended;
}

bool job_is_pending(const struct job *job)
{
	return __atomic_load_n(&job->pending, __ATOMIC_ACQUIRE);
}

int64_t job_running_ns(const struct job *job)
{
	int64_t started_ns = __atomic_load_n(&job->started_ns, __ATOMIC_RELAXED);

	return started_ns ? clock_now_ns(CLOCK_MONOTONIC) - started_ns : 0;
}
