/* findings.h: from figures to answers. docs/findings.md gives each rule's thresholds. */
#ifndef JVMLAG_FINDINGS_H
#define JVMLAG_FINDINGS_H

#include "analysis/summary.h"
#include "base/phrase.h"

enum severity {
	SEVERITY_NONE,
	SEVERITY_INFO,
	SEVERITY_WARNING,
	SEVERITY_CRITICAL,
};

struct finding {
	const char *id;
	enum severity severity;
	struct phrase summary, advice;
};

/* Worst first. */
struct findings {
	size_t count;
	struct finding list[FINDING_COUNT];
};

void findings_judge(const struct report *report, struct findings *findings);
/* What to say when there are none. */
struct phrase findings_all_clear(const struct report *report);

const char *severity_name(enum severity severity);

#endif
