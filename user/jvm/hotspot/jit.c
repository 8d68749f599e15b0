/* The compile queues, their tasks, and deoptimizations. */
#include "base/text.h"
#include "jvm/hotspot/internal.h"

/* CompileBroker::shutdown_compilation (compileBroker.hpp), a value of _should_compile_new_jobs. */
#define COMPILERS_SHUT_DOWN 2
/* AbstractCompiler::shut_down (abstractCompiler.hpp). */
#define LAST_COMPILER_STATE 4
/* enum CompilerType (compilerDefinitions.hpp). JVMCI's compiler takes the place of C2. */
#define TYPE_C1 1
#define TYPE_C2 2
#define TYPE_JVMCI 3
#define MAX_QUEUE_SIZE (1 << 24)
/* The queue is read without its lock, so a reading may be torn. */
#define READ_ATTEMPTS 4
/*
 * CompileTask::_time_queued (compileTask.hpp) is not in VMStructs. In JDK 8 to 25 it lies two words
 * after _prev. The probes use it only once it has agreed with their own times.
 */
#define TIME_QUEUED_AFTER_PREV 16

/*
 * Deoptimization::make_trap_request() (deoptimization.hpp): a trap request below 0 is the
 * complement of these two bit fields. VMStructs gives the widths from JDK 11 on.
 */
#define ACTION_BITS 3
#define REASON_BITS 5

#define C1_QUEUE "_ZN13CompileBroker17_c1_compile_queueE"
#define C2_QUEUE "_ZN13CompileBroker17_c2_compile_queueE"

static const struct compiler {
	enum queue queue;
	const char *queue_symbol;
	size_t index; /* in CompileBroker::_compilers */
	unsigned int type, other_type;
} compilers[] = {
	{ QUEUE_C1, C1_QUEUE, 0, TYPE_C1, TYPE_C1 },
	{ QUEUE_C2, C2_QUEUE, 1, TYPE_C2, TYPE_JVMCI },
};

/*
 * CompileQueue (compileBroker.hpp) is not in VMStructs. These are the offsets of _first, _last and
 * _size in JDK 8, and in JDK 11 to 27. The probes check them whenever a task is added.
 */
static const struct queue_layout jdk8_queue = { .first = 16, .last = 24, .size = 40 };
static const struct queue_layout later_queue = { .first = 8, .last = 16, .size = 32 };

/* CompileQueue::_size, and from JDK 22 on _peak_size, _total_added and _total_removed. */
struct queue_fields {
	int32_t size, peak;
	uint32_t total_added, total_removed;
};

/*
 * AbstractCompiler (abstractCompiler.hpp), which is not in VMStructs either: _num_compiler_threads
 * and _compiler_state in JDK 8 to 27, and _type in JDK 11 to 27.
 */
struct compiler_fields {
	uint64_t virtual_table;
	int32_t threads;
	uint32_t state;
	uint8_t type;
};

bool hotspot_has_queues(const struct hotspot *hotspot)
{
	return hotspot_variable(hotspot, C1_QUEUE) || hotspot_variable(hotspot, C2_QUEUE) ||
	       !library_address(hotspot->library, C1_QUEUE);
}

static bool read_queue_fields(const struct hotspot *hotspot, const struct queue_layout *queue,
			      bool with_totals, struct queue_fields *fields)
{
	for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
		unsigned char bytes[64];
		uint64_t first;

		if (!process_read(hotspot->jvm.process, queue->address, bytes,
				  queue->size + sizeof(*fields)))
			return false;
		memcpy(&first, bytes + queue->first, sizeof(first));
		memcpy(fields, bytes + queue->size, sizeof(*fields));
		if (fields->size >= 0 && fields->size < MAX_QUEUE_SIZE && !fields->size == !first &&
		    (!with_totals ||
		     (fields->total_added - fields->total_removed == (uint32_t)fields->size &&
		      fields->size <= fields->peak)))
			return true;
	}
	return false;
}

