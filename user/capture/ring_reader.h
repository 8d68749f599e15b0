/*
 * ring_reader.h: takes records from a BPF ring buffer. A record may run past the ring's end, so the
 * kernel offers the ring's pages twice in a row. libbpf's reader maps all of that, which doubles
 * the ring's resident size. This one maps only as much more as our largest record takes.
 */
#ifndef JVMLAG_CAPTURE_RING_READER_H
#define JVMLAG_CAPTURE_RING_READER_H

#include <stddef.h>

#include "abi.h"

typedef void record_handler(void *context, const struct record_header *record);

/* Closed when zeroed. Positions count bytes from the first record ever. */
struct ring_reader {
	size_t ring_bytes;
	unsigned long *read_position;
	unsigned long *write_position; /* the ring begins a page later */
};

/* 0 or a negative errno. The descriptor stays the caller's. */
int ring_reader_open(struct ring_reader *reader, int fd, size_t ring_bytes);
void ring_reader_close(struct ring_reader *reader);
/*
 * Takes the records that are there now, up to the first that a probe is still writing. Without a
 * handler, it drops them.
 */
void ring_reader_drain(const struct ring_reader *reader, record_handler *handler, void *context);

#endif
