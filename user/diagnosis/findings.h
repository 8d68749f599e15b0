/* findings.h: from figures to answers. docs/findings.md gives each rule's thresholds. */
#ifndef JVMLAG_FINDINGS_H
#define JVMLAG_FINDINGS_H

#include "diagnosis/verdict.h"

#define MAX_FINDINGS 32

/* Worse is higher. */
enum severity {
	SEVERITY_NONE = 0,
	SEVERITY_INFO = 1,
	SEVERITY_WARNING = 2,
	SEVERITY_CRITICAL = 3,
};

struct finding {
	const char *id;
	enum severity severity;
	struct phrase summary, advice;
};

/* Worst first. */
struct findings {
	struct verdict verdict;
	size_t count;
	struct finding list[MAX_FINDINGS];
};

void findings_judge(const struct report *report, struct findings *findings);

const char *severity_name(enum severity severity);

#endif
