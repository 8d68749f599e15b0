#include "source/replay.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/descriptors.h"
#include "base/text.h"

/* One file. It stays open, so it can be read again after it has been deleted or rotated away. */
struct part {
	const char *path;
	int fd;
	int64_t start_ns;
};

struct replay {
	struct reader *reader;
	struct target_info *target;
	struct pool *pool;
	int64_t wall_ns, pid, tick_ns;
	const char *cut_file;
	bool repeatable;
	size_t current, count;
	struct part parts[];
};

static const char *name_of(const struct part *part)
{
	return text_equal(part->path, "-") ? "stdin" : part->path;
}

static int read_start(struct replay *replay, struct part *part, struct error *error)
{
	struct target_info *target = replay->target;
	bool is_stdin = text_equal(part->path, "-");
	struct stat status;
	int result;

	reader_free(replay->reader);
	replay->reader = NULL;
	if (part->fd < 0)
		part->fd = is_stdin ? STDIN_FILENO : open(part->path, O_RDONLY | O_CLOEXEC);
	if (part->fd < 0)
		return error_set(error, -errno,
				 "cannot open %s: %s; name a file made by 'jvmlag record'",
				 part->path, strerror(errno));
	replay->repeatable = !is_stdin && fstat(part->fd, &status) == 0 &&
			     S_ISREG(status.st_mode) && lseek(part->fd, 0, SEEK_SET) == 0;
	result = reader_new(part->fd, name_of(part), target, replay->pool, &replay->reader, error);
	if (result)
		return result;
	if (measured(replay->pid) &&
	    (target->wall_ns != replay->wall_ns || target->pid != replay->pid))
		return error_set(
			error, -EINVAL,
			"%s is from another run of jvmlag than the other files; report on it alone",
			name_of(part));
	replay->wall_ns = target->wall_ns;
	replay->pid = target->pid;
	return 0;
}

/*
 * Sets the target, coverage included, to what it was at the start of the file. After a failure the
 * target is as before, since what has been read so far is still reported.
 */
static int open_part(struct replay *replay, struct part *part, struct error *error)
{
	struct target_info before = *replay->target;
	int result = read_start(replay, part, error);

	if (result)
		*replay->target = before;
	return result;
}

static int by_start(const void *a, const void *b)
{
	int64_t first = ((const struct part *)a)->start_ns,
		second = ((const struct part *)b)->start_ns;

	return (first > second) - (first < second);
}

static int sort_parts(struct replay *replay, struct error *error)
{
	for (struct part *part = replay->parts; part < replay->parts + replay->count; part++) {
		const struct event *tick = NULL;
		int result = open_part(replay, part, error);

		if (!result && !replay->repeatable)
			result = error_set(error, -EINVAL,
					   "%s is not a regular file, so it cannot be joined with "
					   "others; report on it alone",
					   name_of(part));
		if (!result)
			result = reader_next(replay->reader, &tick, error);
		if (result < 0)
			return result;
		part->start_ns = tick ? tick->tick.time_ns : INT64_MAX;
	}
	qsort(replay->parts, replay->count, sizeof(replay->parts[0]), by_start);
	return 0;
}

int replay_open(const char *const *paths, size_t count, struct target_info *target,
		struct pool *pool, struct replay **out, struct error *error)
{
	struct replay *replay = calloc(1, sizeof(*replay) + count * sizeof(struct part));
	int result;

	if (!replay)
		return error_no_memory(error);
	*replay = (struct replay){
		.target = target, .pool = pool, .pid = NOT_MEASURED, .count = count
	};
	for (size_t i = 0; i < count; i++)
		replay->parts[i] = (struct part){ paths[i], .fd = -1 };
	descriptors_raise_limit();
	result = count > 1 ? sort_parts(replay, error) : 0;
	if (!result)
		result = open_part(replay, &replay->parts[0], error);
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
	for (size_t i = 0; i < replay->count; i++) {
		if (replay->parts[i].fd > STDIN_FILENO)
			close(replay->parts[i].fd);
	}
	free(replay);
}

int replay_rewind(struct replay *replay, struct error *error)
{
	replay->current = 0;
	replay->tick_ns = 0;
	replay->cut_file = NULL;
	return open_part(replay, &replay->parts[0], error);
}

/* A file begins with the previous file's last tick, which must not count twice. */
static int join_next_part(struct replay *replay, struct error *error)
{
	struct part *part = &replay->parts[++replay->current];
	const struct event *tick;
	int result;

	if (part->start_ns != replay->tick_ns && part->start_ns != INT64_MAX)
		return error_set(error, -EINVAL,
				 "%s does not begin where %s ends; give each file of the rotation "
				 "once, or report on them one at a time",
				 part->path, part[-1].path);
	result = open_part(replay, part, error);
	return result ? result : reader_next(replay->reader, &tick, error);
}

int replay_advance(struct replay *replay, const struct event_sink *sink, struct error *error)
{
	for (;;) {
		const struct event *event = NULL;
		int result = reader_next(replay->reader, &event, error);

		if (result == READER_EVENT) {
			event_emit(sink, event);
			if (event->type != EVENT_TICK)
				continue;
			replay->tick_ns = event->tick.time_ns;
			return 1;
		}
		if (result == READER_CUT)
			replay->cut_file = name_of(&replay->parts[replay->current]);
		if (result > 0 && replay->current + 1 == replay->count)
			return 0;
		if (result > 0)
			result = join_next_part(replay, error);
		if (result < 0)
			return result == -EINTR ? 0 : result;
	}
}

const char *replay_cut_file(const struct replay *replay)
{
	return replay->cut_file;
}

bool replay_is_repeatable(const struct replay *replay)
{
	return replay->repeatable;
}
