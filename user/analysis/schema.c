/* The figures of the target, of a sample and of a report. */
#include "analysis/schema_rows.h"
#include "analysis/summary.h"

/* clang-format off */
#define OWNER struct target_info
const struct figure schema_target[] = {
	OTHER("pid", pid, LEVEL, "process id"),
	OTHER("name", name, TEXT, "main class or jar"),
	OTHER("vm", vm, TEXT, "JVM"),
	OTHER("version", version, TEXT, "Java version"),
	OTHER("collector", collector, TEXT, "collector"),
	NUMBER(heap_max_bytes, LEVEL, BYTES, NEITHER, "largest heap"),
	OTHER("container", container, TEXT, "container"),
	OTHER("inner_pid", inner_pid, LEVEL, "process id in its container"),
	OTHER("container_id", container_id, TEXT, "whole id of its container"),
	OTHER("pod_uid", pod_uid, TEXT, "pod"),
	END,
};
#undef OWNER

#define OWNER struct pause_figures
static const struct figure pauses[] = {
	NUMBER(count, COUNT, THINGS, MORE, "pauses",
		METRIC("pauses_total", "Pauses that ended")),
	NUMBER(gc_count, COUNT, THINGS, MORE, "GC pauses",
		METRIC("gc_pauses_total", "Pauses for garbage collection that ended")),
	NUMBER(stopped_ns, COUNT, NS, MORE, "time paused",
		METRIC("stopped_seconds_total", "Time for which the application was paused")),
	NUMBER(gc_ns, COUNT, NS, MORE, "time paused for GC",
		METRIC("gc_stopped_seconds_total", "Time for which it was paused for garbage collection")),
	NUMBER(max_ns, WORST, NS, MORE, "longest pause",
		METRIC("longest_pause_seconds", "The longest pause")),
	NUMBER(max_to_stop_ns, WORST, NS, MORE, "longest time to stop",
		METRIC("longest_time_to_stop_seconds", "The longest wait for the application's threads to stop")),
	NUMBER(in_progress_ns, LEVEL, NS, MORE, "pause in progress",
		METRIC("pause_in_progress_seconds", "The age of a pause that is still going on, else 0")),
	END,
};
#undef OWNER

#define OWNER struct utilization_figures
static const struct figure utilization[] = {
	NUMBER(current, REAL, RATIO, LESS, "running",
		METRIC("utilization_ratio", "The share of the last window in which the application was not paused")),
	NUMBER(min, WORST_REAL, RATIO, LESS, "least running",
		METRIC("utilization_min_ratio", "The lowest such share")),
	NUMBER(budget_ns, LEVEL, NS, LESS, "budget",
		METRIC("utilization_budget_seconds", "Pause time left before utilization falls to the target")),
	NUMBER(next_slice_ns, LEVEL, NS, LESS, "next slice",
		METRIC("utilization_next_slice_seconds", "How long a pause that starts now may last")),
	NUMBER(jvm_current, REAL, RATIO, LESS, "running, by the JVM",
		METRIC("utilization_jvm_ratio", "Utilization by Metronome's own tracker")),
	END,
};
#undef OWNER

#define OWNER struct gc_figures
static const struct figure gc[] = {
	NUMBER(percent, REAL, PERCENT, MORE, "GC share",
		METRIC("gc_share_ratio", "The share of time in the last three GC pauses")),
	OTHER("band", band, WORD, "band",
		METRIC("gc_share_band", "Whether that share is low, ok or high")),
	NUMBER(jvm_percent, REAL, PERCENT, MORE, "GC share, by the JVM",
		METRIC("gc_share_jvm_ratio", "The GC share by which OpenJ9 resizes its heap")),
	NUMBER(heap_used_bytes, LEVEL, BYTES, MORE, "heap in use",
		METRIC("heap_used_bytes", "Heap in use after the latest collection")),
	NUMBER(stalls, COUNT, THINGS, MORE, "stalls",
		METRIC("stalls_total", "Times that a thread waited for the collector outside a pause")),
	NUMBER(max_stall_ns, WORST, NS, MORE, "longest stall",
		METRIC("longest_stall_seconds", "The longest such wait")),
	NUMBER(stalled_ns, COUNT, NS, MORE, "time stalled", .edition = 1,
		METRIC("stalled_seconds_total", "Wall-clock time in which at least one thread was stalled")),
	END,
};
#undef OWNER

