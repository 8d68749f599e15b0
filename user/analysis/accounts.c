#include "analysis/accounts.h"

#include "base/text.h"
#include "event/subject.h"

static void charge(struct accounts *accounts, enum cause cause, int64_t ns)
{
	charges_add(&accounts->charges, &(struct split_pause){ { { cause, { MAX(ns, 0) } } } }, 1);
}

static void note_event(struct account *account, const struct observation *observation,
		       int64_t own_ns)
{
	account->longest_whole_ns =
		MAX(account->longest_whole_ns, event_duration_ns(&observation->event));
	if (account->count++ && own_ns <= account->longest_ns)
		return;
	account->longest_ns = own_ns;
	account->worst = *observation;
}

/* Returns how much of this span lies in the range, and was not charged yet. */
static int64_t claim(struct accounts *accounts, int64_t start_ns, int64_t end_ns)
{
	return spans_add(&accounts->charged, MAX(start_ns, accounts->from_ns),
			 MIN(end_ns, accounts->to_ns));
}

void accounts_add_pause(struct accounts *accounts, const struct observation *observation,
			struct split_pause *split)
{
	const struct pause *pause = &observation->event.pause;
	struct open_charges open = accounts->open.start_ns >= pause->start_ns - TICK_NS
					   ? accounts->open
					   : (struct open_charges){ 0 };
	int64_t end_ns = pause->start_ns + pause->duration_ns;
	int64_t inside_ns =
		MAX(MIN(end_ns, accounts->to_ns) - MAX(pause->start_ns, accounts->from_ns), 0);
	struct split_pause charged;

	if (accounts->contents.start_ns < pause->start_ns)
		accounts->contents = (struct pause_contents){ 0 };
	split_pause(pause, &accounts->contents, open.stopped_ns, split);
	charged = *split;
	for (struct pause_part *part = charged.parts; part < charged.parts + PAUSE_PARTS; part++) {
		/* The ticks charge a stop. What made an unfinished pause long was never seen. */
		if (part->cause == CAUSE_STOPPED)
			part->charge.own_ns = 0;
		else if (pause->unfinished != 1 && (part == charged.parts || part->charge.own_ns))
			note_event(&accounts->of[part->cause], observation, part->charge.own_ns);
	}
	charges_add(&accounts->charges, &charged,
		    pause->duration_ns ? value_ratio(inside_ns, pause->duration_ns) : 0);
	claim(accounts, pause->start_ns, end_ns);
	accounts->paused_in_tick_ns = MIN(accounts->paused_in_tick_ns + inside_ns, NS_PER_HOUR);
	accounts->contents = (struct pause_contents){ 0 };
	accounts->open = (struct open_charges){ 0 };
}

void accounts_add_counted_pauses(struct accounts *accounts, const struct observation *observation,
				 struct split_pause *split)
{
	const struct counted_pauses *counted = &observation->event.counted_pauses;
	struct observation longest = *observation;
	struct pause *pause = &longest.event.pause;
	struct split_pause charged;

	event_blank(&longest.event, EVENT_PAUSE);
	pause->duration_ns = counted->total_ns;
	pause->to_stop_ns = counted->to_stop_ns;
	pause->gc = counted->gc;
	pause->operation = counted->collection;
	pause->cause = counted->cause;
	pause->requested = counted->requested;
	split_pause(pause, &accounts->contents, accounts->open.stopped_ns, split);
	charged = *split;
	pause->duration_ns = counted->longest_ns;
	pause->start_ns = counted->end_ns - counted->longest_ns;
	longest.wall_ns -= counted->longest_ns;
	for (struct pause_part *part = charged.parts; part < charged.parts + PAUSE_PARTS; part++) {
		struct account *account = &accounts->of[part->cause];

		if (part->cause == CAUSE_STOPPED)
			part->charge.own_ns = 0;
		if (!part->charge.own_ns || !counted->count)
			continue;
		note_event(account, &longest, MIN(part->charge.own_ns, counted->longest_ns));
		account->count = MIN(account->count + counted->count - 1, DURATION_MAX_NS);
	}
	charges_add(&accounts->charges, &charged, 1);
	accounts->contents = (struct pause_contents){ 0 };
	accounts->open = (struct open_charges){ 0 };
}

