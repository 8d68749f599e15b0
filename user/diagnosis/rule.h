/* rule.h: how a finding is declared. Each family of findings has a file, with a list of rules. */
#ifndef JVMLAG_RULE_H
#define JVMLAG_RULE_H

#include "base/units.h"
#include "diagnosis/advice.h"
#include "diagnosis/findings.h"

/* A list of these ends with a rule that has no id. */
struct rule {
	const char *id;
	int rank; /* among findings of one severity the lowest comes first, so causes rank low */
	/* Writes the summary, without its full stop, and the advice that holds on any JVM. */
	enum severity (*judge)(const struct report *report, struct finding *finding);
	uint64_t needs; /* a SUBJECT_BIT for each subject without which it cannot be ruled out */
	const struct flag_advice *flags;

	/* What the verdict calls it. NULL if it only explains a lag that another rule finds. */
	const char *topic;
	int64_t least_ns; /* how long the JVM must be watched, without a gap, to rule it out */
	bool needs_band;
};

extern const struct rule pause_rules[], heap_rules[], compiler_rules[], loss_rules[];

/* The rules of all families, by rank. Returns how many there are. */
size_t rules_list(const struct rule *rules[MAX_FINDINGS]);

/* For a pause or stall of this length. */
enum severity severity_by_length(const struct report *report, int64_t ns);
/* SEVERITY_NONE unless the group has a long pause, or many short ones. */
enum severity severity_of_group(const struct report *report, const struct pause_group *group);

/* Goes before a sum of single pauses. */
static inline const char *at_least(const struct report *report)
{
	return report_has_loss(report, SUBJECT_PAUSES) ? "at least " : "";
}

#define SAY(...) phrase_append(&finding->summary, __VA_ARGS__)
#define ADVISE(...) phrase_append(&finding->advice, __VA_ARGS__)
#define DURATION(ns) units_duration(ns).text
#define PERCENT(percent) units_percent(percent).text
#define COUNT(count) units_count(count).text

#endif