#define OWNER struct memory_figures
const struct figure schema_memory[] = {
	NUMBER(allocated_bytes, COUNT, BYTES, MORE, "allocated",
		METRIC("allocated_bytes_total", "Heap that the application allocated")),
	NUMBER(counted_ns, COUNT, NS, NEITHER, "time counted",
		METRIC("allocation_counted_seconds_total", "The time over which allocation was counted")),
	NUMBER(promoted_bytes, COUNT, BYTES, MORE, "promoted",
		METRIC("promoted_bytes_total", "Growth of the old generation in young collections")),
	NUMBER(young_used_bytes, LEVEL, BYTES, NEITHER, "young",
		METRIC("young_used_bytes", "Young generation in use, as jstat shows it")),
	NUMBER(old_used_bytes, LEVEL, BYTES, MORE, "old",
		METRIC("old_used_bytes", "Old generation in use, as jstat shows it")),
	NUMBER(old_capacity_bytes, LEVEL, BYTES, NEITHER, "old size",
		METRIC("old_capacity_bytes", "The present size of the old generation")),
	NUMBER(metaspace_used_bytes, LEVEL, BYTES, MORE, "metaspace",
		METRIC("metaspace_used_bytes", "Class metadata in use, as of the latest collection")),
	NUMBER(metaspace_max_bytes, LEVEL, BYTES, NEITHER, "metaspace limit",
		METRIC("metaspace_max_bytes", "The limit on class metadata; absent if there is none")),
	NUMBER(classes_loaded, LEVEL, THINGS, NEITHER, "classes",
		METRIC("classes_loaded", "Classes that are loaded now")),
	END,
};
#undef OWNER

#define OWNER struct handshake_figures
static const struct figure handshakes[] = {
	NUMBER(count, COUNT, THINGS, MORE, "handshakes",
		METRIC("handshakes_total", "Handshakes: operations that stop threads one at a time")),
	NUMBER(total_ns, COUNT, NS, MORE, "time in handshakes",
		METRIC("handshake_seconds_total", "Time that threads waited for the handshakes that they asked for")),
	NUMBER(max_ns, WORST, NS, MORE, "longest handshake",
		METRIC("longest_handshake_seconds", "The longest handshake")),
	END,
};
#undef OWNER

#define OWNER struct compiling_figures
static const struct figure compiling[] = {
	OTHER("method", method, TEXT, "method"),
	NUMBER(elapsed_ns, LEVEL, NS, MORE, "compiling for",
		METRIC("jit_compiling_seconds", "The age of the oldest compile in progress; absent if there is none")),
	END,
};
#undef OWNER

#define OWNER struct work
const struct figure schema_work[] = {
	RENAMED("class_loaders_unloaded", items[WORK_LOADERS], COUNT, THINGS, NEITHER, "loaders unloaded", LISTED,
		METRIC("class_loaders_unloaded_total", "Class loaders unloaded")),
	RENAMED("classes_unloaded", items[WORK_CLASSES], COUNT, THINGS, NEITHER, "classes unloaded", LISTED,
		METRIC("classes_unloaded_total", "Classes unloaded, anonymous ones included")),
	RENAMED("anonymous_classes_unloaded", items[WORK_ANONYMOUS_CLASSES], COUNT, THINGS, NEITHER, "of them hidden", LISTED,
		METRIC("anonymous_classes_unloaded_total", "Anonymous or hidden classes unloaded")),
	RENAMED("finalizable", items[WORK_FINALIZABLE], COUNT, THINGS, MORE, "finalizable", LISTED,
		METRIC("finalizable_total", "Objects queued for finalization")),
	RENAMED("work_packet_overflows", items[WORK_PACKET_OVERFLOWS], COUNT, THINGS, MORE, "mark overflows", LISTED,
		METRIC("work_packet_overflows_total", "Overflows of the marking work list")),
	RENAMED("object_overflows", items[WORK_OBJECT_OVERFLOWS], COUNT, THINGS, MORE, "object overflows", LISTED,
		METRIC("object_overflows_total", "Objects that overflowed it directly")),
	RENAMED("nondeterministic_sweeps", items[WORK_SWEEPS], COUNT, THINGS, MORE, "regions swept by allocators", LISTED,
		METRIC("nondeterministic_sweeps_total", "Regions swept by allocating threads")),
	RENAMED("nondeterministic_sweeps_consecutive", items[WORK_SWEEPS_CONSECUTIVE], WORST, THINGS, MORE, "most regions swept for one allocation",
		METRIC("nondeterministic_sweeps_consecutive", "The most regions swept for one allocation")),
	RENAMED("nondeterministic_sweep_delay_ns", items[WORK_SWEEP_DELAY_NS], WORST, NS, MORE, "longest delay by a sweep",
		METRIC("nondeterministic_sweep_delay_seconds", "The longest delay by such a sweep")),
	END,
};
#undef OWNER

