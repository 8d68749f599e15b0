/* Recognising HotSpot, its release and its collector. */
#include "jvm/hotspot/hotspot.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "jvm/hotspot/internal.h"

/* Up to JDK 8, HotSpot has version numbers of its own: 25.472 is JDK 8, update 472. */
#define OLD_NUMBERING_OFFSET 17

static const struct collector {
	const char *flag, *name;
	unsigned int trait;
} collectors[] = {
	{ "UseG1GC", "g1", G1 },
	{ "UseParallelGC", "parallel", PARALLEL },
	{ "UseConcMarkSweepGC", "cms", CMS },
	{ "UseZGC", "zgc", Z_SINGLE },
	{ "UseShenandoahGC", "shenandoah", SHENANDOAH_SINGLE },
	{ "UseEpsilonGC", "epsilon", EPSILON },
	{ "UseSerialGC", "serial", SERIAL },
};

static void hotspot_close(struct jvm *jvm)
{
	struct hotspot *hotspot = hotspot_of(jvm);

	free(hotspot->allocation.threads);
	free(hotspot->cache);
	vmstructs_free(hotspot->vmstructs);
	library_close(hotspot->library);
	free(hotspot);
}

static int read_vmstructs(struct hotspot *hotspot, struct error *error)
{
	struct process *process = hotspot->jvm.process;
	int result = vmstructs_read(process, hotspot->library, &hotspot->vmstructs);

	if (result == -ENOTSUP)
		return error_set(error, result,
				 "process %d runs an unknown JVM build: %s has none of HotSpot's "
				 "tables; docs/supported.md lists the JVMs that can be watched",
				 process_pid(process), library_path(hotspot->library));
	if (result == -EAGAIN)
		return error_set(error, result,
				 "process %d has loaded libjvm.so but has not started a JVM; try "
				 "again once it has",
				 process_pid(process));
	return result ? error_no_memory(error) : 0;
}

static int hotspot_open(struct process *process, struct jvm **out, struct error *error)
{
	struct hotspot *hotspot = calloc(1, sizeof(*hotspot));
	int result;

	if (!hotspot)
		return error_no_memory(error);
	hotspot->jvm = (struct jvm){ &hotspot_operations, process };
	result = library_open(process, "libjvm.so", &hotspot->library, error);
	if (!result)
		result = process_open_memory(process, error);
	if (!result)
		result = read_vmstructs(hotspot, error);
	if (result)
		hotspot_close(&hotspot->jvm);
	else
		*out = &hotspot->jvm;
	return result;
}

static void describe_version(struct hotspot *hotspot, struct target_info *target)
{
	char release[sizeof(target->version)], *rest;
	long major;

	hotspot_static_string(hotspot,
			      "Abstract_VM_Version::_s_vm_release|VM_Version::_s_vm_release",
			      release, sizeof(release));
	major = strtol(release, &rest, 10);
	if (major < 9 || major > 999)
		return;
	/* JDK 25 also calls itself 25, but by JDK 11 the class Flag had become JVMFlag. */
	if (measured(vmstructs_get(hotspot->vmstructs, "Flag::flags")) &&
	    major > OLD_NUMBERING_OFFSET) {
		hotspot->release = (int)major - OLD_NUMBERING_OFFSET;
		snprintf(target->version, sizeof(target->version), "1.%d.0_%ld", hotspot->release,
			 *rest ? strtol(rest + 1, NULL, 10) : 0);
	} else {
		hotspot->release = (int)major;
		text_clean(target->version, sizeof(target->version), release,
			   strspn(release, "0123456789."));
	}
	target->java_release = hotspot->release;
}

static unsigned int collector_form(const struct hotspot *hotspot, unsigned int collector)
{
	char mode[32];

	if (collector == Z_SINGLE &&
	    measured(vmstructs_get(hotspot->vmstructs, "-XX:ZGenerational")) &&
	    hotspot->release <= 23)
		return hotspot_flag(hotspot, "ZGenerational", 1) ? Z_GENERATIONAL : Z_SINGLE_AS_X;
	if (collector == Z_SINGLE && hotspot->release > 23)
		return Z_GENERATIONAL;
	hotspot_static_string(hotspot, "-XX:ShenandoahGCMode", mode, sizeof(mode));
	return collector == SHENANDOAH_SINGLE && text_equal(mode, "generational")
		       ? SHENANDOAH_GENERATIONAL
		       : collector;
}

