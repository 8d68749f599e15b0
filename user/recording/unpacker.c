#include "recording/unpacker.h"

#include <endian.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

bool unpacker_begin(struct unpacker *unpacker, int fd, bool has_blocks)
{
	unpacker->fd = fd;
	unpacker->has_blocks = has_blocks;
	return inflateInit2(&unpacker->stream, GZIP_WINDOW_BITS) == Z_OK;
}

void unpacker_end(struct unpacker *unpacker)
{
	inflateEnd(&unpacker->stream);
}

/* The bytes inflated, 0 at the end of the file, or a negative errno. */
static ssize_t inflate_more(struct unpacker *unpacker)
{
	z_stream *stream = &unpacker->stream;
	size_t kept = unpacker->end - unpacker->next;

	memmove(unpacker->bytes, unpacker->bytes + unpacker->next, kept);
	unpacker->next = 0;
	unpacker->end = kept;
	for (;;) {
		ssize_t got;
		int status;

		if (unpacker->between_members && stream->avail_in) {
			inflateReset(stream);
			unpacker->between_members = false;
		}
		stream->next_out = unpacker->bytes + kept;
		stream->avail_out = (uInt)(sizeof(unpacker->bytes) - kept);
		status = inflate(stream, Z_SYNC_FLUSH);
		unpacker->between_members = status == Z_STREAM_END;
		unpacker->end = sizeof(unpacker->bytes) - stream->avail_out;
		/* What came before any damage is still good; the next call meets the damage. */
		if (unpacker->end > kept)
			return (ssize_t)(unpacker->end - kept);
		if (status != Z_OK && status != Z_BUF_ERROR && status != Z_STREAM_END)
			return -EBADMSG;
		if (stream->avail_in)
			continue;
		got = read(unpacker->fd, unpacker->compressed, sizeof(unpacker->compressed));
		if (got <= 0)
			return got < 0 ? -errno : 0;
		stream->next_in = unpacker->compressed;
		stream->avail_in = (uInt)got;
	}
}

/*
 * A record and a block both give their length, `before` bytes after their start. This inflates
 * until that many bytes are there and `after` more, and sets `item` to them. Returns as
 * unpacker_next().
 */
static int await_item(struct unpacker *unpacker, size_t before, size_t max_length, size_t after,
		      struct record *item)
{
	for (;;) {
		const uint8_t *bytes = unpacker->bytes + unpacker->next;
		size_t available = unpacker->end - unpacker->next;
		uint64_t length = 0;
		int used = available > before
				   ? varint_get(bytes + before, available - before, &length)
				   : 0;
		ssize_t more;

		if (used < 0 || length > max_length)
			return -EBADMSG;
		if (used && before + (size_t)used + length + after <= available) {
			*item = (struct record){ bytes[0], bytes + before + used, length };
			return 1;
		}
		/* A block is wholly inflated, so a record that wants more reaches beyond it. */
		if (unpacker->left_in_block)
			return -EBADMSG;
		more = inflate_more(unpacker);
		if (more <= 0)
			return (int)more;
	}
}

/* The checksum runs on from block to block, so a block that is missing or repeated shows too. */
static int enter_block(struct unpacker *unpacker)
{
	struct record block;
	size_t record_bytes;
	uint32_t stored;
	int result = await_item(unpacker, 0, BLOCK_MAX_BODY, BLOCK_CHECKSUM_SIZE, &block);

	if (result <= 0)
		return result;
	unpacker->checksum = (uint32_t)crc32_z(unpacker->checksum, block.payload, block.length);
	memcpy(&stored, block.payload + block.length, sizeof(stored));
	if (le32toh(stored) != unpacker->checksum)
		return -EBADMSG;
	record_bytes = block.payload[0] | (size_t)block.payload[1] << 8;
	if (!record_bytes || BLOCK_HEADER_SIZE + record_bytes > block.length)
		return -EBADMSG;
	unpacker->next = (size_t)(block.payload - unpacker->bytes) + BLOCK_HEADER_SIZE;
	unpacker->left_in_block = record_bytes;
	unpacker->digits = record_payload(&block);
	unpacker->digits.next += BLOCK_HEADER_SIZE + record_bytes;
	return 1;
}

int unpacker_next(struct unpacker *unpacker, struct record *record)
{
	int result = unpacker->has_blocks && !unpacker->left_in_block ? enter_block(unpacker) : 1;
	size_t size;

	if (result > 0)
		result = await_item(unpacker, 1, RECORD_MAX_PAYLOAD, 0, record);
	if (result <= 0)
		return result;
	size = (size_t)(record->payload - unpacker->bytes) + record->length - unpacker->next;
	unpacker->next += size;
	if (!unpacker->has_blocks)
		return 1;
	if (size > unpacker->left_in_block)
		return -EBADMSG;
	unpacker->left_in_block -= size;
	if (!unpacker->left_in_block)
		unpacker->next =
			(size_t)(unpacker->digits.end - unpacker->bytes) + BLOCK_CHECKSUM_SIZE;
	return 1;
}

/* The end record is followed only by its gzip member's checksum, which must hold too. */
int unpacker_finish(struct unpacker *unpacker)
{
	while (!unpacker->between_members && unpacker->next == unpacker->end) {
		ssize_t more = inflate_more(unpacker);

		if (more < 0 || (more == 0 && !unpacker->between_members))
			return (int)more;
	}
	return unpacker->next == unpacker->end && !unpacker->stream.avail_in ? 1 : -EBADMSG;
}
