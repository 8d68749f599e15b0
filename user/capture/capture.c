#include "capture/capture.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/descriptors.h"
#include "capture/links.h"
#include "capture/pause_watch.h"
#include "capture/thread_dump.h"
#include "capture/trackers.h"
#include "event/gate.h"

/* Less than this is noise between two readings of the clocks; more is someone setting the time. */
#define CLOCK_STEP_NS (2 * NS_PER_MS)
/* How long a tick waits for a preempted probe to report a pause that has ended. */
#define END_PROBE_PATIENCE_NS (50 * NS_PER_MS)
#define END_PROBE_POLL_NS (200 * NS_PER_US)
/*
 * How long we wait for the lock on the JVM's memory map: see enum map_lock. A collector holds it
 * for tens of milliseconds as it gives memory back, just after the System.gc() whose stack the tick
 * has to read. A lock that has outlasted that wait is stuck, and later ticks hardly wait for it.
 */
#define READ_PATIENCE_NS (200 * NS_PER_MS)
#define STUCK_READ_PATIENCE_NS (10 * NS_PER_MS)
#define ATTACH_PATIENCE_NS (3 * NS_PER_S)
#define LAST_TICK_ATTEMPTS 20
#define MAX_PAUSES_BETWEEN_SEARCHES 4096
#define MAX_DESCRIPTOR_BYTES 4096
/* Counting a thread takes up to a microsecond, so only this many are counted at every tick. */
#define FEW_THREADS 64

/* What an idle tick uses comes first, so that it touches few pages. */
struct capture {
	int64_t origin_ns; /* on our clock */
	struct kernel_process tasks;
	struct usage_watch usage;
	struct trackers trackers;
	int64_t clock_offset_ns; /* of our clock from the probes' */
	struct plan plan;
	struct links links;
	struct gate gate;
	struct pause_watch *pause_watch;
	int64_t next_thread_search; /* a number of GC pauses */
};

/* An exiting process loses its memory some time before its pidfd says so. */
static bool jvm_is_exiting(const struct intake *intake)
{
	const struct plan *plan = intake->plan;

	return !intake->memory_is_locked &&
	       !measured(process_number(
		       intake->jvm->process,
		       plan->site_count ? plan->sites[0].site.address : plan->mapped_address, 1));
}

static void on_record(void *trackers, const struct record_header *record)
{
	trackers_on_record(trackers, record);
}

static void drain_ring(void *context)
{
	struct capture *capture = context;

	probes_drain(capture->links.probes, capture->trackers.intake.slot, on_record,
		     &capture->trackers);
	pause_watch_nudge(capture->pause_watch);
}

struct worker_search {
	const struct plan *plan;
	struct threads *threads;
	size_t found;
};

static bool note_if_worker(void *context, const struct kernel_thread *thread)
{
	struct worker_search *search = context;
	const char *const *pattern = search->plan->gc_thread_names;

	if (search->found == search->plan->gc_thread_count)
		return false;
	while (*pattern && fnmatch(*pattern, thread->name, 0) != 0)
		pattern++;
	if (*pattern)
		__atomic_store_n(&search->threads->gc_tasks[search->found++], thread->task,
				 __ATOMIC_RELEASE);
	return true;
}

/*
 * A collector starts its workers as it needs them. So the search is repeated, ever less often,
 * until all workers are found.
 */
static void find_workers(struct capture *capture)
{
	struct worker_search search = { &capture->plan, &capture->trackers.intake.slot->threads };
	int64_t pauses = capture->trackers.pauses.gc_pauses;

	tasks_visit_threads(&capture->tasks, note_if_worker, &search);
	capture->next_thread_search =
		search.found == capture->plan.gc_thread_count
			? INT64_MAX
			: pauses + value_clamp(pauses, 1, MAX_PAUSES_BETWEEN_SEARCHES);
}

/*
 * The C library puts a thread's descriptor at the thread pointer on x86-64, and just below it on
 * arm64. The kernel has that pointer, so one thread shows the distance for all.
 */
static void locate_own_slot(struct capture *capture)
{
	struct kernel_memory *memory = capture->tasks.memory;
	struct kernel_thread thread;
	uint64_t distance;

	if (!tasks_find_thread(&capture->tasks, capture->plan.pause_thread, &thread))
		return;
	distance = capture->plan.pause_thread_slot -
		   kernel_word(memory, thread.task, memory->layout.probes.thread_pointer);
	if (distance < MAX_DESCRIPTOR_BYTES || -distance < MAX_DESCRIPTOR_BYTES)
		capture->trackers.intake.slot->layout.threads.own_slot = (int32_t)distance;
}

