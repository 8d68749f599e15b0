/* The names of OpenJ9's pauses and collections, and the causes of its collections. */
#include "base/text.h"
#include "jvm/openj9/internal.h"

struct names {
	const char *operation, *collection;
	bool gc;
};

static const struct names token_names[TOKENS] = {
	[TOKEN_NONE] = { "ExclusiveAccess", "", false },
	[TOKEN_SAFE_POINT] = { "SafePointAccess", "", false },
	[TOKEN_GC] = { "GC", "", true },
	[TOKEN_SCAVENGE] = { "Scavenge", "Scavenge", true },
	[TOKEN_GLOBAL] = { "GlobalGC", "Global", true },
	[TOKEN_CYCLE] = { "", "Metronome Cycle", true },
	[TOKEN_QUANTUM] = { "Quantum", "", true },
	[TOKEN_SYNCHRONOUS] = { "SynchronousGC", "", true },
};

/* By the description that MM_IncrementalGenerationalGC::reportGCIncrementStart() is given. */
static const struct {
	const char *description;
	struct names names;
} balanced_names[] = {
	{ "partial collect", { "PartialGC", "Balanced Partial", true } },
	{ "GMP increment", { "GlobalMarkIncrement", "Balanced Mark Increment", true } },
	{ "global collect", { "GlobalGC", "Balanced Global", true } },
};

static struct names names_of(const struct openj9 *openj9, uint64_t token)
{
	char description[NAME_SIZE] = "";

	if (token < TOKENS)
		return token_names[token];
	library_string(openj9->gc_library, token, description, sizeof(description));
	for (size_t i = 0; i < COUNT_OF(balanced_names); i++) {
		if (text_equal(description, balanced_names[i].description))
			return balanced_names[i].names;
	}
	return token_names[TOKEN_GC];
}

void openj9_name_pause(struct jvm *jvm, uint64_t operation, bool collected, struct pause_kind *kind)
{
	const struct openj9 *openj9 = openj9_of(jvm);
	struct names names = names_of(openj9, operation);

	(void)collected;
	*kind = (struct pause_kind){ .gc = names.gc };
	TEXT_SET(kind->operation, names.operation);
	kind->ends_jvm =
		operation == TOKEN_NONE &&
		process_number(jvm->process, openj9->runtime_flags, 4) & openj9->exiting_flags;
}

void openj9_name_collection(struct jvm *jvm, const struct collection_record *start,
			    struct collection_kind *kind)
{
	/* By J9MMCONSTANT_*_GC_* (omr/include_core/j9nongenerated.h), as of release 0.60. */
	static const char *const codes[] = {
		"Allocation Failure",
		"Explicit Request",
		"Dump",
		"System.gc()",
		"Native Memory Exhausted",
		"Aggressive",
		"Scavenge Failed",
		"Scavenge Failed",
		"Excessive GC",
		"Class Unloading",
		"Critical Regions",
		"Scavenge Aborted",
		"Idle",
		"Concurrent Mark Finished",
		"Checkpoint",
	};
	/* By GCReason (omr/include_core/omrgcconsts.h), which only Metronome uses. */
	static const char *const reasons[] = { "Heap Threshold", "Time",	"Work",
					       "Out of Memory",	 "System.gc()", "Shutdown" };
	bool is_cycle = start->kind == TOKEN_CYCLE;
	const char *name = names_of(openj9_of(jvm), start->kind).collection;

	*kind = (struct collection_kind){ .name = name,
					  .id = NOT_MEASURED,
					  .concurrent = is_cycle,
					  .heap_follows_end = !is_cycle };
	if (start->cause < (is_cycle ? COUNT_OF(reasons) : COUNT_OF(codes)))
		TEXT_SET(kind->cause, is_cycle ? reasons[start->cause] : codes[start->cause]);
	kind->requested = text_equal(kind->cause, "System.gc()") ||
			  text_equal(kind->cause, "Explicit Request") ||
			  text_equal(kind->cause, "Dump");
}
