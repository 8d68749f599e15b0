#include "session/warnings.h"

#include "event/coverage.h"
#include "event/subject.h"

bool warnings_word(struct warnings *warnings, const struct event *event, struct phrase *warning)
{
	const struct coverage_change *change = &event->coverage;
	bool is_partial;
	uint64_t *told;

	if (event->type != EVENT_COVERAGE || change->time_ns <= 0 ||
	    change->state == COVERAGE_MEASURED)
		return false;
	is_partial = change->state == COVERAGE_PARTIAL;
	told = is_partial ? &warnings->partial : &warnings->missing;
	if ((*told | warnings->missing) & SUBJECT_BIT(change->subject))
		return false;
	*told |= SUBJECT_BIT(change->subject);
	*warning = (struct phrase){ "" };
	phrase_append(warning, "%s %s measured: %s",
		      subject_info((enum subject)change->subject)->title,
		      is_partial ? "only partly" : "no longer", pool_text(change->reason));
	return true;
}
