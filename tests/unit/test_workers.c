/* Jobs that block, and the threads that take over from them. */
#include "testing.h"

#include <pthread.h>
#include <semaphore.h>

#include "base/clock.h"
#include "base/workers.h"

#define NEVER_NS NS_PER_HOUR

struct gated_job {
	struct job job;
	sem_t entered, gate;
	pthread_t thread;
};

static void pass_gate(struct job *job)
{
	struct gated_job *gated = (struct gated_job *)job;

	gated->thread = pthread_self();
	sem_post(&gated->entered);
	sem_wait(&gated->gate);
}

static void submit(struct workers *workers, struct gated_job *gated, bool open)
{
	*gated = (struct gated_job){ { pass_gate } };
	sem_init(&gated->entered, 0, 0);
	sem_init(&gated->gate, 0, open);
	workers_submit(workers, &gated->job);
}

static void await_end(struct workers *workers, const struct job *job)
{
	for (int attempt = 0; attempt < 30000 && job_is_pending(job); attempt++) {
		workers_dispatch(workers);
		clock_sleep(NS_PER_MS);
	}
	assert_false(job_is_pending(job));
}

TEST(test_one_thread_runs_all_jobs_while_none_is_stuck)
{
	struct workers *workers = workers_new(8, NEVER_NS);
	struct gated_job jobs[5];

	for (size_t i = 0; i < COUNT_OF(jobs); i++)
		submit(workers, &jobs[i], true);
	for (size_t i = 0; i < COUNT_OF(jobs); i++) {
		await_end(workers, &jobs[i].job);
		assert_true(pthread_equal(jobs[i].thread, jobs[0].thread));
	}
	assert_true(workers_free(workers, NEVER_NS));
}

TEST(test_job_behind_a_stuck_one_still_runs)
{
	struct workers *workers = workers_new(2, NS_PER_MS);
	struct gated_job stuck, next;

	submit(workers, &stuck, false);
	submit(workers, &next, true);
	await_end(workers, &next.job);
	sem_wait(&stuck.entered);
	assert_true(job_is_pending(&stuck.job) && job_running_ns(&stuck.job) > 0);
	sem_post(&stuck.gate);
	await_end(workers, &stuck.job);
	assert_int_equal(job_running_ns(&stuck.job), 0);
	assert_true(workers_free(workers, NEVER_NS));
}

TEST(test_stopping_drops_the_waiting_jobs_and_tells_of_a_stuck_one)
{
	struct workers *workers = workers_new(1, 0);
	struct gated_job stuck, waiting;

	submit(workers, &stuck, false);
	submit(workers, &waiting, true);
	workers_dispatch(workers);
	sem_wait(&stuck.entered);
	workers_dispatch(workers);
	assert_false(workers_free(workers, NS_PER_MS));
	assert_true(job_is_pending(&stuck.job) && !job_is_pending(&waiting.job));
	sem_post(&stuck.gate);
	assert_true(workers_free(workers, NEVER_NS));
	assert_int_not_equal(sem_trywait(&waiting.entered), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_one_thread_runs_all_jobs_while_none_is_stuck),
		cmocka_unit_test(test_job_behind_a_stuck_one_still_runs),
		cmocka_unit_test(test_stopping_drops_the_waiting_jobs_and_tells_of_a_stuck_one),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
