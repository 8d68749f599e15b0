/*
 * A process can make any read of its memory or its files wait for ever. So this thread reads
 * neither: it hands each look at a process, and each tick of a member, to a worker, and collects
 * the result.
 */
#include "serve/fleet.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "jvm/discover.h"
#include "serve/census.h"
#include "serve/member.h"
#include "session/console.h"
#include "view/wording.h"

#define DEFAULT_MAX_JVMS 128
#define TICKS_PER_SCAN 10
/* So many processes may block a look at once before new JVMs go unnoticed. */
#define MAX_STUCK_LOOKS 256
/* Attaching to a JVM takes up to about this long. */
#define LOOK_PATIENCE_NS (500 * NS_PER_MS)
#define STUCK_NS (2 * NS_PER_S)
#define EXIT_PATIENCE_NS (300 * NS_PER_MS)
#define FIRST_LOOKS_NS (20 * NS_PER_S)
#define FIRST_LOOKS_POLL_NS (10 * NS_PER_MS)

struct look {
	struct job job; /* first, so that the job's address is the look's */
	struct commons *commons;
	pid_t pid;
	bool is_jvm; /* known while the job still runs */
	int result;
	struct error error;
	struct member *member;

	bool said_stuck;
	struct look *next;
};

struct fleet {
	struct commons commons;
	struct workers *tickers, *lookers;
	struct member *members;
	struct look *looks;
	struct census census;
	int64_t ticks;
};

int fleet_new(const struct options *options, struct fleet **out, struct error *error)
{
	struct fleet *fleet = calloc(1, sizeof(*fleet));

	if (!fleet)
		return error_no_memory(error);
	fleet->commons.options = options;
	fleet->commons.metric_count = metrics_list(fleet->commons.metrics);
	pthread_mutex_init(&fleet->commons.totals_lock, NULL);
	*out = fleet;
	return 0;
}

int fleet_load_probes(struct fleet *fleet, struct error *error)
{
	const struct options *options = fleet->commons.options;
	size_t max_jvms = options->max_jvms ? (size_t)options->max_jvms
			  : options->all    ? DEFAULT_MAX_JVMS
					    : options->source_count;

	fleet->tickers = workers_new(max_jvms, TICK_NS / 2);
	fleet->lookers = workers_new(MAX_STUCK_LOOKS, LOOK_PATIENCE_NS);
	if (!fleet->tickers || !fleet->lookers)
		return error_no_memory(error);
	return probes_load((struct probes_options){ max_jvms, KINDS_ALL }, &fleet->commons.probes,
			   error);
}

static void enlist(struct fleet *fleet, struct member *member)
{
	member->next = fleet->members;
	fleet->members = member;
}

static bool has_member(const struct fleet *fleet, pid_t pid)
{
	const struct member *member = fleet->members;

	while (member && member->target.pid != pid)
		member = member->next;
	return member;
}

int fleet_add_guest(struct fleet *fleet, const struct target_info *target,
		    struct observer *observer, struct error *error)
{
	struct member *member = member_new_guest(&fleet->commons, target);

	if (!member)
		return error_no_memory(error);
	enlist(fleet, member);
	*observer = member_observer(member);
	return 0;
}

int fleet_add(struct fleet *fleet, pid_t pid, struct error *error)
{
	struct member *member = NULL;
	struct jvm *jvm = NULL;
	int result = jvm_open_started(pid, &jvm, error);

	if (result || has_member(fleet, process_pid(jvm->process))) {
		jvm_close(jvm);
		return result;
	}
	result = member_attach(&fleet->commons, jvm, &member, error);
	if (!result)
		enlist(fleet, member);
	return result;
}

static void run_look(struct job *job)
{
	struct look *look = (struct look *)job;
	struct jvm *jvm = NULL;

	if (!discover_is_jvm(look->pid))
		return;
	__atomic_store_n(&look->is_jvm, true, __ATOMIC_RELAXED);
	look->result = jvm_open(look->pid, &jvm, &look->error);
	if (!look->result && jvm->operations->started(jvm))
		look->result = member_attach(look->commons, jvm, &look->member, &look->error);
	else
		jvm_close(jvm);
}

static bool begin_look(void *context, pid_t pid)
{
	struct fleet *fleet = context;
	struct look *look = has_member(fleet, pid) ? NULL : malloc(sizeof(*look));

	if (!look)
		return false;
	*look = (struct look){ { run_look }, &fleet->commons, pid, .next = fleet->looks };
	fleet->looks = look;
	workers_submit(fleet->lookers, &look->job);
	return true;
}

static void end_look(struct fleet *fleet, struct look *look, bool announce)
{
	int result = look->result;

	if (look->member)
		enlist(fleet, look->member);
	if (look->member && announce)
		console_say("attached to %s", wording_target(&look->member->target).text);
	if (result && result != -EAGAIN && result != -ENOENT && result != -ESRCH) {
		console_say("%s", look->error.message);
		census_refuse(&fleet->census, look->pid);
	} else {
		census_put_off(&fleet->census, look->pid,
			       1 + (look->job.rest_until_ns - clock_now_ns(CLOCK_MONOTONIC)) /
					       (TICKS_PER_SCAN * TICK_NS));
	}
	free(look);
}

