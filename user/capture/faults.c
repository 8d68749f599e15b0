#include "capture/faults.h"

_Static_assert(MAX_RUNNING_COMPILES == 128, "a reason below names this number");

static void apply_quantum_fault(struct intake *intake)
{
	static const enum subject counted[] = { SUBJECT_LOADER_UNLOADING, SUBJECT_CLASS_UNLOADING,
						SUBJECT_MARK_OVERFLOWS };

	intake_reduce(intake, SUBJECT_PAUSES, COVERAGE_PARTIAL,
		      "Metronome's statistics of a quantum could not be read, so its sweeps are "
		      "unknown" REMEDY_OTHER_BUILD);
	for (size_t i = 0; i < COUNT_OF(counted); i++)
		intake_reduce(
			intake, counted[i], COVERAGE_MISSING,
			"Metronome's statistics of a quantum could not be read" REMEDY_OTHER_BUILD);
}

static void apply(struct intake *intake, enum fault fault)
{
	switch (fault) {
	case FAULT_QUEUE_LAYOUT:
		intake_reduce(intake, SUBJECT_JIT, COVERAGE_PARTIAL,
			      "a compile queue does not have the expected layout, so its size is "
			      "unknown" REMEDY_OTHER_BUILD);
		break;
	case FAULT_FINAL_LAYOUT:
		intake_reduce(intake, SUBJECT_FINALIZERS, COVERAGE_MISSING,
			      "the collector's counts of references do not have the expected "
			      "layout" REMEDY_OTHER_BUILD);
		break;
	case FAULT_LOADER_LAYOUT:
		intake_reduce(intake, SUBJECT_LOADER_UNLOADING, COVERAGE_MISSING,
			      "the list of dead class loaders is too long or does not have the "
			      "expected layout" REMEDY_OTHER_BUILD);
		break;
	case FAULT_STARTS_LAYOUT:
		intake_reduce(intake, SUBJECT_SCANNED_OBJECTS, COVERAGE_MISSING,
			      "Shenandoah's table of object starts does not have the expected "
			      "layout" REMEDY_OTHER_BUILD);
		break;
	case FAULT_TOO_MANY_COMPILES:
		intake_reduce(intake, SUBJECT_JIT, COVERAGE_PARTIAL,
			      "more than 128 compiles ran at once, so the compilers' busy time is "
			      "unknown; give the JVM fewer compiler threads");
		break;
	case FAULT_QUANTUM_STATISTICS:
		apply_quantum_fault(intake);
		break;
	case FAULTS:
		break;
	}
}

void faults_apply(struct intake *intake)
{
	for (enum fault fault = 0; fault < FAULTS; fault++) {
		if (LOAD(intake->slot->faults[fault]))
			apply(intake, fault);
	}
}
