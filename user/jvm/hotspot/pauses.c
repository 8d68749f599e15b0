/* Safepoints: where their times lie, and what their operations are called. */
#include <ctype.h>

#include "base/clock.h"
#include "base/text.h"
#include "jvm/hotspot/internal.h"

/* From JDK 17 on, SafepointTracing (safepoint.hpp) keeps the latest safepoint's times and type. */
#define TRACING "_ZN16SafepointTracing"
/*
 * The offset of VM_Operation::type() in the virtual table, in JDK 8 and 11. The name of the
 * function that is found there is checked.
 */
#define TYPE_FUNCTION_OFFSET 48
#define MAX_TYPE_FUNCTION_BYTES 32

void hotspot_plan_pauses(struct hotspot *hotspot, struct planner *planner)
{
	const struct library *library = hotspot->library;
	const struct process *process = hotspot->jvm.process;
	struct pause_layout *layout = &hotspot->pauses;

	planner_begin(planner, SUBJECT_PAUSES);
	layout->clock_offset_ns = process_clock_offset_ns(process);
	layout->safepoint_state = library_address(library, "_ZN20SafepointSynchronize6_stateE");
	layout->begin_time = library_address(library, TRACING "29_last_safepoint_begin_time_nsE");
	layout->stopped_time = library_address(library, TRACING "28_last_safepoint_sync_time_nsE");
	layout->end_time = library_address(library, TRACING "27_last_safepoint_end_time_nsE");
	layout->operation_index = library_address(library, TRACING "13_current_typeE");
	if (!layout->begin_time || !layout->stopped_time || !layout->end_time)
		layout->begin_time = layout->stopped_time = layout->end_time = 0;
	planner->traits |= layout->begin_time ? KEEPS_PAUSE_TIMES : KEEPS_NO_PAUSE_TIMES;
	if (!layout->operation_index)
		layout->operation_object =
			library_address(library, "_ZN8VMThread17_cur_vm_operationE");
	if (!layout->operation_index && !layout->operation_object)
		planner->traits |= HIDES_OPERATION;
	/*
	 * JDK 8 and 11 run all queued operations in one safepoint, which is named after the first.
	 * Only CollectedHeap::_total_collections shows whether a later operation collected.
	 */
	if (hotspot->release < 17)
		layout->collection_count =
			hotspot_heap(hotspot, planner) +
			hotspot_need(hotspot, planner, "CollectedHeap::_total_collections");
	planner->plan->layout.pauses = *layout;

	hotspot_read_names(hotspot, "_ZN12VM_Operation6_namesE", &hotspot->operation_names);
	hotspot->terminating = library_address(library, "_ZN8VMThread17_should_terminateE");
	hotspot->safepoint_timer =
		library_address(library, "_ZN14RuntimeService16_safepoint_timerE");
	/* os::elapsed_counter() counts nanoseconds from initial_time_count. */
	hotspot->timer_origin_ns = value_subtract(
		process_number(process, library_address(library, "_ZL18initial_time_count"), 8),
		layout->clock_offset_ns);
	hotspot->our_clock_offset_ns = process_clock_offset_ns(NULL);
	planner->plan->layout.timer_origin_ns = hotspot->timer_origin_ns;
}

/* VM_Operation::type() returns a constant: the operation's index in VM_Operation::_names. */
static bool name_by_type_function(const struct hotspot *hotspot, uint64_t first_word,
				  char name[NAME_SIZE])
{
	uint64_t address = process_word(hotspot->jvm.process, first_word + TYPE_FUNCTION_OFFSET);
	struct code function =
		library_code(hotspot->library, (struct symbol){ address, MAX_TYPE_FUNCTION_BYTES });
	char symbol[2 * NAME_SIZE];
	struct decoder *decoder;
	const char *reason;
	uint64_t index;
	bool known;

	if (!library_name_at(hotspot->library, address, symbol, sizeof(symbol)) ||
	    !text_ends(symbol, "4typeEv"))
		return false;
	/* Names are cached, so a decoder is opened only once for each kind of operation. */
	decoder = code_open_decoder(&reason);
	known = code_result(decoder, &function, 0, &index);
	code_close_decoder(decoder);
	return known && hotspot_listed_name(hotspot, &hotspot->operation_names, index, name);
}

