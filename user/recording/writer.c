#include "recording/writer.h"

#include <endian.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "event/gate.h"
#include "recording/payload.h"
#include "recording/shapes.h"

/*
 * A text that was defined longer ago is defined anew. So the texts and stacks that one event brings
 * with it, which are fewer than the other half, never take the place of one that it refers to.
 */
#define MAX_DEFINITION_AGE (DICTIONARY_PLACES / 2)

/* What is left of MAX_BYTES_PER_TICK is for the events that cannot be dropped. */
#define DROP_FROM_BYTES (MAX_BYTES_PER_TICK - (1 << 20))

/* Fewer digits than this do not pay for the codes of a deflate block of their own. */
#define MANY_DIGITS 200

/* When an entry of the pool was last written to the file. */
struct definition {
	uint64_t serial;
	uint64_t number; /* how many definitions came before it */
};

struct writer {
	int fd;
	int failure;
	int64_t size;
	z_stream stream;
	struct gate gate;
	int64_t tick_ns; /* NOT_MEASURED before the first tick */
	size_t bytes_since_tick, ticks_this_second;
	uint32_t checksum; /* of all the blocks so far */
	struct pool *pool;
	struct event_history history;
	size_t record_bytes, digit_bytes;
	uint8_t records[BLOCK_MAX_BODY], digits[BLOCK_MAX_BODY];
	uint64_t defined;
	struct definition definitions[POOL_ENTRIES]; /* by pool_index() */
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

static void compress_bytes(struct writer *writer, void *bytes, size_t length, int flush)
{
	uint8_t compressed[16384];

	writer->stream.next_in = bytes;
	writer->stream.avail_in = (uInt)length;
	do {
		writer->stream.next_out = compressed;
		writer->stream.avail_out = sizeof(compressed);
		deflate(&writer->stream, flush);
		write_all(writer, compressed, sizeof(compressed) - writer->stream.avail_out);
	} while (writer->stream.avail_out == 0);
}

static void add_to_body(struct writer *writer, void *bytes, size_t length, int flush)
{
	writer->checksum = (uint32_t)crc32_z(writer->checksum, bytes, length);
	compress_bytes(writer, bytes, length, flush);
}

static void end_block(struct writer *writer, int flush)
{
	size_t body_bytes = BLOCK_HEADER_SIZE + writer->record_bytes + writer->digit_bytes;
	uint16_t header = htole16((uint16_t)writer->record_bytes);
	uint8_t length[VARINT_MAX_SIZE];
	uint32_t stored;

	compress_bytes(writer, length, varint_put(length, body_bytes), Z_NO_FLUSH);
	add_to_body(writer, &header, sizeof(header), Z_NO_FLUSH);
	add_to_body(writer, writer->records, writer->record_bytes,
		    writer->digit_bytes < MANY_DIGITS ? Z_NO_FLUSH : Z_BLOCK);
	add_to_body(writer, writer->digits, writer->digit_bytes, Z_NO_FLUSH);
	stored = htole32(writer->checksum);
	compress_bytes(writer, &stored, sizeof(stored), flush);
	writer->record_bytes = writer->digit_bytes = 0;
}

/* Ends the block unless it has room for a record with this many bytes of payload and digits. */
static void make_room(struct writer *writer, size_t length)
{
	size_t used = BLOCK_HEADER_SIZE + writer->record_bytes + writer->digit_bytes;

	if (used + 1 + VARINT_MAX_SIZE + length > BLOCK_MAX_BODY)
		end_block(writer, Z_NO_FLUSH);
}

static void add_record(struct writer *writer, int type, const void *payload, size_t length)
{
	uint8_t *next;

	make_room(writer, length);
	next = writer->records + writer->record_bytes;
	*next++ = (uint8_t)type;
	next += varint_put(next, length);
	memcpy(next, payload, length);
	writer->record_bytes = (size_t)(next - writer->records) + length;
	writer->bytes_since_tick += 2 + length;
}

static const struct definition *definition_of(const struct writer *writer, struct pool_id id)
{
	return &writer->definitions[pool_index(writer->pool, id)];
}

/* For an id that define() has seen since the last event was written. */
static uint64_t refer(void *context, struct pool_id id)
{
	const struct writer *writer = context;

	if (!pool_holds(id))
		return REFERENCE_TO_NOTHING;
	/*
	 * A compile's method is mostly new. With this code such records look alike, and compress.
	 */
	if (definition_of(writer, id)->number + 1 == writer->defined)
		return REFERENCE_TO_NEWEST;
	return REFERENCE_TO_PLACE + definition_of(writer, id)->number % DICTIONARY_PLACES;
}

static void define(struct writer *writer, struct pool_id id)
{
	const struct stack *stack = pool_stack(id);

	if (!pool_holds(id) ||
	    (definition_of(writer, id)->serial == id.serial &&
	     writer->defined - definition_of(writer, id)->number <= MAX_DEFINITION_AGE))
		return;
	if (stack) {
		uint8_t payload[RECORD_MAX_PAYLOAD];

		for (size_t i = 0; i < stack->depth; i++) {
			define(writer, stack->frames[i].method);
			define(writer, stack->frames[i].file);
		}
		add_record(writer, RECORD_STACK, payload,
			   dictionary_encode_stack(stack, &(struct referrer){ refer, writer },
						   payload));
	} else {
		add_record(writer, RECORD_TEXT, pool_text(id), strlen(pool_text(id)));
	}
	writer->definitions[pool_index(writer->pool, id)] =
		(struct definition){ id.serial, writer->defined++ };
}

static void add_event(struct writer *writer, const struct event *event)
{
	struct shaped_event shaped;

	for (const struct field *field = event_fields(event->type).list; field->size; field++) {
		if (field_is_pooled(field))
			define(writer, *field_id(field, event));
	}
	shapes_encode(&writer->history, event, &(struct referrer){ refer, writer }, &shaped);
	make_room(writer, shaped.shape_count + shaped.digit_count);
	add_record(writer, (int)event->type, shaped.shapes, shaped.shape_count);
	memcpy(writer->digits + writer->digit_bytes, shaped.digits, shaped.digit_count);
	writer->digit_bytes += shaped.digit_count;
}

static void add_first_block(struct writer *writer, const struct target_info *target)
{
	struct target_info mended = *target;
	uint8_t payload[RECORD_MAX_PAYLOAD];
	struct event event;

	gate_mend(target_fields().list, &mended);
	add_record(writer, RECORD_TARGET, payload, payload_encode_target(&mended, payload));
	for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++) {
		target_coverage_event(target, subject, writer->pool, &event);
		gate_mend(event_fields(EVENT_COVERAGE).list, &event);
		add_event(writer, &event);
	}
	end_block(writer, Z_SYNC_FLUSH);
}

