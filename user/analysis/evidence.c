#include "analysis/evidence.h"

#include "base/text.h"

/* A shorter dip into the band does not end a stretch. */
#define GC_DIP_NS NS_PER_S

static const struct gc_stretch no_stretch = { .start_ns = NOT_MEASURED };

void evidence_begin(struct evidence *evidence, const struct tick *tick)
{
	evidence->second_start = *tick;
	evidence->gc_now = no_stretch;
	evidence->jit.deopts_now = (struct streak){ 0 };
	for (size_t queue = 0; queue < QUEUE_COUNT; queue++)
		evidence->jit.growth_now[queue] = (struct streak){ 0 };
	evidence->pressure.has_start = false;
	pressure_add_tick(&evidence->pressure, tick, evidence->paused_ns);
}

static void add_starved(struct starved_pauses *starved, const struct observation *observation,
			const struct split_pause *split)
{
	if (!starved->count++ ||
	    observation->event.pause.duration_ns > starved->longest.event.pause.duration_ns)
		starved->longest = *observation;
	charges_add(&starved->charges, split, 1);
}

static void note_longest(struct evidence *evidence, int64_t duration_ns,
			 const struct split_pause *split)
{
	if (duration_ns <= evidence->longest_pause_ns)
		return;
	evidence->longest_pause_ns = duration_ns;
	evidence->longest_pause = (struct charges){ 0 };
	charges_add(&evidence->longest_pause, split, 1);
}

static void add_to_stretch(struct gc_stretch *stretch, int64_t end_ns, int64_t duration_ns,
			   const struct split_pause *split)
{
	int64_t inside_ns;

	if (!duration_ns || !measured(stretch->start_ns))
		return;
	inside_ns = value_clamp(end_ns - stretch->start_ns, 0, duration_ns);
	stretch->gc_ns = value_add(stretch->gc_ns, inside_ns);
	charges_add(&stretch->charges, split, value_ratio(inside_ns, duration_ns));
}

/* Pauses that may or may not be GC's are charged to nothing, rather than to a wrong cause. */
static void add_counted_pauses(struct evidence *evidence, const struct observation *observation)
{
	const struct counted_pauses *counted = &observation->event.counted_pauses;
	struct split_pause split = { 0 };

	if (measured(counted->gc))
		accounts_add_counted_pauses(&evidence->accounts, observation, &split);
	evidence->paused_ns = MIN(evidence->paused_ns + counted->total_ns, DURATION_MAX_NS);
	note_longest(evidence, counted->longest_ns, &split);
	if (counted->gc == 1)
		add_to_stretch(&evidence->gc_now, counted->end_ns, counted->total_ns, &split);
}

static void add_pause(struct evidence *evidence, const struct settings *settings,
		      const struct observation *observation)
{
	const struct pause *pause = &observation->event.pause;
	struct split_pause split;

	accounts_add_pause(&evidence->accounts, observation, &split);
	evidence->paused_ns = MIN(evidence->paused_ns + pause->duration_ns, DURATION_MAX_NS);
	if (pause->unfinished == 1)
		return;
	evidence->largest_allocation_bytes =
		MAX(evidence->largest_allocation_bytes, pause->allocation_bytes);
	charges_add(&evidence->second_now, &split, 1);
	note_longest(evidence, pause->duration_ns, &split);
	if (pause->duration_ns >= long_pause_ns(settings) &&
	    pause->cpu_wait_ns >= pause->duration_ns / 2)
		add_starved(&evidence->starved, observation, &split);
	if (pause->gc)
		add_to_stretch(&evidence->gc_now, pause->start_ns + pause->duration_ns,
			       pause->duration_ns, &split);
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
		*now = (struct gc_stretch){ time_ns };
	now->length_ns = time_ns - now->start_ns;
	/* The share also stays high for a while after a burst that is over. */
	if (now->length_ns >= GC_STRETCH_NS &&
	    100 * value_ratio(now->gc_ns, now->length_ns) > settings->band_high_percent &&
	    now->gc_ns > evidence->gc_worst.gc_ns)
		evidence->gc_worst = *now;
}

static void note_worst_second(struct evidence *evidence)
{
	struct charge now = charges_sum(&evidence->second_now),
		      worst = charges_sum(&evidence->second_worst);

	if (charge_total_ns(&now) > charge_total_ns(&worst))
		evidence->second_worst = evidence->second_now;
}

void evidence_add_tick(struct evidence *evidence, const struct settings *settings,
		       const struct tick *before, const struct observation *observation)
{
	const struct tick *tick = &observation->event.tick;

	if (evidence->accounts.paused_in_tick_ns)
		note_worst_second(evidence);
	accounts_add_tick(&evidence->accounts, before, observation);
	follow_gc_share(evidence, settings, observation);
	pressure_add_tick(&evidence->pressure, tick, evidence->paused_ns);
	jit_evidence_add_tick(&evidence->jit, before, tick, evidence->pressure.held_share);
	heap_history_add(&evidence->heap, &observation->event);
	if (tick->time_ns - evidence->second_start.time_ns < NS_PER_S - TICK_NS / 2)
		return;
	jit_evidence_add_second(&evidence->jit, &evidence->second_start, tick);
	evidence->second_start = *tick;
	evidence->second_now = (struct charges){ 0 };
}

static void add_collection(struct evidence *evidence, const struct collection *collection)
{
	const char *name = pool_text(collection->name), *cause = pool_text(collection->cause);

	if (evidence->first_heap_bytes <= 0)
		evidence->first_heap_bytes = collection->heap_after_bytes;
	evidence->most_heap_bytes = MAX(evidence->most_heap_bytes, collection->heap_before_bytes);
	evidence->longest_references_ns =
		MAX(evidence->longest_references_ns, collection->reference_ns);
	if (!strstr(name, "Young") && !strstr(name, "Minor") && !text_equal(cause, "System.gc()"))
		evidence->old_collections[cause_of_collection(cause)]++;
}

void evidence_add(struct evidence *evidence, const struct settings *settings,
		  const struct observation *observation)
{
	const struct event *event = &observation->event;

	accounts_add(&evidence->accounts, observation);
	heap_history_add(&evidence->heap, event);
	if (event->type == EVENT_PAUSE)
		add_pause(evidence, settings, observation);
	else if (event->type == EVENT_COUNTED_PAUSES)
		add_counted_pauses(evidence, observation);
	else if (event->type == EVENT_LOST_PAUSES && event->lost_pauses.gc != 0)
		evidence->gc_now = no_stretch;
	else if (event->type == EVENT_COLLECTION)
		add_collection(evidence, &event->collection);
}

void evidence_keep(const struct evidence *evidence)
{
	accounts_keep(&evidence->accounts);
	if (evidence->starved.count)
		event_keep(&evidence->starved.longest.event);
	pool_keep(evidence->jit.compile_worst.method);
}
