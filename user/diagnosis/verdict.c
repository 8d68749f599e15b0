#include "diagnosis/verdict.h"

#include "diagnosis/jvm_end.h"
#include "diagnosis/rule.h"

/* Rules that follow the JVM second by second cannot see into a longer time between two ticks. */
#define LONGEST_HARMLESS_GAP_NS NS_PER_S
#define SATURATED_SHARE 0.8

struct topics {
	struct phrase ruled_out, too_brief, not_measured;
};

static uint64_t subjects_in_state(const struct target_info *target, enum coverage_state state)
{
	uint64_t subjects = 0;

	for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++)
		subjects |= target->coverage[subject].state == state ? SUBJECT_BIT(subject) : 0;
	return subjects;
}

/* The first subject that the rule needs and the report has not got whole, or SUBJECT_COUNT. */
static enum subject first_lacking(const struct report *report, const struct rule *rule)
{
	enum subject subject = 0;

	while (subject < SUBJECT_COUNT && !(rule->needs & SUBJECT_BIT(subject) &&
					    report->figures.not_measured.reasons[subject]))
		subject++;
	return subject;
}

static void sort_topics(const struct report *report, struct topics *topics)
{
	const struct rule *rules[MAX_FINDINGS];
	size_t rule_count = rules_list(rules);
	uint64_t impossible = subjects_in_state(report->target, COVERAGE_NO_SUCH_THING), named = 0;

	for (size_t i = 0; i < rule_count; i++) {
		const struct rule *rule = rules[i];
		enum subject lacking = first_lacking(report, rule);

		if (!rule->topic || rule->needs & impossible ||
		    (rule->needs_band && isnan(report->settings.band_high_percent)))
			continue;
		if (lacking < SUBJECT_COUNT) {
			if (!(named & SUBJECT_BIT(lacking)))
				phrase_item(&topics->not_measured, "%s",
					    lacking == SUBJECT_PAUSES &&
							    target_measures(report->target, lacking)
						    ? "single pauses"
						    : subject_info(lacking)->title);
			named |= SUBJECT_BIT(lacking);
		} else if (rule->least_ns && (report->watched_ns < rule->least_ns - TICK_NS / 2 ||
					      report->longest_gap_ns > LONGEST_HARMLESS_GAP_NS)) {
			phrase_item(&topics->too_brief, "%s", rule->topic);
		} else {
			phrase_item(&topics->ruled_out, "%s", rule->topic);
		}
	}
}

static void say_pauses(struct phrase *sentence, const struct report *report)
{
	const struct pause_figures *pauses = &report->figures.pauses;

	phrase_append(sentence, "the %s%s from %s", DURATION(report->watched_ns),
		      report->watched_ns < report->duration_ns ? " recorded" : "",
		      units_clock(report->wall_ns).text);
	if (!target_measures(report->target, SUBJECT_PAUSES) && !measured(pauses->stopped_ns))
		phrase_append(sentence, " showed none");
	else if (!target_sees_single_pauses(report->target))
		phrase_append(sentence, " were %s paused, by the JVM's own totals",
			      PERCENT(100 * value_ratio(pauses->stopped_ns, report->watched_ns)));
	else if (pauses->count == 0 && pauses->stopped_ns == 0)
		phrase_append(sentence, " had no pause");
	else
		phrase_append(sentence, " were %s paused, for %s at most",
			      PERCENT(100 * value_ratio(pauses->stopped_ns, report->watched_ns)),
			      DURATION(value_max(pauses->max_ns, pauses->in_progress_ns)));
	phrase_append(sentence, pauses->in_progress_ns > 0 ? ", and end in a pause." : ".");
	if (measured(report->figures.jvm_ended.end_ns))
		phrase_append(sentence, " The JVM %s.",
			      jvm_end_words(&report->figures.jvm_ended).text);
}

/* That is no fault of the JVM or the machine, but it may well be the lag. */
static void say_saturation(struct phrase *sentence, const struct report *report)
{
	const struct process_figures *process = &report->figures.process;
	int64_t cpus = report->details.evidence.pressure.cpus;

	if (process_cpus(process, process->cpu_ns) >= SATURATED_SHARE * (double)cpus &&
	    process_cpus(process, process->cpu_wait_ns) >= 1 && cpus)
		phrase_append(sentence,
			      " But its own threads used all %s CPUs, and waited for %s more.",
			      COUNT(cpus),
			      units_fixed(process_cpus(process, process->cpu_wait_ns), 1).text);
}

struct verdict verdict_without_findings(const struct report *report)
{
	struct verdict verdict = { { "" } };
	struct phrase *sentence = &verdict.sentence;
	struct topics topics = { { "" } };

	if (!report->duration_ns) {
		phrase_append(sentence, "Nothing has been watched yet.");
		return verdict;
	}
	if (report->watched_ns < report->duration_ns)
		phrase_item(&topics.not_measured, "%s in gaps",
			    DURATION(report->duration_ns - report->watched_ns));
	sort_topics(report, &topics);
	verdict.is_all_clear = !topics.not_measured.text[0];
	phrase_append(sentence,
		      verdict.is_all_clear ? "No lag found: " : "Lag cannot be ruled out, though ");
	say_pauses(sentence, report);
	say_saturation(sentence, report);
	if (topics.not_measured.text[0])
		phrase_append(sentence, " Not measured: %s.", topics.not_measured.text);
	if (topics.ruled_out.text[0])
		phrase_append(sentence, " Ruled out: %s.", topics.ruled_out.text);
	if (topics.too_brief.text[0])
		phrase_append(sentence, " %s for: %s.",
			      report->longest_gap_ns > LONGEST_HARMLESS_GAP_NS
				      ? "Watched with too long a gap"
				      : "Watched too briefly",
			      topics.too_brief.text);
	phrase_append(sentence, " Not looked at: the application's own code, locks and I/O.");
	return verdict;
}
