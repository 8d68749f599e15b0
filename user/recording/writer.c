#include "recording/writer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "recording/format.h"

/* A gzip member ends with a checksum, which bounds how long damage can go unnoticed. */
#define MEMBER_SECONDS 600

struct writer {
	int fd;
	int failure;
	int64_t size;
	z_stream stream;
	int64_t flushed_second, member_second;
	struct event previous[EVENT_TYPE_LIMIT];
	size_t pending;
	uint8_t records[2 * RECORD_MAX_SIZE];
};

static void write_all(struct writer *writer, const void *bytes, size_t length)
{
	while (length && !writer->failure) {
		ssize_t written = write(writer->fd, bytes, length);

		if (written < 0) {
			writer->failure = -errno;
			return;
		}
		bytes = (const char *)bytes + written;
		length -= (size_t)written;
		writer->size += written;
	}
}

static void compress_pending(struct writer *writer, int flush)
{
	uint8_t compressed[16384];

	writer->stream.next_in = writer->records;
	writer->stream.avail_in = (uInt)writer->pending;
	do {
		writer->stream.next_out = compressed;
		writer->stream.avail_out = sizeof(compressed);
		deflate(&writer->stream, flush);
		write_all(writer, compressed, sizeof(compressed) - writer->stream.avail_out);
	} while (writer->stream.avail_out == 0);
	writer->pending = 0;
	if (flush == Z_FINISH)
		deflateReset(&writer->stream);
}

static void add_record(struct writer *writer, int type, const uint8_t *payload, size_t length)
{
	uint8_t *next = writer->records + writer->pending;

	*next++ = (uint8_t)type;
	next += varint_put(next, length);
	memcpy(next, payload, length);
	writer->pending = (size_t)(next - writer->records) + length;
	if (writer->pending > RECORD_MAX_SIZE)
		compress_pending(writer, Z_NO_FLUSH);
}

int writer_new(int fd, const struct target_info *target, struct writer **out)
{
	struct writer *writer = calloc(1, sizeof(*writer));
	struct target_info previous = { .wall_ns = NOT_MEASURED };
	uint8_t payload[RECORD_MAX_PAYLOAD], version = RECORDING_VERSION;

	if (!writer || deflateInit2(&writer->stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED,
				    GZIP_WINDOW_BITS, 8, Z_DEFAULT_STRATEGY) != Z_OK) {
		free(writer);
		return -ENOMEM;
	}
	writer->fd = fd;
	writer->flushed_second = -1;
	payload_start(writer->previous);
	write_all(writer, RECORDING_MAGIC, RECORDING_MAGIC_SIZE);
	write_all(writer, &version, sizeof(version));
	add_record(writer, RECORD_TARGET, payload,
		   payload_encode(target_fields(), target, &previous, payload));
	compress_pending(writer, Z_SYNC_FLUSH);
	if (writer->failure)
		return writer_finish(writer);
	*out = writer;
	return 0;
}

static void flush_each_second(struct writer *writer, int64_t second)
{
	bool ends_member = second >= writer->member_second + MEMBER_SECONDS;

	if (second == writer->flushed_second)
		return;
	compress_pending(writer, ends_member ? Z_FINISH : Z_SYNC_FLUSH);
	writer->flushed_second = second;
	if (ends_member)
		writer->member_second = second;
}

int writer_add(struct writer *writer, const struct event *event)
{
	uint8_t payload[RECORD_MAX_PAYLOAD];
	size_t length = payload_encode(event_fields(event->type), event,
				       &writer->previous[event->type], payload);

	add_record(writer, (int)event->type, payload, length);
	if (event->type == EVENT_TICK)
		flush_each_second(writer, event->tick.time_ns / NS_PER_S);
	return writer->failure;
}

int64_t writer_size(const struct writer *writer)
{
	return writer->size;
}

int writer_finish(struct writer *writer)
{
	int failure;

	if (!writer)
		return 0;
	add_record(writer, RECORD_END, (const uint8_t *)"", 0);
	compress_pending(writer, Z_FINISH);
	failure = writer->failure;
	deflateEnd(&writer->stream);
	free(writer);
	return failure;
}