static bool is_stuck(const struct job *job)
{
	return job_running_ns(job) > STUCK_NS;
}

static void say_if_stuck(const struct job *job, int64_t pid, bool *said)
{
	if (*said || !is_stuck(job))
		return;
	*said = true;
	console_say("process %" PRId64
		    " is left out while reading its files or memory blocks; check "
		    "the file systems that it uses",
		    pid);
}

/* Returns whether any look is left that is not stuck. */
static bool collect_looks(struct fleet *fleet, bool announce)
{
	bool some_run = false;

	for (struct look **link = &fleet->looks, *look; (look = *link);) {
		if (job_is_pending(&look->job)) {
			say_if_stuck(&look->job, look->pid, &look->said_stuck);
			some_run |= !look->said_stuck;
			link = &look->next;
		} else {
			*link = look->next;
			end_look(fleet, look, announce);
		}
	}
	workers_dispatch(fleet->lookers);
	return some_run;
}

static void tick_members(struct fleet *fleet)
{
	int64_t now_ns = clock_now_ns(CLOCK_MONOTONIC);

	for (struct member **link = &fleet->members, *member; (member = *link);) {
		if (job_is_pending(&member->tick)) {
			say_if_stuck(&member->tick, member->target.pid, &member->said_stuck);
		} else if (!member->jvm) {
			console_say("%" PRId64 " %s has exited", member->target.pid,
				    member->target.name);
			*link = member->next;
			member_free(member);
			continue;
		} else if (now_ns >= member->tick.rest_until_ns) {
			workers_submit(fleet->tickers, &member->tick);
		}
		link = &member->next;
	}
	workers_dispatch(fleet->tickers);
}

void fleet_discover(struct fleet *fleet)
{
	census_scan(&fleet->census, begin_look, fleet);
	for (int64_t waited_ns = 0;
	     collect_looks(fleet, false) && waited_ns < FIRST_LOOKS_NS && !console_interrupted();
	     waited_ns += FIRST_LOOKS_POLL_NS) {
		if (waited_ns % TICK_NS == 0)
			tick_members(fleet);
		clock_sleep(FIRST_LOOKS_POLL_NS);
	}
}

void fleet_tick(struct fleet *fleet)
{
	if (fleet->commons.options->all && ++fleet->ticks % TICKS_PER_SCAN == 0)
		census_scan(&fleet->census, begin_look, fleet);
	collect_looks(fleet, true);
	tick_members(fleet);
}

size_t fleet_size(const struct fleet *fleet)
{
	size_t size = 0;

	for (const struct member *member = fleet->members; member; member = member->next)
		size++;
	return size;
}

/* The figures of a member that is stuck are old, so it counts among those that cannot be watched.
 */
void fleet_print_metrics(struct fleet *fleet, FILE *out)
{
	struct exported_jvm *current = NULL, **last_link = &current;
	size_t refused = census_refused(&fleet->census);

	for (const struct look *look = fleet->looks; look; look = look->next)
		refused += is_stuck(&look->job) && __atomic_load_n(&look->is_jvm, __ATOMIC_RELAXED);
	for (struct member *member = fleet->members; member; member = member->next) {
		if (is_stuck(&member->tick)) {
			refused++;
			continue;
		}
		*last_link = &member->exported;
		last_link = &member->exported.next;
	}
	*last_link = NULL;
	pthread_mutex_lock(&fleet->commons.totals_lock);
	metrics_print(out, fleet->commons.metrics, fleet->commons.metric_count, current, refused);
	pthread_mutex_unlock(&fleet->commons.totals_lock);
}

void fleet_free(struct fleet *fleet)
{
	bool unused;

	if (!fleet)
		return;
	unused = workers_free(fleet->lookers, EXIT_PATIENCE_NS);
	unused &= workers_free(fleet->tickers, EXIT_PATIENCE_NS);
	for (struct look *look; (look = fleet->looks);) {
		fleet->looks = look->next;
		if (job_is_pending(&look->job))
			continue;
		if (look->member)
			enlist(fleet, look->member);
		free(look);
	}
	probes_prepare_exit(fleet->commons.probes);
	for (struct member *member = fleet->members; member; member = member->next) {
		if (!job_is_pending(&member->tick))
			member_detach(member);
	}
	/* A worker that is stuck may yet wake, and our exit is about to free the rest. */
	if (!unused)
		return;
	for (struct member *member; (member = fleet->members);) {
		fleet->members = member->next;
		member_free(member);
	}
	probes_free(fleet->commons.probes);
	census_free(&fleet->census);
	free(fleet);
}