/*
 * A token is an index plus 1 from JDK 17 on, the address of a name in a stripped JVM, and otherwise
 * the first word of the VM_Operation.
 */
static bool find_operation(const struct hotspot *hotspot, uint64_t token, char name[NAME_SIZE])
{
	char class_name[NAME_SIZE];

	if (hotspot->pauses.operation_index)
		return hotspot_listed_name(hotspot, &hotspot->operation_names, token - 1, name);
	if (!hotspot->pauses.operation_object)
		return library_string(hotspot->library, token, name, NAME_SIZE);
	if (name_by_type_function(hotspot, token, name))
		return true;
	if (!hotspot_class_name(hotspot, token, class_name))
		return false;
	text_copy(name, NAME_SIZE,
		  class_name + (text_starts(class_name, "VM_") ? strlen("VM_") : 0));
	return true;
}

/* By the names in VM_OPS_DO (vmOperation.hpp; vm_operations.hpp in JDK 8). */
static bool is_collection(const char *operation)
{
	static const char *const prefixes[] = {
		"G1",	  "Shenandoah", "CMS_",	      "CGC_",
		"Serial", "Parallel",	"GenCollect", "CollectFor",
	};

	if (strstr(operation, "Verify"))
		return false;
	for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
		if (text_starts(operation, prefixes[i]))
			return true;
	}
	return (operation[0] == 'Z' || operation[0] == 'X') && isupper((unsigned char)operation[1]);
}

void hotspot_name_pause(struct jvm *jvm, uint64_t operation, bool collected,
			struct pause_kind *kind)
{
	struct hotspot *hotspot = hotspot_of(jvm);
	/* The periodic safepoint of JDK 8 and 11 has no operation. JDK 17 calls it "Cleanup". */
	const char *name = operation ? hotspot_token_name(hotspot, &hotspot->operations, operation,
							  find_operation)
				     : "Cleanup";
	/* Before JDK 21, the last safepoint after main() has returned has no name either. */
	bool is_unnamed = !operation || text_equal(name, "None");
	/* These two operations may collect first, but the JVM was stopped for the diagnostic. */
	bool diagnostic = text_equal(name, "HeapDumper") || text_equal(name, "GC_HeapInspection");

	TEXT_SET(kind->operation, name);
	kind->gc = is_collection(name) || (collected && !diagnostic);
	kind->of_older_cycle = text_ends(name, "Old");
	kind->ends_jvm = text_equal(name, "Exit") || text_equal(name, "Halt") ||
			 (is_unnamed && process_number(jvm->process, hotspot->terminating, 1) == 1);
	kind->takes_over = text_equal(name, "ShenandoahDegeneratedGC") ? "Shenandoah Degenerated"
			   : text_equal(name, "ShenandoahFullGC")      ? "Shenandoah Full"
								       : NULL;
}

bool hotspot_read_pause(struct jvm *jvm, struct pause_reading *reading)
{
	const struct hotspot *hotspot = hotspot_of(jvm);
	const struct pause_layout *layout = &hotspot->pauses;
	const struct process *process = jvm->process;
	int64_t state = process_number(process, layout->safepoint_state, 4), begin_ns;

	if (layout->begin_time) {
		begin_ns = value_subtract(process_number(process, layout->begin_time, 8),
					  layout->clock_offset_ns);
		/* SafepointTracing's times enclose the changes of _state, so they decide. */
		reading->in_progress = process_word(process, layout->begin_time) &&
				       !process_word(process, layout->end_time);
		reading->operation =
			(uint64_t)process_number(process, layout->operation_index, 4) + 1;
	} else {
		begin_ns = value_add(process_number(process, hotspot->safepoint_timer, 8),
				     hotspot->timer_origin_ns);
		/*
		 * RuntimeService::_safepoint_timer is a TimeStamp (timer.hpp), whose only field is
		 * assumed to be its count. If so, the time lies between the JVM's start and now.
		 */
		if (begin_ns < hotspot->timer_origin_ns ||
		    begin_ns > clock_now_ns(CLOCK_MONOTONIC) - hotspot->our_clock_offset_ns)
			return false;
		reading->in_progress = state != 0;
		reading->operation =
			process_word(process, process_word(process, layout->operation_object));
	}
	reading->begin_ns = (uint64_t)begin_ns;
	return measured(state) && measured(begin_ns);
}