static bool counts_threads_at_each_tick(const struct capture *capture)
{
	return capture->trackers.intake.wants_each_tick &&
	       capture->usage.threads.count <= FEW_THREADS;
}

static void read_usage(void *context, struct usage_reading *reading)
{
	struct capture *capture = context;
	const struct intake *intake = &capture->trackers.intake;
	enum usage_depth depth = USAGE_HOLDS;

	if (intake->ends_sample)
		depth = USAGE_MEMORY;
	else if (counts_threads_at_each_tick(capture))
		depth = USAGE_COUNTS;
	usage_read(&capture->usage, depth, reading);
}

void capture_set_interval(struct capture *capture, int64_t interval_ns)
{
	capture->trackers.each_tick_ends_sample = interval_ns % NS_PER_S;
}

static uint32_t find_thread(void *context, uint32_t inner_tid, char kernel_name[KERNEL_NAME_SIZE])
{
	struct capture *capture = context;
	struct kernel_thread thread;

	if (!tasks_find_thread(&capture->tasks, inner_tid, &thread))
		return 0;
	memcpy(kernel_name, thread.name, KERNEL_NAME_SIZE);
	return thread.tid;
}

struct thread_dump *capture_dump_threads(struct capture *capture, const struct thread_dump *before,
					 enum dump_depth depth, struct error *error)
{
	return thread_dump_take(&capture->trackers.intake, before, depth, error);
}

static void watch_usage(struct capture *capture)
{
	struct usage_tracker *tracker = &capture->trackers.usage;
	struct intake *intake = &capture->trackers.intake;

	capture->usage = (struct usage_watch){ intake->jvm->process, &capture->tasks,
					       &intake->slot->threads.exited };
	capture->trackers.memory.thread_changes = &capture->usage.threads.changes;
	tracker->read = read_usage;
	tracker->context = capture;
	/* The fields may exist, and yet be kept only while delay accounting is on. */
	tracker->has_run_delay =
		kernel_word(capture->tasks.memory, kernel_current_task(capture->tasks.memory),
			    capture->tasks.memory->layout.probes.last_arrival);
	coverage_claim(&intake->target->coverage[SUBJECT_PROCESS]);
	coverage_claim(&intake->target->coverage[SUBJECT_STOPS]);
	coverage_claim(&intake->target->coverage[SUBJECT_QUOTA]);
}

static void note_kernel_limits(struct capture *capture)
{
	static const char no_run_delay[] =
		"this kernel does not time waits for a CPU; it needs CONFIG_SCHED_INFO";
	struct intake *intake = &capture->trackers.intake;
	const struct probes *probes = capture->links.probes;

	if (capture->tasks.memory->layout.probes.throttled_time == NO_FIELD) {
		target_has_no(intake->target, SUBJECT_QUOTA, "this kernel has no CPU quotas");
		target_depends(intake->target, SUBJECT_THROTTLING, SUBJECT_QUOTA);
	}
	if (!capture->trackers.usage.has_run_delay) {
		coverage_reduce(&intake->target->coverage[SUBJECT_PROCESS], COVERAGE_PARTIAL,
				no_run_delay);
		target_lacks(intake->target, SUBJECT_CPU_WAIT, no_run_delay);
		target_lacks(intake->target, SUBJECT_THROTTLING, no_run_delay);
		target_lacks(intake->target, SUBJECT_BLOCKED, no_run_delay);
	}
	if (!probes_read_cards(probes))
		target_lacks(intake->target, SUBJECT_CARDS,
			     "reading card tables takes bpf_loop; use Linux 5.17 or later");
}

/* Leaves no subject unstated, and none measured that rests on a missing subject. */
static void settle_coverage(struct intake *intake)
{
	struct target_info *target = intake->target;

	intake_note_dependents(intake);
	for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++) {
		if (target->coverage[subject].state == COVERAGE_UNSTATED)
			target_lacks(target, subject, "it is not measured on this kind of JVM");
	}
	if (!target_measures(target, SUBJECT_CARDS))
		target->card_phases = 0;
}

static void attach_sites(struct capture *capture)
{
	struct trackers *trackers = &capture->trackers;
	const struct link_set *groups = capture->links.groups;

	note_kernel_limits(capture);
	settle_coverage(&trackers->intake);
	for (enum site_group group = 0;
	     group < SITE_GROUPS && target_measures(trackers->intake.target, SUBJECT_PAUSES);
	     group++)
		links_attach(&capture->links, group);
	settle_coverage(&trackers->intake);
	trackers->deopts.probe.is_wanted = trackers->deopts.probe.is_on =
		groups[GROUP_DEOPTS].count;
	trackers->handshakes.probes.is_wanted = trackers->handshakes.probes.is_on =
		groups[GROUP_HANDSHAKES].count;
	trackers->cards.probes.is_wanted = trackers->cards.probes.is_on =
		groups[GROUP_CONCURRENT_CARDS].count;
}

