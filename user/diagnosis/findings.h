/* findings.h: from figures to answers. docs/findings.md gives each rule's thresholds. */
#ifndef JVMLAG_FINDINGS_H
#define JVMLAG_FINDINGS_H

#include "diagnosis/ledger.h"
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
	int64_t lost_ns; /* NOT_MEASURED where time cannot be put on it, or is its cause's */
	const char *explained_by; /* the id of the finding that is its cause, or NULL */
	struct phrase summary, advice; /* the advice may be empty */
};

/* Worst first. A finding that another explains always comes after that one. */
struct findings {
	struct verdict verdict;
	struct ledger ledger;
	size_t count;
	struct finding list[MAX_FINDINGS];
};

void findings_judge(const struct report *report, struct findings *findings);
/* For views: each cause, followed by the findings that it explains. Returns how many there are. */
size_t findings_fold(const struct findings *findings, const struct finding *order[MAX_FINDINGS]);

const char *severity_name(enum severity severity);

#endif
