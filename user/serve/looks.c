#include "serve/looks.h"

#include <errno.h>
#include <stdlib.h>

#include "jvm/census.h"
#include "jvm/discover.h"
#include "serve/stuck.h"

/* So many processes may block a look at once before new JVMs go unnoticed. */
#define MAX_STUCK_LOOKS 256
/* Attaching to a JVM takes up to about this long. */
#define LOOK_PATIENCE_NS (500 * NS_PER_MS)

struct look {
	struct job job; /* first, so that the job's address is the look's */
	struct commons *commons;
	const char *name; /* from the command line; NULL if a scan found the pid */
	pid_t pid;
	bool is_retry;

	/* The worker's results. Only `is_jvm` may be read while the job is pending. */
	bool is_jvm;
	int result;
	struct error error;
	struct member *member;

	bool said_stuck;
	struct look *next;
};

struct looks {
	struct commons *commons;
	struct workers *workers;
	struct look *uncollected;
	struct census census;
	int named_result;
	struct error named_error;
};

struct looks *looks_new(struct commons *commons)
{
	struct looks *looks = calloc(1, sizeof(*looks));

	if (!looks)
		return NULL;
	looks->commons = commons;
	looks->workers = workers_new(MAX_STUCK_LOOKS, LOOK_PATIENCE_NS);
	if (looks->workers)
		return looks;
	free(looks);
	return NULL;
}

static int find_and_attach(struct look *look)
{
	struct source *source = source_new(MEMBER_POOL_ENTRIES);
	int result;

	if (!source)
		return error_no_memory(&look->error);
	result = look->name ? source_find(source, look->name, &look->error)
			    : source_find_started(source, look->pid, &look->error);
	if (!result)
		return member_attach(look->commons, source, &look->member, &look->error);
	source_free(source);
	return result;
}

static void run_look(struct job *job)
{
	struct look *look = (struct look *)job;

	/* A retry skips the quick test, which takes any failure of ours to mean "no JVM". */
	if (!look->name && !look->is_retry && !discover_is_jvm(look->pid))
		return;
	__atomic_store_n(&look->is_jvm, true, __ATOMIC_RELAXED);
	look->result = find_and_attach(look);
}

static bool begin(struct looks *looks, const char *name, pid_t pid)
{
	struct look *look = malloc(sizeof(*look));

	if (!look)
		return false;
	*look = (struct look){ .job = { run_look },
			       .commons = looks->commons,
			       .name = name,
			       .pid = pid,
			       .is_retry = census_is_refused(&looks->census, pid),
			       .next = looks->uncollected };
	looks->uncollected = look;
	workers_submit(looks->workers, &look->job);
	return true;
}

static bool begin_unless_member(void *context, pid_t pid)
{
	struct looks *looks = context;

	return seats_check(looks->commons->seats, pid) != -EALREADY && begin(looks, NULL, pid);
}

void looks_scan(struct looks *looks)
{
	census_scan(&looks->census, seats_have_room(looks->commons->seats), begin_unless_member,
		    looks);
}

int looks_begin_named(struct looks *looks, const char *name, struct error *error)
{
	return begin(looks, name, 0) ? 0 : error_no_memory(error);
}

int looks_named_failure(const struct looks *looks, struct error *error)
{
	*error = looks->named_error;
	return looks->named_result;
}

/* It is no refusal if the process is still starting, is no JVM, has exited, or is a member. */
static bool is_refusal(int result)
{
	return result && result != -EAGAIN && result != -ENOENT && result != -ESRCH &&
	       result != -EALREADY;
}

static void end_scanned(struct looks *looks, const struct look *look)
{
	struct census_result result = {
		.refusal = is_refusal(look->result) ? look->error.message : NULL,
		.lacks_room = look->result == -ENOSPC,
		.rest_until_ns = look->job.rest_until_ns,
	};

	if (census_end_look(&looks->census, look->pid, &result))
		console_say("%s", result.refusal);
}

static void end_named(struct looks *looks, const struct look *look)
{
	/* Two names may stand for the same JVM. */
	if (!look->result || look->result == -EALREADY)
		return;
	looks->named_result = look->result;
	looks->named_error = look->error;
}

static void hand_over(struct look *look, struct member **members)
{
	if (look->member) {
		look->member->next = *members;
		*members = look->member;
	}
	free(look);
}

struct member *looks_collect(struct looks *looks)
{
	struct member *members = NULL;

	for (struct look **link = &looks->uncollected, *look; (look = *link);) {
		if (job_is_pending(&look->job)) {
			/* A named look may be waiting for its JVM to start. */
			if (!look->name)
				say_once_if_stuck(&look->job, look->pid, &look->said_stuck);
			link = &look->next;
			continue;
		}
		*link = look->next;
		if (look->name)
			end_named(looks, look);
		else
			end_scanned(looks, look);
		hand_over(look, &members);
	}
	workers_dispatch(looks->workers);
	return members;
}

bool looks_are_busy(const struct looks *looks)
{
	const struct look *look = looks->uncollected;

	while (look && look->said_stuck)
		look = look->next;
	return look;
}

size_t looks_count_refused(const struct looks *looks)
{
	size_t refused = census_count_refused(&looks->census);

	/* The census has counted a JVM that is being tried again. */
	for (const struct look *look = looks->uncollected; look; look = look->next)
		refused += !look->is_retry && job_is_stuck(&look->job) &&
			   __atomic_load_n(&look->is_jvm, __ATOMIC_RELAXED);
	return refused;
}

bool looks_free(struct looks *looks, int64_t wait_ns, struct member **members)
{
	bool all_ended;

	if (!looks)
		return true;
	all_ended = workers_free(looks->workers, wait_ns);
	for (struct look *look; (look = looks->uncollected);) {
		looks->uncollected = look->next;
		if (!job_is_pending(&look->job))
			hand_over(look, members);
	}
	census_free(&looks->census);
	free(looks);
	return all_ended;
}