#define OWNER struct queue_figures
const struct figure schema_queue[] = {
	NUMBER(added, COUNT, THINGS, NEITHER, "added",
		METRIC("jit_added_total", "Tasks added to the compile queue")),
	NUMBER(removed, COUNT, THINGS, NEITHER, "removed",
		METRIC("jit_removed_total", "Tasks taken off it, to be compiled or as stale")),
	NUMBER(added_per_s, REAL, PER_SECOND, NEITHER, "added/s", LISTED,
		METRIC("jit_added_rate", "Tasks added each second")),
	NUMBER(removed_per_s, REAL, PER_SECOND, NEITHER, "removed/s", LISTED,
		METRIC("jit_removed_rate", "Tasks removed each second")),
	NUMBER(size, LEVEL, THINGS, MORE, "queued", LISTED,
		METRIC("jit_queue_size", "Tasks waiting in the queue")),
	NUMBER(peak, LEVEL, THINGS, MORE, "peak", LISTED,
		METRIC("jit_queue_peak", "The most tasks that have waited at once")),
	NUMBER(total_added, LEVEL, THINGS, NEITHER, "total", LISTED,
		METRIC("jit_added_overall", "Tasks added since the JVM's start, or since attaching")),
	NUMBER(total_removed, LEVEL, THINGS, NEITHER, "total removed",
		METRIC("jit_removed_overall", "Tasks removed since the JVM's start, or since attaching")),
	OTHER("totals_since", totals_since, WORD, "totals since",
		METRIC("jit_overall_since", "Whether the overall counts run from the JVM's start or from attaching")),
	NUMBER(threads, LEVEL, THINGS, NEITHER, "threads", LISTED,
		METRIC("jit_threads", "Compiler threads")),
	NUMBER(busy, REAL, RATIO, MORE, "busy", LISTED,
		METRIC("jit_busy_ratio", "The share of their time spent compiling")),
	NUMBER(max_wait_ns, WORST, NS, MORE, "wait", LISTED,
		METRIC("jit_longest_wait_seconds", "The longest wait of a task in the queue")),
	OTHER("compiling", compiling, OPTIONAL_GROUP, "compiling", .members = compiling, .edition = 1),
	END,
};
#undef OWNER

#define OWNER struct code_cache_figures
static const struct figure code_cache[] = {
	NUMBER(used_bytes, LEVEL, BYTES, NEITHER, "code cache in use",
		METRIC("code_cache_used_bytes", "Code cache in use")),
	NUMBER(capacity_bytes, LEVEL, BYTES, NEITHER, "code cache size",
		METRIC("code_cache_capacity_bytes", "The size that the code cache may reach")),
	NUMBER(full_count, LEVEL, THINGS, MORE, "times full",
		METRIC("code_cache_times_full", "Times that the code cache has filled up since the JVM's start")),
	NUMBER(deopts, COUNT, THINGS, MORE, "deoptimizations",
		METRIC("deopts_total", "Deoptimizations: times that compiled code met a case it had left out")),
	NUMBER(evicted, COUNT, THINGS, MORE, "evicted", .edition = 1,
		METRIC("code_cache_evicted_total", "Compiled methods that the code cache freed")),
	NUMBER(compiled, COUNT, THINGS, NEITHER, "compiled", .edition = 1,
		METRIC("code_cache_compiled_total", "Compiles that the JVM itself has counted")),
	END,
};
#undef OWNER