static void add_tick(struct writer *writer, const struct event *event)
{
	int64_t time_ns = event->tick.time_ns;
	bool begins_second =
		!measured(writer->tick_ns) || time_ns / NS_PER_S != writer->tick_ns / NS_PER_S;

	if (value_subtract(time_ns, writer->tick_ns) > MAX_TICK_GAP_NS) {
		writer->failure = -EOVERFLOW;
		return;
	}
	writer->ticks_this_second = begins_second ? 1 : writer->ticks_this_second + 1;
	/* The next tick that is written has the running totals of a tick that is left out. */
	if (writer->ticks_this_second > MAX_TICKS_PER_SECOND)
		return;
	writer->tick_ns = time_ns;
	add_event(writer, event);
	writer->bytes_since_tick = 0;
	if (begins_second)
		end_block(writer, Z_SYNC_FLUSH);
}

static void add_checked(void *context, const struct event *event)
{
	struct writer *writer = context;

	if (event->type == EVENT_TICK)
		add_tick(writer, event);
	else
		add_event(writer, event);
	/*
	 * Only events that cannot be dropped get this far. A cut file is better than a damaged one.
	 */
	if (writer->bytes_since_tick > MAX_BYTES_PER_TICK - 8 * RECORD_MAX_SIZE)
		writer->failure = -EOVERFLOW;
}

int writer_new(int fd, const struct target_info *target, struct pool *pool, struct writer **out)
{
	struct writer *writer = calloc(1, sizeof(*writer));
	uint8_t version = RECORDING_VERSION;

	if (!writer || deflateInit2(&writer->stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED,
				    GZIP_WINDOW_BITS, 8, Z_DEFAULT_STRATEGY) != Z_OK) {
		free(writer);
		return -ENOMEM;
	}
	writer->fd = fd;
	writer->pool = pool;
	writer->tick_ns = NOT_MEASURED;
	writer->gate.out = (struct event_sink){ add_checked, writer };
	shapes_start(&writer->history);
	write_all(writer, RECORDING_MAGIC, RECORDING_MAGIC_SIZE);
	write_all(writer, &version, sizeof(version));
	add_first_block(writer, target);
	if (writer->failure)
		return writer_finish(writer);
	*out = writer;
	return 0;
}

int writer_add(struct writer *writer, const struct event *event)
{
	struct event_sink entrance = gate_entrance(&writer->gate);

	if (!measured(writer->tick_ns) && event->type != EVENT_TICK)
		return writer->failure;
	if (writer->bytes_since_tick < DROP_FROM_BYTES || !gate_drop(&writer->gate, event))
		event_emit(&entrance, event);
	return writer->failure;
}

int64_t writer_size(const struct writer *writer)
{
	return writer->size;
}

void writer_free(struct writer *writer)
{
	if (writer)
		deflateEnd(&writer->stream);
	free(writer);
}

int writer_finish(struct writer *writer)
{
	int failure;

	if (!writer)
		return 0;
	add_record(writer, RECORD_END, "", 0);
	end_block(writer, Z_FINISH);
	failure = writer->failure;
	writer_free(writer);
	return failure;
}
