#include "capture/pause_looks.h"

#include <stdlib.h>

#include "base/text.h"

/*
 * Looks come more often than this, or than a tenth of the pause so far, unless jvmlag is held up.
 */
#define LONGEST_SEEN_NS (15 * NS_PER_MS)
#define SEEN_DIVISOR 10
/* With more than this share of a pause unseen, its blocked time is unknown. */
#define UNSEEN_DIVISOR 3

/* If all places are taken, the last one is used again. */
static size_t find_place(struct pause_looks *looks, const struct sleeper *blocked)
{
	size_t i = 0;

	while (i + 1 < BLOCKED_PLACES && looks->places[i].text[0] &&
	       !text_equal(looks->places[i].text, blocked->place))
		i++;
	if (!text_equal(looks->places[i].text, blocked->place)) {
		looks->places[i] = (struct blocked_place){ .thread = blocked->thread };
		TEXT_SET(looks->places[i].text, blocked->place);
	}
	return i + 1;
}

static void add_blocked(struct pause_looks *looks, int64_t ns)
{
	looks->places[looks->place_now - 1].total_ns += ns;
	looks->blocked_ns += ns;
}

/* The kernel says when a sleep began. Its end is taken to lie halfway between two looks. */
void pause_looks_add(struct pause_looks *looks, int64_t now_ns, const struct sleeper *blocked)
{
	int64_t length_ns = MAX(now_ns - looks->last_look_ns, 0);
	int64_t asleep_ns = blocked ? MIN(blocked->asleep_ns, length_ns) : 0,
		open_ns = length_ns - asleep_ns;

	if (open_ns > MAX(LONGEST_SEEN_NS, (now_ns - looks->begin_ns) / SEEN_DIVISOR))
		looks->unseen_ns += open_ns;
	if (looks->place_now)
		add_blocked(looks, MIN(open_ns, LONGEST_SEEN_NS) / 2);
	looks->place_now = blocked ? find_place(looks, blocked) : 0;
	if (blocked)
		add_blocked(looks, asleep_ns);
	looks->last_look_ns = now_ns;
}

static size_t find_late(const struct pause_looks *looks, uint32_t tid)
{
	size_t i = 0;

	while (i < looks->late_count && looks->late[i].thread.tid != tid)
		i++;
	return i;
}

void pause_looks_add_late(struct pause_looks *looks, int64_t now_ns, const struct sleeper *late)
{
	size_t i = find_late(looks, late->thread.tid);

	if (i == MAX_LATE_THREADS)
		return;
	if (i == looks->late_count)
		looks->late[looks->late_count++] =
			(struct late_wait){ late->thread, late->run_delay_ns };
	looks->late[i].last_run_delay_ns = late->run_delay_ns;
	looks->late[i].last_seen_ns = now_ns;
}

/* The thread that alone was still late at the last look before all had stopped, or NULL. */
static const struct late_wait *last_late(const struct pause_looks *looks,
					 const struct pause_record *record)
{
	int64_t stopped_ns = (int64_t)record->stopped_ns;
	const struct late_wait *last = NULL;
	bool is_alone = false;

	for (const struct late_wait *late = looks->late; late < looks->late + looks->late_count;
	     late++) {
		if (last && late->last_seen_ns < last->last_seen_ns)
			continue;
		is_alone = !last || late->last_seen_ns > last->last_seen_ns;
		last = late;
	}
	return is_alone && stopped_ns &&
			       llabs(stopped_ns - last->last_seen_ns) <=
				       MAX(LONGEST_SEEN_NS,
					   (stopped_ns - looks->begin_ns) / SEEN_DIVISOR)
		       ? last
		       : NULL;
}

void pause_looks_correct(const struct pause_looks *looks, struct pause_record *record)
{
	const struct late_wait *last = looks ? last_late(looks, record) : NULL;

	if (!last || !record->tid || record->tid == last->thread.tid)
		return;
	record->tid = 0;
	record->stack_ns = record->waits.last_off_cpu_ns = record->waits.last_run_delay_ns = 0;
}

/*
 * The probe knows only that the last thread was off the CPU, which may have been a sleep. If a look
 * found that thread late, the kernel's count since then tells. NOT_MEASURED if that would matter,
 * and no look did.
 */