#define OWNER struct distribution
const struct figure schema_distribution[] = {
	NUMBER(count, COUNT, THINGS, NEITHER, "count", LISTED),
	NUMBER(mean, REAL, OF_GROUP, NEITHER, "mean", LISTED),
	NUMBER(p50, REAL, OF_GROUP, NEITHER, "p50", LISTED),
	NUMBER(p90, REAL, OF_GROUP, NEITHER, "p90", LISTED),
	NUMBER(p99, REAL, OF_GROUP, NEITHER, "p99", LISTED),
	NUMBER(max, REAL, OF_GROUP, NEITHER, "max", LISTED),
	END,
};
#undef OWNER

#define OWNER struct card_figures
const struct figure schema_cards[] = {
	NUMBER(chunks, COUNT, THINGS, NEITHER, "chunks",
		METRIC("card_chunks_total", "Chunks of the card table that the collector scanned")),
	NUMBER(chunks_sampled, COUNT, THINGS, NEITHER, "chunks read",
		METRIC("card_chunks_sampled_total", "Chunks that were read")),
	NUMBER(cards, COUNT, THINGS, NEITHER, "cards read",
		METRIC("cards_sampled_total", "Cards in the chunks read")),
	NUMBER(dirty_cards, COUNT, THINGS, NEITHER, "dirty cards read",
		METRIC("cards_dirty_total", "Dirty cards in the chunks read")),
	NUMBER(chunk_cards, LEVEL, THINGS, NEITHER, "cards in a chunk",
		METRIC("card_chunk_size", "Cards in a whole chunk")),
	RENAMED("dirty_run_pct", statistics[CARD_DIRTY_RUN], OPTIONAL_GROUP, PERCENT, NEITHER, "Dirty run", LISTED,
		METRIC("card_dirty_run_ratio", "Dirty run"), .members = schema_distribution),
	RENAMED("clean_run_pct", statistics[CARD_CLEAN_RUN], OPTIONAL_GROUP, PERCENT, NEITHER, "Clean run", LISTED,
		METRIC("card_clean_run_ratio", "Clean run"), .members = schema_distribution),
	RENAMED("dirty_cards_pct", statistics[CARD_DIRTY_SHARE], OPTIONAL_GROUP, PERCENT, MORE, "Dirty cards", LISTED,
		METRIC("card_dirty_cards_ratio", "Dirty cards"), .members = schema_distribution),
	RENAMED("clean_cards_pct", statistics[CARD_CLEAN_SHARE], OPTIONAL_GROUP, PERCENT, LESS, "Clean cards", LISTED,
		METRIC("card_clean_cards_ratio", "Clean cards"), .members = schema_distribution),
	RENAMED("max_dirty_run_pct", statistics[CARD_MAX_DIRTY_RUN], OPTIONAL_GROUP, PERCENT, NEITHER, "Longest dirty run", LISTED,
		METRIC("card_max_dirty_run_ratio", "Longest dirty run"), .members = schema_distribution),
	RENAMED("max_clean_run_pct", statistics[CARD_MAX_CLEAN_RUN], OPTIONAL_GROUP, PERCENT, NEITHER, "Longest clean run", LISTED,
		METRIC("card_max_clean_run_ratio", "Longest clean run"), .members = schema_distribution),
	RENAMED("dirty_scan_objects", statistics[CARD_OBJECTS], OPTIONAL_GROUP, THINGS, MORE, "Objects scanned", LISTED,
		METRIC("card_dirty_scan_objects", "Objects scanned"), .members = schema_distribution),
	RENAMED("alternations", statistics[CARD_ALTERNATIONS], OPTIONAL_GROUP, THINGS, MORE, "Runs per chunk", LISTED,
		METRIC("card_alternations", "Runs per chunk"), .members = schema_distribution),
	END,
};
#undef OWNER