struct capture *capture_new(struct jvm *jvm, const struct plan_options *options,
			    struct target_info *target, struct pool *pool)
{
	struct capture *capture = calloc(1, sizeof(*capture));

	if (!capture)
		return NULL;
	capture->trackers.intake = (struct intake){ .jvm = jvm,
						    .plan = &capture->plan,
						    .target = target,
						    .pool = pool,
						    .jvm_is_exiting = jvm_is_exiting };
	/* A recording may be read with any interval, and a command of ours may exit at any tick. */
	capture->trackers.intake.wants_each_tick = options->is_recorded || options->is_own_command;
	capture_set_interval(capture, options->interval_ns);
	capture->links.intake = &capture->trackers.intake;
	capture->clock_offset_ns = process_clock_offset_ns(NULL);
	jvm->operations->plan(jvm, options, &capture->plan, target);
	return capture;
}

uint64_t capture_site_kinds(const struct capture *capture)
{
	uint64_t kinds = 0;

	for (size_t i = 0; i < capture->plan.site_count; i++)
		kinds |= KIND_BIT(capture->plan.sites[i].site.kind);
	return kinds;
}

int capture_attach(struct capture *capture, struct probes *probes, struct error *error)
{
	struct intake *intake = &capture->trackers.intake;
	const struct process *process = intake->jvm->process;
	pid_t pid = process_pid(process);
	int result;

	capture->links.probes = probes;
	capture->links.tasks = &capture->tasks;
	result = probes_claim(probes, &capture->plan, &intake->slot);
	if (result == -ENOSPC)
		return error_set(error, result,
				 "no room to watch process %d as well; raise --max-jvms", pid);
	if (result == -EMFILE)
		return descriptors_explain_limit(error);
	if (result)
		return error_set(
			error, result,
			"cannot make the buffers for process %d: %s; raise our limit on memory",
			pid, strerror(-result));
	trackers_init(&capture->trackers);
	capture->trackers.names.find_thread = find_thread;
	capture->trackers.names.context = capture;
	if (!tasks_find_process(probes_kernel(probes), pid, &capture->tasks))
		return error_set(error, -ESRCH,
				 "process %d is not in our pid namespace, though /proc shows it; "
				 "in a container, share the host's with --pid=host",
				 pid);
	if (!tasks_await_map_lock(&capture->tasks, MAP_LOCK_FREE, ATTACH_PATIENCE_NS))
		return error_set(error, -EAGAIN,
				 "a thread of process %d holds the lock on its memory map, as in a "
				 "page fault on a stalled disk, and attaching now would block its "
				 "other threads; try again later",
				 pid);
	if (probes_adopt(probes, intake->slot, &capture->tasks))
		return error_no_memory(error);
	find_workers(capture);
	locate_own_slot(capture);
	watch_usage(capture);
	attach_sites(capture);
	if (!target_measures(intake->target, SUBJECT_PAUSES) &&
	    target_sees_single_pauses(intake->target))
		return error_set(error, -ENOTSUP, "cannot see the pauses of process %d: %s", pid,
				 target_reason(intake->target, SUBJECT_PAUSES));
	return 0;
}

void capture_remove_probes(struct capture *capture)
{
	for (enum site_group group = 0; capture && group < SITE_GROUPS; group++)
		links_detach(&capture->links, group);
}

void capture_free(struct capture *capture)
{
	if (!capture)
		return;
	capture_remove_probes(capture);
	pause_watch_stop(capture->pause_watch);
	if (capture->trackers.intake.slot)
		probes_release(capture->links.probes, capture->trackers.intake.slot);
	usage_release(&capture->usage);
	free(capture);
}

int64_t capture_origin_ns(const struct capture *capture)
{
	return capture->origin_ns;
}

static void read_wall_clock(struct capture *capture)
{
	struct tick *tick = &capture->trackers.last_tick.tick;
	int64_t before_ns = clock_now_ns(CLOCK_MONOTONIC);
	int64_t origin_ns = clock_now_ns(CLOCK_REALTIME) - (before_ns - capture_origin_ns(capture));
	bool undisturbed = clock_now_ns(CLOCK_MONOTONIC) - before_ns < CLOCK_STEP_NS / 2;

	if (!measured(tick->wall_origin_ns) ||
	    (undisturbed && llabs(origin_ns - tick->wall_origin_ns) > CLOCK_STEP_NS))
		tick->wall_origin_ns = MAX(origin_ns, 0);
}

