#include "recording/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/units.h"
#include "recording/format1.h"
#include "recording/payload.h"
#include "recording/shapes.h"
#include "recording/unpacker.h"

struct reader {
	const char *name;
	int version;
	struct target_info *target;
	int64_t tick_ns; /* NOT_MEASURED before the first tick */
	size_t bytes_since_tick, ticks_this_second;
	struct event_history history;
	struct dictionary dictionary;
	struct unpacker unpacker;

	/* A tick of format 1 is held back until the losses that it shows have been given out. */
	struct format1_losses format1_losses;
	const struct event *held_tick;
	uint64_t subjects_with_losses;
};

static int next_record(struct reader *reader, struct record *record)
{
	int result = unpacker_next(&reader->unpacker, record);

	if (result <= 0)
		return result < 0 ? result : READER_CUT;
	reader->bytes_since_tick += 2 + record->length;
	return reader->bytes_since_tick > MAX_BYTES_PER_TICK ? -EBADMSG : READER_EVENT;
}

static bool accept_tick(struct reader *reader, const struct tick *tick)
{
	int64_t last_ns = measured(reader->tick_ns) ? reader->tick_ns : tick->time_ns;

	if (last_ns < 0 || tick->time_ns < last_ns || tick->time_ns - last_ns > MAX_TICK_GAP_NS)
		return false;
	if (tick->time_ns / NS_PER_S != last_ns / NS_PER_S)
		reader->ticks_this_second = 0;
	reader->tick_ns = tick->time_ns;
	reader->bytes_since_tick = 0;
	return ++reader->ticks_this_second <= MAX_TICKS_PER_SECOND;
}

static bool is_of_later_subject(const struct event *event)
{
	return (event->type == EVENT_COVERAGE && event->coverage.subject >= SUBJECT_COUNT) ||
	       (event->type == EVENT_LOSS && event->loss.subject >= SUBJECT_COUNT);
}

/* 0, with *out left as it is, for a record that yields no event, such as one of a later release. */
static int decode(struct reader *reader, const struct record *record, const struct event **out)
{
	struct cursor payload = record_payload(record), *digits = &reader->unpacker.digits;
	struct event *event;

	if (reader->version == 1 && record->type > FORMAT1_LAST_TYPE)
		return 0;
	if (record->type == RECORD_TARGET)
		return -EBADMSG;
	if (record->type == RECORD_TEXT || record->type == RECORD_STACK)
		return dictionary_define(&reader->dictionary, record->type, payload);
	if (record->type >= EVENT_TYPE_LIMIT || !reader->history.last[record->type].type)
		return record->type > RECORD_LAST_EVENT || shapes_skip(payload, digits) ? 0
											: -EBADMSG;
	event = &reader->history.last[record->type];
	if (reader->version == 1 ? payload_decode(event_fields(event->type).list, payload,
						  reader->dictionary.pool, event) < 0
				 : !shapes_decode(&reader->history, event->type, payload, digits,
						  &reader->dictionary))
		return -EBADMSG;
	if (is_of_later_subject(event))
		return 0;
	if (event->type == EVENT_COVERAGE)
		target_apply_coverage(reader->target, &event->coverage);
	*out = event;
	return 0;
}

static int next_event(struct reader *reader, const struct event **out)
{
	const struct event *event = NULL;

	while (!event) {
		struct record record = { 0 };
		int result = next_record(reader, &record);

		if (result != READER_EVENT)
			return result;
		if (record.type == RECORD_END) {
			result = unpacker_finish(&reader->unpacker);
			return result > 0 ? READER_COMPLETE : result == 0 ? READER_CUT : result;
		}
		result = decode(reader, &record, &event);
		if (result)
			return result;
	}
	if (event->type == EVENT_TICK ? !accept_tick(reader, &event->tick)
				      : !measured(reader->tick_ns))
		return -EBADMSG;
	*out = event;
	return READER_EVENT;
}

static int next_event_of_format1(struct reader *reader, const struct event **out)
{
	struct event *loss = &reader->history.last[EVENT_LOSS];

	if (!reader->held_tick) {
		int result = next_event(reader, out);

		if (result != READER_EVENT)
			return result;
		reader->subjects_with_losses = format1_find_losses(&reader->format1_losses, *out);
		reader->held_tick = *out;
	}
	for (enum subject subject = 0; reader->subjects_with_losses; subject++) {
		if (!(reader->subjects_with_losses & SUBJECT_BIT(subject)))
			continue;
		reader->subjects_with_losses &= ~SUBJECT_BIT(subject);
		if (!target_measures(reader->target, subject))
			continue;
		loss->loss = (struct loss){ reader->tick_ns, subject, NOT_MEASURED, NOT_MEASURED };
		*out = loss;
		return READER_EVENT;
	}
	*out = reader->held_tick;
	reader->held_tick = NULL;
	return READER_EVENT;
}