#define OWNER struct figures
static const struct figure jit[] = {
	OTHER("c1", queues[QUEUE_C1], OPTIONAL_GROUP, "C1", .metric = "queue=", .members = schema_queue),
	OTHER("c2", queues[QUEUE_C2], OPTIONAL_GROUP, "C2", .metric = "queue=", .members = schema_queue),
	OTHER("main", queues[QUEUE_MAIN], OPTIONAL_GROUP, "JIT", .metric = "queue=", .members = schema_queue),
	END,
};
#undef OWNER

#define OWNER struct figures
static const struct figure cards[] = {
	OTHER("scan", cards[CARDS_SCAN], OPTIONAL_GROUP, "scan", .metric = "phase=", .members = schema_cards),
	OTHER("update_refs", cards[CARDS_UPDATE_REFS], OPTIONAL_GROUP, "update refs", .metric = "phase=", .members = schema_cards),
	OTHER("update_rs", cards[CARDS_UPDATE_RS], OPTIONAL_GROUP, "update RS", .metric = "phase=", .members = schema_cards),
	END,
};
#undef OWNER

#define OWNER struct process_figures
const struct figure schema_process[] = {
	NUMBER(cpu_ns, COUNT, NS, MORE, "CPU time",
		METRIC("process_cpu_seconds_total", "CPU time, summed over threads")),
	NUMBER(cpu_wait_ns, COUNT, NS, MORE, "waiting for a CPU",
		METRIC("process_cpu_wait_seconds_total", "Time runnable without a CPU, summed over threads")),
	NUMBER(cpu_limit, REAL, CPUS, NEITHER, "CPU quota",
		METRIC("process_cpu_limit", "The CPU quota, in cores; absent if there is none")),
	NUMBER(throttled_ns, COUNT, NS, MORE, "throttled",
		METRIC("process_throttled_seconds_total", "Wall-clock time for which a CPU quota held the process back")),
	NUMBER(stopped_ns, COUNT, NS, MORE, "stopped",
		METRIC("process_stopped_seconds_total", "Time stopped by a signal, a debugger or the cgroup freezer")),
	NUMBER(stopped_for_ns, LEVEL, NS, MORE, "stop in progress",
		METRIC("process_stop_in_progress_seconds", "The age of such a stop that is still going on, else 0")),
	OTHER("stopped_by", stopped_by, TEXT, "stopped by"),
	NUMBER(major_faults, COUNT, THINGS, MORE, "major faults",
		METRIC("process_major_faults_total", "Page faults that had to read from a disk or from swap")),
	NUMBER(counted_ns, COUNT, NS, NEITHER, "time counted",
		METRIC("process_counted_seconds_total", "The time over which CPU time, CPU waits and faults were counted")),
	NUMBER(resident_bytes, LEVEL, BYTES, MORE, "resident",
		METRIC("process_resident_bytes", "Resident memory")),
	NUMBER(swapped_bytes, LEVEL, BYTES, MORE, "swapped",
		METRIC("process_swapped_bytes", "Memory that is swapped out")),
	NUMBER(memory_limit_bytes, LEVEL, BYTES, NEITHER, "memory limit",
		METRIC("process_memory_limit_bytes", "The least memory limit of its cgroups; absent if there is none")),
	END,
};
#undef OWNER

#define OWNER struct end_figures
static const struct figure jvm_ended[] = {
	OTHER("time", wall_ns, TIME, "time"),
	NUMBER(end_ns, LEVEL, NS, NEITHER, "end"),
	NUMBER(within_ns, LEVEL, NS, NEITHER, "or earlier by"),
	NUMBER(pause_ns, LEVEL, NS, MORE, "paused for"),
	OTHER("operation", operation, TEXT, "paused in"),
	END,
};
#undef OWNER

