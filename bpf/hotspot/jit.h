/* jit.h: HotSpot's compile queues, compiles and deoptimizations, in JDK 8 to 27. */
#ifndef JVMLAG_BPF_HOTSPOT_JIT_H
#define JVMLAG_BPF_HOTSPOT_JIT_H

#include "compiles.h"
#include "hotspot/stacks.h"

#define C2_TIER 4 /* CompLevel_full_optimization */
#define NOT_OSR 0xffffffff /* InvocationEntryBci */
#define ADDED_TASKS 16384
#define TAG_PART_BITS 12
#define STAMP_BITS 40
#define STAMP_MASK ((1ULL << STAMP_BITS) - 1)
/* The JVM stamps a task within microseconds of our probe, unless its thread lost the CPU. */
#define QUEUED_TIME_TOLERANCE_NS 1000000

/*
 * When each task was added. The index is the task's id, since the JVM reuses a task's address at
 * once. Ids rise, so an entry is overwritten only after more tasks than any real queue holds. All
 * JVMs share this map. So an entry is a single word, which no hit can find half written: a tag for
 * the slot and the id in its high bits, and the time in microseconds in its low bits.
 */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, ADDED_TASKS);
	__type(key, __u32);
	__type(value, __u64);
} added_tasks SEC(".maps");

static __always_inline __u64 *added_task(const struct hit *hit, __u32 id)
{
	__u32 index = (id + hit->site->slot * 2654435761U) % ADDED_TASKS;

	return bpf_map_lookup_elem(&added_tasks, &index);
}

/* The entry's index already stands for the id's low bits. */
static __always_inline __u64 task_tag(const struct hit *hit, __u32 id)
{
	return (hit->site->slot << TAG_PART_BITS | id / ADDED_TASKS % (1 << TAG_PART_BITS)) &
	       ~0ULL >> STAMP_BITS;
}

/* To the microsecond; 0 if the task was added before attaching, or its entry has been reused. */
static __always_inline __u64 task_added_ns(const struct hit *hit, __u32 id)
{
	__u64 *entry = added_task(hit, id), word = entry ? READ_ONCE(*entry) : 0;
	__u64 now_us = hit->now_ns / 1000, waited_us = (now_us - word) & STAMP_MASK;

	return word && word >> STAMP_BITS == task_tag(hit, id) &&
			       waited_us <= now_us - hit->slot->origin_ns / 1000
		       ? (now_us - waited_us) * 1000
		       : 0;
}

static __always_inline __u32 queue_of_tier(__u64 tier)
{
	return tier == C2_TIER ? PROBED_C2 : PROBED_C1;
}

static __always_inline __u32 task_tier(const struct hit *hit, __u64 task)
{
	return READ_USER(__u32, task + hit->slot->layout.jit.task_tier);
}

/* The queue's lock is held here, so its fields agree with each other unless an offset is wrong. */
static __always_inline void track_peak(struct slot *slot, const struct queue_layout *queue,
				       struct queue_counts *counts)
{
	__u64 first = READ_USER(__u64, queue->address + queue->first);
	__u64 last = READ_USER(__u64, queue->address + queue->last);
	__u64 size = READ_USER(__u32, queue->address + queue->size);

	if ((size == 0) != (first == 0) || (size == 1) != (first && first == last))
		slot->faults[FAULT_QUEUE_LAYOUT] = true;
	counts->peak = GREATER(counts->peak, size + 1);
}

/*
 * At CompileTask::initialize(), just before the task is queued. JDK 8 is probed at
 * CompileBroker::create_compile_task(), and releases without initialize() at the constructor.
 */
static __always_inline void on_compile_add(const struct hit *hit)
{
	__u32 id = (__u32)operand(hit, 0), queue = queue_of_tier(operand(hit, 1));
	__u64 *entry = added_task(hit, id);

	if (entry)
		PUBLISH(*entry,
			task_tag(hit, id) << STAMP_BITS | (hit->now_ns / 1000 & STAMP_MASK));
	track_peak(hit->slot, &hit->slot->layout.jit.queues[queue], &hit->slot->queues[queue]);
	ADD(&hit->slot->queues[queue].added, 1);
}

