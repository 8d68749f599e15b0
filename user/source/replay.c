#include "source/replay.h"

#include <errno.h>
#include <stdlib.h>

#include "base/units.h"
#include "source/parts.h"

/* A place in the stream of a run: so many events after the tick of that time. */
struct place {
	int64_t tick_ns, events;
};

struct replay {
	source_warner *warn; /* NULL for a single file, whose damage is a failure */
	struct reader *reader;
	struct target_info *target;
	struct pool *pool;
	/*
	 * How far the sink has got, and how far the present file has. A file begins with the last
	 * tick of the file before, and a copy overlaps by more, so a file may be behind the sink.
	 */
	struct place given, read;
	struct target_info target_as_given; /* while the file is behind */
	bool ends_early; /* the file that gave the last event is cut or damaged there */
	const char *cut_file;
	size_t current, count;
	struct part parts[];
};

static const struct place before_start = { NOT_MEASURED, 0 };

/*
 * Sets the target, coverage included, to what it was at the start of the file. After a failure the
 * target is as before, since what has been read so far is still reported.
 */
static int begin_part(struct replay *replay, size_t index, struct error *error)
{
	int result;

	reader_free(replay->reader);
	replay->reader = NULL;
	replay->current = index;
	replay->read = before_start;
	replay->target_as_given = *replay->target;
	result = part_read(&replay->parts[index], replay->target, replay->pool, &replay->reader,
			   error);
	if (result)
		*replay->target = replay->target_as_given;
	return result;
}

static int begin_run(struct replay *replay, size_t index, struct error *error)
{
	replay->given = before_start;
	replay->ends_early = false;
	replay->cut_file = NULL;
	return begin_part(replay, index, error);
}

int replay_open(const struct source_options *options, struct target_info *target, struct pool *pool,
		struct replay **out, struct error *error)
{
	struct replay *replay =
		calloc(1, sizeof(*replay) + options->name_count * sizeof(struct part));
	int result;

	if (!replay)
		return error_no_memory(error);
	replay->warn = options->name_count > 1 ? options->warn : NULL;
	replay->target = target;
	replay->pool = pool;
	result = parts_open(options, pool, replay->parts, &replay->count, error);
	if (!result)
		result = begin_run(replay, 0, error);
	if (result)
		replay_close(replay);
	else
		*out = replay;
	return result;
}

void replay_close(struct replay *replay)
{
	if (!replay)
		return;
	reader_free(replay->reader);
	parts_close(replay->parts, replay->count);
	free(replay);
}

int replay_rewind(struct replay *replay, struct error *error)
{
	return begin_run(replay, 0, error);
}

static size_t end_of_run(const struct replay *replay)
{
	size_t end = replay->current + 1;

	while (end < replay->count && parts_share_run(&replay->parts[end - 1], &replay->parts[end]))
		end++;
	return end;
}

bool replay_has_later_run(const struct replay *replay)
{
	return end_of_run(replay) < replay->count;
}

int replay_next_run(struct replay *replay, struct error *error)
{
	return begin_run(replay, end_of_run(replay), error);
}

static bool is_after(struct place a, struct place b)
{
	return a.tick_ns != b.tick_ns ? a.tick_ns > b.tick_ns : a.events > b.events;
}

static void give_gap(struct replay *replay, const struct event_sink *sink, int64_t end_ns)
{
	const char *reason = replay->ends_early ? "the file before is cut or damaged here"
						: "no file that was given has this time";

	event_emit(sink, &(struct event){ EVENT_GAP,
					  .gap = { end_ns, pool_add_text(replay->pool, reason) } });
}

/* Returns whether the event is new to the sink. */
static bool give(struct replay *replay, const struct event_sink *sink, const struct event *event)
{
	bool begins_file = !measured(replay->read.tick_ns);

	if (event->type == EVENT_TICK && event->tick.time_ns != replay->read.tick_ns)
		replay->read = (struct place){ event->tick.time_ns, 0 };
	else
		replay->read.events++;
	if (!is_after(replay->read, replay->given))
		return false;
	if (begins_file && measured(replay->given.tick_ns))
		give_gap(replay, sink, replay->read.tick_ns);
	replay->given = replay->read;
	replay->ends_early = false;
	event_emit(sink, event);
	return true;
}

/* Takes what the reader has ended with. In a set, a flaw costs only the rest of its file. */
static int end_part(struct replay *replay, int result, struct error *error)
{
	if (is_after(replay->given, replay->read)) {
		*replay->target = replay->target_as_given;
		return 0;
	}
	if (result == -EINTR)
		return result;
	replay->ends_early = result != READER_COMPLETE;
	if (!replay->warn) {
		replay->cut_file = result == READER_CUT ? replay->parts[0].name : NULL;
		return MIN(result, 0);
	}
	if (result == READER_CUT)
		replay->warn(CUT_FILE_WARNING, replay->parts[replay->current].name,
			     units_duration(replay->given.tick_ns).text);
	else if (result < 0)
		replay->warn("%.*s; the rest of it is left out", error_cause_length(error),
			     error->message);
	return 0;
}

int replay_advance(struct replay *replay, const struct event_sink *sink, struct error *error)
{
	for (;;) {
		const struct event *event = NULL;
		int result = reader_next(replay->reader, &event, error);

		if (result == READER_EVENT) {
			if (give(replay, sink, event) && event->type == EVENT_TICK)
				return 1;
			continue;
		}
		result = end_part(replay, result, error);
		if (!result && replay->current + 1 == end_of_run(replay))
			return 0;
		if (!result)
			result = begin_part(replay, replay->current + 1, error);
		if (result)
			return result == -EINTR ? 0 : result;
	}
}

bool replay_ends_early(const struct replay *replay)
{
	return replay->ends_early;
}

const char *replay_cut_file(const struct replay *replay)
{
	return replay->cut_file;
}

bool replay_is_repeatable(const struct replay *replay)
{
	return replay->parts[0].is_regular;
}
