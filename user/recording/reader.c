#include "recording/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/units.h"
#include "recording/format.h"

/* Far more than the ring buffer and the card histograms can yield between two ticks. */
#define MAX_BYTES_PER_TICK (16 << 20)
/* A writer makes ten ticks a second; a file of nothing but ticks at one time is a bomb. */
#define MAX_TICKS_PER_SECOND 1000
#define MAX_TICK_GAP_NS (366 * NS_PER_DAY)

struct record {
	int type;
	const uint8_t *payload;
	size_t length;
};

struct reader {
	int fd;
	const char *name;
	z_stream stream;
	bool between_members;
	int64_t tick_ns; /* NOT_MEASURED before the first tick */
	size_t bytes_since_tick, ticks_this_second;
	struct event previous[EVENT_TYPE_LIMIT];
	size_t next, end;
	uint8_t records[4 * RECORD_MAX_SIZE];
	uint8_t compressed[16384];
};

/* The bytes inflated, 0 at the end of the file, or a negative errno. */
static ssize_t inflate_more(struct reader *reader)
{
	z_stream *stream = &reader->stream;
	size_t kept = reader->end - reader->next;

	memmove(reader->records, reader->records + reader->next, kept);
	reader->next = 0;
	reader->end = kept;
	for (;;) {
		ssize_t got;
		int status;

		if (reader->between_members && stream->avail_in) {
			inflateReset(stream);
			reader->between_members = false;
		}
		stream->next_out = reader->records + kept;
		stream->avail_out = (uInt)(sizeof(reader->records) - kept);
		status = inflate(stream, Z_SYNC_FLUSH);
		reader->between_members = status == Z_STREAM_END;
		reader->end = sizeof(reader->records) - stream->avail_out;
		/* What came before any damage is still good; the next call meets the damage. */
		if (reader->end > kept)
			return (ssize_t)(reader->end - kept);
		if (status != Z_OK && status != Z_BUF_ERROR && status != Z_STREAM_END)
			return -EBADMSG;
		if (stream->avail_in)
			continue;
		got = read(reader->fd, reader->compressed, sizeof(reader->compressed));
		if (got <= 0)
			return got < 0 ? -errno : 0;
		stream->next_in = reader->compressed;
		stream->avail_in = (uInt)got;
	}
}

static int next_record(struct reader *reader, struct record *record)
{
	for (;;) {
		const uint8_t *bytes = reader->records + reader->next;
		size_t available = reader->end - reader->next;
		uint64_t length = 0;
		int used = available ? varint_get(bytes + 1, available - 1, &length) : 0;
		size_t size = 1 + (size_t)used + length;
		ssize_t more;

		if (used < 0 || length > RECORD_MAX_PAYLOAD)
			return -EBADMSG;
		if (used && size <= available) {
			*record = (struct record){ bytes[0], bytes + 1 + used, length };
			reader->next += size;
			reader->bytes_since_tick += size;
			return reader->bytes_since_tick > MAX_BYTES_PER_TICK ? -EBADMSG
									     : READER_EVENT;
		}
		more = inflate_more(reader);
		if (more <= 0)
			return more < 0 ? (int)more : READER_CUT;
	}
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

/* The end record is followed only by its member's checksum, which must hold too. */
static int finish(struct reader *reader)
{
	while (!reader->between_members && reader->next == reader->end) {
		ssize_t more = inflate_more(reader);

		if (more < 0)
			return (int)more;
		if (more == 0 && !reader->between_members)
			return READER_CUT;
	}
	return reader->next == reader->end && !reader->stream.avail_in ? READER_COMPLETE : -EBADMSG;
}

static int next_event(struct reader *reader, const struct event **out)
{
	struct record record = { 0 };
	struct event *event;

	do {
		int result = next_record(reader, &record);

		if (result != READER_EVENT)
			return result;
		if (record.type == RECORD_END)
			return finish(reader);
	} while (record.type >= EVENT_TYPE_LIMIT); /* from a later release */
	if (record.type == RECORD_TARGET)
		return -EBADMSG;
	event = &reader->previous[record.type];
	if (payload_decode(event_fields(event->type), record.payload, record.length, event))
		return -EBADMSG;
	if (event->type == EVENT_TICK ? !accept_tick(reader, &event->tick)
				      : !measured(reader->tick_ns))
		return -EBADMSG;
	*out = event;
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
	return explain(reader, next_event(reader, event), error);
}

bool reader_recognises(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	char magic[RECORDING_MAGIC_SIZE] = "";

	if (fd >= 0) {
		(void)!read(fd, magic, sizeof(magic));
		close(fd);
	}
	return memcmp(magic, RECORDING_MAGIC, sizeof(magic)) == 0;
}

static int read_header(struct reader *reader, struct error *error)
{
	uint8_t header[RECORDING_MAGIC_SIZE + 1];
	size_t used = 0;
	ssize_t got = 1;

	while (used < sizeof(header) && got > 0) {
		got = read(reader->fd, header + used, sizeof(header) - used);
		if (got < 0)
			return explain(reader, -errno, error);
		used += (size_t)got;
	}
	if (used < sizeof(header) || memcmp(header, RECORDING_MAGIC, RECORDING_MAGIC_SIZE) != 0)
		return error_set(
			error, -EBADMSG,
			"%s is not a jvmlag recording; make one with 'jvmlag record PID -o FILE'",
			reader->name);
	if (header[RECORDING_MAGIC_SIZE] != RECORDING_VERSION)
		return error_set(error, -ENOTSUP,
				 "%s has format version %d, and this jvmlag reads version %d; use "
				 "a newer jvmlag",
				 reader->name, header[RECORDING_MAGIC_SIZE], RECORDING_VERSION);
	return 0;
}

static int read_target(struct reader *reader, struct target_info *target, struct error *error)
{
	struct record record = { 0 };
	int result = next_record(reader, &record);

	if (result == READER_CUT)
		return error_set(
			error, -ENODATA,
			"%s is cut before its first second and holds nothing; record again",
			reader->name);
	if (result < 0)
		return explain(reader, result, error);
	target->wall_ns = NOT_MEASURED;
	if (record.type != RECORD_TARGET ||
	    payload_decode(target_fields(), record.payload, record.length, target))
		return explain(reader, -EBADMSG, error);
	return 0;
}

int reader_new(int fd, const char *name, struct target_info *target, struct reader **out,
	       struct error *error)
{
	struct reader *reader = calloc(1, sizeof(*reader));
	int result;

	if (!reader || inflateInit2(&reader->stream, GZIP_WINDOW_BITS) != Z_OK) {
		free(reader);
		return error_no_memory(error);
	}
	reader->fd = fd;
	reader->name = name;
	reader->tick_ns = NOT_MEASURED;
	payload_start(reader->previous);
	result = read_header(reader, error);
	if (!result)
		result = read_target(reader, target, error);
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
		inflateEnd(&reader->stream);
	free(reader);
}
