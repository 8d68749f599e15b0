#include "diagnosis/rule.h"

#include <assert.h>

/* Many short pauses matter from this share of the time on. */
#define REAL_TIME_PERCENT 1
#define CRITICAL_SLICES 5

size_t rules_list(const struct rule *rules[MAX_FINDINGS])
{
	static const struct rule *const families[] = { pause_rules, heap_rules, compiler_rules,
						       loss_rules };
	size_t count = 0;

	for (size_t family = 0; family < COUNT_OF(families); family++) {
		for (const struct rule *rule = families[family]; rule->id; rule++) {
			size_t place = count++;

			assert(count <= MAX_FINDINGS);
			for (; place > 0 && rules[place - 1]->rank > rule->rank; place--)
				rules[place] = rules[place - 1];
			rules[place] = rule;
		}
	}
	return count;
}

enum severity severity_by_length(const struct report *report, int64_t ns)
{
	return ns / CRITICAL_SLICES >= report->settings.max_slice_ns ? SEVERITY_CRITICAL
								     : SEVERITY_WARNING;
}

enum severity severity_of_group(const struct report *report, const struct pause_group *group)
{
	int64_t longest_ns = group->longest.event.pause.duration_ns,
		long_ns = long_pause_ns(&report->settings);

	if (longest_ns >= long_ns ||
	    (group->total_ns >= long_ns &&
	     100 * value_ratio(group->total_ns, report->watched_ns) >= REAL_TIME_PERCENT))
		return severity_by_length(report, longest_ns);
	return SEVERITY_NONE;
}
