#include "analysis/evidence.h"

/* A shorter dip into the band does not end a stretch. */
#define GC_DIP_NS NS_PER_S
#define FREQUENT_DEOPTS_PER_S 100

static const struct gc_stretch no_stretch = { .start_ns = NOT_MEASURED };

void evidence_begin(struct evidence *evidence, const struct tick *tick)
{
	evidence->second_start = *tick;
	evidence->gc_now = no_stretch;
	evidence->deopts_now = (struct streak){ 0 };
	for (size_t queue = 0; queue < QUEUE_COUNT; queue++)
		evidence->growth_now[queue] = (struct streak){ 0 };
}

static void add_to_group(struct pause_group *group, const struct observation *observation)
{
	int64_t duration_ns = observation->event.pause.duration_ns;

	if (!group->count++ || duration_ns > group->longest.event.pause.duration_ns)
		group->longest = *observation;
	group->total_ns = value_add(group->total_ns, duration_ns);
}

static void add_pause(struct evidence *evidence, const struct settings *settings,
		      const struct observation *observation)
{
	const struct pause *pause = &observation->event.pause;
	bool is_long = pause->duration_ns >= long_pause_ns(settings);

	/* What made an unfinished pause long was never seen. */
	if (pause->unfinished == 1)
		return;
	/* A thread that is late for want of a CPU is not to blame. */
	if (is_long && pause->cpu_wait_ns >= pause->duration_ns / 2)
		add_to_group(&evidence->groups[PAUSES_STARVED], observation);
	else if (is_long && pause->to_stop_ns >= pause->duration_ns / 2)
		add_to_group(&evidence->groups[PAUSES_SLOW_TO_STOP], observation);
	if (!pause->gc)
		add_to_group(&evidence->groups[PAUSES_NOT_GC], observation);
	else if (pause->requested == 1)
		add_to_group(&evidence->groups[PAUSES_REQUESTED], observation);
	if (pause->gc && measured(evidence->gc_now.start_ns))
		evidence->gc_now.gc_ns = value_add(
			evidence->gc_now.gc_ns, value_clamp(pause->start_ns + pause->duration_ns -
								    evidence->gc_now.start_ns,
							    0, pause->duration_ns));
}

static void follow_gc_share(struct evidence *evidence, const struct settings *settings,
			    const struct observation *observation)
{
	struct gc_stretch *now = &evidence->gc_now;
	int64_t time_ns = observation->event.tick.time_ns;

	if (!(observation->gc_percent > settings->band_high_percent)) {
		/* The share takes no account of a pause until it has ended. */
		if (measured(now->start_ns) &&
		    time_ns - now->start_ns - now->length_ns > GC_DIP_NS &&
		    observation->event.tick.pause_gc != 1)
			*now = no_stretch;
		return;
	}
	if (!measured(now->start_ns))
		*now = (struct gc_stretch){ time_ns, 0, 0, NOT_MEASURED };
	now->length_ns = time_ns - now->start_ns;
	/* The share also stays high for a while after a burst that is over. */
	if (now->length_ns >= GC_STRETCH_NS &&
	    100 * value_ratio(now->gc_ns, now->length_ns) > settings->band_high_percent &&
	    now->gc_ns > evidence->gc_worst.gc_ns)
		evidence->gc_worst = *now;
}

static void extend(struct streak *now, struct streak *worst, bool holds, int64_t rise,
		   int64_t length_ns)
{
	*now = holds ? (struct streak){ now->seconds + (length_ns + NS_PER_S / 2) / NS_PER_S,
					value_add(now->rise, rise) }
		     : (struct streak){ 0 };
	if (now->seconds > worst->seconds)
		*worst = *now;
}

static void follow_seconds(struct evidence *evidence, const struct tick *tick)
{
	const struct tick *start = &evidence->second_start;
	int64_t length_ns = tick->time_ns - start->time_ns,
		deopts = value_rise(start->deopts, tick->deopts);

	if (length_ns < NS_PER_S - TICK_NS / 2)
		return;
	extend(&evidence->deopts_now, &evidence->deopts_worst,
	       value_ratio(deopts, length_ns) * NS_PER_S >= FREQUENT_DEOPTS_PER_S, deopts,
	       length_ns);
	for (size_t queue = 0; queue < QUEUE_COUNT; queue++) {
		int64_t growth = value_rise(start->queues[queue].size, tick->queues[queue].size);

		extend(&evidence->growth_now[queue], &evidence->growth_worst[queue], growth > 0,
		       growth, length_ns);
	}
	evidence->second_start = *tick;
}

static void add_stalls(struct evidence *evidence, int64_t count, int64_t longest_ns)
{
	evidence->known_stalls = value_add(evidence->known_stalls, MAX(count, 0));
	evidence->longest_known_stall_ns = MAX(evidence->longest_known_stall_ns, longest_ns);
}

void evidence_add(struct evidence *evidence, const struct settings *settings,
		  const struct observation *observation)
{
	const struct event *event = &observation->event;
	int64_t *least_bytes = &evidence->gc_now.least_heap_bytes;

	if (event->type == EVENT_PAUSE) {
		add_pause(evidence, settings, observation);
	} else if (event->type == EVENT_TICK) {
		follow_gc_share(evidence, settings, observation);
		follow_seconds(evidence, &event->tick);
	} else if (event->type == EVENT_STALL) {
		add_stalls(evidence, 1, event->stall.duration_ns);
	} else if (event->type == EVENT_LOSS && event->loss.subject == SUBJECT_STALLS) {
		add_stalls(evidence, event->loss.count, event->loss.max_ns);
	} else if (event->type == EVENT_LOST_PAUSES && event->lost_pauses.gc != 0) {
		evidence->gc_now = no_stretch;
	} else if (event->type == EVENT_COLLECTION &&
		   measured(event->collection.heap_after_bytes)) {
		if (!measured(*least_bytes) || event->collection.heap_after_bytes < *least_bytes)
			*least_bytes = event->collection.heap_after_bytes;
	}
}

void evidence_keep(const struct evidence *evidence)
{
	for (size_t i = 0; i < PAUSE_GROUPS; i++) {
		if (evidence->groups[i].count)
			event_keep(&evidence->groups[i].longest.event);
	}
}