static void plan_queues(struct hotspot *hotspot, struct planner *planner)
{
	const struct process *process = hotspot->jvm.process;

	hotspot->keeps_queue_totals = hotspot->release >= 22;
	for (size_t i = 0; i < COUNT_OF(compilers); i++) {
		struct queue_layout *layout = &hotspot->queues[compilers[i].queue];
		struct queue_fields fields;
		char name[NAME_SIZE];

		planner_symbol(planner, compilers[i].queue_symbol);
		*layout = hotspot->release <= 8 ? jdk8_queue : later_queue;
		layout->address = hotspot_variable(hotspot, compilers[i].queue_symbol);
		if (!layout->address)
			continue;
		process_string(process, process_word(process, layout->address), name, sizeof(name));
		/* _name comes first: "C1 CompileQueue" in JDK 8, later "C1 compile queue". */
		planner_check(planner, strstr(name, "ueue"), "the layout of CompileQueue");
		hotspot->keeps_queue_totals &= read_queue_fields(hotspot, layout, true, &fields);
	}
	/* JDK 8 makes a C2 queue even when nothing will ever reach it. */
	if (hotspot->release <= 8 && hotspot_flag(hotspot, "TieredCompilation", 1) &&
	    hotspot_flag(hotspot, "TieredStopAtLevel", 8) < TIER_C2)
		hotspot->queues[QUEUE_C2].address = 0;
	memcpy(planner->plan->layout.jit.queues, hotspot->queues, sizeof(hotspot->queues));
	planner->target->totals_from_start |= hotspot->keeps_queue_totals;
	hotspot->compilers = library_address(hotspot->library, "_ZN13CompileBroker10_compilersE");
	hotspot->compiling_state =
		library_address(hotspot->library, "_ZN13CompileBroker24_should_compile_new_jobsE");
	hotspot->max_compiler_threads = hotspot_flag(hotspot, "CICompilerCount", 8);
}

static void plan_tasks(const struct hotspot *hotspot, struct planner *planner)
{
	struct jit_layout *layout = &planner->plan->layout.jit;

	layout->task_id = hotspot_offset(hotspot, planner, "CompileTask::_compile_id");
	layout->task_method = hotspot_offset(hotspot, planner, "CompileTask::_method");
	layout->task_osr_bci = hotspot_offset(hotspot, planner, "CompileTask::_osr_bci");
	layout->task_tier = hotspot_offset(hotspot, planner, "CompileTask::_comp_level");
	if (measured(hotspot->timer_origin_ns))
		layout->task_queued = hotspot_offset(hotspot, planner, "CompileTask::_prev") +
				      TIME_QUEUED_AFTER_PREV;
	layout->const_method = hotspot_offset(hotspot, planner, "Method::_constMethod");
	layout->constants = hotspot_offset(hotspot, planner, "ConstMethod::_constants");
	layout->name_index = hotspot_offset(hotspot, planner, "ConstMethod::_name_index");
	layout->pool_holder = hotspot_offset(hotspot, planner, "ConstantPool::_pool_holder");
	layout->pool_entries = hotspot_offset(hotspot, planner, "ConstantPool");
	layout->class_name = hotspot_offset(hotspot, planner, "Klass::_name");
	layout->symbol_length = hotspot_offset(hotspot, planner, "Symbol::_length");
	layout->symbol_body = hotspot_offset(hotspot, planner, "Symbol::_body|Symbol::_body[0]");
}

static int64_t count_threads(const struct hotspot *hotspot, const struct compiler *compiler)
{
	const struct process *process = hotspot->jvm.process;
	uint64_t address =
		process_word(process, hotspot->compilers + compiler->index * sizeof(address));
	struct compiler_fields fields;

	if (!process_read(process, address, &fields, sizeof(fields)) || fields.threads < 0 ||
	    fields.threads > hotspot->max_compiler_threads || fields.state > LAST_COMPILER_STATE)
		return NOT_MEASURED;
	return hotspot->release <= 8 || fields.type == compiler->type ||
			       fields.type == compiler->other_type
		       ? fields.threads
		       : NOT_MEASURED;
}

