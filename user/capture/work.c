#include "capture/work.h"

#include "capture/faults.h"

static const struct source {
	enum probed_work probed;
	enum subject subject;
	bool only_in_quanta; /* only Metronome has this item */
} sources[] = {
	[WORK_LOADERS] = { PROBED_LOADERS, SUBJECT_LOADER_UNLOADING },
	[WORK_CLASSES] = { PROBED_CLASSES, SUBJECT_CLASS_UNLOADING },
	[WORK_ANONYMOUS_CLASSES] = { PROBED_ANONYMOUS_CLASSES, SUBJECT_LOADER_UNLOADING },
	[WORK_FINALIZABLE] = { PROBED_FINALIZABLE, SUBJECT_FINALIZERS },
	[WORK_PACKET_OVERFLOWS] = { PROBED_OVERFLOWS, SUBJECT_MARK_OVERFLOWS },
	[WORK_OBJECT_OVERFLOWS] = { PROBED_OBJECT_OVERFLOWS, SUBJECT_MARK_OVERFLOWS, true },
	[WORK_SWEEPS] = { PROBED_SWEEPS, SUBJECT_PAUSES, true },
	[WORK_SWEEPS_CONSECUTIVE] = { PROBED_SWEEPS_CONSECUTIVE, SUBJECT_PAUSES, true },
	[WORK_SWEEP_DELAY_NS] = { PROBED_SWEEP_DELAY, SUBJECT_PAUSES, true },
};

_Static_assert(COUNT_OF(sources) == WORK_ITEMS, "each item of work needs a row above");

static bool is_counted(const struct intake *intake, const struct source *source)
{
	if (source->only_in_quanta && (!intake->plan->counts_quantum_work ||
				       LOAD(intake->slot->faults[FAULT_QUANTUM_STATISTICS])))
		return false;
	return target_measures(intake->target, source->subject);
}

void work_convert(const struct intake *intake, const __u64 counts[PROBED_WORK], struct work *work)
{
	for (size_t item = 0; item < WORK_ITEMS; item++)
		work->items[item] = is_counted(intake, &sources[item])
					    ? intake_amount(counts[sources[item].probed])
					    : NOT_MEASURED;
}

void work_read_totals(struct intake *intake, struct work *totals)
{
	__u64 counts[PROBED_WORK];

	for (size_t i = 0; i < PROBED_WORK; i++)
		counts[i] = LOAD(intake->slot->work[i]);
	/* This count can go back for a moment: see update_unloaded_classes() in bpf/work.h. */
	counts[PROBED_CLASSES] =
		MAX(counts[PROBED_CLASSES], (uint64_t)MAX(totals->items[WORK_CLASSES], 0));
	faults_apply(intake);
	work_convert(intake, counts, totals);
}
