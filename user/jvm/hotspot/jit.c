/* The compile queues, their tasks, and deoptimizations. */
#include "base/text.h"
#include "jvm/hotspot/internal.h"

#define COMPILERS_SHUT_DOWN 2
#define LAST_COMPILER_STATE 4
#define MAX_QUEUE_SIZE (1 << 24)
/* The queue is read without its lock, so a reading may be torn. */
#define READ_ATTEMPTS 4
/* After the task's _prev, and one field between. */
#define TIME_QUEUED_AFTER_PREV 16

/* A trap request below 0 is the complement of these two bit fields. */
#define ACTION_BITS 3
#define REASON_BITS 5

static const char *const queue_symbols[] = {
	[QUEUE_C1] = "_ZN13CompileBroker17_c1_compile_queueE",
	[QUEUE_C2] = "_ZN13CompileBroker17_c2_compile_queueE",
};

/* CompileQueue is not in VMStructs. The probes check these at each add. */
static const struct queue_layout jdk8_queue = { .first = 16, .last = 24, .size = 40 };
static const struct queue_layout later_queue = { .first = 8, .last = 16, .size = 32 };

/* From the size on. Only JDK 22 and later have the last three. */
struct queue_fields {
	int32_t size, peak;
	uint32_t total_added, total_removed;
};

/* AbstractCompiler, which is not in VMStructs either. JDK 8 lacks its type. */
struct compiler_fields {
	uint64_t virtual_table;
	int32_t threads;
	uint32_t state;
	uint8_t type; /* 1 for C1, 2 for C2, and 3 for a compiler in Java that takes C2's place */
};

static uint64_t queue_address(const struct hotspot *hotspot, enum queue queue)
{
	return process_word(hotspot->jvm.process,
			    library_address(hotspot->library, queue_symbols[queue]));
}

bool hotspot_has_queues(const struct hotspot *hotspot)
{
	return queue_address(hotspot, QUEUE_C1) || queue_address(hotspot, QUEUE_C2) ||
	       !library_address(hotspot->library, queue_symbols[QUEUE_C1]);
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
	for (enum queue queue = QUEUE_C1; queue <= QUEUE_C2; queue++) {
		struct queue_layout *layout = &hotspot->queues[queue];
		struct queue_fields fields;
		char name[NAME_SIZE];

		planner_symbol(planner, queue_symbols[queue]);
		*layout = hotspot->release <= 8 ? jdk8_queue : later_queue;
		layout->address = queue_address(hotspot, queue);
		if (!layout->address)
			continue;
		process_string(process, process_word(process, layout->address), name, sizeof(name));
		planner_check(planner, strstr(name, "ueue"), "the layout of CompileQueue");
		hotspot->keeps_queue_totals &= read_queue_fields(hotspot, layout, true, &fields);
	}
	/* JDK 8 makes a C2 queue even when nothing will ever reach it. */
	if (hotspot->release <= 8 && hotspot_flag(hotspot, "TieredCompilation", 1) &&
	    hotspot_flag(hotspot, "TieredStopAtLevel", 8) < 4)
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

static int64_t count_threads(const struct hotspot *hotspot, enum queue queue)
{
	const struct process *process = hotspot->jvm.process;
	struct compiler_fields compiler;

	if (!process_read(process, process_word(process, hotspot->compilers + 8 * (uint64_t)queue),
			  &compiler, sizeof(compiler)) ||
	    compiler.threads < 0 || compiler.threads > hotspot->max_compiler_threads ||
	    compiler.state > LAST_COMPILER_STATE)
		return NOT_MEASURED;
	return hotspot->release <= 8 ||
			       (queue == QUEUE_C1 ? compiler.type == 1 : compiler.type / 2 == 1)
		       ? compiler.threads
		       : NOT_MEASURED;
}

void hotspot_read_queue(struct jvm *jvm, enum queue queue, struct queue_gauges *gauges)
{
	const struct hotspot *hotspot = hotspot_of(jvm);
	const struct process *process = jvm->process;
	struct queue_fields fields;

	*gauges = (struct queue_gauges){ NOT_MEASURED, count_threads(hotspot, queue), NOT_MEASURED,
					 NOT_MEASURED };
	if (read_queue_fields(hotspot, &hotspot->queues[queue], hotspot->keeps_queue_totals,
			      &fields)) {
		gauges->size = fields.size;
		gauges->peak = hotspot->keeps_queue_totals ? fields.peak : NOT_MEASURED;
		gauges->total_added =
			hotspot->keeps_queue_totals ? fields.total_added : NOT_MEASURED;
	} else if (process_number(process, hotspot->compiling_state, 4) == COMPILERS_SHUT_DOWN) {
		/* The JVM has emptied the list and left the size as it was. */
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

	/* The others are indexes of classes that are not loaded. */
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
	/* The first cell of the JVM's own statistics is its count of all deoptimizations. */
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