static void follow_stop(struct accounts *accounts, const struct tick *before,
			const struct observation *observation)
{
	const struct tick *tick = &observation->event.tick;
	struct account *account = &accounts->of[CAUSE_STOPPED];
	int64_t since_ns = MAX(before->process.stopped_since_ns, tick->process.stopped_since_ns);
	int64_t stopped_ns =
		value_clamp(value_rise(before->process.stopped_ns, tick->process.stopped_ns), 0,
			    tick->time_ns - before->time_ns);
	int64_t end_ns = measured(tick->process.stopped_since_ns) ? tick->time_ns
								  : before->time_ns + stopped_ns;

	if (!measured(since_ns))
		return;
	charge(accounts, CAUSE_STOPPED, stopped_ns);
	claim(accounts, end_ns - stopped_ns, end_ns);
	account->count += !account->count || !measured(before->process.stopped_since_ns);
	if (end_ns - since_ns >= account->longest_ns) {
		account->longest_ns = end_ns - since_ns;
		account->worst = *observation;
		account->worst.wall_ns = tick->wall_origin_ns + since_ns;
		accounts->stopped_by = (measured(tick->process.stopped_since_ns) ? tick : before)
					       ->process.stopped_by;
	}
}

/*
 * A pause that a stop lies in goes on until the stop ends, which is half a tick later on average.
 */
static void follow_open_pause(struct accounts *accounts, const struct tick *before,
			      const struct tick *tick)
{
	struct open_charges *open = &accounts->open;
	int64_t length_ns = tick->time_ns - before->time_ns;

	if (!measured(tick->pause_start_ns) || tick->pause_start_ns != before->pause_start_ns)
		*open = (struct open_charges){ 0 };
	if (!measured(tick->pause_start_ns))
		return;
	open->start_ns = tick->pause_start_ns;
	if (measured(tick->process.stopped_since_ns)) {
		open->stopped_ns += length_ns;
	} else if (pool_holds(tick->pause_blocked_in)) {
		open->blocked_ns += MIN(length_ns, tick->time_ns - tick->pause_start_ns);
		open->blocked_in = tick->pause_blocked_in;
	}
}

/* These waits have no times of their own, so they get at most what is left of their tick. */
static void follow_counted_waits(struct accounts *accounts, const struct tick *before,
				 const struct tick *tick)
{
	const struct wait_reading *waits = &tick->waits;
	int64_t length_ns = tick->time_ns - before->time_ns,
		free_ns = MAX(length_ns - accounts->paused_in_tick_ns, 0);
	int64_t paced_ns =
		value_clamp(value_rise(before->waits.paced_ns, waits->paced_ns), 0, free_ns);
	int64_t shaken_ns = value_rise(before->waits.own_handshake_ns, waits->own_handshake_ns);

	if (measured(before->process.stopped_since_ns))
		return;
	charge(accounts, CAUSE_STALLS, paced_ns);
	/* A handshake that is longer than a tick has an event, which charges it. */
	if (waits->longest_handshake_ns < TICK_NS)
		charge(accounts, CAUSE_HANDSHAKES, MIN(shaken_ns, free_ns - paced_ns));
	if (shaken_ns > 0)
		accounts->handshake_operation = waits->own_operation;
	accounts->handshakes_seen_ns +=
		accounts->lacks_handshakes && shaken_ns <= 0 ? 0 : length_ns;
}

void accounts_add_tick(struct accounts *accounts, const struct tick *before,
		       const struct observation *observation)
{
	const struct tick *tick = &observation->event.tick;

	follow_stop(accounts, before, observation);
	follow_open_pause(accounts, before, tick);
	follow_counted_waits(accounts, before, tick);
	if (measured(tick->waits.stalled_since_ns))
		charge(accounts, accounts->stalls_are_critical ? CAUSE_GC_LOCKER : CAUSE_STALLS,
		       claim(accounts, tick->waits.stalled_since_ns,
			     measured(tick->pause_start_ns) ? tick->pause_start_ns
							    : tick->time_ns));
	accounts->paused_in_tick_ns = 0;
	accounts->lacks_handshakes = false;
}