static int explain(const struct reader *reader, int result, struct error *error)
{
	if (result == -EBADMSG)
		return error_set(error, result,
				 "%s is damaged after %s; copy it again from where it was recorded",
				 reader->name, units_duration(MAX(reader->tick_ns, 0)).text);
	if (result < 0)
		return error_set(error, result,
				 "cannot read %s: %s; name a file made by 'jvmlag record'",
				 reader->name, strerror(-result));
	return result;
}

int reader_next(struct reader *reader, const struct event **event, struct error *error)
{
	return explain(reader,
		       reader->version == 1 ? next_event_of_format1(reader, event)
					    : next_event(reader, event),
		       error);
}

static ssize_t read_magic(const char *path, char magic[RECORDING_MAGIC_SIZE])
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	ssize_t length = fd < 0 ? -1 : read(fd, magic, RECORDING_MAGIC_SIZE);

	if (fd >= 0)
		close(fd);
	return length;
}

bool reader_recognises(const char *path)
{
	char magic[RECORDING_MAGIC_SIZE];

	return read_magic(path, magic) == sizeof(magic) &&
	       memcmp(magic, RECORDING_MAGIC, sizeof(magic)) == 0;
}

bool reader_recognises_remains(const char *path)
{
	static const char zeros[RECORDING_MAGIC_SIZE];
	char magic[RECORDING_MAGIC_SIZE];
	ssize_t length = read_magic(path, magic);

	return length >= 0 && (memcmp(magic, RECORDING_MAGIC, (size_t)length) == 0 ||
			       memcmp(magic, zeros, (size_t)length) == 0);
}

static int read_header(struct reader *reader, int fd, struct error *error)
{
	uint8_t header[RECORDING_MAGIC_SIZE + 1];
	size_t used = 0;
	ssize_t got = 1;

	while (used < sizeof(header) && got > 0) {
		got = read(fd, header + used, sizeof(header) - used);
		if (got < 0)
			return explain(reader, -errno, error);
		used += (size_t)got;
	}
	if (!used)
		return error_set(error, -ENODATA,
				 "%s is empty, and so is not a jvmlag recording; make one with "
				 "'jvmlag record PID -o FILE'",
				 reader->name);
	if (used < sizeof(header) || memcmp(header, RECORDING_MAGIC, RECORDING_MAGIC_SIZE) != 0)
		return error_set(
			error, -EBADMSG,
			"%s is not a jvmlag recording; make one with 'jvmlag record PID -o FILE'",
			reader->name);
	reader->version = header[RECORDING_MAGIC_SIZE];
	if (reader->version < 1 || reader->version > RECORDING_VERSION)
		return error_set(error, -ENOTSUP,
				 "%s has format version %d, and this jvmlag reads up to version "
				 "%d; use a newer jvmlag",
				 reader->name, reader->version, RECORDING_VERSION);
	return unpacker_begin(&reader->unpacker, fd, reader->version > 1) ? 0
									  : error_no_memory(error);
}

/* The rest of the first block states the coverage as of the file's first tick. */
static int read_coverage(struct reader *reader)
{
	while (reader->unpacker.left_in_block) {
		const struct event *event = NULL;
		struct record record = { 0 };

		if (next_record(reader, &record) != READER_EVENT || record.type == RECORD_END ||
		    decode(reader, &record, &event) || (event && event->type != EVENT_COVERAGE))
			return -EBADMSG;
	}
	return 0;
}

static int read_target(struct reader *reader, struct error *error)
{
	struct record record = { 0 };
	int result = next_record(reader, &record);

	if (result == READER_CUT)
		return error_set(
			error, -ENODATA,
			"%s is cut before its first second and holds nothing; record again",
			reader->name);
	if (result < 0 || record.type != RECORD_TARGET)
		return explain(reader, result < 0 ? result : -EBADMSG, error);
	target_info_init(reader->target, NOT_MEASURED);
	reader->target->wall_ns = NOT_MEASURED;
	if (reader->version == 1)
		result = format1_decode_target(record_payload(&record), reader->target);
	else
		result = payload_decode(target_fields().list, record_payload(&record), NULL,
					reader->target);
	return explain(reader, result ? result : read_coverage(reader), error);
}

int reader_new(int fd, const char *name, struct target_info *target, struct pool *pool,
	       struct reader **out, struct error *error)
{
	struct reader *reader = calloc(1, sizeof(*reader));
	int result;

	if (!reader)
		return error_no_memory(error);
	reader->name = name;
	reader->target = target;
	reader->tick_ns = NOT_MEASURED;
	reader->dictionary.pool = pool;
	shapes_start(&reader->history);
	result = read_header(reader, fd, error);
	if (!result)
		result = read_target(reader, error);
	if (result) {
		reader_free(reader);
		return result;
	}
	*out = reader;
	return 0;
}

void reader_free(struct reader *reader)
{
	if (reader)
		unpacker_end(&reader->unpacker);
	free(reader);
}
