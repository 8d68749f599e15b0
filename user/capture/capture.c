#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "capture/internal.h"

/* Less than this is noise between two readings of the clocks; more is someone setting the time. */
#define CLOCK_STEP_NS (2 * NS_PER_MS)
#define LAST_TICK_ATTEMPTS 20
#define MAX_PAUSES_BETWEEN_SEARCHES 4096

static void on_record(void *context, const struct record_header *record)
{
	switch (record->kind) {
	case RECORD_PAUSE:
		capture_on_pause(context, (const struct pause_record *)record);
		break;
	case RECORD_STALL:
	case RECORD_STALL_BEGIN:
		capture_on_stall(context, (const struct stall_record *)record);
		break;
	case RECORD_COMPILE:
		capture_on_compile(context, (const struct compile_record *)record);
		break;
	case RECORD_DEOPT:
		capture_on_deopt(context, (const struct deopt_record *)record);
		break;
	default:
		capture_on_mark(context, (const struct collection_record *)record);
	}
}

/* Collectors start their workers as they need them, so look again, ever less often, until all are
 * there. */
static int find_threads(struct capture *capture)
{
	struct threads *threads = &capture->slot->threads;
	int64_t pauses = capture->pauses.gc_pauses;
	size_t found = process_find_threads(capture->jvm->process, capture->plan.gc_thread_names,
					    threads->gc_tids, capture->plan.gc_thread_count);

	capture->next_thread_search =
		found == capture->plan.gc_thread_count
			? INT64_MAX
			: pauses + value_clamp(pauses, 1, MAX_PAUSES_BETWEEN_SEARCHES);
	if (threads->kernel_tgid && (!found || threads->gc_tasks[found - 1]))
		return 0;
	return probes_find_threads(capture->probes, capture->slot);
}

static void note_kernel_limits(struct capture *capture)
{
	const struct threads *threads = &capture->slot->threads;

	if (!threads->has_run_delay)
		target_lacks(
			capture->target, SUBJECT_CPU_WAIT,
			"this kernel does not time waits for a CPU; it needs CONFIG_SCHED_INFO");
	if (!threads->has_run_delay || !threads->has_throttling)
		target_lacks(capture->target, SUBJECT_THROTTLING,
			     "this kernel lacks CONFIG_CFS_BANDWIDTH or CONFIG_SCHED_INFO");
	if (!probes_read_cards(capture->probes))
		target_lacks(capture->target, SUBJECT_CARDS,
			     "reading card tables takes bpf_loop; use Linux 5.17 or later");
}

/* What rests on a missing subject is missing for the same reason. */
static void note_dependents(struct target_info *target)
{
	static const enum subject needs[][2] = {
		{ SUBJECT_LAST_THREAD, SUBJECT_TIME_TO_STOP },
		{ SUBJECT_SCANNED_OBJECTS, SUBJECT_CARDS },
		{ SUBJECT_QUEUE_WAIT, SUBJECT_JIT },
	};

	for (size_t i = 0; i < COUNT_OF(needs); i++)
		target_depends(target, needs[i][0], needs[i][1]);
	for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++) {
		if (target->coverage[subject].state == COVERAGE_UNSTATED)
			target_lacks(target, subject, "it is not measured on this kind of JVM");
	}
	if (!target_measures(target, SUBJECT_CARDS))
		target->card_phases = 0;
}

struct capture *capture_new(struct jvm *jvm, const struct plan_options *options,
			    struct target_info *target, struct pool *pool)
{
	struct capture *capture = calloc(1, sizeof(*capture));

	if (!capture)
		return NULL;
	capture->jvm = jvm;
	capture->target = target;
	capture->pool = pool;
	capture->clock_offset_ns = process_clock_offset_ns(NULL);
	jvm->operations->plan(jvm, options, &capture->plan, target);
	return capture;
}

uint64_t capture_site_kinds(const struct capture *capture)
{
	uint64_t kinds = 0;

	for (size_t i = 0; i < capture->plan.site_count; i++)
		kinds |= UINT64_C(1) << capture->plan.sites[i].site.kind;
	return kinds;
}

