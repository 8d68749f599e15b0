#include "source/parts.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/descriptors.h"
#include "base/text.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int open_part(const char *path, bool is_in_set, struct part *part, struct error *error)
{
	bool is_stdin = text_equal(path, "-");
	struct stat status = { 0 };

	*part = (struct part){ is_stdin ? "stdin" : path };
	/* In a set, a FIFO is refused below, and opening it must not wait for a writer. */
	part->fd = is_stdin ? STDIN_FILENO
			    : open(path, O_RDONLY | O_CLOEXEC | (is_in_set ? O_NONBLOCK : 0));
	if (part->fd < 0 && errno == EMFILE)
		return descriptors_explain_limit(error);
	if (part->fd < 0)
		return error_set(error, -errno,
				 "cannot open %s: %s; name a file made by 'jvmlag record'", path,
				 strerror(errno));
	fstat(part->fd, &status);
	part->is_regular = !is_stdin && S_ISREG(status.st_mode);
	part->size = status.st_size;
	return 0;
}

int part_read(const struct part *part, struct target_info *target, struct pool *pool,
	      struct reader **out, struct error *error)
{
	if (part->is_regular)
		lseek(part->fd, 0, SEEK_SET);
	return reader_new(part->fd, part->name, target, pool, out, error);
}

static int read_start(struct part *part, struct pool *pool, struct error *error)
{
	struct target_info target;
	struct reader *reader = NULL;
	const struct event *tick = NULL;
	int result = part_read(part, &target, pool, &reader, error);

	if (!result)
		result = reader_next(reader, &tick, error);
	if (tick) {
		part->wall_ns = target.wall_ns;
		part->pid = target.pid;
		part->start_ns = tick->tick.time_ns;
	} else if (result > 0) {
		result = error_set(
			error, -ENODATA,
			"%s is cut before its first second and holds nothing; record again",
			part->name);
	}
	reader_free(reader);
	return MIN(result, 0);
}

/* Of two files that begin together, the shorter is an early copy of the longer. */
static int by_time(const void *first, const void *second)
{
	const struct part *a = first, *b = second;

	if (!parts_share_run(a, b))
		return a->wall_ns != b->wall_ns ? COMPARE(a->wall_ns, b->wall_ns)
						: COMPARE(a->pid, b->pid);
	return a->start_ns != b->start_ns ? COMPARE(a->start_ns, b->start_ns)
					  : COMPARE(b->size, a->size);
}

static int sort_readable(const struct source_options *options, struct pool *pool,
			 struct part *parts, size_t *count, struct error *error)
{
	size_t kept = 0;

	for (size_t i = 0; i < *count; i++) {
		if (!parts[i].is_regular)
			return error_set(error, -EINVAL,
					 "%s is not a regular file, so it cannot be joined with "
					 "others; report on it alone",
					 parts[i].name);
	}
	for (size_t i = 0; i < *count; i++) {
		if (read_start(&parts[i], pool, error) == 0) {
			parts[kept++] = parts[i];
			continue;
		}
		options->warn("%.*s; it is left out", error_cause_length(error), error->message);
		parts_close(&parts[i], 1);
	}
	*count = kept;
	if (!kept)
		return error_set(error, -ENODATA,
				 "none of these files holds a recording; name files made by "
				 "'jvmlag record'");
	qsort(parts, kept, sizeof(*parts), by_time);
	return 0;
}

int parts_open(const struct source_options *options, struct pool *pool, struct part *parts,
	       size_t *count, struct error *error)
{
	bool is_set = options->name_count > 1;

	for (*count = 0; *count < options->name_count; ++*count) {
		int result = open_part(options->names[*count], is_set, &parts[*count], error);

		if (result)
			return result;
	}
	return is_set ? sort_readable(options, pool, parts, count, error) : 0;
}

void parts_close(struct part *parts, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (parts[i].fd != STDIN_FILENO)
			close(parts[i].fd);
	}
}