#define COMMON_FIGURES \
	OTHER("gc", figures.gc, GROUP, "GC", .members = gc), \
	OTHER("work", figures.work, GROUP, "Work", .members = schema_work), \
	OTHER("jit", figures, GROUP, "Compile queues", .members = jit), \
	OTHER("code_cache", figures.code_cache, GROUP, "Code cache", .members = code_cache), \
	OTHER("cards", figures, GROUP, "Cards", .members = cards), \
	RENAMED("lost_events", figures.lost_events, COUNT, THINGS, NEITHER, "events lost", \
		METRIC("lost_events_total", "Single events that were lost; a figure that needs them is absent")), \
	OTHER("not_measured", figures.not_measured, REASONS, "Not measured", .edition = 1), \
	OTHER("jvm_ended", figures.jvm_ended, OPTIONAL_GROUP, "JVM ended", .members = jvm_ended, .edition = 1), \
	OTHER("process", figures.process, GROUP, "Process", .members = schema_process, .edition = 1), \
	OTHER("memory", figures.memory, GROUP, "Memory", .members = schema_memory, .edition = 1), \
	OTHER("handshakes", figures.handshakes, GROUP, "Handshakes", .members = handshakes, .edition = 1)

#define OWNER struct sample
const struct figure schema_sample[] = {
	OTHER("time", wall_ns, TIME, "time"),
	NUMBER(end_ns, LEVEL, NS, NEITHER, "end"),
	NUMBER(interval_ns, LEVEL, NS, NEITHER, "interval"),
	OTHER("pauses", figures.pauses, GROUP, "Pauses", .members = pauses),
	OTHER("utilization", utilization, GROUP, "Running", .members = utilization),
	COMMON_FIGURES,
	END,
};
#undef OWNER

#define OWNER struct report
const struct figure schema_report[] = {
	OTHER("time", wall_ns, TIME, "time"),
	NUMBER(start_ns, LEVEL, NS, NEITHER, "start"),
	NUMBER(duration_ns, LEVEL, NS, NEITHER, "length"),
	NUMBER(watched_ns, LEVEL, NS, NEITHER, "time watched"),
	OTHER("truncated", truncated, FLAG, "cut short"),
	OTHER("pauses", figures.pauses, GROUP, "Pauses", .members = pauses),
	NUMBER(min_utilization, REAL, RATIO, LESS, "least running"),
	COMMON_FIGURES,
	END,
};
#undef OWNER

#define OWNER struct tally_entry
const struct figure schema_tally[] = {
	NUMBER(count, COUNT, THINGS, MORE, "Count", LISTED),
	NUMBER(gc_count, COUNT, THINGS, MORE, "For GC"),
	RENAMED("stopped_ns", total_ns, COUNT, NS, MORE, "Total", LISTED),
	NUMBER(max_ns, WORST, NS, MORE, "Longest", LISTED),
	END,
};
#undef OWNER

#define OWNER struct tally_entry
const struct figure schema_collections[] = {
	OTHER("name", name, TEXT, "Collection"),
	OTHER("cause", cause, TEXT, "Cause"),
	NUMBER(count, COUNT, THINGS, MORE, "Count", LISTED),
	RENAMED("stopped_ns", total_ns, COUNT, NS, MORE, "Paused", LISTED),
	NUMBER(max_ns, WORST, NS, MORE, "Longest", LISTED),
	END,
};
#undef OWNER

#define OWNER struct since_start
const struct figure schema_since_start[] = {
	NUMBER(uptime_ns, LEVEL, NS, NEITHER, "up"),
	NUMBER(pauses, LEVEL, THINGS, MORE, "pauses"),
	NUMBER(stopped_ns, LEVEL, NS, MORE, "paused"),
	NUMBER(young_collections, LEVEL, THINGS, MORE, "young collections"),
	NUMBER(full_collections, LEVEL, THINGS, MORE, "full collections"),
	NUMBER(gc_ns, LEVEL, NS, MORE, "paused for GC"),
	OTHER("last_gc_cause", last_gc_cause, TEXT, "last cause"),
	END,
};
#undef OWNER

#define OWNER struct gap_figures
const struct figure schema_gap[] = {
	OTHER("time", wall_ns, TIME, "From"),
	NUMBER(start_ns, LEVEL, NS, NEITHER, "start"),
	NUMBER(duration_ns, LEVEL, NS, NEITHER, "Length"),
	OTHER("reason", reason, TEXT, "Why"),
	END,
};
#undef OWNER

#define OWNER struct mmu_point
const struct figure schema_mmu_point[] = {
	NUMBER(window_ns, LEVEL, NS, NEITHER, "Window"),
	NUMBER(utilization, REAL, RATIO, LESS, "MMU"),
	END,
};
#undef OWNER
/* clang-format on */