static int64_t late_wait_ns(const struct pause_looks *looks, const struct pause_record *record,
			    const struct pause *pause)
{
	const struct pause_waits *waits = &record->waits;
	size_t i = looks && measured(pause->last_thread.tid)
			   ? find_late(looks, (uint32_t)pause->last_thread.tid)
			   : SIZE_MAX;
	int64_t off_cpu_ns = intake_amount(MIN(waits->last_off_cpu_ns, waits->last_run_delay_ns));

	if (looks && i < looks->late_count) {
		uint64_t run_delay_ns =
			MAX(waits->last_run_delay_ns, looks->late[i].last_run_delay_ns);

		return value_clamp((int64_t)(run_delay_ns - looks->late[i].first_run_delay_ns), 0,
				   MAX(pause->to_stop_ns, 0));
	}
	return off_cpu_ns < MAX(LOOKED_PAUSE_NS, pause->duration_ns / UNSEEN_DIVISOR)
		       ? off_cpu_ns
		       : NOT_MEASURED;
}

static void explain_blocking(const struct pause_looks *looks, const struct pause_record *record,
			     struct name_tracker *names, struct pause *pause)
{
	struct pause_looks whole;
	const struct blocked_place *worst = whole.places;

	if (looks) {
		whole = *looks;
		pause_looks_add(&whole, (int64_t)record->header.time_ns, NULL);
	}
	if (!looks || whole.unseen_ns > pause->duration_ns / UNSEEN_DIVISOR) {
		intake_lose(names->intake, SUBJECT_BLOCKED, 1, NOT_MEASURED);
		return;
	}
	pause->blocked_ns = intake_whole_us(MIN(whole.blocked_ns, pause->duration_ns));
	for (size_t i = 1; i < BLOCKED_PLACES; i++)
		worst = whole.places[i].total_ns > worst->total_ns ? &whole.places[i] : worst;
	if (!pause->blocked_ns)
		return;
	pause->blocked_in = pool_add_text(names->intake->pool, worst->text);
	if (worst->thread.tid == pause->last_thread.tid)
		pause->blocked_thread = pause->last_thread;
	else
		thread_names_describe(names, worst->thread.tid, worst->thread.name, NULL,
				      &pause->blocked_thread);
}

static void explain_cpu_wait(const struct pause_looks *looks, const struct pause_record *record,
			     struct intake *intake, struct pause *pause)
{
	const struct pause_waits *waits = &record->waits;
	int64_t vm_ns = value_rise(looks ? intake_amount(looks->polling_wait_ns) : 0,
				   intake_amount(waits->vm_thread_ns));
	int64_t late_ns = late_wait_ns(looks, record, pause),
		worker_ns = intake_amount(waits->gc_worker_ns);
	/* Where the VM thread's wait for late threads is known, the two waits cannot overlap. */
	int64_t wait_ns = looks && looks->late_count
				  ? value_add(late_ns, value_max(vm_ns, worker_ns))
				  : value_max(vm_ns, value_add(late_ns, worker_ns));

	/* If no GC worker was known by its name, a collection would seem not to have waited. */
	if (!measured(wait_ns) ||
	    (pause->gc && intake->plan->gc_thread_count && !record->knew_gc_threads)) {
		intake_lose(intake, SUBJECT_CPU_WAIT, 1, NOT_MEASURED);
		return;
	}
	pause->cpu_wait_ns =
		MIN(intake_whole_us(wait_ns), pause->duration_ns - MAX(pause->blocked_ns, 0));
	if (target_measures(intake->target, SUBJECT_THROTTLING))
		pause->throttled_ns = MIN(intake_amount(waits->throttled_ns), pause->cpu_wait_ns);
}

void pause_looks_explain(const struct pause_looks *looks, const struct pause_record *record,
			 struct name_tracker *names, struct pause *pause)
{
	struct intake *intake = names->intake;
	const struct late_wait *last = looks ? last_late(looks, record) : NULL;

	/*
	 * A thread that stops by leaving for native code, or by waiting for a lock, passes no
	 * probe.
	 */
	if (last && !measured(pause->last_thread.tid) &&
	    target_measures(intake->target, SUBJECT_LAST_THREAD))
		thread_names_describe(names, last->thread.tid, last->thread.name, NULL,
				      &pause->last_thread);
	if (pause->duration_ns >= LOOKED_PAUSE_NS &&
	    target_measures(intake->target, SUBJECT_BLOCKED))
		explain_blocking(looks, record, names, pause);
	if (record->waits.probed_begin_ns && target_measures(intake->target, SUBJECT_CPU_WAIT))
		explain_cpu_wait(looks, record, intake, pause);
}
