#include "analysis/monitor.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/gc_share.h"
#include "analysis/period.h"
#include "analysis/timeline.h"
#include "event/fields.h"

struct monitor {
	struct settings settings;
	struct observer observer;
	const struct pool *pool;
	uint64_t pool_turns;
	int64_t allowance_ns; /* of pause in a window that just meets the goal */
	bool started, lost_pauses, sees_single_pauses;
	int64_t sample_end_ns;
	struct timeline timeline;
	struct timeline_cursor cursor;
	struct gc_share gc_share;
	int64_t paused_ns; /* in the window that ends at the last tick */
	int64_t most_paused_ns; /* in any window that ends in this sample */
	struct observation observation;
	struct period period;
};

struct monitor *monitor_new(const struct target_info *target, const struct pool *pool,
			    const struct settings *settings, struct observer observer)
{
	struct monitor *monitor = calloc(1, sizeof(*monitor));

	if (!monitor)
		return NULL;
	monitor->settings = *settings;
	monitor->observer = observer;
	monitor->pool = pool;
	monitor->sees_single_pauses = target_sees_single_pauses(target);
	monitor->allowance_ns =
		llround((double)settings->window_ns * (100 - settings->goal_percent) / 100);
	period_init(&monitor->period, target);
	return monitor;
}

void monitor_free(struct monitor *monitor)
{
	if (monitor)
		timeline_free(&monitor->timeline);
	free(monitor);
}

static int64_t paused_in_window(struct monitor *monitor, int64_t end_ns, int64_t open_since_ns)
{
	if (!monitor->sees_single_pauses)
		return NOT_MEASURED;
	return timeline_paused_ns(&monitor->timeline, &monitor->cursor,
				  end_ns - monitor->settings.window_ns, end_ns, open_since_ns);
}

static double utilization(const struct monitor *monitor, int64_t paused_ns)
{
	return 1 - value_ratio(paused_ns, monitor->settings.window_ns);
}

static int64_t slice_ns(const struct monitor *monitor, int64_t paused_ns)
{
	return measured(paused_ns) ? value_clamp(monitor->allowance_ns - paused_ns, 0,
						 monitor->settings.max_slice_ns)
				   : NOT_MEASURED;
}

/* Utilization is lowest at the end of a pause, or at an end of the sample: see mmu.c. */
static int64_t note_window(struct monitor *monitor, int64_t end_ns, int64_t open_since_ns)
{
	int64_t paused_ns = paused_in_window(monitor, end_ns, open_since_ns);

	monitor->most_paused_ns = value_max(monitor->most_paused_ns, paused_ns);
	monitor->observation.utilization = utilization(monitor, paused_ns);
	return paused_ns;
}

static void follow_pause(struct monitor *monitor, const struct pause *pause)
{
	struct observation *observation = &monitor->observation;
	int64_t end_ns = pause->start_ns + pause->duration_ns;

	observation->gc_percent = gc_share_percent(&monitor->gc_share, pause->start_ns);
	observation->slice_left_ns = value_subtract(
		slice_ns(monitor, paused_in_window(monitor, pause->start_ns, NOT_MEASURED)),
		pause->duration_ns);
	timeline_add(&monitor->timeline, pause->start_ns, end_ns);
	note_window(monitor, end_ns, NOT_MEASURED);
	if (pause->gc)
		gc_share_add(&monitor->gc_share, pause->start_ns, pause->duration_ns);
}

static void follow_tick(struct monitor *monitor, const struct tick *tick)
{
	int64_t oldest_start_ns =
		measured(tick->pause_start_ns) ? tick->pause_start_ns : tick->time_ns;

	monitor->paused_ns = note_window(monitor, tick->time_ns, tick->pause_start_ns);
	monitor->observation.gc_percent = gc_share_percent(&monitor->gc_share, tick->time_ns);
	/* A pause's event has the JVM's start time, which may be a little before the tick's. */
	timeline_forget(&monitor->timeline,
			oldest_start_ns - monitor->settings.window_ns - TICK_NS);
}

void monitor_set_interval(struct monitor *monitor, int64_t interval_ns)
{
	monitor->settings.interval_ns = interval_ns;
	monitor->sample_end_ns = (monitor->period.last.time_ns / interval_ns + 1) * interval_ns;
}

static void begin_sample(struct monitor *monitor, const struct tick *tick)
{
	period_begin(&monitor->period, tick, tick->time_ns, INT64_MAX);
	monitor->most_paused_ns = monitor->paused_ns;
	monitor_set_interval(monitor, monitor->settings.interval_ns);
}

