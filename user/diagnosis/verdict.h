/* verdict.h: the headline. With no finding, it says what was ruled out and what could not be. */
#ifndef JVMLAG_VERDICT_H
#define JVMLAG_VERDICT_H

#include "analysis/summary.h"
#include "base/phrase.h"

struct verdict {
	struct phrase sentence;
	/* Nothing was found, and every subject that could show lag was measured. */
	bool is_all_clear;
};

struct verdict verdict_without_findings(const struct report *report);

#endif
