#include "diagnosis/rule.h"

#include <assert.h>

#include "base/text.h"
#include "event/flags.h"

#define CRITICAL_SLICES 5
#define CRITICAL_PERCENT 50

size_t rules_list(const struct rule *rules[MAX_FINDINGS])
{
	static const struct rule *const families[] = { machine_rules,  pause_rules, driver_rules,
						       heap_rules,     wait_rules,  symptom_rules,
						       compiler_rules, loss_rules };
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

enum severity severity_of_cause(const struct draft *draft, enum cause cause)
{
	int64_t lost_ns = draft->ledger->lost_ns[cause];

	if (!draft->ledger->stands[cause])
		return SEVERITY_NONE;
	if (100 * value_ratio(lost_ns, draft->report->watched_ns) >= CRITICAL_PERCENT &&
	    severity_by_length(draft->report, lost_ns) == SEVERITY_CRITICAL)
		return SEVERITY_CRITICAL;
	return severity_by_length(draft->report, ACCOUNT(cause)->longest_ns);
}

enum cause explain_by_charges(struct draft *draft, const struct charges *charges)
{
	enum cause cause = ledger_main_cause(draft->ledger, charges);

	if (cause != CAUSES && !text_equal(cause_id(cause), draft->finding.id))
		draft->finding.explained_by = cause_id(cause);
	return cause;
}

void say_requester(struct draft *draft, const char *what, const struct thread *otherwise)
{
	const struct places *places = &draft->report->details.places;
	const struct place *place = places->list, *end = places->list + places->count;
	struct phrase words;

	while (place < end && ((place->role != PLACE_REQUESTER && place->role != PLACE_HANDSHAKE) ||
			       !text_equal(pool_text(place->what), what)))
		place++;
	words = thread_words(place < end ? &place->thread : otherwise);
	if (words.text[0])
		SAY(", asked for by %s", words.text);
}

bool advise_remedy(struct draft *draft, enum remedy remedy, const char *size)
{
	const char *text = advice_choose(remedy, draft->report->target);

	if (*text && draft->finding.advice.text[0])
		ADVISE(" ");
	ADVISE(text, size);
	return *text;
}

void advise_larger_heap(struct draft *draft, double factor)
{
	int64_t max_bytes = draft->report->target->heap_max_bytes;

	if (measured(max_bytes) && !draft->ledger->heap.grows_fast)
		advise_remedy(draft, REMEDY_LARGER_HEAP,
			      flag_size(factor * (double)max_bytes).text);
}

struct label flag_size(double bytes)
{
	double megabytes = ceil(bytes / (1 << 20));

	return megabytes >= 2048 ? label_printf("%.0fg", ceil(megabytes / 1024))
				 : label_printf("%.0fm", megabytes);
}

bool flag_is_given(const struct target_info *target, const char *name)
{
	struct flag flag;

	return flags_find(target, name, &flag) && flag.is_given;
}
