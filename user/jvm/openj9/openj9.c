/* Recognising OpenJ9, and reading it while it runs. */
#include "jvm/openj9/openj9.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "base/units.h"
#include "jvm/openj9/internal.h"

#define MAX_COMPILER_THREADS 1000
#define MAX_QUEUE_SIZE (1 << 24)

uint64_t openj9_field(const struct openj9 *openj9, uint64_t base, const char *path)
{
	int64_t offset = ddr_get(&openj9->ddr, path);

	return base && offset >= 0 ? process_word(openj9->jvm.process, base + (uint64_t)offset) : 0;
}

static void openj9_close(struct jvm *jvm)
{
	struct openj9 *openj9 = openj9_of(jvm);

	library_close(openj9->vm_library);
	library_close(openj9->gc_library);
	library_close(openj9->jit_library);
	free(openj9->ddr_bytes);
	free(openj9);
}

static size_t read_ddr_file(struct openj9 *openj9, const char *path)
{
	int fd = process_open_file(openj9->jvm.process, path);
	struct stat status;
	ssize_t got = 0;

	if (fd < 0)
		return 0;
	if (fstat(fd, &status) == 0 && status.st_size <= DDR_MAX_BYTES)
		openj9->ddr_bytes = malloc((size_t)status.st_size + 1);
	if (openj9->ddr_bytes)
		got = read(fd, openj9->ddr_bytes, (size_t)status.st_size);
	close(fd);
	return (size_t)MAX(got, 0);
}

/*
 * After an upgrade, j9ddr.dat may belong to another build. The JVM holds a copy of the file that it
 * started with, at J9RAS.ddrData.
 */
static bool matches_loaded_ddr(const struct openj9 *openj9, size_t size)
{
	uint64_t address = openj9_field(openj9, openj9_field(openj9, openj9->vm, "J9JavaVM.j9ras"),
					"J9RAS.ddrData");
	void *copy = malloc(size);
	bool same = copy && process_read(openj9->jvm.process, address, copy, size) &&
		    memcmp(copy, openj9->ddr_bytes, size) == 0;

	free(copy);
	return same;
}

/*
 * A JVM joins vmList (runtime/vm/jniinv.c) only once it is fully set up, and by then the JIT has
 * been at work for a while. Until then, the JIT's jitConfig leads to the JVM.
 */
static uint64_t find_vm(struct openj9 *openj9)
{
	const struct process *process = openj9->jvm.process;
	uint64_t vm = process_word(process, library_address(openj9->vm_library, "vmList"));

	if (vm || !openj9->jit_library || !library_load_symbols(openj9->jit_library))
		return vm;
	return openj9_field(
		openj9, process_word(process, library_address(openj9->jit_library, "jitConfig")),
		"J9JITConfig.javaVM");
}

static int read_layout(struct openj9 *openj9, struct error *error)
{
	const char *library = library_path(openj9->vm_library);
	pid_t pid = process_pid(openj9->jvm.process);
	char path[PATH_MAX + sizeof("/j9ddr.dat")];
	uint64_t policy;
	size_t size;

	snprintf(path, sizeof(path), "%.*s/j9ddr.dat", (int)(strrchr(library, '/') - library),
		 library);
	size = read_ddr_file(openj9, path);
	if (!size || !ddr_parse(openj9->ddr_bytes, size, &openj9->ddr))
		return error_set(error, -ENOTSUP,
				 "%s, which describes the OpenJ9 in process %d, is missing or "
				 "damaged; restore it from that JVM's package",
				 path, pid);
	library_load_symbols(openj9->vm_library);
	if (!library_address(openj9->vm_library, "vmList"))
		return error_set(
			error, -ENOTSUP,
			"%s in process %d is stripped; install this JVM's debug image beside it",
			library, pid);
	openj9->vm = find_vm(openj9);
	if (text_ends(library, " (deleted)") && !matches_loaded_ddr(openj9, size))
		return error_set(error, -ENOTSUP,
				 "the OpenJ9 in process %d has been upgraded on disk, and %s no "
				 "longer describes it; restore the old file, or restart it",
				 pid, path);
	openj9->omr_vm = openj9_field(openj9, openj9->vm, "J9JavaVM.omrVM");
	openj9->extensions = openj9_field(openj9, openj9->omr_vm, "OMR_VM._gcOmrVMExtensions");
	policy = openj9_field(openj9, openj9->omr_vm, "OMR_VM.gcPolicy");
	openj9->policy = (enum policy)MIN(policy, POLICIES);
	/* Once the JVM has a heap, it has loaded all its libraries. */
	if (!openj9_field(openj9, openj9->extensions, "MM_GCExtensionsBase.heap") ||
	    openj9_field(openj9, openj9->omr_vm, "OMR_VM._language_vm") != openj9->vm)
		return error_set(error, -EAGAIN,
				 "process %d has loaded OpenJ9 but has not started a JVM that %s "
				 "describes; try again once it has",
				 pid, path);
	return 0;
}

static int open_gc_library(struct openj9 *openj9, struct error *error)
{
	const struct process *process = openj9->jvm.process;
	int result = library_open(process, "libj9gc29.so", &openj9->gc_library, error);

	if (result == -ENOENT)
		result = library_open(process, "libj9gc_full29.so", &openj9->gc_library, error);
	if (result == -ENOENT || !openj9->policy || openj9->policy == POLICIES)
		return error_set(error, -ENOTSUP,
				 "process %d runs an unknown JVM build: an OpenJ9 with an unknown "
				 "GC policy; docs/supported.md lists the JVMs that can be watched",
				 process_pid(process));
	return result;
}

