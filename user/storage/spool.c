#include "storage/spool.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/value.h"

/* More than the JSON for a whole ring buffer of events. */
#define MAX_WAITING_BYTES (4 << 20)
#define PATIENCE_NS NS_PER_S
#define POLL_NS (50 * NS_PER_MS)

/* At most PIPE_BUF bytes, so that a slow reader is seen to make progress. */
struct piece {
	STAILQ_ENTRY(piece) link;
	size_t length;
	char bytes[];
};

struct spool {
	int fd;
	FILE *stream;
	pthread_t thread;
	bool may_drop, is_in_line, drops_line;
	int64_t dropped_lines;

	pthread_mutex_t lock; /* guards the rest */
	pthread_cond_t changed;
	STAILQ_HEAD(, piece) pieces;
	size_t waiting_bytes;
	int64_t progress_ns;
	int failure;
	bool is_closing;
};

static int write_piece(int fd, const struct piece *piece)
{
	for (size_t done = 0; done < piece->length;) {
		ssize_t written = write(fd, piece->bytes + done, piece->length - done);

		if (written < 0 && errno == EAGAIN)
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		else if (written < 0 && errno != EINTR)
			return -errno;
		done += (size_t)MAX(written, 0);
	}
	return 0;
}

static void *write_pieces(void *context)
{
	struct spool *spool = context;

	pthread_mutex_lock(&spool->lock);
	while (spool->waiting_bytes || !spool->is_closing) {
		struct piece *piece = STAILQ_FIRST(&spool->pieces);
		int result = spool->failure;

		if (!piece) {
			pthread_cond_wait(&spool->changed, &spool->lock);
			continue;
		}
		STAILQ_REMOVE_HEAD(&spool->pieces, link);
		pthread_mutex_unlock(&spool->lock);
		result = result ? result : write_piece(spool->fd, piece);
		pthread_mutex_lock(&spool->lock);
		spool->failure = result;
		spool->waiting_bytes -= sizeof(*piece) + piece->length;
		spool->progress_ns = clock_now_ns(CLOCK_MONOTONIC);
		free(piece);
		pthread_cond_broadcast(&spool->changed);
	}
	pthread_mutex_unlock(&spool->lock);
	return NULL;
}

/*
 * Call it with the lock held. A reader may resume only on the same interrupt that we got, so the
 * time that we allow it counts from this call at the earliest.
 */
static void await_room(struct spool *spool, size_t most_bytes)
{
	int64_t began_ns = clock_now_ns(CLOCK_MONOTONIC);

	while (spool->waiting_bytes > most_bytes && spool->failure != -EINTR) {
		int64_t now_ns = clock_now_ns(CLOCK_MONOTONIC);
		struct timespec until = clock_timespec(now_ns + POLL_NS);

		if (interrupt_received() &&
		    now_ns - MAX(spool->progress_ns, began_ns) > PATIENCE_NS)
			spool->failure = -EINTR;
		else
			pthread_cond_clockwait(&spool->changed, &spool->lock, CLOCK_MONOTONIC,
					       &until);
	}
}

static void queue_piece(struct spool *spool, const char *bytes, size_t length)
{
	struct piece *piece = malloc(sizeof(*piece) + length);

	if (!piece) {
		spool->failure = -ENOMEM;
		return;
	}
	piece->length = length;
	memcpy(piece->bytes, bytes, length);
	if (!spool->waiting_bytes)
		spool->progress_ns = clock_now_ns(CLOCK_MONOTONIC);
	STAILQ_INSERT_TAIL(&spool->pieces, piece, link);
	spool->waiting_bytes += sizeof(*piece) + length;
	pthread_cond_broadcast(&spool->changed);
}

static ssize_t take_bytes(void *context, const char *bytes, size_t size)
{
	struct spool *spool = context;
	int failure;

	pthread_mutex_lock(&spool->lock);
	for (size_t done = 0, length; done < size && !spool->failure; done += length) {
		const char *newline = memchr(bytes + done, '\n', MIN(size - done, PIPE_BUF));

		length =
			newline ? (size_t)(newline + 1 - bytes) - done : MIN(size - done, PIPE_BUF);
		if (!spool->may_drop)
			await_room(spool, MAX_WAITING_BYTES);
		if (!spool->is_in_line) {
			spool->drops_line = spool->waiting_bytes > MAX_WAITING_BYTES;
			spool->dropped_lines += spool->drops_line;
		}
		spool->is_in_line = !newline;
		if (!spool->drops_line)
			queue_piece(spool, bytes + done, length);
	}
	failure = spool->failure;
	pthread_mutex_unlock(&spool->lock);
	if (failure)
		errno = -failure;
	return failure ? 0 : (ssize_t)size;
}

struct spool *spool_new(int fd)
{
	struct spool *spool = malloc(sizeof(*spool));

	if (!spool)
		return NULL;
	*spool = (struct spool){ .fd = fd,
				 .may_drop = true,
				 .lock = PTHREAD_MUTEX_INITIALIZER,
				 .changed = PTHREAD_COND_INITIALIZER };
	STAILQ_INIT(&spool->pieces);
	spool->stream = fopencookie(spool, "w", (cookie_io_functions_t){ .write = take_bytes });
	if (spool->stream && pthread_create(&spool->thread, NULL, write_pieces, spool) == 0)
		return spool;
	if (spool->stream)
		fclose(spool->stream);
	free(spool);
	return NULL;
}

FILE *spool_stream(const struct spool *spool)
{
	return spool->stream;
}

int64_t spool_stop_dropping(struct spool *spool)
{
	spool->may_drop = false;
	return spool->dropped_lines;
}

int spool_close(struct spool *spool)
{
	bool is_stuck;
	int failure;

	spool->may_drop = false;
	fclose(spool->stream);
	pthread_mutex_lock(&spool->lock);
	spool->is_closing = true;
	pthread_cond_broadcast(&spool->changed);
	await_room(spool, 0);
	is_stuck = spool->waiting_bytes;
	failure = spool->failure;
	pthread_mutex_unlock(&spool->lock);
	/* A stuck thread keeps the spool until we exit. */
	if (is_stuck)
		return failure;
	pthread_join(spool->thread, NULL);
	free(spool);
	return failure;
}
