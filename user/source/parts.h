/* parts.h: the files that a replay reads, in the order of their time. For source/ alone. */
#ifndef JVMLAG_PARTS_H
#define JVMLAG_PARTS_H

#include "recording/reader.h"
#include "source/source.h"

/* One file. It stays open, so it can be read again after it has been deleted or rotated away. */
struct part {
	const char *name;
	int fd;
	bool is_regular;
	int64_t size;
	/* Known only in a set of several files. The files of one run share the first two. */
	int64_t wall_ns, pid, start_ns;
};

/*
 * Opens the files that the options name into `parts`, oldest first. In a set of several, a file
 * that holds nothing readable is left out with a warning. Close `*count` parts even if this fails.
 */
int parts_open(const struct source_options *options, struct pool *pool, struct part *parts,
	       size_t *count, struct error *error);
void parts_close(struct part *parts, size_t count);

/* Begins to read a part from its start. See reader_new(). */
int part_read(const struct part *part, struct target_info *target, struct pool *pool,
	      struct reader **out, struct error *error);

static inline bool parts_share_run(const struct part *a, const struct part *b)
{
	return a->wall_ns == b->wall_ns && a->pid == b->pid;
}

#endif
