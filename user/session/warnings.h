/* warnings.h: words for a subject whose coverage gets worse during a run. */
#ifndef JVMLAG_WARNINGS_H
#define JVMLAG_WARNINGS_H

#include "base/phrase.h"
#include "event/event.h"

/* What has been warned of, with a bit for each subject. Nothing when zeroed. */
struct warnings {
	uint64_t partial, missing;
};

/*
 * Returns whether the event calls for a warning, and if so words it. A change is warned of once,
 * even if a replay goes back and passes it again.
 */
bool warnings_word(struct warnings *warnings, const struct event *event, struct phrase *warning);

#endif
