#include "diagnosis/findings.h"

#include "base/text.h"
#include "diagnosis/rule.h"
#include "diagnosis/verdict.h"

/* A side cause is only info beside a finding that has cost this many times as much. */
#define FAR_LARGER 3
#define NOTABLE_NS (10 * NS_PER_MS)

/* Every rule's finding, raised or not. */
struct docket {
	size_t count;
	const struct rule *rules[MAX_FINDINGS];
	struct finding *findings;
};

static struct finding *find_raised(const struct docket *docket, const char *id, enum severity least)
{
	for (size_t i = 0; id && i < docket->count; i++) {
		if (text_equal(docket->findings[i].id, id) && docket->findings[i].severity >= least)
			return &docket->findings[i];
	}
	return NULL;
}

static void say_cost(struct draft *draft, enum cause cause)
{
	const struct charge *charge = &draft->evidence->accounts.charges.of[cause];
	int64_t lost_ns = draft->ledger->lost_ns[cause],
		waited_ns = charge->waited_ns + charge->throttled_ns;

	SAY(". That cost %s%s, %s of the time",
	    cause_has_loss(cause, draft->report) ? "at least " : "", DURATION(lost_ns),
	    PERCENT(100 * value_ratio(lost_ns, draft->report->watched_ns)));
	if (draft->ledger->keeps_waits[cause] && waited_ns > lost_ns / 4)
		SAY(", made worse by %s without a CPU", DURATION(waited_ns));
}

static void hear(const struct rule *rule, struct draft *draft)
{
	const struct ledger *ledger = draft->ledger;
	struct finding *finding = &draft->finding;

	*finding = (struct finding){ rule->id, SEVERITY_NONE, NOT_MEASURED };
	finding->severity = rule->judge(draft);
	for (enum cause cause = 0; cause < CAUSES; cause++) {
		if (!text_equal(cause_id(cause), rule->id))
			continue;
		if (ledger->heirs[cause] != cause) {
			finding->explained_by = cause_id(ledger->heirs[cause]);
		} else if (ledger->lost_ns[cause] && !finding->explained_by) {
			finding->lost_ns = ledger->lost_ns[cause];
			if (finding->lost_ns >= NOTABLE_NS)
				say_cost(draft, cause);
		}
	}
	SAY(".");
}

/*
 * Ordinary collections have no finding of their own, so the first symptom that they raise speaks
 * for them.
 */
static const char *speaker_for_gc(const struct docket *docket)
{
	static const char *const ids[] = { "gc_overhead", "long_pause" };

	for (size_t i = 0; i < COUNT_OF(ids); i++) {
		const struct finding *symptom = find_raised(docket, ids[i], SEVERITY_INFO);

		if (symptom && symptom->explained_by &&
		    text_equal(symptom->explained_by, cause_id(CAUSE_GC)))
			return ids[i];
	}
	return NULL;
}

/*
 * A backlog of compiles costs no time that the ledger could follow, so it goes to whatever holds
 * the compilers. The first pair that fits counts.
 */
static void explain_by_presence(const struct docket *docket)
{
	static const char *const pairs[][2] = {
		{ "compile_backlog", "slow_compile" },
		{ "compile_backlog", "code_cache_churn" },
		{ "compile_backlog", "code_cache_full" },
		{ "compile_backlog", "cpu_throttled" },
		{ "compile_backlog", "paging" },
		{ "compile_backlog", "cpu_contended" },
		{ "code_cache_full", "code_cache_churn" },
	};

	for (size_t i = 0; i < COUNT_OF(pairs); i++) {
		struct finding *effect = find_raised(docket, pairs[i][0], SEVERITY_INFO);

		if (effect && !effect->explained_by &&
		    find_raised(docket, pairs[i][1], SEVERITY_WARNING))
			effect->explained_by = pairs[i][1];
	}
}

static void link_to_causes(const struct docket *docket, const struct ledger *ledger)
{
	const char *speaker = speaker_for_gc(docket);

	explain_by_presence(docket);
	for (struct finding *finding = docket->findings; finding < docket->findings + docket->count;
	     finding++) {
		struct finding *cause;

		if (finding->explained_by && text_equal(finding->explained_by, cause_id(CAUSE_GC)))
			finding->explained_by = speaker;
		cause = find_raised(docket, finding->explained_by, SEVERITY_NONE);
		if (cause == finding || !finding->severity)
			cause = NULL;
		finding->explained_by = cause ? cause->id : NULL;
		if (speaker && text_equal(speaker, finding->id))
			finding->lost_ns = ledger->lost_ns[CAUSE_GC];
		if (!cause)
			continue;
		cause->severity = MAX(cause->severity, finding->severity);
		finding->lost_ns = NOT_MEASURED;
		finding->advice.text[0] = '\0';
	}
}

