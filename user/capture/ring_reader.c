/* The layout is that of kernel/bpf/ringbuf.c: a page for each position, and then the ring. */
#include "capture/ring_reader.h"

#include <errno.h>
#include <linux/bpf.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

static size_t page_bytes(void)
{
	return (size_t)getpagesize();
}

static size_t read_only_bytes(size_t ring_bytes)
{
	return page_bytes() + ring_bytes + BPF_RINGBUF_HDR_SZ + LARGEST_RECORD_BYTES;
}

int ring_reader_open(struct ring_reader *reader, int fd, size_t ring_bytes)
{
	void *ours = mmap(NULL, page_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0), *kernels;
	int result;

	if (ours == MAP_FAILED)
		return -errno;
	kernels = mmap(NULL, read_only_bytes(ring_bytes), PROT_READ, MAP_SHARED, fd,
		       (off_t)page_bytes());
	if (kernels == MAP_FAILED) {
		result = -errno;
		munmap(ours, page_bytes());
		return result;
	}
	*reader = (struct ring_reader){ ring_bytes, ours, kernels };
	return 0;
}

void ring_reader_close(struct ring_reader *reader)
{
	if (!reader->ring_bytes)
		return;
	munmap(reader->read_position, page_bytes());
	munmap(reader->write_position, read_only_bytes(reader->ring_bytes));
	*reader = (struct ring_reader){ 0 };
}

void ring_reader_drain(const struct ring_reader *reader, record_handler *handler, void *context)
{
	const char *ring = (const char *)reader->write_position + page_bytes();
	unsigned long end = __atomic_load_n(reader->write_position, __ATOMIC_ACQUIRE);

	for (unsigned long position = *reader->read_position; position != end;) {
		const char *entry = ring + position % reader->ring_bytes;
		uint32_t length = __atomic_load_n((const uint32_t *)entry, __ATOMIC_ACQUIRE);

		if (length & BPF_RINGBUF_BUSY_BIT)
			return;
		if (handler && !(length & BPF_RINGBUF_DISCARD_BIT))
			handler(context, (const void *)(entry + BPF_RINGBUF_HDR_SZ));
		length &= ~(uint32_t)BPF_RINGBUF_DISCARD_BIT;
		position += BPF_RINGBUF_HDR_SZ + roundup(length, sizeof(uint64_t));
		__atomic_store_n(reader->read_position, position, __ATOMIC_RELEASE);
	}
}