static void describe_collector(struct hotspot *hotspot, struct target_info *target)
{
	for (size_t i = 0; i < COUNT_OF(collectors); i++) {
		/* JDK 8 sets no flag when it picks Serial by itself. */
		if (hotspot_flag(hotspot, collectors[i].flag, 1) ||
		    (collectors[i].trait == SERIAL && hotspot->release == 8)) {
			hotspot->traits = collector_form(hotspot, collectors[i].trait);
			TEXT_SET(target->collector, collectors[i].name);
			target->generational =
				!!(hotspot->traits &
				   (STOP_THE_WORLD | Z_GENERATIONAL | SHENANDOAH_GENERATIONAL));
			return;
		}
	}
}

static void hotspot_describe(struct jvm *jvm, struct target_info *target)
{
	struct hotspot *hotspot = hotspot_of(jvm);
	int64_t heap_max_bytes = hotspot_flag(hotspot, "MaxHeapSize", 8);

	TEXT_SET(target->vm, "hotspot");
	describe_version(hotspot, target);
	describe_collector(hotspot, target);
	if (heap_max_bytes > 0 && heap_max_bytes < DURATION_MAX_NS)
		target->heap_max_bytes = heap_max_bytes;
	hotspot_static_string(hotspot, "Arguments::_java_command", target->name,
			      sizeof(target->name));
	*strchrnul(target->name, ' ') = '\0';
	if (text_equal(target->name, "<unknown>"))
		target->name[0] = '\0';
}

/*
 * CompileBroker makes the queues just before the compiler threads, so no compile is missed by
 * attaching once a queue exists. Without symbols there is nothing to wait for.
 */
static bool hotspot_started(struct jvm *jvm)
{
	struct hotspot *hotspot = hotspot_of(jvm);
	uint64_t vm_thread;

	hotspot->has_symbols = library_load_symbols(hotspot->library);
	vm_thread = library_address(hotspot->library, "_ZN8VMThread10_vm_threadE");
	if (!vm_thread)
		return true;
	return process_word(jvm->process, vm_thread) &&
	       (!hotspot_flag(hotspot, "UseCompiler", 1) || hotspot_has_queues(hotspot));
}

static void hotspot_plan(struct jvm *jvm, const struct plan_options *options, struct plan *plan,
			 struct target_info *target)
{
	struct hotspot *hotspot = hotspot_of(jvm);
	char stripped[REASON_SIZE];
	struct planner planner = { options, plan, target, hotspot->library,
				   .traits = hotspot->traits };

	hotspot_explain_stripped(hotspot, stripped);
	planner.stripped = hotspot->has_symbols ? NULL : stripped;
	planner.decoder = code_open_decoder(&planner.no_decoder);
	hotspot->layout = &plan->layout;
	hotspot_read_flags(hotspot, &planner);
	hotspot_plan_pauses(hotspot, &planner);
	hotspot_plan_threads(hotspot, &planner);
	hotspot_plan_collections(hotspot, &planner);
	hotspot_plan_work(hotspot, &planner);
	hotspot_plan_stalls(hotspot, &planner);
	hotspot_plan_jit(hotspot, &planner);
	hotspot_plan_memory(hotspot, &planner);
	hotspot_plan_allocation(hotspot, &planner);
	hotspot_plan_code_cache(hotspot, &planner);
	hotspot_plan_stacks(hotspot, &planner);
	hotspot_plan_compiling(hotspot, &planner);
	hotspot_plan_cards(hotspot, &planner);
	hotspot_plan_sites(&planner);
	hotspot_plan_totals(hotspot, &planner);
	code_close_decoder(planner.decoder);
}

const struct jvm_operations hotspot_operations = {
	.open = hotspot_open,
	.close = hotspot_close,
	.describe = hotspot_describe,
	.started = hotspot_started,
	.plan = hotspot_plan,
	.name_pause = hotspot_name_pause,
	.name_collection = hotspot_name_collection,
	.name_deopt = hotspot_name_deopt,
	.read_pause = hotspot_read_pause,
	.read_queue = hotspot_read_queue,
	.find_late_threads = hotspot_find_late_threads,
	.count_deopts = hotspot_count_deopts,
	.read_code_cache = hotspot_read_code_cache,
	.count_evictions = hotspot_count_evictions,
	.list_compiles = hotspot_list_compiles,
	.name_compile = hotspot_name_compile,
	.name_handshake = hotspot_name_handshake,
	.count_compiles = hotspot_count_compiles,
	.read_totals = hotspot_read_totals,
	.read_since_start = hotspot_read_since_start,
	.read_memory = hotspot_read_memory,
	.count_allocation = hotspot_count_allocation,
	.unwind = hotspot_unwind,
	.read_threads = hotspot_read_threads,
};