/* A wait for CPUs makes every other cause worse, and so never comes before one. */
static bool is_wait_for_cpus(const struct finding *finding)
{
	return text_equal(finding->id, cause_id(CAUSE_CONTENDED)) ||
	       text_equal(finding->id, cause_id(CAUSE_STARVED));
}

static bool is_overshadowed(const struct docket *docket, const struct finding *side)
{
	bool is_smaller = false;

	for (const struct finding *other = docket->findings;
	     other < docket->findings + docket->count; other++) {
		if (other->severity < SEVERITY_WARNING || other == side)
			continue;
		if (other->explained_by && text_equal(other->explained_by, side->id))
			return false;
		is_smaller |= !other->explained_by &&
			      (other->lost_ns / FAR_LARGER > MAX(side->lost_ns, 0) ||
			       is_wait_for_cpus(side));
	}
	return is_smaller;
}

/* Of two findings, the one with the higher standing comes first. */
static int64_t standing(const struct docket *docket, size_t index)
{
	enum tier {
		EXPLAINED,
		SYMPTOM,
		WAIT_FOR_CPUS,
		CAUSE,
		TIERS
	};
	const struct finding *finding = &docket->findings[index];
	enum tier tier = CAUSE;

	if (finding->explained_by)
		tier = EXPLAINED;
	else if (docket->rules[index]->kind == RULE_SYMPTOM)
		tier = SYMPTOM;
	else if (is_wait_for_cpus(finding))
		tier = WAIT_FOR_CPUS;
	return TIERS * (int64_t)finding->severity + tier;
}

/*
 * The rules come by rank, which this sort keeps among equals. Returns how many findings are raised.
 */
static size_t sort(struct docket *docket)
{
	size_t raised = 0;

	for (size_t i = 0; i < docket->count; i++) {
		raised += docket->findings[i].severity != SEVERITY_NONE;
		for (size_t at = i; at > 0; at--) {
			struct finding *finding = &docket->findings[at], ahead;
			const struct rule *rule = docket->rules[at];
			int64_t lead = standing(docket, at) - standing(docket, at - 1);

			if (!finding->severity || lead < 0 ||
			    (!lead && finding->lost_ns <= finding[-1].lost_ns))
				break;
			ahead = finding[-1];
			finding[-1] = *finding;
			*finding = ahead;
			docket->rules[at] = docket->rules[at - 1];
			docket->rules[at - 1] = rule;
		}
	}
	return raised;
}

void findings_judge(const struct report *report, struct findings *findings)
{
	struct draft draft = { report, &report->details.evidence, &findings->ledger };
	struct docket docket = { .findings = findings->list };

	ledger_draw_up(report, &findings->ledger);
	docket.count = rules_list(docket.rules);
	for (size_t i = 0; i < docket.count; i++) {
		hear(docket.rules[i], &draft);
		findings->list[i] = draft.finding;
	}
	link_to_causes(&docket, &findings->ledger);
	for (size_t i = 0; i < docket.count; i++) {
		if (docket.rules[i]->kind == RULE_SIDE_CAUSE && !findings->list[i].explained_by &&
		    is_overshadowed(&docket, &findings->list[i]))
			findings->list[i].severity = MIN(findings->list[i].severity, SEVERITY_INFO);
	}
	findings->count = sort(&docket);
	findings->verdict = findings->count ? (struct verdict){ findings->list[0].summary }
					    : verdict_without_findings(report);
}

const char *severity_name(enum severity severity)
{
	static const char *const names[] = { [SEVERITY_NONE] = "none",
					     [SEVERITY_INFO] = "info",
					     [SEVERITY_WARNING] = "warning",
					     [SEVERITY_CRITICAL] = "critical" };

	return names[severity];
}

size_t findings_fold(const struct findings *findings, const struct finding *order[MAX_FINDINGS])
{
	const struct finding *end = findings->list + findings->count;
	size_t count = 0;

	for (const struct finding *cause = findings->list; cause < end; cause++) {
		size_t next = count;

		if (!cause->explained_by)
			order[count++] = cause;
		for (; next < count; next++) {
			for (const struct finding *effect = findings->list; effect < end;
			     effect++) {
				if (effect->explained_by &&
				    text_equal(effect->explained_by, order[next]->id))
					order[count++] = effect;
			}
		}
	}
	return count;
}