/* A wait that the latest stop lies in was only so much longer than that stop. */
static int64_t without_stop(const struct accounts *accounts, const struct observation *observation)
{
	const struct account *stop = &accounts->of[CAUSE_STOPPED];
	int64_t duration_ns = event_duration_ns(&observation->event);
	int64_t overlap_ns = MIN(observation->wall_ns + duration_ns,
				 stop->worst.wall_ns + stop->longest_ns + TICK_NS) -
			     MAX(observation->wall_ns, stop->worst.wall_ns - TICK_NS);

	return duration_ns - (stop->count ? MAX(overlap_ns, 0) : 0);
}

static void note_failed_allocations(struct accounts *accounts, int64_t count, int64_t longest_ns)
{
	accounts->failed_allocations = value_add(accounts->failed_allocations, MAX(count, 0));
	accounts->longest_failed_ns = MAX(accounts->longest_failed_ns, longest_ns);
}

static void add_wait(struct accounts *accounts, enum cause cause,
		     const struct observation *observation)
{
	int64_t start_ns = event_start_ns(&observation->event, 0),
		duration_ns = event_duration_ns(&observation->event);

	note_event(&accounts->of[cause], observation, without_stop(accounts, observation));
	if (cause != CAUSE_HANDSHAKES || duration_ns >= TICK_NS)
		charge(accounts, cause, claim(accounts, start_ns, start_ns + duration_ns));
}

static void add_stall(struct accounts *accounts, const struct observation *observation)
{
	const char *reason = pool_text(observation->event.stall.reason);
	bool is_critical = text_equal(reason, STALL_FOR_CRITICAL_REGION);

	add_wait(accounts, is_critical ? CAUSE_GC_LOCKER : CAUSE_STALLS, observation);
	if (!is_critical && !text_equal(reason, STALL_FOR_PACING) &&
	    without_stop(accounts, observation) > 0)
		note_failed_allocations(accounts, 1, without_stop(accounts, observation));
}

static void add_collection(struct pause_contents *contents, const struct collection *collection)
{
	if (collection->concurrent == 1)
		return;
	contents->start_ns = collection->start_ns;
	contents->reference_ns = MAX(contents->reference_ns, collection->reference_ns);
	contents->is_full |= collection_is_full(collection);
	contents->evacuation_failed |= collection->evacuation_failed == 1;
}

void accounts_add(struct accounts *accounts, const struct observation *observation)
{
	const struct event *event = &observation->event;

	if (event->type == EVENT_COLLECTION)
		add_collection(&accounts->contents, &event->collection);
	else if (event->type == EVENT_STALL)
		add_stall(accounts, observation);
	/*
	 * A handshake without a Java stack may be the collector's, which no application thread
	 * waits for.
	 */
	else if (event->type == EVENT_HANDSHAKE && pool_holds(event->handshake.thread.stack))
		add_wait(accounts, CAUSE_HANDSHAKES, observation);
	else if (event->type == EVENT_LOST_PAUSES && measured(event->lost_pauses.gc))
		charge(accounts, event->lost_pauses.gc ? CAUSE_GC : CAUSE_NON_GC,
		       event->lost_pauses.durations.total_ns);
	else if (event->type == EVENT_LOSS && event->loss.subject == SUBJECT_STALLS &&
		 !accounts->stalls_are_critical)
		note_failed_allocations(accounts, event->loss.count, event->loss.max_ns);
	else if (event->type == EVENT_LOSS && event->loss.subject == SUBJECT_HANDSHAKES)
		accounts->lacks_handshakes |= !measured(event->loss.count);
}

void accounts_keep(const struct accounts *accounts)
{
	for (const struct account *account = accounts->of; account < accounts->of + CAUSES;
	     account++) {
		if (account->count)
			event_keep(&account->worst.event);
	}
	pool_keep(accounts->open.blocked_in);
	pool_keep(accounts->handshake_operation);
	pool_keep(accounts->stopped_by);
}