static void yield_sample(struct monitor *monitor)
{
	const struct period *period = &monitor->period;
	struct sample sample;
	const char **pause_reason = &sample.figures.not_measured.reasons[SUBJECT_PAUSES];

	if (!monitor->observer.sample)
		return;
	sample.end_ns = period_end_ns(period);
	sample.wall_ns = period->last.wall_origin_ns + sample.end_ns;
	sample.interval_ns = sample.end_ns - period->from_ns;
	if (sample.end_ns > period->last.time_ns)
		monitor->paused_ns = paused_in_window(monitor, sample.end_ns, NOT_MEASURED);
	sample.utilization = (struct utilization_figures){
		.current = utilization(monitor, monitor->paused_ns),
		.min = utilization(monitor, monitor->most_paused_ns),
		.budget_ns = value_subtract(monitor->allowance_ns, monitor->paused_ns),
		.next_slice_ns = slice_ns(monitor, monitor->paused_ns),
		.jvm_current = value_ratio(period->jvm_utilization_ppm, PPM),
	};
	period_figures(period, &sample.figures);
	sample.figures.gc.percent = monitor->sees_single_pauses
					    ? gc_share_percent(&monitor->gc_share, sample.end_ns)
					    : NAN;
	sample.figures.gc.band = gc_share_band(&monitor->settings, sample.figures.gc.percent);
	if (!measured(monitor->most_paused_ns) && !*pause_reason && monitor->sees_single_pauses)
		*pause_reason = monitor->lost_pauses ? subject_info(SUBJECT_PAUSES)->after_loss
						     : "the window reaches back before this file; "
						       "give the rotation's earlier file too";
	monitor->observer.sample(monitor->observer.context, &sample);
}

void monitor_add(struct monitor *monitor, const struct event *event)
{
	struct observation *observation = &monitor->observation;

	observation->pool_turned = monitor->pool_turns != pool_turns(monitor->pool);
	monitor->pool_turns = pool_turns(monitor->pool);
	if (observation->pool_turned)
		tick_keep(&monitor->period.last);
	if (!monitor->started) {
		/* A rotated file begins later than 0, and what came before is not in it. */
		timeline_lose(&monitor->timeline, event->tick.time_ns);
		follow_tick(monitor, &event->tick);
		begin_sample(monitor, &event->tick);
		monitor->started = true;
	} else {
		period_add(&monitor->period, event);
	}
	if (event->type == EVENT_TICK) {
		follow_tick(monitor, &event->tick);
	} else if (event->type == EVENT_PAUSE) {
		follow_pause(monitor, &event->pause);
	} else if (event->type == EVENT_LOST_PAUSES) {
		timeline_lose(&monitor->timeline, event->lost_pauses.end_ns);
		monitor->most_paused_ns = NOT_MEASURED;
		monitor->lost_pauses = true;
		if (event->lost_pauses.gc != 0)
			monitor->gc_share = (struct gc_share){ 0 };
	} else if (event->type == EVENT_COUNTED_PAUSES && event->counted_pauses.gc == 1) {
		/* This share is too coarse to show, but it tells findings when a stretch begins. */
		gc_share_add(&monitor->gc_share,
			     MIN(monitor->period.last.time_ns,
				 event->counted_pauses.end_ns - event->counted_pauses.total_ns),
			     event->counted_pauses.total_ns);
	} else if (event->type == EVENT_GAP) {
		timeline_lose(&monitor->timeline, event->gap.end_ns);
		monitor->gc_share = (struct gc_share){ 0 };
	}
	if (monitor->observer.observe) {
		struct fields fields = event_fields(event->type);

		/* A tick is twice as large as any other event, so only this type's part is
		 * copied. */
		memcpy(&observation->event, event, fields.offset + fields.size);
		observation->wall_ns = monitor->period.last.wall_origin_ns +
				       event_start_ns(event, monitor->period.last.time_ns);
		monitor->observer.observe(monitor->observer.context, observation);
	}
	if (event->type == EVENT_TICK && event->tick.time_ns >= monitor->sample_end_ns) {
		yield_sample(monitor);
		begin_sample(monitor, &event->tick);
	}
}

void monitor_finish(struct monitor *monitor)
{
	if (monitor->started && period_end_ns(&monitor->period) > monitor->period.from_ns)
		yield_sample(monitor);
}
