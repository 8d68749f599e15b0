/*
 * requests.h: OpenJ9's compile queue, as in TR::CompilationInfo of 0.41 and later. A request has no
 * id, so it is known by its address.
 */
#ifndef JVMLAG_BPF_OPENJ9_REQUESTS_H
#define JVMLAG_BPF_OPENJ9_REQUESTS_H

#include "compiles.h"
#include "stopwatch.h"

/* J9_STARTPC_STATUS: the low bits of J9Method::constantPool are flags. */
#define POOL_STATUS_BITS 0xfULL

/* At an add or a removal the queue's lock is held, and the size counts the request: it is not 0. */
static __always_inline struct queue_counts *checked_queue(const struct hit *hit)
{
	struct queue_counts *counts = &hit->slot->queues[PROBED_MAIN];
	__u64 size = operand(hit, 1);

	if (!size || size >> 24)
		hit->slot->faults[FAULT_QUEUE_LAYOUT] = true;
	counts->peak = GREATER(counts->peak, size);
	return counts;
}

/* At TR::CompilationInfo::queueEntry(). */
static __always_inline void on_request_add(const struct hit *hit)
{
	/* A waiting request is queued anew when its priority changes. */
	if (stopwatch_start_ns(hit, operand(hit, 0)))
		return;
	start_stopwatch(hit, operand(hit, 0), 0);
	ADD(&checked_queue(hit)->added, 1);
}

/* At TR::CompilationInfo::updateCompQueueAccountingOnDequeue(). */
static __always_inline void on_request_remove(const struct hit *hit)
{
	__u64 queued_ns = stopwatch_start_ns(hit, operand(hit, 0));
	struct queue_counts *counts = checked_queue(hit);

	note_wait(counts, queued_ns ? rise(queued_ns, hit->now_ns) : UNKNOWN);
	drop_stopwatch(hit, operand(hit, 0));
	ADD(&counts->removed, 1);
}

/* At TR::CompilationInfoPerThreadBase::preCompilationTasks(). */
static __always_inline void on_request_start(const struct hit *hit)
{
	start_compile(hit, &hit->slot->queues[PROBED_MAIN], UNKNOWN);
}

/* A J9UTF8 is a length of 16 bits, and then the text. */
static __always_inline __u8 copy_utf8(__u64 field, char *out, __u64 size)
{
	__u64 utf8 = field + (__u64)READ_USER(__s32, field);

	return copy_name(utf8, utf8 + sizeof(__u16), out, size);
}

/* At TR::CompilationInfoPerThreadBase::postCompilationTasks(). */
static __always_inline void on_request_end(const struct hit *hit)
{
	const struct rom_layout *rom = &hit->slot->layout.rom;
	struct running_compile compile;
	struct compile_record *record;
	__u64 pool, rom_class;

	if (!end_compile(hit, &hit->slot->queues[PROBED_MAIN], &compile))
		return;
	record = reserve_compile(hit, &compile);
	if (!record)
		return;
	pool = READ_USER(__u64, operand(hit, 0) + rom->constant_pool) & ~POOL_STATUS_BITS;
	rom_class = READ_USER(__u64, pool + rom->pool_class);
	rom_class = READ_USER(__u64, rom_class + rom->rom_class);
	record->queue = PROBED_MAIN;
	record->class_length = copy_utf8(rom_class + rom->class_name, record->class_name,
					 sizeof(record->class_name));
	record->method_length =
		copy_utf8(READ_USER(__u64, operand(hit, 0) + rom->bytecodes) - rom->rom_method_size,
			  record->method_name, sizeof(record->method_name));
	submit(record);
}

#endif