int capture_attach(struct capture *capture, struct probes *probes, struct error *error)
{
	struct target_info *target = capture->target;
	pid_t pid = process_pid(capture->jvm->process);
	int result;

	capture->probes = probes;
	result = probes_claim(probes, &capture->plan, on_record, capture, &capture->slot);
	if (result == -ENOSPC)
		return error_set(error, result,
				 "no room to watch process %d as well; raise --max-jvms", pid);
	if (result)
		return error_set(error, result,
				 "cannot make a ring buffer for process %d: %s; raise our limits "
				 "on memory and open files",
				 pid, strerror(-result));
	capture->slot->threads.pid = (uint32_t)process_live_thread(capture->jvm->process);
	if (find_threads(capture) && !process_exited(capture->jvm->process))
		return error_set(error, -ESRCH,
				 "process %d is not in our pid namespace, though /proc shows it; "
				 "in a container, share the host's with --pid=host",
				 pid);
	capture_begin_cards(capture);
	note_kernel_limits(capture);
	note_dependents(target);
	for (enum site_group group = 0;
	     group < SITE_GROUPS && target_measures(target, SUBJECT_PAUSES); group++)
		capture_attach_group(capture, group);
	note_dependents(target);
	if (process_exited(capture->jvm->process))
		return error_set(
			error, -ESRCH,
			"process %d exited while we attached; 'jvmlag list' shows the running JVMs",
			pid);
	if (!target_measures(target, SUBJECT_PAUSES))
		return error_set(error, -ENOTSUP, "cannot see the pauses of process %d: %s", pid,
				 target_reason(target, SUBJECT_PAUSES));
	return 0;
}

void capture_free(struct capture *capture)
{
	if (!capture)
		return;
	for (enum site_group group = 0; group < SITE_GROUPS; group++)
		capture_detach_group(capture, group);
	if (capture->slot)
		probes_release(capture->probes, capture->slot);
	free(capture);
}

int64_t capture_origin_ns(const struct capture *capture)
{
	return (int64_t)capture->slot->origin_ns + capture->clock_offset_ns;
}

static void read_wall_clock(const struct capture *capture, struct tick *tick)
{
	int64_t before_ns = clock_now_ns(CLOCK_MONOTONIC);
	int64_t origin_ns = clock_now_ns(CLOCK_REALTIME) - (before_ns - capture_origin_ns(capture));
	bool undisturbed = clock_now_ns(CLOCK_MONOTONIC) - before_ns < CLOCK_STEP_NS / 2;

	if (!measured(tick->wall_origin_ns) ||
	    (undisturbed && llabs(origin_ns - tick->wall_origin_ns) > CLOCK_STEP_NS))
		tick->wall_origin_ns = MAX(origin_ns, 0);
}

static void read_counters(struct capture *capture, struct tick *tick)
{
	uint64_t jvm_percent = LOAD(capture->slot->exclusive.jvm_gc_percent);
	__u64 work[PROBED_WORK];

	for (size_t i = 0; i < PROBED_WORK; i++)
		work[i] = LOAD(capture->slot->work[i]);
	/* This count can go back for a moment: see snapshot_work(). */
	work[PROBED_CLASSES] =
		MAX(work[PROBED_CLASSES], (uint64_t)MAX(tick->work.items[WORK_CLASSES], 0));
	capture_convert_work(capture, work, &tick->work);
	capture_read_jit(capture, tick);
	tick->jvm_gc_percent = jvm_percent && capture->jvm->operations->has_gc_history(capture->jvm)
				       ? capture_amount(jvm_percent - 1)
				       : NOT_MEASURED;
	read_wall_clock(capture, tick);
	tick->lost_events = (int64_t)LOAD(capture->slot->lost_events) + capture->lost_events;
}

void capture_start(struct capture *capture)
{
	struct tick *tick = &capture->last_tick.tick;

	event_blank(&capture->last_tick, EVENT_TICK);
	capture->collections.last_id = capture->collections.skipped_id = NOT_MEASURED;
	capture->slot->classes_unloaded_before =
		process_word(capture->jvm->process, capture->plan.layout.classes_unloaded);
	__atomic_store_n(&capture->slot->origin_ns,
			 (uint64_t)(clock_now_ns(CLOCK_MONOTONIC) - capture->clock_offset_ns),
			 __ATOMIC_SEQ_CST);
	capture_inherit_pause(capture);
	tick->time_ns = 0;
	read_counters(capture, tick);
	capture->target->wall_ns = tick->wall_origin_ns;
}

void capture_deliver(struct capture *capture, struct event_sink sink)
{
	capture->sink = sink;
	event_emit(&capture->sink, &capture->last_tick);
}

bool capture_tick(struct capture *capture)
{
	struct tick *tick = &capture->last_tick.tick;

	if (!capture_read_pauses(capture, tick))
		return false;
	capture_read_cards(capture);
	read_counters(capture, tick);
	event_emit(&capture->sink, &capture->last_tick);
	if (capture->pauses.gc_pauses >= capture->next_thread_search)
		find_threads(capture);
	return true;
}

void capture_last_tick(struct capture *capture)
{
	for (int attempt = 0; attempt < LAST_TICK_ATTEMPTS && !capture_tick(capture); attempt++)
		;
}
