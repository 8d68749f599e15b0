/* Deferring idle ticks must change nothing in the stream of events. */
#include "capture_rig.h"

#include <zlib.h>

#include "event/fields.h"

#define STEPS 3000

/* What the kernel says, and what is going on in the JVM. */
static struct scene {
	int64_t throttled_ns, pause_begin_ms;
	int stopped_steps, pause_steps, compile_steps, critical_steps;
} scene;

static struct stream {
	size_t count, deferred;
	uLong checksums[4 * STEPS];
} made, with_deferring;

static void note_event(void *context, const struct event *event)
{
	struct stream *stream = context;
	uLong checksum = event->type;

	for (const struct field *field = event_fields(event->type).list; field->size; field++) {
		const char *text =
			field_is_pooled(field) ? pool_text(*field_id(field, event)) : NULL;

		if (field_is_number(field))
			checksum = crc32_z(checksum, (const Bytef *)field_number(field, event),
					   field->size);
		else if (text)
			checksum = crc32_z(checksum, (const Bytef *)text, strlen(text));
	}
	assert_true(stream->count < COUNT_OF(stream->checksums));
	stream->checksums[stream->count++] = checksum;
}

static void read_kernel(void *context, struct usage_reading *reading)
{
	(void)context;
	*reading = (struct usage_reading){ .is_alive = true,
					   .stopper = scene.stopped_steps ? "a signal" : NULL,
					   .quota.throttled_ns = scene.throttled_ns,
					   .has_totals = rig.trackers.intake.ends_sample };
	scene.throttled_ns = 0;
}

static void begin_pause(int steps)
{
	scene.pause_steps = steps;
	/* A pause that begins just as the tick is made is not in that tick yet. */
	scene.pause_begin_ms = rig.now_ms + (steps % 2 ? 100 : 50);
	rig.slot.pause.begin_ns = probe_ns(scene.pause_begin_ms);
	rig.jvm_pause = (struct pause_reading){ true, rig.slot.pause.begin_ns, DUMP };
}

static void begin_compile(int steps)
{
	scene.compile_steps = steps;
	rig.slot.queues[QUEUE_C1].added++;
	rig.slot.queues[QUEUE_C1].busy += BUSY_ACTIVE - rig.now_ms * 1000;
	rig.slot.queues[QUEUE_C1].max_wait_ns.lanes[0].value = MS;
}

/* Mostly nothing begins. */
static void begin_something(uint64_t *seed)
{
	struct wait_counts *waits = &rig.slot.waits;
	int64_t choice = random_below(seed, 250);
	int steps = 1 + (int)random_below(seed, 6);

	if (choice == 0 && !scene.pause_steps) {
		begin_pause(steps);
	} else if (choice == 1 && !scene.compile_steps) {
		begin_compile(steps);
	} else if (choice == 2) {
		waits->handshakes += steps == 1 ? 5000 : 1;
		waits->longest_handshake_ns.lanes[0].value = MS;
	} else if (choice == 3) {
		waits->paced_count++;
		waits->longest_pacing_ns.lanes[0].value = MS;
	} else if (choice == 4 && !scene.critical_steps) {
		scene.critical_steps = steps;
		waits->critical_begun++;
		waits->critical_since_ns = probe_ns(rig.now_ms + 100);
	} else if (choice == 5) {
		rig.slot.deopts += steps == 1 ? 500 : 1;
		rig.jvm_deopts += steps == 1 ? 500 : 1;
	} else if (choice == 6) {
		rig.slot.queues[QUEUE_C1].unknown_waits = rig.slot.losses[LOST_COMPILE]++;
	} else if (choice == 7) {
		scene.stopped_steps = steps;
	} else if (choice == 8) {
		scene.throttled_ns = 70 * MS * steps;
	}
	rig.slot.was_hit |= choice <= 6;
}

static void end_what_is_due(void)
{
	if (scene.stopped_steps)
		scene.stopped_steps--;
	if (scene.pause_steps && !--scene.pause_steps) {
		write_pause(DUMP, scene.pause_begin_ms, rig.now_ms + 10);
		rig.slot.pause.begin_ns = rig.jvm_pause.in_progress = false;
		/* This hit is preempted before it sets the flag. */
	}
	if (scene.compile_steps && !--scene.compile_steps) {
		rig.slot.queues[QUEUE_C1].busy += rig.now_ms * 1000 - BUSY_ACTIVE;
		rig.slot.was_hit = true;
	}
	if (scene.critical_steps && !--scene.critical_steps) {
		rig.slot.waits.critical_ended++;
		rig.slot.was_hit = true;
	}
}

static void run_scene(uint64_t seed, int64_t until_ns, struct stream *stream)
{
	struct trackers *trackers = &rig.trackers;

	tear_down(NULL);
	set_up(NULL);
	scene = (struct scene){ 0 };
	stream->count = stream->deferred = 0;
	trackers->usage.read = read_kernel;
	trackers->idle.until_ns = until_ns;
	attach();
	trackers->intake.sink = (struct event_sink){ note_event, stream };
	for (int step = 0; step < STEPS; step++) {
		int64_t now_ns = (rig.now_ms + 100) * MS;

		end_what_is_due();
		begin_something(&seed);
		rig.jvm_deopts += !trackers->deopts.probe.is_on;
		if (!scene.stopped_steps && !scene.throttled_ns &&
		    idle_ticks_may_defer(&trackers->idle, now_ns)) {
			idle_ticks_defer(&trackers->idle, now_ns);
			rig.now_ms += 100;
			stream->deferred++;
			continue;
		}
		assert_true(try_tick());
		trackers->deopts.probe.is_on = trackers->deopts.probe.is_wanted;
		trackers->handshakes.probes.is_on = trackers->handshakes.probes.is_wanted;
	}
}

TEST(test_stream_is_the_same_with_most_ticks_deferred)
{
	for (uint64_t seed = 1; seed <= 10; seed++) {
		run_scene(seed, 0, &made);
		run_scene(seed, INT64_MAX, &with_deferring);
		assert_int_equal(made.deferred, 0);
		assert_true(with_deferring.deferred > STEPS / 2);
		assert_int_equal(with_deferring.count, made.count);
		assert_memory_equal(with_deferring.checksums, made.checksums,
				    made.count * sizeof(uLong));
	}
}

static bool may_defer(int64_t ms)
{
	return idle_ticks_may_defer(&rig.trackers.idle, ms * MS);
}

TEST(test_no_tick_is_deferred_at_the_end_or_after_we_were_held_up)
{
	attach();
	next_tick();
	rig.trackers.idle.until_ns = 200 * MS;
	assert_true(may_defer(199) && !may_defer(200));
	rig.trackers.idle.until_ns = INT64_MAX;
	assert_true(may_defer(300) && !may_defer(301));
}

TEST(test_budget_for_stacks_recovers_before_ticks_are_deferred)
{
	rig.trackers.idle.until_ns = INT64_MAX;
	attach();
	rig.slot.stack_credits[STACK_OF_REQUESTER] -= 5;
	next_tick();
	assert_false(may_defer(200));
	next_tick();
	assert_true(may_defer(300));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RIG_TEST(test_stream_is_the_same_with_most_ticks_deferred),
		RIG_TEST(test_no_tick_is_deferred_at_the_end_or_after_we_were_held_up),
		RIG_TEST(test_budget_for_stacks_recovers_before_ticks_are_deferred),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
