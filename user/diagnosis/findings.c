#include "diagnosis/findings.h"

#include "diagnosis/rule.h"
#include "diagnosis/verdict.h"

void findings_judge(const struct report *report, struct findings *findings)
{
	const struct rule *rules[MAX_FINDINGS];
	size_t rule_count = rules_list(rules);

	findings->count = 0;
	for (size_t i = 0; i < rule_count; i++) {
		const char *flags = advice_choose(rules[i]->flags, report->target);
		struct finding finding = { .id = rules[i]->id };
		size_t place = findings->count;

		finding.severity = rules[i]->judge(report, &finding);
		if (!finding.severity)
			continue;
		phrase_append(&finding.summary, ".");
		if (*flags)
			phrase_append(&finding.advice, " %s", flags);
		for (; place > 0 && findings->list[place - 1].severity < finding.severity; place--)
			findings->list[place] = findings->list[place - 1];
		findings->list[place] = finding;
		findings->count++;
	}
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