static int open_jit_library(struct openj9 *openj9, struct error *error)
{
	int result =
		library_open(openj9->jvm.process, "libj9jit29.so", &openj9->jit_library, error);

	return result == -ENOENT ? 0 : result;
}

static int openj9_open(struct process *process, struct jvm **out, struct error *error)
{
	struct openj9 *openj9 = calloc(1, sizeof(*openj9));
	int result;

	if (!openj9)
		return error_no_memory(error);
	openj9->jvm = (struct jvm){ &openj9_operations, process };
	result = library_open(process, "libj9vm29.so", &openj9->vm_library, error);
	if (!result)
		result = process_open_memory(process, error);
	if (!result)
		result = open_jit_library(openj9, error);
	if (!result)
		result = read_layout(openj9, error);
	if (!result)
		result = open_gc_library(openj9, error);
	if (result)
		openj9_close(&openj9->jvm);
	else
		*out = &openj9->jvm;
	return result;
}

static void openj9_describe(struct jvm *jvm, struct target_info *target)
{
	static const char *const policies[POLICIES] = {
		[OPTTHRUPUT] = "optthruput", [OPTAVGPAUSE] = "optavgpause", [GENCON] = "gencon",
		[BALANCED] = "balanced",     [METRONOME] = "metronome",	    [NOGC] = "nogc",
	};
	const struct openj9 *openj9 = openj9_of(jvm);
	uint64_t heap_max_bytes =
		openj9_field(openj9, openj9->extensions, "MM_GCExtensionsBase.memoryMax");
	char level[256];
	const char *build;

	TEXT_SET(target->vm, "openj9");
	TEXT_SET(target->collector, policies[openj9->policy]);
	target->generational = openj9->policy == GENCON || openj9->policy == BALANCED;
	target->java_release =
		(int64_t)(openj9_field(openj9, openj9->vm, "J9JavaVM.j2seVersion") >> 8 & 0xff);
	if (heap_max_bytes && heap_max_bytes < DURATION_MAX_NS)
		target->heap_max_bytes = (int64_t)heap_max_bytes;
	/* Once the JVM has started, this reads like "JRE 21 Linux amd64-64 (build 21.0.12+8)". */
	process_string(jvm->process,
		       openj9_field(openj9, openj9_field(openj9, openj9->vm, "J9JavaVM.j9ras"),
				    "J9RAS.serviceLevel"),
		       level, sizeof(level));
	build = strstr(level, "(build ");
	TEXT_SET(target->version,
		 build ? build + strlen("(build ") : units_plain(target->java_release).text);
	target->version[strspn(target->version, "0123456789._")] = '\0';
}

/* The compile queue is made before the compiler threads, so no request is missed. */
static bool openj9_started(struct jvm *jvm)
{
	const struct openj9 *openj9 = openj9_of(jvm);

	if (openj9->jit_library && library_load_symbols(openj9->jit_library) &&
	    library_address(openj9->jit_library, COMPILATION_INFO))
		return process_word(jvm->process,
				    library_address(openj9->jit_library, COMPILATION_INFO));
	return openj9_field(openj9, openj9->vm, "J9JavaVM.systemClassLoader");
}

static bool openj9_read_pause(struct jvm *jvm, struct pause_reading *reading)
{
	const struct openj9 *openj9 = openj9_of(jvm);
	int64_t state = process_number(jvm->process, openj9->exclusive_state, 8);

	*reading = (struct pause_reading){ .in_progress = measured(state) && state };
	if (reading->in_progress)
		reading->begin_ns = process_word(jvm->process, openj9->pauses.begin_time) -
				    (uint64_t)openj9->pauses.clock_offset_ns;
	return measured(state);
}

static void openj9_read_queue(struct jvm *jvm, enum queue queue, struct queue_gauges *gauges)
{
	int64_t size = process_number(jvm->process, openj9_of(jvm)->queue_size, 4);
	int64_t threads = process_number(jvm->process, openj9_of(jvm)->active_threads, 4);

	(void)queue;
	*gauges = (struct queue_gauges){ size >= 0 && size < MAX_QUEUE_SIZE ? size : NOT_MEASURED,
					 threads >= 0 && threads < MAX_COMPILER_THREADS
						 ? threads
						 : NOT_MEASURED,
					 NOT_MEASURED, NOT_MEASURED };
}

/* System.gc() clears MM_HeapResizeStats, and _ticksOutsideGC[0] is the last entry to refill. */
static bool openj9_has_gc_history(struct jvm *jvm)
{
	return process_number(jvm->process, openj9_of(jvm)->oldest_resize_gap, 8) != 0;
}

const struct jvm_operations openj9_operations = {
	.open = openj9_open,
	.close = openj9_close,
	.describe = openj9_describe,
	.started = openj9_started,
	.plan = openj9_plan,
	.name_pause = openj9_name_pause,
	.name_collection = openj9_name_collection,
	.read_pause = openj9_read_pause,
	.read_queue = openj9_read_queue,
	.has_gc_history = openj9_has_gc_history,
};