void hotspot_read_queue(struct jvm *jvm, enum queue queue, struct queue_gauges *gauges)
{
	const struct hotspot *hotspot = hotspot_of(jvm);
	const struct process *process = jvm->process;
	struct queue_fields fields;

	*gauges = (struct queue_gauges){ NOT_MEASURED, NOT_MEASURED, NOT_MEASURED, NOT_MEASURED };
	for (size_t i = 0; i < COUNT_OF(compilers); i++) {
		if (compilers[i].queue == queue)
			gauges->threads = count_threads(hotspot, &compilers[i]);
	}
	if (read_queue_fields(hotspot, &hotspot->queues[queue], hotspot->keeps_queue_totals,
			      &fields)) {
		gauges->size = fields.size;
		gauges->peak = hotspot->keeps_queue_totals ? fields.peak : NOT_MEASURED;
		gauges->total_added =
			hotspot->keeps_queue_totals ? fields.total_added : NOT_MEASURED;
	} else if (process_number(process, hotspot->compiling_state, 4) == COMPILERS_SHUT_DOWN) {
		/* CompileQueue::free_all() has emptied the list, and left _size as it was. */
		gauges->size = 0;
	}
}

int64_t hotspot_count_deopts(struct jvm *jvm)
{
	return process_number(jvm->process, hotspot_of(jvm)->deopt_count, 4);
}

static bool find_reason(const struct hotspot *hotspot, uint64_t reason, char name[NAME_SIZE])
{
	return hotspot_listed_name(hotspot, &hotspot->deopt_reasons, reason, name);
}

static bool find_action(const struct hotspot *hotspot, uint64_t action, char name[NAME_SIZE])
{
	return hotspot_listed_name(hotspot, &hotspot->deopt_actions, action, name);
}

void hotspot_name_deopt(struct jvm *jvm, int32_t request, struct deopt_kind *kind)
{
	struct hotspot *hotspot = hotspot_of(jvm);
	uint32_t bits = ~(uint32_t)request;

	/* A request of 0 or more is the constant pool index of a class that is not loaded. */
	TEXT_SET(kind->reason,
		 request >= 0 ? "unloaded"
			      : hotspot_token_name(hotspot, &hotspot->reasons,
						   bits >> ACTION_BITS & ((1 << REASON_BITS) - 1),
						   find_reason));
	TEXT_SET(kind->action,
		 request >= 0 ? "reinterpret"
			      : hotspot_token_name(hotspot, &hotspot->actions,
						   bits & ((1 << ACTION_BITS) - 1), find_action));
}

static bool has_width(const struct hotspot *hotspot, const char *constant, int64_t bits)
{
	int64_t declared = vmstructs_get(hotspot->vmstructs, constant);

	return declared == bits || (!measured(declared) && hotspot->release <= 8);
}

static void plan_deopts(struct hotspot *hotspot, struct planner *planner)
{
	planner_begin(planner, SUBJECT_DEOPTS);
	/* Deoptimization::gather_statistics() counts every trap in this table's first cell. */
	hotspot->deopt_count =
		planner_symbol(planner, "_ZN14Deoptimization20_deoptimization_histE");
	planner_check(planner,
		      hotspot_read_names(hotspot, "_ZN14Deoptimization17_trap_reason_nameE",
					 &hotspot->deopt_reasons) &&
			      hotspot_read_names(hotspot, "_ZN14Deoptimization17_trap_action_nameE",
						 &hotspot->deopt_actions) &&
			      has_width(hotspot, "Deoptimization::_action_bits", ACTION_BITS) &&
			      has_width(hotspot, "Deoptimization::_reason_bits", REASON_BITS),
		      "the encoding of trap requests");
}

void hotspot_plan_jit(struct hotspot *hotspot, struct planner *planner)
{
	planner_begin(planner, SUBJECT_JIT);
	planner->target->interpreted = !hotspot_flag(hotspot, "UseCompiler", 1);
	if (planner->target->interpreted)
		target_has_no(planner->target, planner->subject,
			      "this JVM runs without compilers, as with -Xint");
	plan_queues(hotspot, planner);
	plan_tasks(hotspot, planner);
	planner_begin(planner, SUBJECT_QUEUE_WAIT);
	target_depends(planner->target, SUBJECT_QUEUE_WAIT, SUBJECT_JIT);
	plan_deopts(hotspot, planner);
}