/* At CompileQueue::remove_and_mark_stale(). */
static __always_inline void on_compile_drop(const struct hit *hit)
{
	ADD(&hit->slot->queues[queue_of_tier(task_tier(hit, operand(hit, 0)))].removed, 1);
}

/*
 * For a task that was queued before attaching, CompileTask::_time_queued gives the time. No table
 * has that field's offset, so the field is used only after it has agreed with our time for another
 * task.
 */
static __always_inline __u64 task_wait_ns(const struct hit *hit, __u64 task)
{
	const struct jit_layout *layout = &hit->slot->layout.jit;
	__u64 added_ns = task_added_ns(hit, READ_USER(__u32, task + layout->task_id));
	__u64 stamp = layout->task_queued ? READ_USER(__u64, task + layout->task_queued) : 0;
	__u64 queued_ns = stamp + (__u64)hit->slot->layout.timer_origin_ns;

	if (added_ns) {
		if (stamp && queued_ns - added_ns < QUEUED_TIME_TOLERANCE_NS)
			hit->slot->queued_time_holds = true;
		return rise(added_ns, hit->now_ns);
	}
	return stamp && hit->slot->queued_time_holds && queued_ns <= hit->now_ns
		       ? hit->now_ns - queued_ns
		       : UNKNOWN;
}

/* At CompileBroker::invoke_compiler_on_method(). */
static __always_inline void on_compile_start(const struct hit *hit)
{
	__u64 task = operand(hit, 0);
	struct queue_counts *counts = &hit->slot->queues[queue_of_tier(task_tier(hit, task))];
	__u64 wait_ns = task_wait_ns(hit, task);

	ADD(&counts->removed, 1);
	note_wait(counts, wait_ns);
	if (!start_compile(hit, counts, wait_ns))
		count_loss(hit->slot, LOST_COMPILE);
}

static __always_inline __u8 copy_symbol(const struct jit_layout *layout, __u64 symbol, char *out,
					__u64 size)
{
	return copy_name(symbol + layout->symbol_length, symbol + layout->symbol_body, out, size);
}

/* The probe copies the names, since by the next tick the class may have been unloaded. */
static __always_inline void name_method(const struct jit_layout *layout, __u64 method,
					struct compile_record *record)
{
	__u64 const_method = READ_USER(__u64, method + layout->const_method);
	__u64 pool = READ_USER(__u64, const_method + layout->constants);
	__u64 holder = READ_USER(__u64, pool + layout->pool_holder);
	__u64 index = READ_USER(__u16, const_method + layout->name_index);

	record->class_length = copy_symbol(layout, READ_USER(__u64, holder + layout->class_name),
					   record->class_name, sizeof(record->class_name));
	record->method_length =
		copy_symbol(layout, READ_USER(__u64, pool + layout->pool_entries + 8 * index),
			    record->method_name, sizeof(record->method_name));
}

/* At CompileBroker::collect_statistics(). */
static __always_inline void on_compile_end(const struct hit *hit)
{
	const struct jit_layout *layout = &hit->slot->layout.jit;
	__u64 task = operand(hit, 0);
	__u32 tier = task_tier(hit, task);
	struct running_compile compile;
	struct compile_record *record;

	if (!end_compile(hit, &hit->slot->queues[queue_of_tier(tier)], &compile))
		return;
	record = reserve_compile(hit, &compile);
	if (!record)
		return;
	record->queue = (__u8)queue_of_tier(tier);
	record->id = READ_USER(__u32, task + layout->task_id);
	record->tier = (__u8)tier;
	record->osr = READ_USER(__u32, task + layout->task_osr_bci) != NOT_OSR;
	name_method(layout, READ_USER(__u64, task + layout->task_method), record);
	submit(record);
}

/* At Deoptimization::uncommon_trap_inner(). */
static __always_inline void on_deopt(const struct hit *hit)
{
	struct deopt_record *record;

	send_stack(hit->site->slot, STACK_OF_DEOPT, operand(hit, 1), hit->now_ns, 0);
	record = reserve_if_roomy(hit, RECORD_DEOPT, sizeof(*record));
	ADD(&hit->slot->deopts, 1);
	if (!record) {
		count_loss(hit->slot, LOST_DEOPT);
		return;
	}
	record->stack_ns = hit->now_ns;
	record->thread = operand(hit, 1);
	record->request = (__s32)operand(hit, 0);
	submit(record);
}

#endif
