/* rule.h: how a finding is declared. Each family of findings has a file, with a list of rules. */
#ifndef JVMLAG_RULE_H
#define JVMLAG_RULE_H

#include "base/units.h"
#include "diagnosis/advice.h"
#include "diagnosis/findings.h"

/* A finding while its rule writes it. */
struct draft {
	const struct report *report;
	const struct evidence *evidence;
	const struct ledger *ledger;
	struct finding finding;
};

enum rule_kind {
	RULE_CAUSE,
	/*
	 * A cause that a JVM with another fault shows in passing. Beside a far larger loss, it is
	 * only info.
	 */
	RULE_SIDE_CAUSE,
	RULE_SYMPTOM,
};

/* A list of these ends with a rule that has no id. */
struct rule {
	const char *id;
	int rank; /* among findings that are otherwise equal, the lowest comes first */
	/*
	 * Writes the summary, without its full stop, and the advice. It does so even if it returns
	 * SEVERITY_NONE, since a symptom that it explains raises it all the same.
	 */
	enum severity (*judge)(struct draft *draft);
	uint64_t needs; /* a SUBJECT_BIT for each subject without which it cannot be ruled out */
	enum rule_kind kind;

	/* What the verdict calls it. NULL if it only explains a lag that another rule finds. */
	const char *topic;
	int64_t least_ns; /* how long the JVM must be watched, without a gap, to rule it out */
	bool needs_band;
};

extern const struct rule machine_rules[], pause_rules[], driver_rules[], heap_rules[], wait_rules[],
	symptom_rules[], compiler_rules[], loss_rules[];

/* The rules of all families, by rank. Returns how many there are. */
size_t rules_list(const struct rule *rules[MAX_FINDINGS]);

/* For a pause or stall of this length. */
enum severity severity_by_length(const struct report *report, int64_t ns);
/* SEVERITY_NONE unless the cause stands in the ledger. */
enum severity severity_of_cause(const struct draft *draft, enum cause cause);

/* Makes the finding a symptom of whatever gets most of these charges, and returns that. */
enum cause explain_by_charges(struct draft *draft, const struct charges *charges);
/*
 * Says ", asked for by exec-7 in Report.build(Report.java:42)", if it is known who asked for
 * `what`.
 */
void say_requester(struct draft *draft, const char *what, const struct thread *otherwise);
/* Returns whether this JVM has the remedy. */
bool advise_remedy(struct draft *draft, enum remedy remedy, const char *size);
/* Says nothing beside a leak, which a larger heap would only put off. */
void advise_larger_heap(struct draft *draft, double factor);
/* As a flag takes it, rounded up: "256m", "4g". */
struct label flag_size(double bytes);
bool flag_is_given(const struct target_info *target, const char *name);
/* For collections that come too often: the one size that the evidence points to. */
void advise_sizes(struct draft *draft);

/* Goes before a sum of single pauses. */
static inline const char *at_least(const struct report *report)
{
	return report_has_loss(report, SUBJECT_PAUSES) ? "at least " : "";
}

/* Goes before the length of the longest pause. A JVM's own totals give only a lower bound. */
static inline const char *up_to(const struct report *report)
{
	return target_sees_single_pauses(report->target) ? "up to" : "up to at least";
}

static inline const char *operation_of(const char *operation)
{
	return *operation ? operation : "an unknown operation";
}

#define ACCOUNT(cause) (&draft->evidence->accounts.of[cause])
#define SAY(...) phrase_append(&draft->finding.summary, __VA_ARGS__)
#define ADVISE(...) phrase_append(&draft->finding.advice, __VA_ARGS__)
#define DURATION(ns) units_duration(ns).text
#define PERCENT(percent) units_percent(percent).text
#define COUNT(count) units_count(count).text
#define BYTES(bytes) units_bytes(bytes).text
#define PLURAL(count) ((count) == 1 ? "" : "s")

#endif