static void watch_pauses(struct capture *capture)
{
	struct trackers *trackers = &capture->trackers;
	struct intake *intake = &trackers->intake;
	struct pause_watch_options options = { intake->jvm,
					       &capture->plan,
					       &capture->tasks,
					       intake->slot,
					       probes_ring_fd(capture->links.probes, intake->slot),
					       capture->clock_offset_ns,
					       &trackers->open_pause.inherited };
	int result = pause_watch_start(&options, &capture->pause_watch);

	if (result) {
		target_lacks(intake->target, SUBJECT_BLOCKED,
			     "cannot start a thread to look into pauses: %s; raise 'ulimit -n' or "
			     "'ulimit -u'",
			     strerror(-result));
		return;
	}
	trackers->pauses.find_looks = pause_watch_find;
	trackers->pauses.watch = capture->pause_watch;
}

void capture_start(struct capture *capture)
{
	struct intake *intake = &capture->trackers.intake;

	intake->slot->classes_unloaded_before =
		process_word(intake->jvm->process, capture->plan.layout.classes_unloaded);
	stacks_grant(&capture->trackers.stacks);
	if (target_measures(intake->target, SUBJECT_SINCE_START))
		intake->jvm->operations->read_since_start(intake->jvm,
							  &intake->target->since_start);
	intake->target->since_start.uptime_ns = process_age_ns(intake->jvm->process);
	capture->origin_ns = clock_now_ns(CLOCK_MONOTONIC);
	__atomic_store_n(&intake->slot->origin_ns,
			 (uint64_t)(capture->origin_ns - capture->clock_offset_ns),
			 __ATOMIC_SEQ_CST);
	trackers_start(&capture->trackers);
	if (target_measures(intake->target, SUBJECT_BLOCKED))
		watch_pauses(capture);
	read_wall_clock(capture);
	intake->target->wall_ns = capture->trackers.last_tick.tick.wall_origin_ns;
	gate_mend(target_fields().list, intake->target);
}

void capture_deliver(struct capture *capture, struct event_sink sink)
{
	capture->gate.out = sink;
	trackers_deliver(&capture->trackers, gate_entrance(&capture->gate));
}

static void await_memory(struct capture *capture)
{
	struct intake *intake = &capture->trackers.intake;
	int64_t patience_ns = intake->memory_is_locked ? STUCK_READ_PATIENCE_NS : READ_PATIENCE_NS;

	intake->memory_is_locked =
		!capture->trackers.jvm_has_exited &&
		!tasks_await_map_lock(&capture->tasks, MAP_LOCK_SHARED, patience_ns);
	process_refuse_reads(intake->jvm->process, intake->memory_is_locked);
}

static bool tick_patiently(struct capture *capture)
{
	int64_t first_ns, now_ns;

	await_memory(capture);
	first_ns = now_ns = clock_now_ns(CLOCK_MONOTONIC);
	read_wall_clock(capture);
	while (!trackers_tick(&capture->trackers, now_ns - capture_origin_ns(capture),
			      (struct ring_drain){ drain_ring, capture })) {
		if (now_ns - first_ns >= END_PROBE_PATIENCE_NS)
			return false;
		clock_sleep(END_PROBE_POLL_NS);
		now_ns = clock_now_ns(CLOCK_MONOTONIC);
	}
	return true;
}

void capture_defer_idle_ticks(struct capture *capture, int64_t until_ns)
{
	capture->trackers.idle.until_ns = until_ns;
}

static bool defer_if_idle(struct capture *capture)
{
	struct idle_ticks *idle = &capture->trackers.idle;
	int64_t now_ns = clock_now_ns(CLOCK_MONOTONIC) - capture_origin_ns(capture);

	if (!idle_ticks_may_defer(idle, now_ns) || counts_threads_at_each_tick(capture) ||
	    !usage_is_undisturbed(&capture->usage))
		return false;
	idle_ticks_defer(idle, now_ns);
	return true;
}

bool capture_tick(struct capture *capture)
{
	struct trackers *trackers = &capture->trackers;

	if (defer_if_idle(capture))
		return true;
	if (!tick_patiently(capture))
		return false;
	links_switch(&capture->links, GROUP_DEOPTS, &trackers->deopts.probe);
	links_switch(&capture->links, GROUP_HANDSHAKES, &trackers->handshakes.probes);
	links_switch(&capture->links, GROUP_CONCURRENT_CARDS, &trackers->cards.probes);
	if (trackers->pauses.gc_pauses >= capture->next_thread_search)
		find_workers(capture);
	return true;
}

void capture_last_tick(struct capture *capture, bool jvm_has_exited)
{
	capture->trackers.jvm_has_exited = jvm_has_exited;
	capture->trackers.each_tick_ends_sample = true;
	for (int attempt = 0; attempt < LAST_TICK_ATTEMPTS && !tick_patiently(capture); attempt++)
		;
}
