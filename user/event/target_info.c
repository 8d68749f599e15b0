#include "event/target_info.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"
#include "base/value.h"

static const struct {
	const char *name, *figures;
} subjects[SUBJECT_COUNT] = {
	[SUBJECT_PAUSES] = { "pauses", "pauses, GC share, utilization, MMU" },
	[SUBJECT_COLLECTIONS] = { "collections", "collections, causes, heap sizes" },
	[SUBJECT_JIT] = { "jit", "compile queues, compiles" },
	[SUBJECT_CARDS] = { "cards", "card-scan statistics" },
	[SUBJECT_TIME_TO_STOP] = { "time_to_stop", "time to stop the threads" },
	[SUBJECT_LAST_THREAD] = { "last_thread", "the thread that stopped last" },
	[SUBJECT_CPU_WAIT] = { "cpu_wait", "time in a pause without a CPU" },
	[SUBJECT_THROTTLING] = { "throttling", "time in a pause over the CPU quota" },
	[SUBJECT_CLASS_UNLOADING] = { "class_unloading", "classes unloaded" },
	[SUBJECT_LOADER_UNLOADING] = { "loader_unloading", "loaders and hidden classes unloaded" },
	[SUBJECT_FINALIZERS] = { "finalizers", "objects queued for finalization" },
	[SUBJECT_MARK_OVERFLOWS] = { "mark_overflows", "mark stack overflows" },
	[SUBJECT_STALLS] = { "stalls", "allocation stalls" },
	[SUBJECT_DEOPTS] = { "deopts", "deoptimizations" },
	[SUBJECT_CODE_CACHE] = { "code_cache", "code cache use" },
	[SUBJECT_SCANNED_OBJECTS] = { "scanned_objects", "objects scanned in dirty cards" },
};

void target_info_init(struct target_info *target, int64_t pid)
{
	*target = (struct target_info){
		.pid = pid,
		.inner_pid = NOT_MEASURED,
		.java_release = NOT_MEASURED,
		.generational = NOT_MEASURED,
		.heap_max_bytes = NOT_MEASURED,
		.jvm_window_ns = NOT_MEASURED,
		.jvm_max_slice_ns = NOT_MEASURED,
		.jvm_goal_percent = NOT_MEASURED,
		.jvm_band_low_percent = NOT_MEASURED,
		.jvm_band_high_percent = NOT_MEASURED,
	};
}

const char *subject_name(enum subject subject)
{
	return subjects[subject].name;
}

const char *subject_figures(enum subject subject)
{
	return subjects[subject].figures;
}

void target_lacks(struct target_info *target, enum subject subject, const char *reason, ...)
{
	struct coverage *coverage = &target->coverage[subject];
	char line[sizeof(coverage->missing)];
	va_list arguments;

	if (!target_measures(target, subject))
		return;
	va_start(arguments, reason);
	vsnprintf(line, sizeof(line), reason, arguments);
	va_end(arguments);
	TEXT_SET(coverage->missing, line);
	coverage->probes[0] = '\0';
}
